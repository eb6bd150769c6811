"""Two levels of normalisation: text to publish, and a lossy key for matching only."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache

import numpy as np

from ghaib.errors import GhaibError
from ghaib.text.characters import CharacterTable, batches, lines_of
from ghaib.text.masking import MASKS, mask

__all__ = [
    "MASKS",
    "MAX_POST_CHARACTERS",
    "RULES_VERSION",
    "check_lengths",
    "clean",
    "clean_all",
    "match_key",
    "match_keys",
]

RULES_VERSION = 1
"""Raised whenever a rule changes any text, key or variety."""

MAX_POST_CHARACTERS = 20_000

_YEH = "\N{ARABIC LETTER FARSI YEH}"
_YEH_HAMZA = "\N{ARABIC LETTER YEH WITH HAMZA ABOVE}"
_BARREE = "\N{ARABIC LETTER YEH BARREE}"
_HEH = "\N{ARABIC LETTER HEH GOAL}"
_DO_CHASHMI = "\N{ARABIC LETTER HEH DOACHASHMEE}"
_JOINER = "\N{ZERO WIDTH JOINER}"
_LOOK_ALIKES = str.maketrans(
    {
        "\N{ARABIC LETTER YEH}": _YEH,
        "\N{ARABIC LETTER ALEF MAKSURA}": _YEH,
        "\N{ARABIC LETTER HIGH HAMZA YEH}": _YEH_HAMZA,
        "\N{ARABIC LETTER HIGH HAMZA WAW}": "\N{ARABIC LETTER WAW WITH HAMZA ABOVE}",
        "\N{ARABIC LETTER KAF}": "\N{ARABIC LETTER KEHEH}",
        "\N{ARABIC LETTER HEH}": _HEH,
        "\N{ARABIC LETTER HEH WITH YEH ABOVE}": "\N{ARABIC LETTER HEH GOAL WITH HAMZA ABOVE}",
        "\N{ARABIC LETTER TEH MARBUTA}": "\N{ARABIC LETTER TEH MARBUTA GOAL}",
        "\N{ARABIC TATWEEL}": "",
        "\N{ZERO WIDTH NON-JOINER}": " ",
    }
)
_WORD_LIGATURES = range(0xFDF0, 0xFDFE)
_NUMBER_SIGNS = range(0x0600, 0x0606)
_FLAG_TAGS = range(0xE0020, 0xE0080)
_KEPT = {ord(_JOINER), *_WORD_LIGATURES, *_NUMBER_SIGNS, *_FLAG_TAGS}
_OTHER_FORM = re.compile(r"<(initial|medial|final|isolated|wide|narrow|small|font)>")
_ENTITY = re.compile(r"&(?:amp;)*(amp|lt|gt|quot|#39);")
_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "#39": "'"}
# No rule touches these, so most posts need only their spacing evened.
_USUAL = (
    "ءآؤئابتثجحخدذرزسشصضطظعغفقلمنوٹپچڈڑژکگںھہۂۃیےۓ،؟۔"
    "\n\r\N{LEFT SINGLE QUOTATION MARK}-\N{RIGHT DOUBLE QUOTATION MARK}\N{HORIZONTAL ELLIPSIS}"
    "\N{CYCLONE}-\N{HEART HANDS}"
)
_UNUSUAL = re.compile(f"[^ -~{_USUAL}]")
_LOOSE_HAMZA = re.compile(f"{_YEH}([\N{ARABIC FATHATAN}-\N{ARABIC SUKUN}]*)\N{ARABIC HAMZA ABOVE}")
_JOINED = (
    "\N{DEVANAGARI SIGN INVERTED CANDRABINDU}-\N{SINHALA PUNCTUATION KUNDDALIYA}"
    "\N{BLACK SUN WITH RAYS}-\N{HEAVY LARGE CIRCLE}\N{VARIATION SELECTOR-16}"
    "\N{CYCLONE}-\N{HEART HANDS}"
)
_IDLE_JOINER = re.compile(f"{_JOINER}(?<![{_JOINED}].)")

_MASKED = re.compile(f"(?:RT )?{'|'.join(MASKS)}")
_KEY_SPELLINGS = {
    "\N{ARABIC LETTER YEH BARREE WITH HAMZA ABOVE}": _YEH_HAMZA + _BARREE,
    "\N{ARABIC LIGATURE ALLAH ISOLATED FORM}": "اللہ",
}
_DROPPED_MARKS = ("ARABIC", "COMBINING", "VARIATION")
_BREAK = " "
_BETWEEN_NUMBERS = "|"


def check_lengths(texts: Sequence[str], origin: object) -> None:
    """Refuse a post over `MAX_POST_CHARACTERS`, or one that is not text, such as pandas' NaN."""
    if isinstance(texts, str):
        raise GhaibError(f"{origin}: give a list of posts, not one string.", origin)
    try:
        longest = max(map(len, texts), default=0)
    except TypeError:
        row, value = next(pair for pair in enumerate(texts) if not isinstance(pair[1], str))
        raise GhaibError(
            f'{origin}: data row {row + 1} is {value!r}, not text. In pandas, use .fillna("").',
            origin,
        ) from None
    if longest > MAX_POST_CHARACTERS:
        row = list(map(len, texts)).index(longest)
        raise GhaibError(
            f"{origin}: data row {row + 1} has {longest:,} characters, over the limit of "
            f"{MAX_POST_CHARACTERS:,} for a post. Check that this is the column of posts, or "
            "split or remove the row.",
            origin,
        )


