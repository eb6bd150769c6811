"""From a design and the replies so far, to each cell's outcome or the call that it waits for.

The plan, the run and the table all go through `advance`, so they cannot disagree.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ghaib.experiment.design.design import ORIGINAL, REPEAT, Design
from ghaib.experiment.design.models import Model
from ghaib.experiment.design.posts import Post
from ghaib.experiment.replies.reading import Reply, read_label, rewrite_defect
from ghaib.experiment.settings import Parser, Rewrite
from ghaib.experiment.systems.calls import Call, Question
from ghaib.labels import ERROR, PENDING

Replies = Mapping[str, Reply]


class Trial(NamedTuple):
    """One cell of the table: a post under one condition, for one model."""

    post: Post
    classify: Question
    rewriter: Question | None = None
    rewrite: Rewrite | None = None


class Step(NamedTuple):
    """How far a trial has come. `call` is the last one that it needs so far."""

    outcome: str
    call: Call
    rewritten: str = ""

    @property
    def open(self) -> bool:
        return self.outcome in (PENDING, ERROR)


def trials_by_post(design: Design, model: Model) -> Iterator[list[Trial]]:
    """Each post's trials. A condition that has no rewrite for the post's variety gives none."""

    def classify(condition: str) -> Question:
        return Question(model, condition, design.prompts["classify"], rewrites=False)

    original, repeat = classify(ORIGINAL), classify(REPEAT)
    routes = []
    for condition in design.conditions:
        writer = design.translator if condition.fixed and design.translator else model
        options = [
            (Question(writer, condition.name, design.prompts[r.prompt], rewrites=True), r)
            for r in condition.rewrites
        ]
        routes.append((classify(condition.name), options))
    for post in design.posts:
        trials = [Trial(post, original)]
        variety = "english" if post.control else post.variety
        for question, options in routes:
            for rewriter, rewrite in options:
                if not rewrite.varieties or variety in rewrite.varieties:
                    trials.append(Trial(post, question, rewriter, rewrite))
                    break
        yield [*trials, Trial(post, repeat)] if post.repeated else trials


def advance(trial: Trial, replies: Replies, parser: Parser) -> Step:
    text, rewritten = trial.post.text, ""
    if trial.rewriter and trial.rewrite:
        call = trial.rewriter.about(text)
        if (reply := replies.get(call.key)) is None:
            return Step(PENDING, call)
        text = rewritten = reply.answer
        if defect := rewrite_defect(reply, trial.post, trial.rewrite):
            return Step(defect, call, rewritten)
    call = trial.classify.about(text)
    reply = replies.get(call.key)
    return Step(read_label(reply, text, parser) if reply else PENDING, call, rewritten)
