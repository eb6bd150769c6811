"""One call to a system: its key in the store, its body, and its size in tokens."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from ghaib.experiment.design.models import Model
from ghaib.experiment.settings import Prompt
from ghaib.provenance import digest

# A run's stored keys depend on these two. Changing one would make users pay again.
_LABEL_TOKENS = 256
_REWRITE_TOKENS = 512
_LIMITS = {"max_tokens", "max_completion_tokens"}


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
