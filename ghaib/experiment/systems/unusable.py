"""Telling that a model's replies are mostly unusable, and saying what to change."""

import math
from collections import Counter
from collections.abc import Iterable

from ghaib.experiment.design.model import Model
from ghaib.experiment.replies import Reply
from ghaib.experiment.systems.calls import Call
from ghaib.labels import UNUSABLE

# In standard errors above one half.
_MARGIN = 3
_FEWEST_TO_STOP = 20
_FEWEST_IF_ALL = 5
_EXAMPLES = 3
_EXAMPLE_CHARACTERS = 60

_LABEL_MAP = (
    "If it has labels of its own, map them, as in --label safe=normal --label unsafe=harmful. "
    "That needs no new call."
)
_NO_TRANSLATOR = (
    "Give it translations with --translator or --given, and set translates = false for it in the "
    "study file."
)
_FIXES = {
    "truncated": "If it thinks first, allow it more, as in --parameter {limit}=4000.",
    "blocked": "The provider's filter stops these posts. Try another host of the model.",
    "refused": "Try another prompt, or another model.",
    "unparsed": _LABEL_MAP,
    "untranslated": _NO_TRANSLATOR,
}


class ReplyTally:
    """One model's replies so far. Labels and rewritten posts are judged apart."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._asked: dict[bool, set[str]] = {False: set(), True: set()}
        self._unusable: dict[bool, dict[str, tuple[str, Reply]]] = {False: {}, True: {}}

    def expect(self, call: Call) -> None:
        """A call counts as usable while it is out, since blocks and refusals come back first."""
        self._asked[call.question.rewrites].add(call.key)

    def add(self, call: Call, outcome: str, reply: Reply) -> None:
        """Count a reply once. `outcome` is what it amounted to; an error is no reply."""
        self.expect(call)
        if reply.error:
            self._asked[call.question.rewrites].remove(call.key)
        elif outcome in UNUSABLE:
            self._unusable[call.question.rewrites][call.key] = outcome, reply

    def problem(self, fewest: int = _FEWEST_TO_STOP) -> str | None:
        """Why to stop, once more than half are unusable by more than bad luck explains."""
        for rewrites in () if self._model.keep_going else (False, True):
            lost, count = len(self._unusable[rewrites]), len(self._asked[rewrites])
            mostly = lost == count or 2 * lost - count >= _MARGIN * math.sqrt(count)
            if count >= fewest and mostly:
                return self._explained(rewrites, list(self._unusable[rewrites].values()), count)
        return None

    def _explained(self, rewrites: bool, unusable: list[tuple[str, Reply]], count: int) -> str:
        outcomes = Counter(outcome for outcome, _ in unusable)
        commonest = outcomes.most_common(1)[0][0]
        shown = Counter(_example(reply) for outcome, reply in unusable if outcome == commonest)
        examples = ", ".join(example for example, _ in shown.most_common(_EXAMPLES))
        fix = _FIXES[commonest].format(limit=self._model.token_parameter)
        if commonest == "refused" and (rewrites or all(map(str.isalpha, _words(unusable)))):
            # The paper's parser calls any reply without a label a refusal.
            fix = _NO_TRANSLATOR if rewrites else _LABEL_MAP
        return (
            f"{len(unusable):,} of its {count:,} {'rewritten posts' if rewrites else 'labels'} "
            f"are unusable (mostly {commonest}), such as {examples}. {fix} To go on as it is, "
            "add --keep-going."
        )


def unusable_problem(model: Model, answered: Iterable[tuple[Call, str, Reply]]) -> str | None:
    """Why a model with these replies has not given a result, if it has not."""
    tally = ReplyTally(model)
    for one in answered:
        tally.add(*one)
    return tally.problem(_FEWEST_IF_ALL)


def _words(unusable: list[tuple[str, Reply]]) -> list[str]:
    return [reply.text.strip().partition("\n")[0] for _, reply in unusable]


def _example(reply: Reply) -> str:
    """A reply's start, quoted so that it cannot steer a terminal."""
    text = (reply.text or reply.refusal).strip()
    return repr(text[:_EXAMPLE_CHARACTERS] + "..." * (len(text) > _EXAMPLE_CHARACTERS))
