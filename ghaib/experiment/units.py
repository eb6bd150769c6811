"""Money and time, as people read them."""


def dollars(amount: float | None) -> str:
    if amount is None:
        return "no price"
    return f"${amount:,.{4 if 0 < amount < 0.1 else 2}f}"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{seconds:.0f} s"
