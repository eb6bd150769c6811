"""Scripts, known by the first word of their letters' Unicode names, such as Arabic."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection
from functools import cache

LATIN = "Latin"
_LAST_LETTER = 0x1EFFF


class Translation(dict[int, str]):
    """A table for `str.translate` that asks `rule` once for each character that occurs."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, point: int) -> str:
        self[point] = self._rule(chr(point))
        return self[point]


@cache
def script_of(character: str) -> str:
    """The script of a letter or a mark, or "" for anything else."""
    if unicodedata.category(character)[0] not in "LM":
        return ""
    plain = unicodedata.normalize("NFKC", character).strip() or character
    script = re.split("[ -]", unicodedata.name(plain[0], ""))[0].capitalize()
    return "" if script in ("Combining", "Variation", "Modifier") else script


def main_script(text: str) -> str:
    """The script of most of a text's letters."""
    if text.isascii():
        return LATIN if text.lower() != text.upper() else ""
    counts = Counter(map(script_of, text))
    del counts[""]
    return max(counts, key=counts.__getitem__, default="")


def known_script(name: str) -> str:
    script = name.capitalize()
    names = (unicodedata.name(chr(point), "") for point in range(_LAST_LETTER))
    if not any(known.startswith(f"{name.upper()} ") for known in names):
        raise ValueError("no script has this name. Give one such as Arabic, Devanagari or Latin")
    return script


def letters_of(scripts: Collection[str]) -> str:
    """The letters and marks of some scripts, as the inside of a regular expression's class."""
    prefixes = tuple(f"{script.upper()} " for script in scripts)
    return "".join(
        letter
        for letter in map(chr, range(_LAST_LETTER))
        if unicodedata.name(letter, "").startswith(prefixes)
        and unicodedata.category(letter)[0] in "LM"
    )
