"""The one exception that ghaib raises for a problem that the user can fix."""

import re
from collections.abc import Iterable
from difflib import get_close_matches

_LIST_ALL_UP_TO = 20
# What a terminal would obey rather than show: controls, and overrides of the text's direction.
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a file or a server, with its terminal escapes spelled out."""
    return _CONTROL.sub(lambda control: ascii(control[0])[1:-1], text)


class GhaibError(Exception):
    """Bad input or a failed step. The message names the cause and the fix."""

    def __init__(self, message: str, value: object = None) -> None:
        super().__init__(printable(message))
        self.value = value


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of `known`, or all of them when they are few."""
    by_folded = {option.casefold(): option for option in known}
    close = get_close_matches(name.casefold(), by_folded, n=3, cutoff=0.7)
    if close:
        return f"Did you mean {' or '.join(repr(by_folded[match]) for match in close)}?"
    if 0 < len(by_folded) <= _LIST_ALL_UP_TO:
        return f"Choose from: {', '.join(by_folded.values())}."
    return "Check the spelling."


def unknown(what: str, name: str, known: Iterable[str]) -> GhaibError:
    """The error for a name that is not among `known`."""
    return GhaibError(f"Unknown {what} {name!r}. {suggest(name, known)}", name)
