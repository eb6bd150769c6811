"""A run as it stands: each cell's outcome, and the calls made and still to make."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from ghaib.experiment.design.design import Design
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.systems.calls import Call
from ghaib.experiment.trials import Replies, Step, Trial, advance, trials_by_post
from ghaib.labels import ERROR

Row = list[tuple[Trial, Step]]


@dataclass
class Work:
    """One model's calls, by key. Equal calls are made once, and so are counted once."""

    made: dict[str, Reply] = field(default_factory=dict)
    failed: dict[str, Reply] = field(default_factory=dict)
    left: dict[str, Call] = field(default_factory=dict)
    """A translation that is not made yet has a stand-in here for its classification."""

    @property
    def served(self) -> list[str]:
        return sorted({reply.served for reply in self.made.values()} - {""})


@dataclass(frozen=True)
class Survey:
    design: Design
    rows: dict[str, list[Row]]
    """For each model, a row for each post."""
    work: dict[str, Work]

    def keys_with(self, outcomes: Collection[str], models: Collection[str]) -> set[str]:
        """The keys of the replies that gave these models these outcomes."""
        rows = (row for name in models for row in self.rows.get(name, ()))
        return {step.call.key for row in rows for _, step in row if step.outcome in outcomes}


def survey(design: Design, replies: Replies) -> Survey:
    work: dict[str, Work] = defaultdict(Work, {model.name: Work() for model in design.callers})

    def count(call: Call) -> None:
        own, reply = work[call.question.model.name], replies.get(call.key)
        if reply is None or reply.defect == ERROR:
            own.left[call.key] = call
        if reply is not None:
            (own.failed if reply.error else own.made)[call.key] = reply

    def follow(trial: Trial) -> tuple[Trial, Step]:
        step = advance(trial, replies, design.parser)
        count(step.call)
        if trial.rewriter and not step.call.question.rewrites:
            count(trial.rewriter.about(trial.post.text))
        elif trial.rewriter and step.open:
            stand_in = Call(f"after {step.call.key}", trial.classify, trial.post.text)
            work[trial.classify.model.name].left[stand_in.key] = stand_in
        return trial, step

    rows = {
        model.name: [list(map(follow, trials)) for trials in trials_by_post(design, model)]
        for model in design.models
    }
    return Survey(design, rows, dict(work))
