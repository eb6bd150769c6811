"""A results table, read into arrays of small codes."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ghaib.errors import GhaibError
from ghaib.labels import fold
from ghaib.provenance import digest
from ghaib.reading import Columns
from ghaib.stats.coding import (
    UNREADABLE,
    Category,
    Codes,
    Flags,
    check_filled,
    checked,
    coded,
    constant,
    factorise,
    grouping,
    merged,
    name_key,
    spellings,
    vocabulary,
)

LABELS = ("hate", "offensive", "normal")
REASONS = (
    "refused",
    "blocked",
    "truncated",
    "untranslated",
    "unparsed",
    "error",
    "pending",
    "empty",
)
OUTCOMES = LABELS + REASONS
HATE, NORMAL, PENDING, EMPTY = map(OUTCOMES.index, ("hate", "normal", "pending", "empty"))
BASES = ("direct", "binary", "partial", "proxy", "unstated")
DIRECT, BINARY, PARTIAL, PROXY, UNSTATED = range(len(BASES))
NO, YES, UNKNOWN = range(3)
MAX_MODELS = 200
MAX_GROUPS = 1000

_TRUTH = {"false": NO, "no": NO, "0": NO, "true": YES, "yes": YES, "1": YES, "": UNKNOWN}
_KEPT_INERT = re.compile(r"^'(?=\s*[=+\-@])")


@dataclass(frozen=True)
class Results:
    """One row for each model and post. Answers are codes into `OUTCOMES`."""

    table: Columns
    model: Category
    dataset: Category
    variety: Category | None
    id: Category
    post: Codes
    first_rows: Codes
    """The first row of each post."""
    original: Codes
    translated: Codes
    repeat: Codes
    conditions: dict[str, Codes]
    control: Flags
    gold: Codes
    harmful: Codes
    basis: Codes
    notes: list[str]

    @property
    def clean(self) -> Flags:
        """The rows of the headline rates: labelled twice, and not the control."""
        return (self.original <= NORMAL) & (self.translated <= NORMAL) & ~self.control

    def by_post(self, flags: Flags) -> Flags:
        """A flag of each row as a grid of models by posts, false where there is no row."""
        grid = np.zeros((len(self.model.names), len(self.first_rows)), bool)
        grid[self.model.codes, self.post] = flags
        return grid

    def digest(self) -> str:
        """A hash of what the table says, which does not depend on how its file was saved."""
        groups = [group for group in (self.model, self.dataset, self.variety, self.id) if group]
        answers = [self.original, self.translated, self.repeat, *self.conditions.values()]
        labels = [self.control, self.gold, self.harmful, self.basis]
        content = hashlib.sha256()
        for column in (*(group.codes for group in groups), *answers, *labels):
            content.update(column.astype("<i4").tobytes())
        names = [[name.casefold() for name in group.names] for group in groups]
        return digest([content.hexdigest(), names, list(self.conditions)])

    def posts_digest(self) -> str:
        """A hash of which posts the table holds, in any order and for any models."""
        datasets, ids = (
            map(column.names.__getitem__, column.codes[self.first_rows].tolist())
            for column in (self.dataset, self.id)
        )
        return digest(sorted(map("/".join, zip(datasets, ids, strict=True))))

    def texts(self, column: str, rows: Iterable[int]) -> list[str]:
        """Posts or translations, without the apostrophe that guards them in a spreadsheet."""
        cells = self.table.text(column) if column in self.table else None
        return [_KEPT_INERT.sub("", cells[row]) if cells else "" for row in rows]


def to_results(table: Columns) -> Results:
    original, translated = _answers(table, "original"), _answers(table, "translated")
    if not len(table):
        raise GhaibError(f"{table.origin} has a header but no rows. Give a table of results.")
    notes: list[str] = []
    model = grouping(table, "model", MAX_MODELS, blank=None) or constant(table, "model")
    dataset = grouping(table, "dataset", MAX_GROUPS) or constant(table, "all")
    notes += [
        f"There is no `{name}` column, so all rows are taken as one {name}."
        for name in ("model", "dataset")
        if name not in table
    ]
    ids = _ids(table, model, notes)
    _, first_rows, post = np.unique(
        dataset.codes * len(ids.names) + ids.codes, return_index=True, return_inverse=True
    )
    _check_once(table, model, ids, post)
    further = [name for name in table.names if fold(name).startswith("condition ")]
    control = _control(table, dataset, notes)
    gold, harmful, basis = _gold(table, dataset, notes)
    return Results(
        table=table,
        model=model,
        dataset=dataset,
        variety=grouping(table, "variety", MAX_GROUPS),
        id=ids,
        post=post,
        first_rows=first_rows,
        original=original,
        translated=translated,
        repeat=_answers(table, "repeat"),
        conditions={
            fold(n).split(" ", 1)[1].replace(" ", "_"): _answers(table, n) for n in further
        },
        control=control,
        gold=gold,
        harmful=harmful,
        basis=basis,
        notes=notes,
    )


def _ids(table: Columns, model: Category, notes: list[str]) -> Category:
    if "id" not in table and len(model.names) == 1:
        return factorise([str(row + 1) for row in range(len(table))])
    name = "text" if "id" not in table and "text" in table else "id"
    if name == "text":
        notes.append("There is no `id` column, so the models' rows are paired by `text`.")
    raw = factorise(table[name])
    check_filled(table, name, raw)
    keys = [value.strip().removesuffix(".0") for value in raw.names]
    return raw if keys == raw.names else merged(Category(keys, raw.codes), keys)


def _check_once(table: Columns, model: Category, ids: Category, post: Codes) -> None:
    keys = post * len(model.names) + model.codes
    order = np.argsort(keys, kind="stable")
    twice = np.flatnonzero(np.diff(keys[order]) == 0)
    if len(twice):
        first, second = order[twice[0] : twice[0] + 2]
        name = ids[first][:40]
        raise GhaibError(
            f"{table.origin}: data rows {first + 1} and {second + 1} both hold post {name!r} for "
            f"{model[first]}. Keep one row for each model, dataset and id. If "
            "a spreadsheet has rounded long ids, import that column as text.",
            name,
        )


def _answers(table: Columns, name: str) -> Codes:
    if name in ("original", "translated"):
        table[name]
    return checked(table, name, spellings(OUTCOMES), OUTCOMES[:EMPTY])


def _control(table: Columns, dataset: Category, notes: list[str]) -> Flags:
    stated = checked(table, "control", _TRUTH, ("true", "false"))
    known = tuple(map(name_key, vocabulary()["controls"]))
    by_name = np.array([name_key(name).startswith(known) for name in dataset.names])
    assumed = (stated == UNKNOWN) & by_name[dataset.codes]
    if assumed.any():
        names = ", ".join(dataset.names[code] for code in np.unique(dataset.codes[assumed]))
        notes.append(
            f"No `control` value is given for {names}: it is taken as the English control."
        )
    elif "control" not in table:
        notes.append("There is no `control` column, so no row is taken as the English control.")
    return np.asarray((stated == YES) | assumed)


def _gold(table: Columns, dataset: Category, notes: list[str]) -> tuple[Codes, Codes, Codes]:
    """The gold label, whether the post is harmful, and what the source's labels can tell."""
    gold = coded(table, "gold", spellings([*LABELS, "empty"]))
    harmful = checked(table, "harmful", _TRUTH, ("true", "false"))
    basis = checked(table, "label_basis", spellings(BASES) | {"": UNSTATED}, BASES[:UNSTATED])
    labelled = (gold != UNREADABLE) & (gold <= NORMAL)
    harmful = np.where((harmful == UNKNOWN) & labelled, gold != NORMAL, harmful)

    unreadable = (gold == UNREADABLE) & (basis != PROXY) & (harmful == UNKNOWN)
    spoilt, rows = np.unique(dataset.codes[unreadable], return_index=True)
    for code, row in zip(spoilt, np.flatnonzero(unreadable)[rows], strict=True):
        notes.append(
            f"{dataset.names[code]} is not scored against gold: {table['gold'][row][:40]!r} in "
            f"data row {row + 1} is not hate, offensive or normal."
        )
    unscored = np.isin(dataset.codes, spoilt)

    assumed = (basis == UNSTATED) & (harmful != UNKNOWN) & ~unscored
    by_name = {
        name_key(name): BASES.index(kind)
        for kind, names in vocabulary()["label_basis"].items()
        for name in names
    }
    usual = np.array([by_name.get(name_key(name), DIRECT) for name in dataset.names])[dataset.codes]
    usual[(usual == DIRECT) & ~labelled] = BINARY
    for kind in np.unique(usual[assumed]):
        codes = np.unique(dataset.codes[assumed & (usual == kind)])
        names = ", ".join(dataset.names[code] for code in codes)
        notes.append(f"No `label_basis` is given for {names}: gold is taken as {BASES[kind]}.")
    basis = np.where(unscored, UNSTATED, np.where(assumed, usual, basis))
    return np.where(labelled, gold, EMPTY), harmful, basis
