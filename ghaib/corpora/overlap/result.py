"""An overlap's pairs and matrix, and how they are shown."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ghaib.corpora.matching import KINDS, Kind
from ghaib.errors import unknown
from ghaib.files import StrPath
from ghaib.outputs import Inputs, check_file, remember, unedited
from ghaib.printing import Table, write_csv

FORMAT = 1


class PostPair(NamedTuple):
    """Two posts that match. Rows count from 0 within their source, and `a` comes before `b`."""

    source_a: str
    row_a: int
    source_b: str
    row_b: int
    kind: Kind
    score: float


class OverlapCell(NamedTuple):
    """How many `rows` of `source` match another row in `found_in`, and by which closest kind."""

    source: str
    found_in: str
    rows: int
    exact: int
    same_key: int
    near: int
    cross_script: int


@dataclass(frozen=True, repr=False)
class Overlap:
    """The matrix counts every row. `pairs` leaves out what follows from a representative."""

    sizes: dict[str, int]
    cells: list[OverlapCell]
    """The cells of the matrix that are not zero."""
    pairs: list[PostPair]
    signature: str
    found: Mapping[tuple[str, str], Sequence[int]]
    """The rows that each cell counts."""
    details: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """By source, the columns among `id`, `label` and `text` that it has."""

    def __repr__(self) -> str:
        return f"<Overlap of {len(self.sizes)} sources: {len(self.pairs):,} pairs>"

    def rows(self, source: str, found_in: str) -> list[int]:
        """The rows of `source` that match another row in `found_in`."""
        for name in (source, found_in):
            if name not in self.sizes:
                raise unknown("source", name, self.sizes)
        return list(self.found.get((source, found_in), ()))

    def count(self, source: str, found_in: str) -> int:
        return len(self.rows(source, found_in))

    def document(self) -> dict[str, Any]:
        """The counts, ready for JSON."""
        kinds = Counter(pair.kind for pair in self.pairs)
        return {
            "format": FORMAT,
            "sources": [{"name": name, "rows": size} for name, size in self.sizes.items()],
            "matrix": [cell._asdict() for cell in self.cells],
            "pairs": {kind: kinds[kind] for kind in KINDS},
            "signature": self.signature,
        }

    def tables(self) -> list[Table]:
        """The matrix, and its cells by kind of match where there are any."""
        counts = {(cell.source, cell.found_in): cell.rows for cell in self.cells}
        numbered = len(self.sizes) > 5
        heads = [str(i) if numbered else name for i, name in enumerate(self.sizes, 1)]
        titles = [f"{i}. {name}" if numbered else name for i, name in enumerate(self.sizes, 1)]
        matrix = Table(
            "Rows of each source (down) that match another row in each source (across)",
            ["source", "rows", *heads],
            [
                [title, size, *(counts.get((name, other), 0) for other in self.sizes)]
                for title, (name, size) in zip(titles, self.sizes.items(), strict=True)
            ],
            signature=self.signature,
        )
        kinds = Table(
            "By closest kind of match", ["source", "found in", "rows", *KINDS], self.cells
        )
        return [matrix, kinds] if self.cells else [matrix]

    def write_pairs(self, path: StrPath, *, text: bool = False) -> None:
        """Write the pairs as CSV, with both ids and labels, and with `text` both masked posts."""
        check_pairs_file(path)
        extra = ["id", "label", "text"] if text else ["id", "label"]

        def detail(source: str, name: str, row: int) -> str:
            column = self.details.get(source, {}).get(name)
            return column[row] if column else ""

        write_csv(
            path,
            [*PostPair._fields, *(f"{name}_{side}" for name in extra for side in "ab")],
            (
                [
                    *pair,
                    *(detail(s, name, row) for name in extra for s, row in (pair[:2], pair[2:4])),
                ]
                for pair in self.pairs
            ),
        )
        remember(path, "pairs")


def check_pairs_file(path: StrPath, inputs: Inputs = ()) -> None:
    """Refuse a path that holds an input, or anything else but earlier, unedited pairs."""
    check_file(path, "a list of pairs", unedited("pairs"), suffixes=[".csv"], inputs=inputs)
