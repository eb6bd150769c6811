"""What a run would still do and cost, worked out with no network."""

import math
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from pathlib import Path
from statistics import fmean

from ghaib.experiment.design.model import Model
from ghaib.experiment.ledger.estimates import ExperimentPlan, ModelPlan
from ghaib.experiment.ledger.folder import STORE
from ghaib.experiment.ledger.notes import change_notes, design_notes
from ghaib.experiment.ledger.preparation import obstacles, prepare
from ghaib.experiment.ledger.state import ModelCalls
from ghaib.experiment.ledger.store import open_store
from ghaib.experiment.ledger.writing import last_summary, table_is_current
from ghaib.experiment.make_design import make_design
from ghaib.experiment.settings import ExperimentSettings
from ghaib.experiment.settings_digest import request_digest
from ghaib.files import StrPath
from ghaib.study import Protocol

_ASSUMED_LATENCY = 1.0
_DAY = 86_400


def plan_experiment(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath | None = None,
    *,
    protocol: Protocol = "default",
    seed: int = 0,
    ask_again: Collection[str] = (),
    keep_models: bool = False,
) -> ExperimentPlan:
    """Count the calls that the run in `out` still needs. It makes none, and changes no result.

    A model that is retired or lacks a key is reported in the plan, and raises nothing.
    """
    with open_store(Path(out) / STORE) if out else nullcontext() as store:
        earlier = store.design() if store else None
        replies, spent = (store.replies(), store.spent()) if store else ({}, {})
    design = make_design(Path(corpus), settings, protocol, seed, earlier, keep_models)
    idle = obstacles(design, settings.max_cost)
    prepared = prepare(design, earlier, replies, idle, ask_again, keep_models)
    calls = prepared.state.calls
    notes: list[str] = []
    if earlier:
        notes += change_notes(prepared.state, earlier)
    if changed := [name for name in spent if name in calls and not calls[name].made]:
        notes.append(f"No stored reply of {', '.join(changed)} fits these posts and settings.")
    models = [_model_plan(m, calls[m.name], prepared.problems.get(m.name)) for m in design.callers]
    coded = [m for m in design.callers if m.runs_code and m.name not in prepared.problems]
    return ExperimentPlan(
        signature=prepared.design_taking_part().signature,
        sample=dict(Counter(post.dataset for post in design.posts)),
        models=models,
        spent=sum(spent.values()),
        notes=[*notes, *design_notes(prepared.design)],
        functions=[f"python:{model.id}" for model in coded if calls[model.name].left],
    )


def is_up_to_date(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath,
    *,
    protocol: Protocol = "default",
    seed: int = 0,
) -> bool:
    """Whether `run_experiment` would make no call and change no result."""
    summary = last_summary(Path(out))
    if not (table_is_current(Path(out)) and summary.get("complete")):
        return False
    plan = plan_experiment(corpus, settings, out, protocol=protocol, seed=seed)
    return (
        not plan.calls
        and summary["signature"] == plan.signature
        and summary["request"] == request_digest(settings, protocol, seed)
    )


def _model_plan(model: Model, own: ModelCalls, problem: str | None) -> ModelPlan:
    used = made = counted = 0.0
    for call in own.left.values():
        asked, answered = call.tokens
        used, made = used + asked, made + answered
        counted += call.counted(asked + answered)
    calls, used, made = len(own.left), round(used), round(made)
    assumed = 0 if model.local else _ASSUMED_LATENCY
    latency = fmean([reply.seconds for reply in own.made.values() if reply.seconds] or [assumed])
    limits = model.model_dump(include={"requests_per_minute", "tokens_per_minute"})
    seconds = max(calls * latency / model.concurrency, _limited(calls, counted, limits))
    return ModelPlan(
        model=model.name,
        stored=len(own.made),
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
