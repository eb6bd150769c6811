"""The rules' regular expressions, compiled."""

import re
from collections.abc import Sequence
from functools import cache

_ANY_NAME = "{name}"
_WINDOW = 50
_LEAD = 20


class Phrases:
    """Phrases that spell a language's name out, or stand for any name with {name}."""

    def __init__(self, patterns: Sequence[str]) -> None:
        general = [pattern.partition(_ANY_NAME) for pattern in patterns if _ANY_NAME in pattern]
        self._after = _either([after for before, _, after in general if not before])
        self._before = _either([f"(?:{before})$" for before, _, after in general if not after])
        self._around = [
            (_either([f"(?:{before})$"]), _either([after]))
            for before, _, after in general
            if before and after
        ]
        named = [pattern for pattern in patterns if _ANY_NAME not in pattern]
        self._naming = cache(
            lambda name: _either([p for p in named if name.casefold() in p.casefold()])
        )

    def cover(self, name: str, text: str, start: int, end: int) -> bool:
        """Whether `name`, which is at this place in `text`, is within one of the phrases."""
        lead = max(0, start - _LEAD)
        if self._after.match(text, end) or self._before.search(text, lead, start):
            return True
        for before, after in self._around:
            if after.match(text, end) and before.search(text, lead, start):
                return True
        phrases = self._naming(name).finditer(text, max(0, start - _WINDOW), end + _WINDOW)
        return any(phrase.start() < end and start < phrase.end() for phrase in phrases)


def one_byte_each(text: str) -> bytes:
    """Bytes at the same positions as the characters, which are quicker to search."""
    return text.encode("ascii", "replace")


def any_word(patterns: Sequence[str]) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


def _either(patterns: Sequence[str]) -> re.Pattern[str]:
    either = "|".join(f"(?:{pattern})" for pattern in patterns)
    return re.compile(either or r"\A(?!)", re.IGNORECASE)
