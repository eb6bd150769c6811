"""What a run would still do and cost, worked out with no network."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from ghaib.experiment.design.design import make_design, make_method
from ghaib.experiment.design.models import Model
from ghaib.experiment.ledger.folder import STORE
from ghaib.experiment.ledger.preparation import prepare
from ghaib.experiment.ledger.state import Work
from ghaib.experiment.ledger.store import open_store
from ghaib.experiment.settings import ExperimentSettings
from ghaib.experiment.units import dollars, duration
from ghaib.files import StrPath
from ghaib.printing import Table
from ghaib.study import Protocol

_ASSUMED_LATENCY = 1.0
_DAY = 86_400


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
class Plan:
    signature: str
    sample: dict[str, int]
    models: list[ModelPlan]
    spent: float
    notes: list[str]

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
        return [model.model for model in self.usable if model.calls and model.cost is None]

    def document(self) -> dict[str, Any]:
        return {"calls": self.calls, "cost": self.cost, **asdict(self)}

    def tables(self) -> list[Table]:
        unpriced = f", and an unknown sum for {', '.join(self.unpriced)}" if self.unpriced else ""
        seconds = max((model.seconds for model in self.usable), default=0)
        notes = [
            f"To do: up to {self.calls:,} calls, in about {duration(seconds)}, for about "
            f"{dollars(self.cost)}{unpriced}. Tokens, cost and time are estimates.",
            *self.notes,
            *(f"{model.model}: {remark}" for model in self.models for remark in _remarks(model)),
            self.signature,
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
            Table("Plan", columns, rows, "\n".join(notes)),
            Table("Sample", ["Dataset", "Posts"], list(self.sample.items())),
        ]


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


def plan_experiment(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath | None = None,
    *,
    protocol: Protocol = "default",
    seed: int = 0,
    ask_again: Collection[str] = (),
) -> Plan:
    """Count the calls that the run in `out` still needs. It makes none, and changes no result.

    A model that is retired or lacks a key is reported in the plan, and raises nothing.
    """
    design = make_design(Path(corpus), settings, make_method(settings, protocol, seed))
    with open_store(Path(out) / STORE) if out else nullcontext() as store:
        prepared = prepare(design, store, settings.max_cost, ask_again)
        spent = store.spent() if store else {}
    work = prepared.survey.work
    changed = [name for name in spent if name in work and not work[name].made]
    notes = list(design.notes)
    if changed:
        notes.append(f"No stored reply of {', '.join(changed)} fits these posts and settings.")
    return Plan(
        design.signature,
        dict(Counter(post.dataset for post in design.posts)),
        [_model_plan(m, work[m.name], prepared.problems.get(m.name)) for m in design.callers],
        sum(spent.values()),
        notes,
    )


def _model_plan(model: Model, work: Work, problem: str | None) -> ModelPlan:
    estimates = [call.tokens for call in work.left.values()]
    used, made = (round(sum(estimate[side] for estimate in estimates)) for side in (0, 1))
    calls, counted = (
        len(estimates),
        sum(call.counted(sum(call.tokens)) for call in work.left.values()),
    )
    latency = fmean([reply.seconds for reply in work.made.values()] or [_ASSUMED_LATENCY])
    limits = model.model_dump(include={"requests_per_minute", "tokens_per_minute"})
    seconds = max(calls * latency / model.concurrency, _limited(calls, counted, limits))
    return ModelPlan(
        model=model.name,
        stored=len(work.made),
        calls=calls,
        input_tokens=used,
        output_tokens=made,
        cost=model.cost(used, made) if model.price else None,
        seconds=seconds,
        seconds_on_lowest_tier=_limited(calls, counted, model.entry_limits) or None,
        problem=problem,
        retires=model.retires.isoformat() if model.retires else None,
        successors=model.successors,
    )


def _limited(calls: int, tokens: float, limits: Mapping[str, float | None]) -> float:
    """The seconds that the tightest of a provider's limits forces."""
    seconds = 0.0
    for unit, count in (("requests", calls), ("tokens", tokens)):
        minutes = count / (limits.get(f"{unit}_per_minute") or math.inf)
        days = math.ceil(count / (limits.get(f"{unit}_per_day") or math.inf)) - 1
        seconds = max(seconds, 60 * minutes, _DAY * days)
    return seconds
