"""Joining every matching pair of a crowd, without scoring pairs that are joined already."""

from collections.abc import Iterable

import numpy as np

from ghaib.corpora.matching.arrays import Ints, Links, Strings
from ghaib.corpora.matching.search import score_against

_MOST_WORK = 4e11
"""In pairs of characters: enough for all pairs among 5,000 posts of 100 letters."""
_OVERHEAD = 200


def flood(strings: Strings, crowds: Iterable[Ints], threshold: float) -> Links:
    """A tree of matches for each connected part of each crowd, the smallest crowds first."""
    parts, work = [], 0.0
    for left in sorted(crowds, key=len):
        length = len(strings[left.max()])
        reached: list[int] = []
        while len(left) and work < _MOST_WORK:
            node, left = (reached.pop(), left) if reached else (left[0], left[1:])
            work += len(left) * length * (length + _OVERHEAD)
            scores = score_against(strings[node], strings[left], threshold)
            found, left = left[scores > 0], left[scores == 0]
            parts.append(Links(np.full(len(found), node), found, scores[scores > 0]))
            reached += found.tolist()
    return Links.join(parts)
