"""What the settings ask of a run folder: the same reckoning for the plan and for the run."""

from collections.abc import Collection
from dataclasses import dataclass

from ghaib.errors import unknown
from ghaib.experiment.design.design import Design
from ghaib.experiment.design.models import Model
from ghaib.experiment.ledger.state import Survey, survey
from ghaib.experiment.ledger.store import Store
from ghaib.experiment.replies.reading import Reply
from ghaib.experiment.trials import Trial
from ghaib.labels import UNUSABLE


@dataclass(frozen=True)
class Preparation:
    survey: Survey
    replies: dict[str, Reply]
    asked: list[str]
    """The models that the settings name, and not those that are kept from an earlier command."""
    problems: dict[str, str]
    """Why each of these models, which has calls to make, cannot make them."""

    def open_trials(self) -> dict[str, list[Trial]]:
        """The trials that can go on, for each model that has any."""
        trials = {
            name: [
                trial
                for row in rows
                for trial, step in row
                if step.open and step.call.question.model.name not in self.problems
            ]
            for name, rows in self.survey.rows.items()
            if name in self.asked and name not in self.problems
        }
        return {name: own for name, own in trials.items() if own}

    def calls(self) -> dict[str, int]:
        """At most how many calls each model will make, besides its check."""
        trials = self.open_trials()
        names = {t.rewriter.model.name for own in trials.values() for t in own if t.rewriter}
        return {
            name: len(work.left)
            for name, work in self.survey.work.items()
            if (name in trials or name in names) and name not in self.problems and work.left
        }

    @property
    def left_out(self) -> dict[str, str]:
        """The models that cannot be called and have no reply, and so are no part of the run."""
        rows, work = self.survey.rows, self.survey.work
        return {n: why for n, why in self.problems.items() if n in rows and not work[n].made}


def prepare(
    design: Design,
    store: Store | None,
    max_cost: float | None,
    ask_again: Collection[str] = (),
    keep_models: bool = False,
) -> Preparation:
    for outcome in set(ask_again) - set(UNUSABLE):
        raise unknown("outcome", outcome, UNUSABLE)
    replies = store.replies() if store else {}
    asked = {model.name: model for model in design.callers}
    if keep_models and store and (earlier := store.design()):
        design = _with_earlier_models(design, earlier, replies)
    standing = survey(design, replies)
    if again := standing.keys_with(ask_again, asked):
        replies = {key: reply for key, reply in replies.items() if key not in again}
        standing = survey(design, replies)
    problems = {
        name: problem
        for name, model in asked.items()
        if standing.work[name].left and (problem := model.problem or _unpriced(model, max_cost))
    }
    return Preparation(standing, replies, list(asked), problems)


def _with_earlier_models(design: Design, earlier: Design, replies: dict[str, Reply]) -> Design:
    """Add the earlier models that have answers under this design. They make no calls."""
    callers = {model.name for model in design.callers}
    others = tuple(model for model in earlier.models if model.name not in callers)
    work = survey(design.model_copy(update={"models": others}), replies).work
    kept = [model for model in others if work[model.name].made]
    return design.model_copy(update={"models": (*kept, *design.models)})


def _unpriced(model: Model, max_cost: float | None) -> str | None:
    if max_cost is None or model.price:
        return None
    return "Its price is not known, so the cost limit cannot be kept. Give --price IN OUT."
