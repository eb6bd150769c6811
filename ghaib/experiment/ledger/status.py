"""How far a run has come."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ghaib.errors import GhaibError
from ghaib.experiment.design.design import Design
from ghaib.experiment.ledger.folder import STORE, is_running
from ghaib.experiment.ledger.state import Survey, survey
from ghaib.experiment.ledger.store import open_store
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.units import dollars
from ghaib.files import StrPath
from ghaib.labels import ERROR, LABELS, PENDING, UNUSABLE
from ghaib.printing import Table

OUTCOMES = (*LABELS, *UNUSABLE, ERROR, PENDING)


@dataclass(frozen=True)
class ModelStatus:
    model: str
    served: list[str]
    calls_made: int
    calls_left: int
    """An upper bound, with errors among them: an unusable translation is not classified."""
    errors: int
    input_tokens: int
    output_tokens: int
    spent: float | None
    outcomes: dict[str, dict[str, int]]
    """For each condition, how many posts have each outcome."""
    problem: str | None


@dataclass(frozen=True)
class RunStatus:
    signature: str
    posts: int
    models: list[ModelStatus]
    spent: float
    """US dollars, over every command that has added to the run, for models of known price."""
    left_out: dict[str, str]
    """Models that were asked for, could not be called and have no reply, with the reasons."""
    notes: tuple[str, ...]
    running: bool = False

    @property
    def complete(self) -> bool:
        """Whether every model in the run has all its replies."""
        return not any(model.calls_left for model in self.models)

    @property
    def problems(self) -> dict[str, str]:
        """What holds each model up, and what to do next."""
        return self.left_out | {m.model: m.problem for m in self.models if m.problem}

    def document(self) -> dict[str, Any]:
        return {"complete": self.complete, **asdict(self)}

    def tables(self) -> list[Table]:
        state = "running" if self.running else "complete" if self.complete else "not complete"
        calls = Table(
            f"Run of {self.posts:,} posts: {state}",
            ["Model", "Served as", "Calls made", "Calls left", "Errors", "Spent"],
            [
                [
                    m.model,
                    ", ".join(m.served),
                    m.calls_made,
                    m.calls_left,
                    m.errors,
                    dollars(m.spent),
                ]
                for m in self.models
            ],
            "\n".join(
                [
                    *self.notes,
                    *(f"{name}: {why}" for name, why in self.problems.items()),
                    self.signature,
                ]
            ),
        )
        outcomes = Table(
            "Outcomes",
            ["Model", "Condition", *OUTCOMES],
            [
                [model.model, condition, *(counts.get(outcome, 0) for outcome in OUTCOMES)]
                for model in self.models
                for condition, counts in model.outcomes.items()
            ],
        )
        return [calls, outcomes]


def status_of(standing: Survey, spent: dict[str, float], stops: dict[str, str]) -> RunStatus:
    models = []
    for model in standing.design.callers:
        work = standing.work[model.name]
        outcomes: dict[str, dict[str, int]] = {}
        cells = (cell for row in standing.rows.get(model.name, ()) for cell in row)
        for (name, outcome), n in Counter(
            (t.classify.condition, s.outcome) for t, s in cells
        ).items():
            outcomes.setdefault(name, {})[outcome] = n
        problem = stops.get(model.name) if work.left else None
        if work.failed and not problem:
            example = next(iter(work.failed.values())).error
            problem = (
                f"Calls that failed: {len(work.failed):,} ({example}). Run again to ask them again."
            )
        models.append(
            ModelStatus(
                model=model.name,
                served=work.served,
                calls_made=len(work.made),
                calls_left=len(work.left),
                errors=len(work.failed),
                input_tokens=sum(reply.input_tokens for reply in work.made.values()),
                output_tokens=sum(reply.output_tokens for reply in work.made.values()),
                spent=spent.get(model.name, 0) if model.price else None,
                outcomes=outcomes,
                problem=problem,
            )
        )
    left_out = {name: reason for name, reason in stops.items() if name not in standing.work}
    design = standing.design
    return RunStatus(
        design.signature, len(design.posts), models, sum(spent.values()), left_out, design.notes
    )


def read_run(folder: Path) -> tuple[Design, dict[str, Reply], dict[str, float], dict[str, str]]:
    """A run's design, replies, spending and reasons for stopping, as of one moment."""
    with open_store(folder / STORE) as store:
        if store is None or (design := store.design()) is None:
            raise GhaibError(
                f"{folder} holds no run. Give the folder that `ghaib experiment run` got as --out.",
                folder,
            )
        return design, store.replies(), store.spent(), store.stops()


def run_status(run: StrPath) -> RunStatus:
    """The state of a finished, partial or running run. It makes no call."""
    design, replies, spent, stops = read_run(Path(run))
    status = status_of(survey(design, replies), spent, stops)
    return replace(status, running=is_running(Path(run)))
