"""Evidence that needs no words: a text's length, and the things that carry over from its post."""

import math
import re
import unicodedata
from functools import lru_cache

# How many English letters one letter of a script stands for. Any other script counts 1.
_WEIGHTS = {
    "ARABIC": 1.25,
    "HEBREW": 1.5,
    "HIRAGANA": 1.3,
    "KATAKANA": 1.3,
    "ETHIOPIC": 2.2,
    "HANGUL": 2.3,
    "CJK": 3.0,
}
# Added to both lengths, since a short post's translation can well be three times as long.
_SLACK = 12
_USUAL_STRETCH, _SPREAD = 0.05, 0.45

MASK = re.compile(r"<[a-z]+>")
OTHER_LETTER = re.compile(r"[^\W\d\x00-\x7f]")
EMOJI = "[\N{BLACK SUN WITH RAYS}-\N{DOUBLE CURLY LOOP}\N{CYCLONE}-\U0001faff]"
_CARRIED = re.compile(rf"{MASK.pattern}|\d{{2,}}|{EMOJI}")
_NOT_ALPHANUMERIC = bytes(c for c in range(128) if not chr(c).isalnum())


def script_of(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0]


class _Weights(dict[str, float]):
    def __missing__(self, letter: str) -> float:
        counts = unicodedata.category(letter)[0] in "LN" or unicodedata.category(letter) == "Mc"
        self[letter] = _WEIGHTS.get(script_of(letter), 1) if counts else 0
        return self[letter]


_weight = _Weights().__getitem__


def length(text: str) -> float:
    """About how many letters the text would have in English. Masks and emoji do not count."""
    if "<" in text:
        text = MASK.sub("", text)
    if text.isascii():
        return len(text.encode().translate(None, _NOT_ALPHANUMERIC))
    return sum(map(_weight, text))


post_length = lru_cache(1 << 17)(length)
"""`length` for a post, which every model's reply is held against."""


def stretch(answer_length: float, post_length: float) -> float:
    """0 for an answer as long as its post, 1 for twice as long, and -1 for half as long."""
    return math.log2((answer_length + _SLACK) / (post_length + _SLACK))


def misfit(stretched: float) -> float:
    """How unlikely a stretch is, from 0 up. It grows slowly, since odd lengths do occur."""
    return math.log1p(((stretched - _USUAL_STRETCH) / _SPREAD) ** 2)


def carried_things(text: str) -> set[str]:
    found = _CARRIED.findall(text)
    return {"".join(str(unicodedata.decimal(c, c)) for c in thing) for thing in found}


_carried_by_post = lru_cache(1 << 17)(carried_things)


def kinds_lost(answer: str, post: str) -> int:
    """If nothing carries over, how many of masks, numbers and emoji the post has. Else 0.

    Numbers alone count for nothing, since they may be written out in words.
    """
    things = _carried_by_post(post)
    if not things or not things.isdisjoint(carried_things(answer)):
        return 0
    kinds = {"mask" if "<" in t else "number" if t.isdigit() else "emoji" for t in things}
    return 0 if kinds == {"number"} else len(kinds)


def keeps_a_mask(answer: str, post: str) -> bool:
    """Whether a mask or an emoji of the post is in the answer."""
    return any(thing in answer for thing in _carried_by_post(post) if not thing.isdigit())
