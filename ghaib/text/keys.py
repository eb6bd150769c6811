"""A lossy form of a post, used for matching only."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from ghaib.text.characters import CharacterTable, batches, lines_of
from ghaib.text.letters import plain_form
from ghaib.text.masking import without_masks
from ghaib.text.rules import KeyRules

_BREAK = " "
_BETWEEN_NUMBERS = "|"


class MatchKeys:
    """A clean post's letters, meaningful marks and numbers, folded."""

    def __init__(self, rules: KeyRules) -> None:
        self._rules = rules
        self._dropped = ("VARIATION", *(name.upper() for name in rules.drop_marks))
        self._table = CharacterTable(self._character)

    def __call__(self, texts: Sequence[str]) -> list[str]:
        return [key for batch in batches(texts) for key in self._keys(batch)]

    def _character(self, character: str) -> str:
        category = unicodedata.category(character)
        if category == "Nd":
            return str(unicodedata.decimal(character))
        if category == "Me" or character == "\N{ARABIC TATWEEL}":
            return ""
        if category[0] == "M":
            return "" if unicodedata.name(character, "").startswith(self._dropped) else character
        if category[0] != "L":
            return _BREAK
        if len(plain := plain_form(character)) == 1:
            character = plain
        folded = character.casefold()
        return folded if len(folded) == 1 else character.lower()[0]

    def _keys(self, texts: Sequence[str]) -> list[str]:
        joined = without_masks("\n".join(texts))
        for letter, spelling in self._rules.replace.items():
            joined = joined.replace(letter, spelling)
        points = self._table(f"\n{joined}\n")
        stays = points > ord(_BREAK)
        stays |= points == ord("\n")
        digits = np.flatnonzero((points >= ord("0")) & (points <= ord("9")))
        place = np.cumsum(stays, dtype=np.int32)[digits]
        apart = (np.diff(digits) > 1) & (np.diff(place) == 1)
        points[digits[:-1][apart] + 1] = ord(_BETWEEN_NUMBERS)
        points = points[points != 0]

        for old, new in self._rules.initial.items():
            places = np.flatnonzero(points == ord(old))
            points[places[points[places - 1] <= ord(_BREAK)]] = ord(new)
        keys = lines_of(points[points != ord(_BREAK)])[1:-1]
        # Letters that a space kept apart can now compose, as Hangul's do.
        return [unicodedata.normalize("NFC", key) for key in keys]
