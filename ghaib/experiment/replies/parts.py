"""Splitting a reply at every place where a rewriting could begin or end."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from ghaib.experiment.replies.cues import listed_words
from ghaib.experiment.replies.enclosures import ENCLOSING, FULL_STOPS, QUOTES, SINGLE_QUOTES
from ghaib.experiment.replies.shape import EMOJI

_DASHES = "-/|<>=~\N{EN DASH}\N{EM DASH}\N{RIGHTWARDS ARROW}\N{LEFTWARDS ARROW}"
_STOPS = FULL_STOPS + "\N{HORIZONTAL ELLIPSIS}"
_WIDE_COLON, _WIDE_BRACKET = "\N{FULLWIDTH COLON}", "\N{FULLWIDTH LEFT PARENTHESIS}"
_CLOSING = rf")\]{QUOTES}*_`"
_BULLET = r"(?:[-*\N{BULLET}]|\d{1,2}[.)])"
# What stands before a line's own words: a bullet, a number, a heading's or a quotation's sign.
_LINE_SIGNS = rf"(?:>+ *|(?:{_BULLET}|#+) +)*"
# A translation often has no full stop, so a sentence that follows shows only by its first word.
_OPENERS = r"Th(?:e|is|at|ese)|I[tnf]?|Please|Let|Note|NOTE|Hope|Be|No|Nothing|Sorry|Would|Here|A"
_NO_LINK = "".join(rf"(?<! {word} )" for word in ("that", "and", "but", "so", "if", "as", "when"))
# Each choice follows one character of a class, which lets the search skip ahead.
_GAP = re.compile(
    rf"[\n ,;\N{{EM DASH}}](?:(?<=\n)\s*{_LINE_SIGNS}"
    rf"|(?<=\w\N{{EM DASH}})(?=\w)|(?<=[{_CLOSING}{SINGLE_QUOTES}][,;]) +"
    rf"|(?<=\S )(?![a-z](?<=[a-z,] .))(?:\|?\s*\n\s*{_LINE_SIGNS}|\|\Z| *[{_DASHES}]+ +"
    rf"|(?<=[{_STOPS}:{_CLOSING}] ) *|(?<=[{_STOPS}][{SINGLE_QUOTES}] ) *|(?=[(\[{ENCLOSING}])"
    rf"|(?:(?<=> )|(?<={EMOJI} ))(?=[A-Z])|(?<=\w ){_NO_LINK}(?=(?:{_OPENERS}|(?:Some|Any)\w*)\b)))"
)
_WIDE_GAP = re.compile(rf"{_GAP.pattern}|(?<={_WIDE_COLON}) *|(?={_WIDE_BRACKET})")
_FIRST_SIGNS = re.compile(_LINE_SIGNS)
_SETS_OFF = re.compile(rf"[:(\[*`{QUOTES}{_WIDE_COLON}{_WIDE_BRACKET}]| [{_DASHES}]+ ")
_FEWEST_WORDS = 4
_ENCLOSURES = f">{ENCLOSING}"
_FIRST_WORDS = re.compile(r"[\w ]{4,12}(?=[.!] | - )")

_MARKS_BETWEEN = {
    "blank line": re.compile(r"\n\s*\n"),
    "new line": re.compile(r"\n"),
    "bullet": re.compile(rf"\n\s*{_BULLET} "),
    "block quote": re.compile(r"\n\s*>"),
    "dash": re.compile(rf"\A *[{_DASHES}]+ *\Z"),
}
_MARKS_BEFORE = {
    "stop": re.compile(rf"[{_STOPS}][{ENCLOSING})\]]*\Z"),
    "comma": re.compile(r"[,;]\Z"),
    "colon": re.compile(rf"[:{_WIDE_COLON}][*_]*\Z"),
    "closing bracket": re.compile(r"[)\]][*_.]*\Z"),
    "closing quote": re.compile(rf"[^:*][{ENCLOSING}]+\.?\Z"),
}
_MARKS_AFTER = {
    "opening bracket": re.compile(rf"[*_]*[(\[{_WIDE_BRACKET}]"),
    "opening quote": re.compile(rf"[{ENCLOSING}]+(?![*_(\[])"),
}
_PROSE = frozenset(["stop", "comma", "dash", "no stop", "opening quote", "closing quote"])


class Part(NamedTuple):
    """A sentence, a line, a label, or what stands in quotes or brackets."""

    text: str
    start: int
    end: int


def split(answer: str, post: str = "", notes: Collection[str] = ()) -> list[Part]:
    """The parts. The whole `post` is never split, and each of the known `notes` is a part."""
    signs = None if answer[:1].isalpha() else _FIRST_SIGNS.match(answer)
    parts, start = [], signs.end() if signs else 0
    cited = answer.find(post) if post else -1
    gaps = _WIDE_GAP if _WIDE_COLON in answer or _WIDE_BRACKET in answer else _GAP
    for gap in gaps.finditer(answer, start):
        if 0 <= cited < gap.start() < cited + len(post):
            continue
        if gap.start() > start:
            parts.append(Part(answer[start : gap.start()], start, gap.start()))
        start = gap.end()
    if start < len(answer):
        parts.append(Part(answer[start:], start, len(answer)))
    return [piece for part in parts for piece in _before_a_note(part, notes)] if notes else parts


def _before_a_note(part: Part, notes: Collection[str]) -> list[Part]:
    text, start, end = part
    note = max((note for note in notes if text.endswith(f" {note}")), key=len, default="")
    if len(note.split()) < _FEWEST_WORDS or text in notes:
        return [part]
    rest = text.removesuffix(note).rstrip()
    return [Part(rest, start, start + len(rest)), Part(note, end - len(note), end)]


def is_set_off(answer: str, has_listed_word: bool) -> bool:
    """Whether marks may set commentary off. Within a line, they do so only beside another sign."""
    if "\n" in answer or answer[0] in _ENCLOSURES or answer[-1] in QUOTES:
        return True
    if (opening := _FIRST_WORDS.match(answer)) and listed_words("courtesies").fullmatch(opening[0]):
        return True
    if not (mark := _SETS_OFF.search(answer)):
        return False
    if has_listed_word or not answer.isascii() or '"' in answer:
        return True
    label = answer[: answer.rfind(":")] if ":" in answer else answer[: mark.start()]
    return any(listed_words(kind).search(label) for kind in ("results", "notes"))


def marks_between(answer: str, earlier: Part, later: Part) -> tuple[str, ...]:
    """The punctuation and layout that part two neighbours."""
    return _marks(earlier.text[-4:], answer[earlier.end : later.start], later.text[:4])


@lru_cache(4096)
def _marks(before: str, gap: str, after: str) -> tuple[str, ...]:
    marks = [name for name, mark in _MARKS_BETWEEN.items() if mark.search(gap)]
    marks += [name for name, mark in _MARKS_BEFORE.items() if mark.search(before)]
    opening = [name for name, mark in _MARKS_AFTER.items() if mark.match(after)]
    return *(marks or ["no stop"]), *opening


def is_prose(marks: list[str]) -> bool:
    """Whether these marks are only such as any translation has."""
    return _PROSE.issuperset(marks)
