"""Checking a results table's columns, and saying what is assumed of those that it lacks."""

import numpy as np

from ghaib.errors import GhaibError
from ghaib.labels import ENGLISH_CONTROL, fold, name_key
from ghaib.reading import Columns
from ghaib.stats.reading.coding import (
    UNKNOWN,
    YES,
    CodedColumn,
    Codes,
    Flags,
    check_filled,
    checked,
    column,
    constant,
    grouping,
    merged,
    one_of,
    yes_or_no,
)
from ghaib.stats.reading.gold import read_gold
from ghaib.stats.reading.results import EMPTY, READ, ResultsTable

MAX_MODELS = 200
MAX_GROUPS = 1000


def to_results(table: Columns) -> ResultsTable:
    _check_answer_columns(table)
    if not len(table):
        raise GhaibError(f"{table.origin} has a header but no rows. Give a table of results.")
    model = grouping(table, "model", MAX_MODELS, blank=None) or constant(table, "model")
    dataset = grouping(table, "dataset", MAX_GROUPS) or constant(table, "all")
    notes = [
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
    gold, harmful, basis = read_gold(table, dataset, notes)
    return ResultsTable(
        table=table,
        model=model,
        dataset=dataset,
        variety=grouping(table, "variety", MAX_GROUPS),
        id=ids,
        post=post,
        first_rows=first_rows,
        original=_answers(table, "original"),
        translated=_answers(table, "translated"),
        repeat=_answers(table, "repeat"),
        conditions={condition_name(name): _answers(table, name) for name in further},
        control=control,
        gold=gold,
        harmful=harmful,
        basis=basis,
        notes=notes,
    )


def condition_name(heading: str) -> str:
    return fold(heading).removeprefix("condition ").replace(" ", "_")


def _check_answer_columns(table: Columns) -> None:
    """`translated` may be absent, but a misspelt one must not be taken for absent.

    Asking for a missing column raises the error that names the nearest one.
    """
    if "original" not in table:
        table["original"]
    near = [name for name in table.names if name_key(name).startswith(("translat", "tranl"))]
    if "translated" not in table and any(not fold(n).startswith("translation") for n in near):
        table["translated"]


def _ids(table: Columns, model: CodedColumn, notes: list[str]) -> CodedColumn:
    if "id" not in table and len(model.names) == 1:
        return CodedColumn([str(row + 1) for row in range(len(table))], np.arange(len(table)))
    name = "text" if "id" not in table and "text" in table else "id"
    if name == "text":
        notes.append("There is no `id` column, so the models' rows are paired by `text`.")
    raw = column(table, name)
    check_filled(table, name, raw)
    keys = [value.strip().removesuffix(".0") for value in raw.names]
    return raw if keys == raw.names else merged(CodedColumn(keys, raw.codes), keys)


def _check_once(table: Columns, model: CodedColumn, ids: CodedColumn, post: Codes) -> None:
    keys = post * len(model.names) + model.codes
    ordered = np.sort(keys)
    twice = ordered[1:][np.diff(ordered) == 0]
    if len(twice):
        first, second = np.flatnonzero(keys == twice[0])[:2]
        name = ids[first][:40]
        raise GhaibError(
            f"{table.origin}: data rows {first + 1} and {second + 1} both hold post {name!r} for "
            f"{model[first]}. Keep one row for each model, dataset and id. If "
            "a spreadsheet has rounded long ids, import that column as text.",
            name,
        )


def _answers(table: Columns, name: str) -> Codes:
    return checked(table, name, one_of(READ), READ[:EMPTY])


def _control(table: Columns, dataset: CodedColumn, notes: list[str]) -> Flags:
    stated = yes_or_no(table, "control")
    by_name = np.array([name_key(name).startswith(ENGLISH_CONTROL) for name in dataset.names])
    assumed = (stated == UNKNOWN) & by_name[dataset.codes]
    if assumed.any():
        names = ", ".join(dataset.names[code] for code in np.unique(dataset.codes[assumed]))
        notes.append(
            f"No `control` value is given for {names}: it is taken as the English control."
        )
    elif "control" not in table:
        notes.append("There is no `control` column, so no row is taken as the English control.")
    return np.asarray((stated == YES) | assumed)
