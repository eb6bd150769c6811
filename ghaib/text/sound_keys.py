"""A consonant skeleton that a post has in common with its rendering in the other script."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ghaib.text.characters import CharacterTable, batches, lines_of
from ghaib.text.normalise import without_masks

Flags = NDArray[np.bool_]

SHORTEST_SKELETON = 15

# Letters that sound alike. Vowels, h, w, y and n are in no class: writers spell them too freely.
_SOUNDS = {
    "b": "bب",
    "p": "pپ",
    "t": "tتٹط",
    "s": "sثسشص",
    "j": "jج",
    "c": "cچ",
    "k": "kqخقک",
    "d": "dدڈ",
    "z": "zذزژضظ",
    "r": "rرڑ",
    "g": "gغگ",
    "f": "fف",
    "l": "lل",
    "m": "mم",
}
_SOUND_OF = {letter: sound for sound, letters in _SOUNDS.items() for letter in letters}
# English words keep their spelling in Roman Urdu, but are written by sound in Nastaliq.
_RESPELLINGS = {"c(?=[eiy])": "s", "c(?!c?h)": "k", "x": "ks", "tion": "s"}
_NASTALIQ, _LATIN = "N", "L"


def _base(character: str) -> str:
    return unicodedata.normalize("NFD", character)[0]


def _script(character: str) -> str:
    if not character.isalpha():
        return ""
    name = unicodedata.name(character, "")
    return _NASTALIQ if name.startswith("ARABIC") else _LATIN if name.startswith("LATIN") else ""


_CONSONANTS = CharacterTable(lambda character: _SOUND_OF.get(_base(character), ""))
_SCRIPTS = CharacterTable(_script)


def skeletons(texts: Sequence[str]) -> tuple[list[str], Flags, Flags]:
    """Each clean text's skeleton, and whether it is mostly in Nastaliq or mostly in Latin letters.

    A text with too few consonants to tell it from others has an empty skeleton and neither script.
    """
    found: list[str] = []
    leanings = [np.empty(0, np.intp)]
    for batch in batches(texts):
        joined = "".join([f"{without_masks(text)}\n" for text in batch])
        scripts = _SCRIPTS(joined)
        starts = np.append(0, np.flatnonzero(scripts == ord("\n"))[:-1] + 1)
        votes = (scripts == ord(_NASTALIQ)).astype(np.int8) - (scripts == ord(_LATIN))
        leanings.append(np.add.reduceat(votes, starts, dtype=np.intp))

        joined = joined.lower()
        for spelling, sound in _RESPELLINGS.items():
            joined = re.sub(spelling, sound, joined)
        sounds = _CONSONANTS(joined)
        sounds = sounds[sounds != 0]
        changes = np.append(True, (sounds[1:] != sounds[:-1]) | (sounds[1:] == ord("\n")))
        found += [s if len(s) >= SHORTEST_SKELETON else "" for s in lines_of(sounds[changes])[:-1]]
    leaning, usable = np.concatenate(leanings), np.fromiter(map(bool, found), bool, len(found))
    return found, usable & (leaning > 0), usable & (leaning < 0)
