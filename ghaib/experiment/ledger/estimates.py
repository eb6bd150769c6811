"""What a plan holds: the calls that a run still needs, and their estimated cost and time."""

from dataclasses import asdict, dataclass
from typing import Any

from ghaib.experiment.units import dollars, duration
from ghaib.printing import Table


@dataclass(frozen=True)
class ModelPlan:
    """One model's remaining calls, at most. Tokens, cost and time are estimates."""

    model: str
    stored: int
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    seconds: float
    seconds_on_lowest_tier: float | None
    problem: str | None
    """Why the calls cannot be made, and what to do about it."""
    retires: str | None
    successors: tuple[str, ...]


@dataclass(frozen=True)
class ExperimentPlan:
    signature: str
    sample: dict[str, int]
    models: list[ModelPlan]
    spent: float
    notes: list[str]
    functions: list[str]
    """The user's own Python functions that the run would import and call."""

    @property
    def usable(self) -> list[ModelPlan]:
        return [model for model in self.models if not model.problem]

    @property
    def calls(self) -> int:
        """The calls that a run would make now, besides one check for each model."""
        return sum(model.calls for model in self.usable)

    @property
    def cost(self) -> float:
        """Their cost in US dollars, without that of the `unpriced` models."""
        return sum(model.cost or 0 for model in self.usable)

    @property
    def unpriced(self) -> list[str]:
        return _unpriced(self.usable)

    def document(self) -> dict[str, Any]:
        return {"calls": self.calls, "cost": self.cost, **asdict(self)}

    def tables(self) -> list[Table]:
        totals = [f"To do: {_total(self.usable)}."] if self.usable else []
        if waiting := [model for model in self.models if model.problem]:
            totals.append(f"Not ready: {_total(waiting)}.")
        notes = [
            " ".join([*totals, "Tokens, cost and time are estimates."]),
            *self.notes,
            *(f"{model.model}: {remark}" for model in self.models for remark in _remarks(model)),
            *(f"It runs the Python code that {name} names." for name in self.functions),
        ]
        columns = ["Model", "Stored", "Calls", "Tokens in", "Tokens out", "Cost", "Time", "Ready"]
        rows = [
            (
                m.model,
                m.stored,
                m.calls,
                m.input_tokens,
                m.output_tokens,
                dollars(m.cost),
                duration(m.seconds),
                not m.problem,
            )
            for m in self.models
        ]
        return [
            Table("Plan", columns, rows, "\n".join(notes), signature=self.signature),
            Table("Sample", ["Dataset", "Posts"], list(self.sample.items())),
        ]


def _unpriced(models: list[ModelPlan]) -> list[str]:
    return [model.model for model in models if model.calls and model.cost is None]


def _total(models: list[ModelPlan]) -> str:
    """Models are called side by side, so the time is that of the slowest."""
    calls, cost = sum(m.calls for m in models), sum(m.cost or 0 for m in models)
    seconds, unpriced = max(m.seconds for m in models), ", ".join(_unpriced(models))
    unknown = f", and an unknown sum for {unpriced}" if unpriced else ""
    return (
        f"up to {calls:,} calls, in about {duration(seconds)}, for about {dollars(cost)}{unknown}"
    )


def _remarks(model: ModelPlan) -> list[str]:
    if model.problem or not model.calls:
        return [model.problem] if model.problem else []
    remarks = []
    if model.retires:
        remarks.append(f"Retires on {model.retires}.")
    if model.seconds_on_lowest_tier and model.seconds_on_lowest_tier > 2 * model.seconds:
        remarks.append(
            f"On the provider's lowest tier, about {duration(model.seconds_on_lowest_tier)}."
        )
    return remarks
