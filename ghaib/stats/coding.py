"""A table's columns as small integer codes, so that each distinct value is checked once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ghaib.errors import GhaibError, suggest
from ghaib.labels import fold
from ghaib.reading import Columns
from ghaib.study import read_toml

Codes = NDArray[np.intp]
Flags = NDArray[np.bool_]

UNREADABLE = -1


class Frame(Protocol):
    """Columns by name, such as a pandas DataFrame or a dict of lists."""

    def items(self) -> Iterable[tuple[Any, Iterable[Any]]]: ...


@dataclass(frozen=True)
class Category:
    """A column as codes into `names`, which are in order of first appearance."""

    names: list[str]
    codes: Codes

    def __getitem__(self, row: int) -> str:
        return self.names[int(self.codes[row])]


def to_columns(frame: Frame) -> Columns:
    columns = {
        str(name): ["" if c in {"None", "nan", "<NA>"} else c for c in map(str, cells)]
        for name, cells in frame.items()
    }
    if len(set(map(len, columns.values()))) > 1:
        raise GhaibError("The table's columns differ in length. Give one value a row in each.")
    return Columns("The table", list(columns), list(columns.values()))


def name_key(name: str) -> str:
    return re.sub(r"(?<=\w)[ -](?=\w)", "", fold(name).removesuffix("."))


@cache
def vocabulary() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("vocabulary.toml"))


def spellings(names: Sequence[str]) -> dict[str, int]:
    """Each accepted spelling of `names`, with the position of the name."""
    others = vocabulary()["spellings"]
    return {name_key(s): i for i, name in enumerate(names) for s in (name, *others.get(name, ()))}


def factorise(cells: Sequence[str]) -> Category:
    index: dict[str, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, cells), np.intp, len(cells))
    return Category(list(index), codes)


def merged(raw: Category, keys: Sequence[str]) -> Category:
    """Join the names that share a key, under the first spelling."""
    joined = factorise(keys)
    firsts = np.unique(joined.codes, return_index=True)[1].tolist()
    return Category([raw.names[i].strip() for i in firsts], joined.codes[raw.codes])


def constant(table: Columns, name: str) -> Category:
    return Category([name], np.zeros(len(table), np.intp))


def grouping(
    table: Columns, name: str, limit: int, blank: str | None = "unstated"
) -> Category | None:
    if name not in table:
        return None
    raw = factorise(table[name])
    if blank is None:
        check_filled(table, name, raw)
    elif name == "variety" and not "".join(raw.names).strip():
        return None
    names = [value.strip() or blank or "" for value in raw.names]
    group = merged(Category(names, raw.codes), [fold(value).removesuffix(".") for value in names])
    if len(group.names) > limit:
        raise GhaibError(
            f"{table.origin} has {len(group.names):,} different values of `{name}`, over the "
            f"limit of {limit:,}. Check that the column holds what its name says.",
            name,
        )
    return group


def check_filled(table: Columns, name: str, column: Category) -> None:
    for code, value in enumerate(column.names):
        if not value.strip():
            row = np.argmax(column.codes == code) + 1
            raise GhaibError(f"{table.origin}: data row {row} has no `{name}`. Fill it in.", name)


def coded(table: Columns, name: str, known: Mapping[str, int]) -> Codes:
    """A column's codes, with `UNREADABLE` for an unknown value. An absent column is empty."""
    if name not in table:
        return np.full(len(table), known[""], np.intp)
    raw = factorise(table[name])
    return np.array([known.get(name_key(v), UNREADABLE) for v in raw.names], np.intp)[raw.codes]


def checked(table: Columns, name: str, known: Mapping[str, int], choices: Sequence[str]) -> Codes:
    """A column's codes. An unknown value is an error that offers the `choices`."""
    codes = coded(table, name, known)
    if (codes == UNREADABLE).any():
        row = int(np.argmin(codes))
        value = table[name][row].strip()
        raise GhaibError(
            f"{table.origin}: data row {row + 1} has {value[:40]!r} under `{name}`. "
            + suggest(value, choices),
            value,
        )
    return codes
