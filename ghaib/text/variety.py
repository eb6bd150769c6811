"""Which variety of Urdu or English a post is written in, from its letters and its words."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import TypedDict

from ghaib.text.normalise import clean

Variety = str

_WORDS = files("ghaib.text") / "words"
_URDU, _ENGLISH, _NEUTRAL, _UNKNOWN = "uen?"
_SHORTEST_TRANSLATION = 10

_ARABIC = (
    "\N{ARABIC LETTER HAMZA}-\N{ARABIC WAVY HAMZA BELOW}"
    "\N{ARABIC LETTER DOTLESS BEH}-\N{ARABIC LETTER YEH BARREE WITH HAMZA ABOVE}"
    "\N{ARABIC LIGATURE SALLA USED AS KORANIC STOP SIGN ISOLATED FORM}"
    "-\N{ARABIC LIGATURE BISMILLAH AR-RAHMAN AR-RAHEEM}"
)
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏ"
_ARABIC_WORD = re.compile(f"[{_ARABIC}]+")
_LATIN_WORD = re.compile(f"[{_LATIN}]+")
_OTHER_LETTER = re.compile(rf"[^ -~{_ARABIC}{_LATIN}](?<=[^\W\d])")
_TAG = re.compile(r"<[a-z]+>|#[A-Za-z0-9_]+")
_URDU_SPELLING = re.compile(r"[bdjk]h|aa(?!a)|q(?!u)|(?:ay|ein|[^aeiou]y[ao]n)$")
_URDU_LETTER = re.compile("[ٹڈڑںےھ]")
_PASHTO_SINDHI_LETTER = re.compile("[ټډړږښځڅڼٻڄڃڇڊڌڍڏڙڳڱڻٺٽٿڀڦ]")


class Precision(TypedDict):
    """How many of a sample of code-switched candidates were right."""

    sample: int
    right: int
    precision: float
    labelled_by: str
    method: str


def variety(text: str) -> Variety:
    """The variety of one post, raw or clean. It is a guess, and on a word or two a poor one."""
    return _variety(clean(text))


def varieties(texts: Sequence[str], *, cleaned: bool = False) -> list[Variety]:
    """`variety` for each text. `cleaned` promises that they come from `clean`, and saves time."""
    return list(map(_variety if cleaned else variety, texts))


def is_code_switched(text: str) -> bool:
    """Whether a post is Nastaliq that uses real English words, and not just names or tags.

    It needs three Arabic-script words and two different English ones. English at either end of
    the post counts only as a phrase, and a run of capitalised words only if it is one too.
    A long English passage before or after the Urdu is most often its translation, and rules the
    post out.
    """
    text = clean(text)
    if _variety(text) != "nastaliq_english":
        return False
    pieces = _ARABIC_WORD.split(_without_tags(text))
    longest = max(len(_LATIN_WORD.findall(piece)) for piece in (pieces[0], pieces[-1]))
    if longest >= max(_SHORTEST_TRANSLATION, len(pieces) / 2):
        return False
    english = set()
    for place, piece in enumerate(pieces):
        words = _LATIN_WORD.findall(piece)
        known = {w.lower() for w in words if _languages().get(w.lower()) == _ENGLISH}
        phrase = len(words) > 1 and any(w.lower() in _list("english_grammar") for w in words)
        inside = 0 < place < len(pieces) - 1
        name = len(words) > 1 and not any(map(str.islower, words))
        if len(known) * 2 >= len(words) and (phrase or (inside and not name)):
            english |= known
    return len(pieces) > 3 and len(english) > 1


def urdu_share(text: str) -> float:
    """Urdu words in either script, as a share of a clean text's known Urdu and English words.

    Names and other unknown words in Latin letters do not count. Without known words it is 0.
    """
    text = _without_tags(text)
    marks = _marks(text)
    urdu = len(_ARABIC_WORD.findall(text)) + marks.count(_URDU)
    return urdu / (urdu + marks.count(_ENGLISH)) if urdu else 0.0


def code_switch_precision() -> Precision:
    """The precision of `is_code_switched` on a sample from the public corpora, model-labelled."""
    review = tomllib.loads((_WORDS / "code_switch_sample.toml").read_text("utf-8"))
    right, sample = len(review["right"]), len(review["right"]) + len(review["wrong"])
    return Precision(
        sample=sample,
        right=right,
        precision=right / sample,
        labelled_by=review["labelled_by"],
        method=review["method"],
    )


@cache
def _list(name: str) -> frozenset[str]:
    return frozenset(tomllib.loads((_WORDS / "lists.toml").read_text("utf-8"))[name].split())


@cache
def _languages() -> dict[str, str]:
    english = [*(_WORDS / "english.txt").read_text("utf-8").split(), *_list("english")]
    return (
        dict.fromkeys(english, _ENGLISH)
        | dict.fromkeys(_list("roman_urdu"), _URDU)
        | dict.fromkeys([*_list("neutral"), *"abcdefghijklmnopqrstuvwxyz"], _NEUTRAL)
    )


def _without_tags(text: str) -> str:
    return _TAG.sub(" ", text) if "<" in text or "#" in text else text


def _marks(text: str) -> str:
    """One character for each Latin-script word, which says its language."""
    language = _languages().get
    return "".join([language(word, _UNKNOWN) for word in _LATIN_WORD.findall(text.lower())])


def _variety(text: str) -> Variety:
    text = _without_tags(text)
    marks = _marks(text) if _LATIN_WORD.search(text) else ""
    if text.isascii():
        return _latin(text, marks)
    if 3 * len(_OTHER_LETTER.findall(text)) > len(text):
        return "other"
    if not _ARABIC_WORD.search(text):
        return _latin(text, marks)
    english = marks.count(_ENGLISH)
    if len(marks) > 2:
        arabic = len(_ARABIC_WORD.findall(text))
        if marks.count(_URDU) > arabic or (arabic < 3 and len(marks) > 3 * arabic):
            return _latin(text, marks)
    if not _is_urdu(text):
        return "other"
    return "nastaliq_english" if english > 1 else "nastaliq"


def _is_urdu(text: str) -> bool:
    """Whether Arabic-script text is Urdu. It is, unless it shows another language."""
    if _PASHTO_SINDHI_LETTER.search(text):
        foreign = len(_PASHTO_SINDHI_LETTER.findall(text))
        if foreign > max(1, len(_URDU_LETTER.findall(text))):
            return False
    if _URDU_LETTER.search(text):
        return True
    words = set(_ARABIC_WORD.findall(text))
    return len(words & _list("arabic_persian")) <= 1 + len(words & _list("urdu"))


def _latin(text: str, marks: str) -> Variety:
    urdu, english, unknown = marks.count(_URDU), marks.count(_ENGLISH), marks.count(_UNKNOWN)
    if english and 5 * urdu <= english and unknown <= english + marks.count(_NEUTRAL):
        return "english" if urdu < 2 else "roman_urdu_english"
    # A few unknown words, in a corpus of this kind, are most often Roman Urdu.
    if 6 * urdu <= unknown and not 1 < unknown <= 5:
        words = [word for word in _LATIN_WORD.findall(text.lower()) if word not in _languages()]
        if 6 * (urdu + sum(bool(_URDU_SPELLING.search(word)) for word in words)) <= unknown:
            return "other"
    return "roman_urdu_english" if english > 1 and 5 * english >= len(marks) else "roman_urdu"
