"""Rules on single characters, applied to many texts at NumPy's speed."""

import sys
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

_BATCH_TEXTS = 2048
_UNSEEN = 0xFFFFFFFF


def lines_of(points: NDArray[np.uint32]) -> list[str]:
    return points.tobytes().decode("utf-32-le").split("\n")


def batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    """Runs of texts small enough to stay in the processor's cache."""
    return (texts[start : start + _BATCH_TEXTS] for start in range(0, len(texts), _BATCH_TEXTS))


class CharacterTable:
    """Turns each character into one other, or into 0 where `rule` gives "". Line ends stay.

    The rule is asked once for each character that really occurs.
    """

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule
        self._table = np.full(sys.maxunicode + 1, _UNSEEN, dtype="<u4")
        self._table[ord("\n")] = ord("\n")

    def __call__(self, text: str) -> NDArray[np.uint32]:
        return self.of_points(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<u4"))

    def of_points(self, points: NDArray[np.uint32]) -> NDArray[np.uint32]:
        mapped = self._table.take(points)
        if mapped.max(initial=0) == _UNSEEN:
            for point in set(points[mapped == _UNSEEN].tolist()):
                self._table[point] = ord(self._rule(chr(point)) or "\0")
            mapped = self._table.take(points)
        return mapped
