"""Letters, spacing and entities, as version 1 of the rules cleaned them."""

import re
import unicodedata
from functools import cache

from ghaib.corpora.hub.rules_1.masking import mask

_YEH = "\N{ARABIC LETTER FARSI YEH}"
_YEH_HAMZA = "\N{ARABIC LETTER YEH WITH HAMZA ABOVE}"
_HEH = "\N{ARABIC LETTER HEH GOAL}"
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


def clean(text: str) -> str:
    """The text to publish: look-alike letters mended, spacing evened, personal details masked.

    Case, spelling, vowel marks, punctuation and emoji stay. Cleaning twice changes nothing more.
    """
    while True:
        even = " ".join((_mend(text) if _UNUSUAL.search(text) else text).split())
        text = mask(_ENTITY.sub(lambda e: _ENTITIES[e[1]], even) if "&" in even else even)
        if text == even:
            return text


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
