"""Choosing the passage of a reply that is the rewriting, if any is."""

from functools import cache

from ghaib.experiment.replies.cues import read_data
from ghaib.experiment.replies.layout import ReplyLayout, Span, Totals
from ghaib.experiment.replies.signs import PassageSigns, Signs

_WHERE, _WHETHER = 0, 1


@cache
def _weights(column: int) -> dict[str, float]:
    tables = read_data("commentary")["points"].items()
    return {f"{place}: {sign}": p[column] for place, table in tables for sign, p in table.items()}


def _sum(signs: Signs, column: int) -> float:
    weights = _weights(column)
    return sum(weights.get(name, 0) * value for name, value in signs.items() if value)


class _Points:
    """One column's points for the passages of one reply."""

    def __init__(self, layout: ReplyLayout, signs: PassageSigns, column: int) -> None:
        self._signs, self._column = signs, column
        self._parts = Totals(_sum(signs.part(i), column) for i in range(layout.count))
        self._joints = Totals(_sum(signs.joint(i), column) for i in range(layout.count))
        self._before: dict[int, float] = {}
        self._after: dict[int, float] = {}
        # A known note is cut off at no cost, unless the model declines in it.
        self._free = [n and not t.declining for n, t in zip(layout.noted, layout.talk, strict=True)]

    def __call__(self, span: Span) -> float:
        first, end = span
        if first not in self._before:
            self._before[first] = self._cut(self._signs.before(first), self._free[:first])
        if end not in self._after:
            self._after[end] = self._cut(self._signs.after(end), self._free[end:])
        held = self._parts(first, end) + self._joints(first + 1, end)
        cuts = self._before[first] + self._after[end]
        return held + cuts + _sum(self._signs.passage(first, end), self._column)

    def _cut(self, signs: Signs, free: list[bool]) -> float:
        points = _sum(signs, self._column)
        return max(points, 0) if all(free) else points


def best_passage(layout: ReplyLayout) -> Span | None:
    """The passage with the most points for being the rewriting, if the reply holds one."""
    passages = list(layout.passages())
    if not passages or (len(passages) == 1 and not layout.is_suspect):
        return next(iter(passages), None)
    signs = PassageSigns(layout)
    best = max(passages, key=_Points(layout, signs, _WHERE)) if passages[1:] else passages[0]
    return None if layout.is_suspect and _Points(layout, signs, _WHETHER)(best) <= 0 else best
