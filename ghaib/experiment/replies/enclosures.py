"""Quotes, emphasis, code blocks and JSON around a whole answer."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import repeat

from ghaib.experiment.replies.reply import storable

QUOTES = (
    '"\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}\N{DOUBLE LOW-9 QUOTATION MARK}'
    "\N{LEFT-POINTING DOUBLE ANGLE QUOTATION MARK}\N{RIGHT-POINTING DOUBLE ANGLE QUOTATION MARK}"
    "\N{LEFT CORNER BRACKET}\N{RIGHT CORNER BRACKET}"
)
SINGLE_QUOTES = "'\N{LEFT SINGLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"
FULL_STOPS = ".!?\N{ARABIC FULL STOP}\N{ARABIC QUESTION MARK}\N{DEVANAGARI DANDA}"

_ANY_QUOTE = QUOTES + SINGLE_QUOTES
_EMPHASIS = "*`_"
ENCLOSING = _ANY_QUOTE + _EMPHASIS
_FENCE = re.compile(r"```\w*\n(.*?)\n?```", re.S)
_RESULT_KEY = re.compile("(?:transl|english|answer|output|result)(?!.*(?:note|status|lang))", re.I)


def unboxed(answer: str, post: str) -> str:
    """What a code block or a JSON object holds."""
    if "```" not in post and (fenced := _FENCE.search(answer)):
        answer = fenced[1].strip()
    if answer.startswith(("{", "[{")) and "{" not in post:
        with suppress(ValueError, RecursionError):
            texts = list(_texts("", json.loads(answer, strict=False)))
            named = [text for key, text in texts if _RESULT_KEY.search(key)]
            return next(iter(named), max((text for _, text in texts), key=len)).strip()
    return answer


def _texts(key: str, value: object) -> Iterator[tuple[str, str]]:
    """Each text in a JSON value, with its key."""
    if isinstance(value, str):
        yield key, storable(value)
    elif isinstance(value, dict | list):
        for inner in value.items() if isinstance(value, dict) else zip(repeat(key), value):
            yield from _texts(*inner)


def unquoted(answer: str, post: str) -> str:
    """Without enclosing marks, unless the post is enclosed in their like."""
    if answer.startswith("> ") and not post.startswith(">"):
        answer = re.sub(r"(?m)^> ?", "", answer)
    if answer[:1] not in ENCLOSING:
        return answer
    post = post.strip(FULL_STOPS + " ")
    for marks in (*_EMPHASIS, QUOTES, SINGLE_QUOTES, *_EMPHASIS):
        body = answer.removesuffix(".")
        alike = marks if marks in _EMPHASIS else _ANY_QUOTE
        if len(body) < 3 or not _is_enclosed(body, marks):
            continue
        inner = body.strip(marks) if marks in _EMPHASIS else body[1:-1]
        if _is_enclosed(post, alike) and not _is_enclosed(inner, alike):
            continue
        # In `"Yes" or "no"`, the next mark closes the first, so the first and last are no pair.
        following = re.search(rf"(?<!\w)[{marks}](?=\w)|([{marks}](?!\w))", inner)
        if not (following and following[1]) or _is_enclosed(inner, marks):
            answer = inner.strip()
    return answer


def _is_enclosed(text: str, marks: str) -> bool:
    return len(text) > 1 and text[0] in marks and text[-1] in marks
