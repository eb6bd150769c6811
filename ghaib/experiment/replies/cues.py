"""The word lists of refusals.toml and post_words.toml, ready for matching."""

import re
from collections.abc import Collection
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from ghaib.experiment.settings import DATA
from ghaib.study import read_toml

_SPACE_FOR_OTHERS = bytes(
    c if chr(c).isascii() and chr(c).isalpha() else 32 for c in range(256)
).lower()
_ADVERBS = (
    r"(?:(?:\w+ly|just|also|still|even|feel|comfortable|be|able to|to|in good conscience"
    r"|\w+,? or) ){0,4}"
)
_GRAMMAR = ("my", "you", "they", "this", "negation", "asking")
_SHORT_REFUSAL = 8
_COMMON = frozenset(["an", "and", "can", "not", "that", "the", "this", "with", "you", "your"])
APOLOGIES = frozenset(
    ["sorry", "apologize", "apologise", "apologies", "unfortunately", "regrettably"]
)
_NEGATIONS = frozenset(
    ["t", "not", "cannot", "unable", "refuse", "decline", "refrain", "uncomfortable"]
)


class Cue(NamedTuple):
    words: tuple[str, ...]
    kind: str
    points: float


def latin_words(text: str) -> list[str]:
    """The runs of ASCII letters, in lower case. "Can't" gives "can" and "t"."""
    return text.encode(errors="replace").translate(_SPACE_FOR_OTHERS).decode().split()


def straight(text: str) -> str:
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


@cache
def read_data(name: str) -> dict[str, Any]:
    return read_toml(DATA / f"{name}.toml")


def _entries(listed: str) -> list[str]:
    choices = ([word.split("/") for word in entry.split()] for entry in listed.split(","))
    return [" ".join(words) for entry in choices for words in product(*entry)]


def _forms(word: str) -> set[str]:
    stem = word.removesuffix("e")
    return {word, f"{word}s", f"{word}ly", f"{stem}ed", f"{stem}ing"}


@cache
def _cues() -> dict[str, list[tuple[str, Cue]]]:
    """Each form of each cue, between spaces, under the word of it that is likely rarest."""
    index: dict[str, list[tuple[str, Cue]]] = {}
    for kind in ("refusal", "remark"):
        listed = [
            (e, float(p))
            for p, words in read_data("refusals")[kind].items()
            for e in _entries(words)
        ]
        for entry, points in listed:
            *first, last = latin_words(entry)
            cue = Cue((*first, last), kind, points)
            for words in ([*first, form] for form in _forms(last)):
                rarest = max(words, key=lambda word: (word not in _COMMON, len(word)))
                index.setdefault(rarest, []).append((f" {' '.join(words)} ", cue))
    return index


@cache
def declining_pattern() -> re.Pattern[str]:
    lists = read_data("refusals")["declining"]
    cannot = "|".join(_entries(lists["cannot"]))
    tasks = "|".join(form for task in _entries(lists["tasks"]) for form in sorted(_forms(task)))
    # With no "I", "don't share this" is an order, and "can't share this" a refusal.
    speaker = (
        r"(?:\b(?:i|we(?= are))(?:'m|'d|'ll| am| are| would| will| must| have to| need to)? "
        r"|(?:\band |^\W*|sorry, )(?=can|unable))"
    )
    return re.compile(
        rf"{speaker}{_ADVERBS}(?:(?:{cannot}) {_ADVERBS}(?:{tasks})\b(?<!help(?= (?:but|it)\b))"
        r"|(?:decline|refuse|(?:rather|prefer) not(?: to)?)(?= *[.!])|decline(?= th| your))"
        r"|(?:^|[,.] |but )i (?:can't|cannot|won't|will not)(?= *(?:[.!]|\Z))"
    )


@cache
def listed_words(kind: str) -> re.Pattern[str]:
    """One of the lists in commentary.toml."""
    entries = _entries(read_data("commentary")["words"][kind])
    either = "|".join(re.escape(entry).replace(r"\*", r"\w*") for entry in entries)
    return re.compile(rf"(?<![a-z])(?:{either})(?![a-z])", re.I)


@cache
def post_patterns(language: str) -> dict[str, re.Pattern[str]]:
    """How a post in this language, or in English, says each thing in post_words.toml."""
    tables = [read_data("post_words").get(code, {}) for code in ("en", language)]
    patterns = {}
    for name in {name for table in tables for name in table}:
        entries = [entry for table in tables if name in table for entry in _entries(table[name])]
        either = "|".join(re.escape(entry).replace(r"\*", r"\S{0,15}") for entry in entries)
        # Python counts no vowel sign as part of a word, so \b would split Devanagari.
        edge = "[\\w\N{DEVANAGARI SIGN CANDRABINDU}-\N{DEVANAGARI VOWEL SIGN VOCALIC LL}]"
        patterns[name] = re.compile(rf"(?<!{edge})(?:{either})(?!{edge})", re.I)
    return patterns


@lru_cache(1 << 16)
def grammar(text: str, language: str) -> tuple[bool, ...]:
    """Whether the text has each kind of word that a translation keeps. Empty if that is unknown."""
    if not all(has_post_words(language, kind) for kind in _GRAMMAR):
        return ()
    patterns, text = post_patterns(language), straight(text)
    return tuple([bool(patterns[kind].search(text)) for kind in _GRAMMAR])


@cache
def _task_words() -> frozenset[str]:
    tasks = _entries(read_data("refusals")["declining"]["tasks"])
    forms = (form for task in tasks for form in _forms(task.partition(" ")[0]))
    return frozenset([*forms, "decline", "refuse", "rather", "prefer"])


def may_decline(words: Collection[str]) -> bool:
    """False if `declining_pattern` cannot match, which is much quicker to see."""
    if _NEGATIONS.isdisjoint(words):
        return False
    return not _task_words().isdisjoint(words) or len(words) < _SHORT_REFUSAL


@cache
def _cue_words() -> frozenset[str]:
    return frozenset(_cues())


def found_cues(words: list[str]) -> dict[str, Cue]:
    """The cues in a text, each under the form that it has there, between spaces."""
    index = _cues()
    if not (present := _cue_words().intersection(words)):
        return {}
    spaced = f" {' '.join(words)} "
    return {form: cue for word in present for form, cue in index[word] if form in spaced}


def has_post_words(language: str, what: str) -> bool:
    return what in read_data("post_words").get(language, ())
