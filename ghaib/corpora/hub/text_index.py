"""Texts that can be found by their SHA-256, many times over."""

from binascii import unhexlify
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Digests = NDArray[np.uint64]
"""One row of four numbers for each SHA-256."""


@dataclass(frozen=True)
class TextIndex:
    """Arrow's own search would build its hash table again for each group of rows."""

    texts: pa.Array
    digests: Digests

    @classmethod
    def of(cls, texts: Sequence[str]) -> Self:
        # A cut tweet can end in half an emoji, which no release holds.
        encoded = [text.encode("utf-8", "ignore") for text in texts]
        digests = b"".join([sha256(text).digest() for text in encoded])
        return cls(pa.array(encoded, pa.large_binary()), _as_numbers(digests))

    def __add__(self, other: Self) -> Self:
        texts = pa.concat_arrays([self.texts, other.texts])
        return type(self)(texts, np.concatenate([self.digests, other.digests]))

    def find(self, hashes: pa.ChunkedArray) -> pa.Array:
        """The text of each hexadecimal hash, or null."""
        wanted, (order, keys) = _parsed(hashes), self._sorted
        if not len(order):
            return pa.nulls(len(hashes), pa.string())
        places = order.take(np.searchsorted(keys, wanted[:, 0]), mode="clip")
        found = (self.digests[places] == wanted).all(axis=1)
        return self.texts.take(pa.array(places, mask=~found)).cast(pa.binary()).view(pa.string())

    def outside(self, hashes: pa.ChunkedArray) -> list[int]:
        """The positions of the texts that have none of these hashes."""
        wanted = pc.is_in(pa.array(self.digests[:, 0]), pa.array(_parsed(hashes)[:, 0]))
        places: list[int] = pc.indices_nonzero(pc.invert(wanted)).to_pylist()
        return places

    @cached_property
    def _sorted(self) -> tuple[NDArray[np.intp], NDArray[np.uint64]]:
        order = np.argsort(self.digests[:, 0])
        return order, self.digests[order, 0]


def _parsed(hashes: pa.ChunkedArray) -> Digests:
    fixed = hashes.cast(pa.binary(64)).combine_chunks()
    data = fixed.buffers()[1].slice(64 * fixed.offset, 64 * len(fixed)) if len(fixed) else b""
    return _as_numbers(unhexlify(data))


def _as_numbers(digests: bytes) -> Digests:
    return np.frombuffer(digests, ">u8").astype(np.uint64).reshape(-1, 4)
