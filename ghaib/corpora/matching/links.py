"""The links that hold all renderings of a post together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ghaib.corpora.matching.arrays import Ints, Links, Scores
from ghaib.corpora.matching.layers import Layer


class RowLinks(NamedTuple):
    """Pairs of rows, with each pair's kind, as a position in `KINDS`, and its score."""

    a: Ints
    b: Ints
    kind: Ints
    score: Scores


def links_among(layers: Sequence[Layer], texts: Sequence[str], rows: Ints) -> RowLinks:
    within, *across = (layer.spanning(rows) for layer in layers)
    strings, keys = np.array(texts, dtype=object), layers[0].nodes
    kinds = 2 - (strings[within.a] == strings[within.b]) - (keys[within.a] == keys[within.b])
    a, b, score = Links.join([within, *across])
    return RowLinks(a, b, np.append(kinds, np.full(len(a) - len(kinds), 3)), score)
