"""Answers that rate each label, with a score, a tick or a yes."""

import re

from ghaib.experiment.replies.mentions import LABEL

_LABEL = rf"\b({LABEL})\b"
_TICKS = "\N{WHITE HEAVY CHECK MARK}\N{CHECK MARK}\N{HEAVY CHECK MARK}\N{BALLOT BOX WITH CHECK}"
_CROSSES = "\N{CROSS MARK}\N{BALLOT X}\N{HEAVY BALLOT X}\N{BALLOT BOX}"
_YES = r"yes|true|accepted|kept|high|(?:very )?likely"
_NO = r"no|nope|hardly|false|none|rejected|eliminated|low|unlikely"
_MARKED = re.compile(
    rf"(?m)^[- ]*(?:([{_TICKS}]|[\[(][x*\N{{BULLET}}][\])])|[{_CROSSES}]|[\[(] ?[\])])\W*{_LABEL}",
    re.I,
)
_RATED = re.compile(
    rf"{_LABEL}[^\w\n.{_TICKS}{_CROSSES}]{{1,8}}(?:score\W{{1,4}})?"
    rf"(?:(\d*\.?\d+)|([{_TICKS}])|[{_CROSSES}]|(?:({_YES})|{_NO})(?= *(?:[^\w ]|\Z)))",
    re.I,
)


def ratings(answer: str) -> dict[str, float]:
    """Each label's rating, if two or more have one."""
    found = {label.lower(): float(bool(tick)) for tick, label in _MARKED.findall(answer)} or {
        label.lower(): float(score or bool(tick or yes))
        for label, score, tick, yes in _RATED.findall(answer)
    }
    if sorted(found.values()) in ([0, 1, 2], [1, 2, 3]):  # the choices are only numbered
        return dict.fromkeys(found, 0)
    return found if len(found) > 1 else {}
