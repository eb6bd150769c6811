"""What a provider's error means for the run: wait, try again, give up the call, or stop."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Literal

from ghaib.experiment.design.models import Model

LONGEST_WAIT = 300

_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|spend(?:ing)?.(?:limit|cap)|billing_(?:not_active|hard)"
    r"|usage.limit",
    re.I,
)
_DAILY = re.compile(r"per.?day|\b[RT]PD\b|daily", re.I)
_BAD_KEY = re.compile(r"api.?key.{0,12}(?:invalid|not valid|expired)|(?:in)?valid.api.key", re.I)
_NO_MODEL = re.compile(r"model_(?:not_found|decommissioned|not_available)")
_FILTERED = re.compile(r"content_filter|content_policy_violation|invalid_prompt")
_FORBIDDEN = re.compile(r"\bkey\b|api.?key|permission|authori[sz]|authenticat", re.I)
_DELAY = re.compile(r'(?:"retryDelay":\s*"|(?:try again|retry) in )(?:(\d+)m)?(\d+(?:\.\d+)?)(m?s)')
_PASSING = {408, 409, 425, 498}

Kind = Literal["throttled", "passing", "rejected", "blocked", "fatal"]


class Failure(Exception):
    """A call that brought no answer. `wait` is the server's own advice, in seconds."""

    def __init__(self, kind: Kind, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.kind, self.wait = kind, wait


def failure(status: int, headers: Mapping[str, str], body: str, model: Model) -> Failure:
    said, wait = f"HTTP {status}: {_message(body)}", _wait(headers, body)
    if fix := _reason_to_stop(status, body, wait, model):
        return Failure("fatal", f"{fix} ({said})")
    if status == 429:
        return Failure("throttled", said, wait)
    if status >= 500 or status in _PASSING:
        return Failure("passing", said, wait)
    return Failure("blocked" if _FILTERED.search(body) else "rejected", said)


def _reason_to_stop(status: int, body: str, wait: float | None, model: Model) -> str | None:
    if status == 402 or (status in (400, 403, 429) and _CREDIT.search(body)):
        return "The credit or spending limit is used up. Raise it with the provider, and run again."
    if status == 429 and _DAILY.search(body):
        return "The daily quota is used up. Run the same command once it resets."
    if wait and wait > LONGEST_WAIT:
        return f"The provider asks for a wait of {wait / 60:,.0f} minutes. Run again after that."
    # A 403 can also be about one post: too long, or stopped by a gateway's filter.
    forbidden = status == 403 and _FORBIDDEN.search(body)
    if status == 401 or forbidden or (status == 400 and _BAD_KEY.search(body)):
        if model.api_key_env:
            return f"The key was not accepted. Check {model.api_key_env}, and run again."
        return "The server wants a key. Name its environment variable with --api-key-env."
    if status == 404 or (status == 400 and _NO_MODEL.search(body)):
        instead = f", or use {' or '.join(model.successors)}" if model.successors else ""
        address = "" if "/v1" in model.base_url else " and the address (most end in /v1)"
        return f"{model.base_url} does not serve {model.id}. Check the name{address}{instead}."
    if 300 <= status < 400:
        return f"{model.base_url} redirects elsewhere. Give the final address as --base-url."
    return None


def _message(body: str) -> str:
    """The provider's own words, from whichever wrapping it uses."""
    found: object = body
    with suppress(ValueError, RecursionError):
        found = json.loads(body)
    if isinstance(found, list) and found:
        found = found[0]
    for key in ("error", "message", "detail"):
        if isinstance(found, dict) and found.get(key):
            found = found[key]
    words = " ".join(str(found).split())[:300]
    return "".join(filter(str.isprintable, words))


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after-ms"]) / 1000)
    with suppress(KeyError, ValueError):
        return max(0, float(headers["retry-after"]))
    with suppress(KeyError, ValueError):
        return max(0, parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time())
    if delay := _DELAY.search(body):
        return 60 * int(delay[1] or 0) + float(delay[2]) / (1000 if delay[3] == "ms" else 1)
    return None
