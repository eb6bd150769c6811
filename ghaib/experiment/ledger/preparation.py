"""What the settings ask of a run folder: the same reckoning for the plan and for the run."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

from ghaib.errors import unknown
from ghaib.experiment.design.design import Design
from ghaib.experiment.design.model import Model
from ghaib.experiment.ledger.kept_models import with_earlier_models
from ghaib.experiment.ledger.state import RunState, state_of
from ghaib.experiment.replies import Reply
from ghaib.experiment.systems.calls import Call
from ghaib.experiment.trials import Replies, Step, Trial, advance
from ghaib.labels import UNUSABLE


@dataclass(frozen=True)
class Preparation:
    state: RunState
    asked: list[str]
    """The models that the settings name, and not those that are kept from an earlier command."""
    problems: dict[str, str] = field(default_factory=dict)
    """Why each of these models, which has calls to make, cannot make them."""

    @property
    def design(self) -> Design:
        return self.state.design

    @property
    def replies(self) -> Replies:
        return self.state.replies

    def served(self, name: str) -> list[str]:
        return self.state.calls[name].served

    def answered(self, name: str) -> Iterator[tuple[Call, str, Reply]]:
        return self.state.answered(name)

    def advance(self, trial: Trial, replies: Replies) -> Step:
        return advance(trial, replies, self.design.parser, self.state.reader)

    def open_trials(self) -> dict[str, list[Trial]]:
        """The trials that can go on, for each model that has any."""
        trials: dict[str, list[Trial]] = {}
        for trial, _ in self.open_cells():
            trials.setdefault(trial.classify.model.name, []).append(trial)
        return trials

    def calls(self) -> dict[str, int]:
        """At most how many calls each model will make, besides its check."""
        names = set()
        for trial, _ in self.open_cells():
            names.add(trial.classify.model.name)
            names.update(leg.question.model.name for leg in trial.legs)
        return {
            name: len(own.left)
            for name, own in self.state.calls.items()
            if name in names and name not in self.problems and own.left
        }

    @property
    def left_out(self) -> dict[str, str]:
        """The models that cannot be called and have no reply, and so are no part of the run."""
        rows, calls = self.state.rows, self.state.calls
        return {n: why for n, why in self.problems.items() if n in rows and not calls[n].made}

    def design_taking_part(self) -> Design:
        """The design without the models that are left out."""
        if not (left_out := self.left_out):
            return self.design
        models = tuple(model for model in self.design.models if model.name not in left_out)
        return replace(self.design, models=models)

    def open_cells(self) -> Iterator[tuple[Trial, Step]]:
        """The trials that can go on, each with the call that it waits for."""
        for trial, step in self.state.cells(set(self.asked) - self.problems.keys()):
            if step.open and step.call.question.model.name not in self.problems:
                yield trial, step


def obstacles(design: Design, max_cost: float | None, live: bool = True) -> dict[str, str]:
    """Why each model that cannot be called cannot. Calls that are not `live` need no key."""

    def obstacle(model: Model) -> str | None:
        if model.problem and (live or model.retired or model.local):
            return model.problem
        if max_cost is None or model.price:
            return None
        return "Its price is not known, so the cost limit cannot be kept. Give --price IN OUT."

    return {model.name: why for model in design.callers if (why := obstacle(model))}


def prepare(
    design: Design,
    earlier: Design | None,
    replies: Replies,
    idle: dict[str, str],
    ask_again: Collection[str] = (),
    keep_models: bool = False,
) -> Preparation:
    """`earlier` and `replies` are what the folder holds, and `idle` comes from `obstacles`."""
    for outcome in sorted(set(ask_again) - set(UNUSABLE)):
        raise unknown("outcome", outcome, UNUSABLE)
    asked = [model.name for model in design.callers]
    if earlier:
        design = with_earlier_models(design, earlier, replies, keep_models, idle)
    state = state_of(design, replies)
    cells = state.cells(asked) if ask_again else ()
    if again := {step.call.key for _, step in cells if step.outcome in ask_again}:
        state = state_of(design, {key: r for key, r in replies.items() if key not in again})
    problems = {name: why for name, why in idle.items() if state.is_behind(name)}
    return Preparation(state, asked, problems)
