"""A server's own words in an error, apart from the post, which many servers quote back."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

_PROSE = ("message", "msg", "detail", "error", "errors", "raw", "title", "")
_CODES = ("code", "type", "status", "reason", "reasons", "error_code", "quotaId", "retryDelay")
_WORD = re.compile(r"\w+")
_QUOTED = re.compile(r"""(?<!\w)(["'`])(.{1,400}?)(?:\.{3}|\N{HORIZONTAL ELLIPSIS})?\1(?!\w)""")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})|\\[nrt]")
SHARED_WORDS = 4
_READ, _SHOWN = 50_000, 300


def read_error(body: str, sent: Sequence[str]) -> tuple[str, str]:
    """A message to show, and all the server's words to judge by. Neither holds what was `sent`."""
    try:
        fields = list(_fields("", body))
    except RecursionError:
        fields = []
    prose = [without_echo(words[:_READ], sent) for name, words in fields if name in _PROSE]
    codes = [f"{name}: {words}" for name, words in fields if name in _CODES]
    message = " ".join((prose[0] if prose else ", ".join(codes)).split())[:_SHOWN]
    return "".join(filter(str.isprintable, message)), "\n".join([*prose, *codes])


def _fields(name: str, value: object) -> Iterator[tuple[str, str]]:
    """Each string under its key. A gateway may hold its provider's JSON in a string."""
    if isinstance(value, str) and name in _PROSE and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            value = json.loads(value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(key, inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _fields(name, inner)
    elif isinstance(value, str) and value:
        yield name, value


def without_echo(message: str, sent: Sequence[str]) -> str:
    """`message`, with `...` for each text of `sent` and each part of one that it repeats."""
    message = _ESCAPE.sub(lambda found: chr(int(found[1], 16)) if found[1] else " ", message)
    for text in filter(None, sent):
        own = _WORD.findall(text.casefold())
        length = min(SHARED_WORDS, len(own))
        runs = {tuple(own[start : start + length]) for start in range(len(own) - length + 1)}
        found = list(_WORD.finditer(message))
        words = [word[0].casefold() for word in found]
        spans = [
            (found[start].start(), found[start + length - 1].end())
            for start in range(len(found) - length + 1)
            if length and tuple(words[start : start + length]) in runs
        ]
        spans += [quote.span(2) for quote in _QUOTED.finditer(message) if quote[2] in text]
        kept: list[str] = []
        end = 0
        for start, stop in sorted(spans):
            if start > end or not kept:
                kept.append(message[end:start] + "...")
            end = max(end, stop)
        message = "".join(kept) + message[end:]
    return message
