"""Text that keeps a page's two columns side by side, as `pdftotext -layout` writes it."""

import re
from collections import Counter

_GUTTER = re.compile(r"(?<=\S) {3,}(?=\S)|^ {30,}(?=\S)")
_RUNNING_TEXT = re.compile(r"[a-z]+ [a-z]+ [a-z]+")
_NARROWEST_COLUMN = 30
_LINES_NEEDED = 8
_DRIFT = 12


def one_column(page: str) -> str:
    """The left column and then the right. A page of one column comes back as it is."""
    if "   " not in page:
        return page
    lines = page.split("\n")
    edges = [[gap.end() for gap in _GUTTER.finditer(line)] for line in lines]
    between_prose = Counter(
        edge
        for line, found in zip(lines, edges, strict=True)
        for edge in found
        if edge >= _NARROWEST_COLUMN and _RUNNING_TEXT.search(line, edge, edge + _NARROWEST_COLUMN)
    )
    if between_prose.total() < _LINES_NEEDED:
        return page
    ((usual, _),) = between_prose.most_common(1)
    left, right = [], []
    for line, found in zip(lines, edges, strict=True):
        near = [edge for edge in found if edge >= usual - _DRIFT]
        cut = min(near, key=lambda edge: abs(edge - usual), default=len(line))
        left.append(line[:cut])
        right.append(line[cut:])
    return "\n".join(" ".join(line.split()) for line in left + right if line.strip())
