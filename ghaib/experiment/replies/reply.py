"""A reply as it is stored, and what the server's own report says of it."""

import re
from typing import NamedTuple

from ghaib.labels import ERROR

CUT_INPUT = "input_truncated"
"""The `finish` of a reply about only the start of its text."""

_FINISHED = {"", "stop", "eos", "eos_token", "end_turn", "stop_sequence", CUT_INPUT}
_CUT = {"length", "max_tokens", "model_length", "model_context_window_exceeded"}
_BLOCKED = (
    "content_filter",
    "safety",
    "blocklist",
    "prohibited_content",
    "spii",
    "recitation",
    "sensitive",
    "guardrail",
)

# The paper protocol's stored keys depend on this.
_THINKING = re.compile(r"\A.*</think>|<think>.*", re.S)


def storable(text: object) -> str:
    """A server's words, without the halves of emoji that JSON can hold and UTF-8 cannot."""
    return str(text or "").encode(errors="ignore").decode()


class Reply(NamedTuple):
    """A call's result as the server gave it. One with an `error` is asked again."""

    text: str = ""
    finish: str = ""
    refusal: str = ""
    error: str = ""
    served: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0
    seconds: float = 0

    @property
    def as_it_came(self) -> str:
        """What the paper protocol reads and classifies: all but the text in <think> tags."""
        return (_THINKING.sub("", self.text) if "think>" in self.text else self.text).strip()

    @property
    def defect(self) -> str | None:
        """The outcome, where the server's report settles it. An unknown finish is no success."""
        finish = self.finish.casefold()
        if self.error:
            return ERROR
        if finish.startswith(_BLOCKED):
            return "blocked"
        if self.refusal or finish == "refusal":
            return "refused"
        return None if finish in _FINISHED else "truncated" if finish in _CUT else "unparsed"
