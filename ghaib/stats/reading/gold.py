"""What a results table says of each post's true label."""

from pathlib import Path

import numpy as np

from ghaib.labels import VERDICTS, name_key
from ghaib.reading import Columns
from ghaib.stats.reading.coding import (
    UNKNOWN,
    UNREADABLE,
    CodedColumn,
    Codes,
    checked,
    coded,
    one_of,
    yes_or_no,
)
from ghaib.stats.reading.results import BASES, BINARY, DIRECT, EMPTY, NORMAL, PROXY, UNSTATED
from ghaib.study import read_toml


def read_gold(table: Columns, dataset: CodedColumn, notes: list[str]) -> tuple[Codes, Codes, Codes]:
    """The three-way label, whether the post is harmful, and what the source's labels can tell."""
    gold = coded(table, "gold", one_of([*VERDICTS, ""]))
    harmful = yes_or_no(table, "harmful")
    basis = checked(table, "label_basis", one_of(BASES), BASES[:UNSTATED])
    stated = (gold != UNREADABLE) & (gold < len(VERDICTS))
    three_way = stated & (gold <= NORMAL)
    harmful = np.where((harmful == UNKNOWN) & stated, gold != NORMAL, harmful)

    unreadable = (gold == UNREADABLE) & (basis != PROXY) & (harmful == UNKNOWN)
    spoilt, rows = np.unique(dataset.codes[unreadable], return_index=True)
    for code, row in zip(spoilt, np.flatnonzero(unreadable)[rows], strict=True):
        notes.append(
            f"{dataset.names[code]} is not scored against gold: {table['gold'][row][:40]!r} in "
            f"data row {row + 1} is not hate, offensive, harmful or normal."
        )
    basis[np.isin(dataset.codes, spoilt)] = UNSTATED

    assumed = (basis == UNSTATED) & (harmful != UNKNOWN) & ~np.isin(dataset.codes, spoilt)
    if assumed.any():
        usual = _usual_bases(dataset)
        # A dataset is two-way if its harmful posts never have a three-way label.
        told_apart = np.isin(dataset.codes, np.unique(dataset.codes[three_way & (gold != NORMAL)]))
        lumped = np.isin(dataset.codes, np.unique(dataset.codes[assumed & ~three_way]))
        usual[(usual == DIRECT) & (~three_way | (lumped & ~told_apart))] = BINARY
        for kind in np.unique(usual[assumed]):
            codes = np.unique(dataset.codes[assumed & (usual == kind)])
            names = ", ".join(dataset.names[code] for code in codes)
            notes.append(f"No `label_basis` is given for {names}: gold is taken as {BASES[kind]}.")
        basis[assumed] = usual[assumed]
    return np.where(three_way, gold, EMPTY), harmful, basis


def _usual_bases(dataset: CodedColumn) -> Codes:
    known = {
        name_key(name): BASES.index(basis)
        for basis, names in read_toml(Path(__file__).with_name("label_bases.toml")).items()
        for name in names
    }
    return np.array([known.get(name_key(name), DIRECT) for name in dataset.names])[dataset.codes]
