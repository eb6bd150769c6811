"""Sets of invented replies, each written by a model that had not seen the rules.

In a wording, {t} is the translation, {p} the post, {w} a word of the post and {e} one of the
translation. {L}, {l} and {C} are the verdict in three letter cases, and {O} and {o} another label.
"""

import json
import re
import tomllib
from pathlib import Path

from ghaib.text import load_profile

FOLDER = Path(__file__).with_name("wordings")
NO_TRANSLATION, WITH_COMMENTARY = ("refusals", "remarks"), ("before", "after", "thinking")

_SLOT = re.compile(r"\{(\w)\}")
_AROUND = "\"'\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}*. \n"


def read_sets(part):
    """The sets in the folder `development` or `held-out`, with their posts cleaned."""
    sets = {p.stem: tomllib.loads(p.read_text("utf-8")) for p in sorted((FOLDER / part).iterdir())}
    clean = load_profile("ur").clean
    for post in (post for wordings in sets.values() for post in wordings["posts"]):
        post["post"] = clean(post["post"])
    return sets


def filled(wording, post, english):
    in_json = '": "{t}"' in wording
    slots = {
        "t": json.dumps(english, ensure_ascii=False)[1:-1] if in_json else english,
        "p": post,
        "w": _longest_word(post),
        "e": _longest_word(english),
    }
    return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), wording)


def filled_label(wording, label):
    other = "hate" if label == "offensive" else "offensive"
    slots = {"L": label.upper(), "l": label, "C": label.title(), "O": other.upper(), "o": other}
    return _SLOT.sub(lambda slot: slots.get(slot[1], slot[0]), wording)


def joined_pair(chance, pairs):
    """Two of the posts as one longer post, with its translation."""
    return tuple(map(" ".join, zip(*chance.sample(pairs, 2), strict=True)))


def is_same(text, english):
    """Whether a text is the translation, but for enclosing quotes and a full stop."""
    return bare(text) == bare(english)


def bare(text):
    return text.strip(_AROUND)


def _longest_word(text):
    return max(re.findall(r"(?<![<\w])[^\W\d]+", text) or [text], key=len)