def clean(text: str) -> str:
    """The text to publish: look-alike letters mended, spacing evened, personal details masked.

    Case, spelling, vowel marks, punctuation and emoji stay. Cleaning twice changes nothing more.
    """
    while True:
        even = " ".join((_mend(text) if _UNUSUAL.search(text) else text).split())
        text = mask(_ENTITY.sub(lambda e: _ENTITIES[e[1]], even) if "&" in even else even)
        if text == even:
            return text


def clean_all(texts: Sequence[str]) -> list[str]:
    """`clean` for each text."""
    return [text if (cleaned := clean(text)) == text else cleaned for text in texts]


def match_key(text: str) -> str:
    """A post's letters and numbers alone, folded. Raw and clean text give the same key."""
    return match_keys([text])[0]


def match_keys(texts: Sequence[str]) -> list[str]:
    """`match_key` for each text, and much faster than a loop."""
    return keys_of_clean(clean_all(texts))


def keys_of_clean(texts: Sequence[str]) -> list[str]:
    """`match_keys` for texts that are clean already."""
    return [key for batch in batches(texts) for key in _keys(batch)]


def without_masks(text: str) -> str:
    """Clean text without its masks, or the "RT" before a handle."""
    return _MASKED.sub(" ", text) if "<" in text else text


def _mend(text: str) -> str:
    before = None
    while text != before:
        before = text
        text = unicodedata.normalize("NFC", _UNUSUAL.sub(lambda c: _mend_character(c[0]), text))
        if "\N{ARABIC HAMZA ABOVE}" in text:
            text = _LOOSE_HAMZA.sub(rf"{_YEH_HAMZA}\1", text)
        if _JOINER in text:
            text = _IDLE_JOINER.sub("", text)
    return text


@cache
def _mend_character(character: str) -> str:
    if ord(character) in _LOOK_ALIKES:
        return character.translate(_LOOK_ALIKES)
    if ord(character) in _KEPT:
        return character
    if character.isspace():
        return " "
    if unicodedata.category(character) in ("Cc", "Cf", "Cs"):
        return ""
    if _OTHER_FORM.match(unicodedata.decomposition(character)):
        return unicodedata.normalize("NFKC", character).translate(_LOOK_ALIKES)
    return character


def _key_character(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    if category[0] == "M":
        return "" if unicodedata.name(character, "").startswith(_DROPPED_MARKS) else character
    if category[0] != "L":
        return _BREAK
    folded = character.casefold()
    return folded if len(folded) == 1 else character.lower()[0]


_KEY_CHARACTERS = CharacterTable(_key_character)


def _keys(texts: Sequence[str]) -> list[str]:
    joined = "\n".join(map(without_masks, texts))
    for letter, spelling in _KEY_SPELLINGS.items():
        joined = joined.replace(letter, spelling)
    points = _KEY_CHARACTERS(f"\n{joined}\n")
    stays = points > ord(_BREAK)
    stays |= points == ord("\n")
    digits = np.flatnonzero((points >= ord("0")) & (points <= ord("9")))
    place = np.cumsum(stays, dtype=np.int32)[digits]
    points[digits[:-1][(np.diff(digits) > 1) & (np.diff(place) == 1)] + 1] = ord(_BETWEEN_NUMBERS)
    points = points[points != 0]

    hehs = np.flatnonzero(points == ord(_DO_CHASHMI))
    points[hehs[points[hehs - 1] <= ord(_BREAK)]] = ord(_HEH)
    keys = lines_of(points[points != ord(_BREAK)])[1:-1]
    # Letters that a space kept apart can now compose, as Hangul's do.
    return [unicodedata.normalize("NFC", key) for key in keys]
