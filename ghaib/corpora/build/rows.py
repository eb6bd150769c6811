"""Every raw row with its clean text, tag and id, in an order that its content alone decides."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ghaib.corpora.build.labels import Tag, sort_key, tag_rows
from ghaib.corpora.sources.raw_rows import read_source
from ghaib.corpora.sources.source import Source, Split
from ghaib.errors import GhaibError
from ghaib.files import StrPath
from ghaib.study import Protocol
from ghaib.text.normalise import clean_all

Positions = NDArray[np.intp]

PREFERRED_SPLITS: tuple[Split | None, ...] = ("test", "validation", "train", None)
"""Of two copies, the one in the earlier split stays. `Rows.splits` holds positions in this."""
TEST = PREFERRED_SPLITS.index("test")
NO_SPLIT = PREFERRED_SPLITS.index(None)

_ID_DIGITS = 16
_BATCH_ROWS = 8192


@dataclass(frozen=True)
class Rows:
    """Parallel columns over the rows of one or more sources."""

    spans: dict[str, range]
    ids: pa.Array
    texts: list[str]
    """Clean text."""
    published: list[str]
    """The text of the release: clean, or raw under the paper protocol."""
    hashes: pa.Array
    tags: list[Tag]
    splits: NDArray[np.int8]

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        spans, start = {}, 0
        for part in parts:
            for name, span in part.spans.items():
                spans[name] = range(start + span.start, start + span.stop)
            start += len(part.texts)
        return cls(
            spans,
            pa.concat_arrays([part.ids for part in parts]),
            list(chain.from_iterable(part.texts for part in parts)),
            list(chain.from_iterable(part.published for part in parts)),
            pa.concat_arrays([part.hashes for part in parts]),
            list(chain.from_iterable(part.tags for part in parts)),
            np.concatenate([part.splits for part in parts]),
        )

    def with_text(self, name: str) -> Positions:
        return np.array([row for row in self.spans[name] if self.texts[row]], dtype=np.intp)


def load_rows(name: str, source: Source, raw: StrPath, protocol: Protocol = "default") -> Rows:
    """Read, clean and label one source. Ids come from the clean text, so they unmask nothing."""
    found = read_source(name, source, raw)
    originals = [_encodable(text) for text in found.texts] if protocol == "paper" else None
    texts = found.texts
    for start in range(0, len(texts), _BATCH_ROWS):
        texts[start : start + _BATCH_ROWS] = clean_all(texts[start : start + _BATCH_ROWS])
    if not any(texts):
        raise GhaibError(f"Source {name} has no posts. Check its file and its `text` column.", name)
    tags = tag_rows(name, source, found, texts)
    splits = np.array([PREFERRED_SPLITS.index(split) for split in found.splits], dtype=np.int8)

    digests = _sha256(texts)
    hashes = _sha256(originals) if originals else digests
    ranks = {tag: rank for rank, tag in enumerate(sorted(set(tags), key=sort_key))}
    keys = {"text": digests, "split": splits, "tag": [ranks[tag] for tag in tags], "raw": hashes}
    order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()

    places = order.tolist()
    texts = [texts[place] for place in places]
    return Rows(
        {name: range(len(texts))},
        _ids(name, digests.take(order)),
        texts,
        [originals[place] for place in places] if originals else texts,
        hashes.take(order),
        [tags[place] for place in places],
        splits[order],
    )


def _encodable(text: str) -> str:
    """Text without the halves of emoji that a cut tweet leaves in JSON."""
    return text.encode("utf-8", "ignore").decode("utf-8")


def _sha256(texts: Sequence[str]) -> pa.Array:
    digests = (hashlib.sha256(text.encode("utf-8")).hexdigest() for text in texts)
    return pa.array(digests, pa.string(), size=len(texts))


def _ids(name: str, digests: pa.Array) -> pa.Array:
    """`name-digest` for sorted digests, with `-2`, `-3` and so on after each further copy."""
    short = pc.utf8_slice_codeunits(digests, 0, _ID_DIGITS)
    codes = short.dictionary_encode().indices.to_numpy()
    copy = np.arange(len(codes)) - np.searchsorted(codes, codes) + 1
    suffix = pa.array(copy, mask=copy == 1).cast(pa.string())
    return pc.binary_join_element_wise(name, short, suffix, "-", null_handling="skip")
