"""The sounds that a post has in common with its rendering in the other script."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ghaib.text.characters import CharacterTable, batches, lines_of
from ghaib.text.masking import without_masks
from ghaib.text.rules import SoundRules
from ghaib.text.scripts import LATIN, script_of

# English words keep their spelling in Latin letters, but are written by sound in other scripts.
# A last h after a vowel is silent, and a lone b, h or k stands for a syllable.
_LATIN_RESPELLINGS = (
    ("c(?=[eiy])", "s"),
    ("c(?!c?h)", "k"),
    ("x", "ks"),
    ("tion", "sn"),
    (r"h(?<=[aeiou]h)\b", ""),
    *((rf"{letter}(?<= {letter})(?=\s)", f"{letter}e") for letter in "bhk"),
)
_NATIVE, _ROMAN, _BREAK = "N", "L", " "


class SoundKeys(NamedTuple):
    """Each post's key, and whether it is mostly in the language's script or mostly in Latin."""

    keys: list[str]
    native: NDArray[np.bool_]
    latin: NDArray[np.bool_]


def _sound(classes: Mapping[str, str], letter: str) -> str:
    if letter.isdecimal():  # posts made from a template may differ in nothing else
        return str(unicodedata.decimal(letter))
    base = unicodedata.normalize("NFD", letter)[0]
    sounds = (s for known in (letter, base) for s, letters in classes.items() if known in letters)
    return next(sounds, "")


class Sounds:
    """A profile's classes of letters that sound alike."""

    def __init__(self, rules: SoundRules, scripts: Sequence[str]) -> None:
        self._scripts = scripts
        self._listed = "".join([*rules.anywhere.values(), *rules.final.values()])
        native = [rule for rule in rules.respell if not rule[0].isascii()]
        latin = [*(rule for rule in rules.respell if rule[0].isascii()), *_LATIN_RESPELLINGS]
        self._respell = [[(re.compile(old), new) for old, new in of] for of in (native, latin)]
        self._rules = rules
        self._sides, self._kinds = CharacterTable(self._side), CharacterTable(self._kind)
        self._known: dict[tuple[str, ...], int] = {}
        self._sounds = np.zeros((4, 256), "<u4")
        """By place in a word and by kind of letter."""
        self._sounds[:, ord("\n")] = ord("\n")

    def __call__(self, texts: Sequence[str]) -> SoundKeys:
        """A key is empty unless posts in both scripts are among `texts`."""
        leaning = np.concatenate([np.empty(0, np.intp), *map(self._leaning, batches(texts))])
        keys, sides = np.full(len(texts), "", dtype=object), (leaning > 0, leaning < 0)
        if all(side.any() for side in sides):
            for side, latin in zip(sides, (False, True), strict=True):
                chosen = batches(list(compress(texts, side.tolist())))
                keys[side] = [key for batch in chosen for key in self._keys(batch, latin)]
        return SoundKeys(keys.tolist(), *sides)

    def _side(self, character: str) -> str:
        script = script_of(character)
        return _ROMAN if script == LATIN else _NATIVE if script in self._scripts else ""

    def _kind(self, character: str) -> str:
        """One character for all letters that have the same sounds."""
        if unicodedata.category(character)[0] == "M":
            if character not in self._listed:
                return ""
        elif not character.isalnum():
            return _BREAK
        rules, letter = self._rules, character.lower()[0]
        usual, last, first = (
            _sound(of, letter) for of in (rules.anywhere, rules.final, rules.initial)
        )
        sounds = usual, last or usual, first or usual, first or usual
        kind = self._known.setdefault(sounds, min(255, ord(_BREAK) + 1 + len(self._known)))
        self._sounds[:, kind] = [ord(sound or "\0") for sound in sounds]
        return chr(kind)

    def _leaning(self, texts: Sequence[str]) -> NDArray[np.intp]:
        sides = self._sides(without_masks("\n".join([*texts, ""])))
        starts = np.append(0, np.flatnonzero(sides == ord("\n"))[:-1] + 1)
        votes = (sides == ord(_NATIVE)).astype(np.int8) - (sides == ord(_ROMAN))
        leaning: NDArray[np.intp] = np.add.reduceat(votes, starts, dtype=np.intp)
        return leaning

    def _keys(self, texts: Sequence[str], latin: bool) -> list[str]:
        joined = without_masks("\n".join(["", *texts, "", ""]))
        joined = joined.lower() if latin else joined
        for old, new in self._respell[latin]:
            joined = old.sub(new, joined)
        kinds = self._kinds(joined).astype(np.uint8)
        kinds = kinds[kinds != 0]
        inside = (kinds > ord(_BREAK)).view(np.uint8)
        # A letter's place is 0 inside a word, 1 at its end, and 2 or 3 at its start.
        places = (3 - 2 * inside[:-2] - inside[2:]).astype(np.uint16)
        sounds = self._sounds.take(places << 8 | kinds[1:-1])
        sounds = sounds[sounds != 0]
        changes = np.append(True, (sounds[1:] != sounds[:-1]) | (sounds[1:] == ord("\n")))
        return lines_of(sounds[changes])[:-1]
