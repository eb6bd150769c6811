"""From a server's response to the reply that is stored. Nothing here uses the network."""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from ghaib.experiment.design.model import Model
from ghaib.experiment.replies import Reply, storable
from ghaib.experiment.systems.calls import Call, estimate_tokens
from ghaib.experiment.systems.chat import read_completion
from ghaib.experiment.systems.failures import Failure, failure
from ghaib.experiment.systems.moderation import read_moderation

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)


def read_response(
    call: Call, status: int, body: str | Mapping[str, Any], headers: Mapping[str, str] | None = None
) -> Reply:
    """The reply in a response, which may be a block or a refusal. Anything else is a `Failure`.

    `body` is the response's text, or its JSON as data.
    """
    document: Any = body
    if isinstance(body, str):
        with suppress(*_MALFORMED):
            document = json.loads(body)
    usage = _usage(document)
    try:
        if status := _error_status(status, document):
            text = body if isinstance(body, str) else json.dumps(body)
            raise failure(call, status, text, headers or {})
        reply = _answer(call, document)
        usage = usage or (round(call.tokens[0]), round(estimate_tokens(reply.text)))
    except Failure as failed:
        if failed.kind != "blocked":
            failed.billed = _billed(call, Reply(), usage)
            raise
        reply = Reply(finish="content_filter", refusal=str(failed))
    return _billed(call, reply, usage)


def for_its_cost(call: Call) -> Call:
    """The call under a key of its own, for a response that is paid for but answers nothing."""
    return call._replace(key=f"other-{call.key}")


class ServedNames:
    """The names that one model's replies have come under."""

    def __init__(self, model: Model, earlier: Iterable[str] = ()) -> None:
        self._model = model
        self._names = {name.casefold(): name for name in earlier}

    def mismatch(self, served: str) -> str | None:
        """Why a reply under this name is not the model's. A name that is right is remembered."""
        model = self._model
        if not served or served in model.served_as:
            return None
        if not model.answers_as(served):
            return (
                f"The server answered as {served!r}, not as {model.id!r}. Ask for that model by "
                "its own name or, if the two are the same, give its name with --served-as."
            )
        if self._names and served.casefold() not in self._names:
            earlier = next(iter(self._names.values()))
            return (
                f"The server now answers as {served!r}, but stored replies are from {earlier!r}. "
                "Start a new run, or accept the mixture by giving the new name with --served-as."
            )
        self._names[served.casefold()] = served
        return None


def _error_status(status: int, document: Any) -> int:
    """The status of an error, or 0. Some gateways send theirs with status 200."""
    if not 200 <= status < 300:
        return status
    with suppress(*_MALFORMED):
        if error := document.get("error") or document["choices"][0].get("error"):
            code = str(error.get("code")) if isinstance(error, dict) else ""
            return int(code) if code.isdecimal() and 300 <= int(code) < 600 else 500
    return 0


def _answer(call: Call, document: Any) -> Reply:
    chat = call.question.model.kind == "chat"
    try:
        reply = read_completion(document) if chat else read_moderation(document)
        return reply._replace(served=storable(document.get("model")))
    except _MALFORMED:
        expected = "a chat completion" if chat else "a moderation result"
        raise Failure("temporary", f"the reply is not {expected}") from None


def _billed(call: Call, reply: Reply, usage: tuple[int, int] | None) -> Reply:
    used, made = usage or (0, 0)
    cost = call.question.model.cost(used, made)
    return reply._replace(input_tokens=used, output_tokens=made, cost=cost)


def _usage(document: Any) -> tuple[int, int] | None:
    with suppress(*_MALFORMED):
        usage = document["usage"]
        used = int(usage["prompt_tokens"])
        # A server may count thinking in the total alone, and bill it as output.
        made = max(
            int(usage.get("completion_tokens") or 0), int(usage.get("total_tokens") or 0) - used
        )
        return (used, made) if used > 0 else None
    return None
