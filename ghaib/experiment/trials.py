"""From a design and the replies so far, to each cell's outcome or the call that it waits for.

The plan, the run and the table all go through `advance`, so they cannot disagree.
"""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ghaib.experiment.design.design import ORIGINAL, REPEAT, Design
from ghaib.experiment.design.models import Model
from ghaib.experiment.design.posts import Post
from ghaib.experiment.replies.reading import Reply, read_label, rewrite_defect
from ghaib.experiment.settings import Parser, Prompt, Rewrite
from ghaib.labels import ERROR, PENDING
from ghaib.provenance import digest

# A run's stored keys depend on these two. Changing one would make users pay again.
_LABEL_TOKENS = 256
_REWRITE_TOKENS = 512
_LIMITS = {"max_tokens", "max_completion_tokens"}

Replies = Mapping[str, Reply]


def estimate_tokens(text: str) -> float:
    """About four ASCII characters to a token, and three tokens to four Urdu letters."""
    return len(text) / 4 + (len(text.encode(errors="replace")) - len(text)) / 2


@dataclass(frozen=True, eq=False)
class Question:
    """All of a call but its text."""

    model: Model
    condition: str
    prompt: Prompt
    rewrites: bool

    @cached_property
    def _stem(self) -> str:
        model = self.model
        asked = [model.base_url, model.id, model.parameters, model.reasoning_tokens]
        return digest([*asked, self.condition, self.prompt.system, self.prompt.user], 64)

    def about(self, text: str) -> "Call":
        key = hashlib.sha256((self._stem + text).encode(errors="replace")).hexdigest()[:32]
        return Call(key, self, text)


class Call(NamedTuple):
    key: str
    question: Question
    text: str

    @property
    def token_limit(self) -> int:
        model = self.question.model
        for name in _LIMITS & model.parameters.keys():
            if isinstance(limit := model.parameters[name], int):
                return limit
        own = _REWRITE_TOKENS + len(self.text) if self.question.rewrites else _LABEL_TOKENS
        return own + model.reasoning_tokens

    @property
    def tokens(self) -> tuple[float, float]:
        """An estimate of the tokens in and out. Thinking is put at a tenth of its allowance."""
        prompt, text = self.question.prompt, estimate_tokens(self.text)
        thinking = self.question.model.reasoning_tokens / 10
        asked = estimate_tokens(prompt.system + prompt.user) + text + 10
        return asked, thinking + (text if self.question.rewrites else 3)

    def counted(self, tokens: float) -> float:
        """What the call counts against the provider's limit on tokens, if it uses `tokens`."""
        return max(tokens, self.token_limit) if self.question.model.counts_output_limit else tokens

    @property
    def highest_cost(self) -> float:
        """The cost if every byte were a token, and the reply as long as it is allowed to be."""
        prompt = self.question.prompt
        size = len((prompt.system + prompt.user + self.text).encode(errors="replace"))
        return self.question.model.cost(size, self.token_limit)

    def body(self) -> dict[str, Any]:
        model, prompt = self.question.model, self.question.prompt
        messages = [
            *([{"role": "system", "content": prompt.system}] if prompt.system else []),
            {"role": "user", "content": prompt.user.replace("{text}", self.text)},
        ]
        limit = (
            {} if _LIMITS & model.parameters.keys() else {model.token_parameter: self.token_limit}
        )
        return {"model": model.id, "messages": messages, **limit, **model.parameters}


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
