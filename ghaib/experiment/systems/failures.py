"""What a provider's error means for the run: wait, try again, give up the call, or stop."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

from ghaib.experiment.design.model import Model
from ghaib.experiment.replies import Reply
from ghaib.experiment.systems.calls import Call
from ghaib.experiment.systems.error_body import SHARED_WORDS, read_error

LONGEST_WAIT = 300

_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|spend(?:ing)?.(?:limit|cap)|billing_(?:not_active|hard)"
    r"|usage.limit",
    re.I,
)
_DAILY = re.compile(r"per.?day|\b[RT]PD\b|daily", re.I)
_BAD_KEY = re.compile(r"api.?key.{0,12}(?:invalid|not valid|expired)|(?:in)?valid.api.key", re.I)
_NO_MODEL = re.compile(r"model_(?:not_found|decommissioned|not_available)")
_BLOCKED = re.compile(
    r"content.?(?:filter|polic|moderation|management|safety|exists.risk|blocked)|invalid_prompt"
    r"|data.?inspection|\bflagged\b|guardrail|responsible.?ai|violat\w+ [\w' ]{0,30}"
    r"(?:polic|guidelines)|(?:inappropriate|prohibited|unsafe|harmful|sensitive).(?:content|word)"
    r"|safety.(?:system|filter|check|polic|setting|reason)|moderation.(?:system|filter|block)"
    r"|(?:blocked|rejected|refused) [\w' ]{0,30}(?:moderation|safety|high risk)|_sensitive\b|敏感"
    r"|censor|\b(?:content|prompt|input|output)\b[\w' ]{0,40} (?:is|was|been) (?:blocked|filtered)",
    re.I,
)
_NO_SYSTEM = re.compile(
    r"(?:system|developer)\W+(?:role|message|prompt|instruction)s?\b.{0,30}"
    r"(?:not (?:supported|enabled|allowed)|unsupported)|roles must alternate"
    r"|(?:not support|not allow|unsupported|invalid role)\b.{0,30}\bsystem\b",
    re.I,
)
_FORBIDDEN = re.compile(r"\bkey\b|api.?key|permission|authori[sz]|authenticat", re.I)
_DELAY = re.compile(r"(?:retryDelay: |(?:try again|retry) in )(?:(\d+)m)?(\d+(?:\.\d+)?)(m?s)")
_CUES = (_CREDIT, _DAILY, _BAD_KEY, _NO_MODEL, _BLOCKED, _NO_SYSTEM, _FORBIDDEN, _DELAY)
_TEMPORARY = {408, 409, 425, 498}

FailureKind = Literal["throttled", "temporary", "rejected", "blocked", "fatal"]


class Failure(Exception):
    """A call that brought no answer. `wait` is the server's own advice, in seconds."""

    def __init__(self, kind: FailureKind, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.wait = kind, wait
        self.billed = Reply()
        """The tokens and cost that the server reported all the same."""


def failure(call: Call, status: int, body: str, headers: Mapping[str, str]) -> Failure:
    system = call.question.sent_prompt.system
    message, words = read_error(body, [system, call.text])
    if len(call.text.split()) < SHARED_WORDS and not any(cue.search(call.text) for cue in _CUES):
        # So short a post may be one of the server's own words, and an echo of it is harmless.
        words = read_error(body, [system])[1]
    said, wait = f"HTTP {status}: {message}", _wait(headers, words)
    if status in (400, 403, 406, 422, 451, 500) and _BLOCKED.search(words):
        return Failure("blocked", said)
    if status in (400, 422, 500) and system and _NO_SYSTEM.search(words):
        return Failure(
            "fatal",
            'It takes no system message. In the study file, give each prompt system = "" and put '
            f"its instructions in `user`, before {{text}}. ({said})",
        )
    if fix := _reason_to_stop(status, words, wait, call.question.model):
        return Failure("fatal", f"{fix} ({said})")
    if status == 429:
        return Failure("throttled", said, wait)
    if status >= 500 or status in _TEMPORARY:
        return Failure("temporary", said, wait)
    return Failure("rejected", said)


def _reason_to_stop(status: int, words: str, wait: float | None, model: Model) -> str | None:
    if status == 402 or (status in (400, 403, 429) and _CREDIT.search(words)):
        return "The credit or spending limit is used up. Raise it with the provider, and run again."
    if status == 429 and _DAILY.search(words):
        return "The daily quota is used up. Run the same command once it resets."
    if wait and wait > LONGEST_WAIT:
        return f"The provider asks for a wait of {wait / 60:,.0f} minutes. Run again after that."
    # A 403 can also be about one post: too long, or stopped by a gateway's filter.
    forbidden = status == 403 and _FORBIDDEN.search(words)
    if status == 401 or forbidden or (status == 400 and _BAD_KEY.search(words)):
        if model.api_key_env:
            return f"The key was not accepted. Check {model.api_key_env}, and run again."
        return "The server wants a key. Name its environment variable with --api-key-env."
    if status == 404 or (status == 400 and _NO_MODEL.search(words)):
        instead = f", or use {' or '.join(model.successors)}" if model.successors else ""
        address = "" if "/v1" in model.base_url else " and the address (most end in /v1)"
        return f"{model.base_url} does not serve {model.id}. Check the name{address}{instead}."
    if 300 <= status < 400:
        return f"{model.base_url} redirects elsewhere. Give the final address as --base-url."
    return None


def _wait(headers: Mapping[str, str], words: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    if delay := _DELAY.search(words):
        return 60 * int(delay[1] or 0) + float(delay[2]) / (1000 if delay[3] == "ms" else 1)
    return None
