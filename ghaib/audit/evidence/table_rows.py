"""Whether a place in a paper's text is in a table, and whose data that table describes."""

import re

from ghaib.audit.evidence.phrases import any_word
from ghaib.audit.evidence.scanned import StudiedRules

CITATION = re.compile(r"\bet al\b|[,(] ?(?:19|20)\d\d[a-z]?[);,]|\[\d{1,2}(?:, ?\d+)*\]")

_LONGEST_ROW = 500
_LONGEST_TABLE = 2500
_PROSE_WORDS_IN_A_TABLE = 10
_PROSE = re.compile(r"\b(?:the|of|in|is|are|was|for|to|and|with|on|that|an?|from|as|by)\b")
_NUMBER = re.compile(r"(?<!\S)\d[\d.,]*[KkMm%]?(?!\S)")
_CAPTION = re.compile(r"^ *Table [A-Z]?\d+[:.]\s([^.]{0,200})", re.MULTILINE)


def is_row(lines: str, start: int, end: int, names: set[int]) -> bool:
    """Whether the line is not prose, and has a number, or other languages beside or in line.

    `names` holds the position of every language's name.
    """
    first, last = _line(lines, start, end)
    line = lines[first:last]
    if len(line) > _LONGEST_ROW or _PROSE.search(line):
        return False
    if _NUMBER.search(line, end - first):
        return True
    if CITATION.search(line):
        return False
    above = lines.rfind("\n", 0, max(0, first - 1)) + 1
    if start == first and names & ({above, last + 1} - {start}):
        return True
    return len(names.intersection(range(first, last))) > 1 and not any(m in line for m in ",.-")


class Comparisons:
    """Tables that set the authors' dataset beside other people's."""

    def __init__(self, rules: StudiedRules) -> None:
        self._comparison, self._own_table = any_word(rules.comparisons), any_word(rules.own_tables)
        self._own_row = any_word(rules.own_rows)

    def cover(self, lines: str, start: int, end: int) -> bool:
        """Whether this place is in such a table, in a row that is not the authors'."""
        caption = " ".join(_caption(lines, start, end).split())
        if not self._comparison.search(caption) or self._own_table.search(caption):
            return False
        return not self._own_row.search(lines, *_line(lines, start, end))


def _line(lines: str, start: int, end: int) -> tuple[int, int]:
    return lines.rfind("\n", 0, start) + 1, lines.find("\n", end) % (len(lines) + 1)


def _caption(lines: str, start: int, end: int) -> str:
    """The first sentence of the caption below, or else above, if no running text lies between."""
    below = _CAPTION.search(lines, end, end + _LONGEST_TABLE)
    if below and _is_tabular(lines[end : below.start()]):
        return below[1]
    above = list(_CAPTION.finditer(lines, max(0, start - _LONGEST_TABLE), start))
    return above[-1][1] if above and _is_tabular(lines[above[-1].end() : start]) else ""


def _is_tabular(text: str) -> bool:
    return len(_PROSE.findall(text)) <= _PROSE_WORDS_IN_A_TABLE
