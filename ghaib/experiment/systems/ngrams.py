"""Character n-grams as a sparse matrix, hashed in NumPy.

scikit-learn's vectorisers cut n-grams one at a time in Python, which takes longer than the fit.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

BITS = 20
LONGEST = 5

_MULTIPLIER = np.uint32(0x9E3779B1)
_BATCH = 1 << (32 - BITS)


def ngram_matrix(texts: Sequence[str]) -> sparse.csr_array:
    """A row for each text, with 1 in the column of each n-gram that it holds."""
    starts = range(0, len(texts), _BATCH)
    return sparse.vstack([_rows(texts[start : start + _BATCH]) for start in starts], format="csr")


def _rows(texts: Sequence[str]) -> sparse.csr_array:
    spaced = [f" {' '.join(text.casefold().split())} " for text in texts]
    letters = np.frombuffer("".join(spaced).encode("utf-32-le", "replace"), "<u4")
    rows = np.repeat(np.arange(len(texts), dtype=np.uint32), [len(text) for text in spaced])
    hashes, cells = np.zeros(len(letters) + 1, np.uint32), []
    for extra in range(min(LONGEST, len(letters))):
        hashes = (hashes[:-1] ^ (hashes[:-1] >> 15) ^ letters[extra:]) * _MULTIPLIER + np.uint32(1)
        own = rows[: len(hashes)]
        cells.append(((own << BITS) | (hashes >> (32 - BITS)))[own == rows[extra:]])
    # A cell's number is its row and then its column, so one sort puts the matrix in order.
    ordered = np.sort(np.concatenate(cells))
    ordered = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    bounds = np.searchsorted(ordered >> BITS, np.arange(len(texts) + 1)).astype(np.int32)
    columns = (ordered & ((1 << BITS) - 1)).astype(np.int32)
    return sparse.csr_array((np.ones(len(columns)), columns, bounds), (len(texts), 1 << BITS))
