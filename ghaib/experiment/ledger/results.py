"""The results table, made from the stored replies."""

from collections.abc import Iterator

from ghaib.experiment.design.conditions import ORIGINAL, REPEAT, TRANSLATED
from ghaib.experiment.ledger.state import RunState
from ghaib.experiment.replies import Reply
from ghaib.printing import Cell

_FLAG = {True: "true", False: "false", None: ""}
_POST_COLUMNS = ("control", "variety", "label_basis", "harmful")


def results_table(
    state: RunState, *, text: bool = True, raw: bool = False
) -> tuple[list[str], Iterator[list[Cell]]]:
    """The columns, and a row for each post and each model that has been called."""
    further = [c.name for c in state.design.conditions if c.name != TRANSLATED]
    every = [ORIGINAL, TRANSLATED, REPEAT, *further]
    columns = [
        *("model", "dataset", "id", "gold", ORIGINAL, TRANSLATED, *_POST_COLUMNS, REPEAT),
        *(f"condition_{name}" for name in further),
    ]
    if text:
        columns += ["text", "translation", *(f"translation_{name}" for name in further)]
    if raw:
        columns += [*(f"text_{name}" for name in further), *(f"reply_{name}" for name in every)]

    def rows(name: str) -> Iterator[list[Cell]]:
        for row in state.rows[name]:
            post = row[0][0].post
            steps = {trial.condition: step for trial, step in row}
            original, translated, *others = (steps[c].outcome if c in steps else "" for c in every)
            rewritten = [steps[c].rewritten if c in steps else "" for c in (TRANSLATED, *further)]
            cells: list[Cell] = [
                *(name, post.dataset, post.id, post.gold, original, translated),
                *(_FLAG[post.control], post.variety, post.label_basis, _FLAG[post.harmful]),
                *others,
            ]
            if text:
                cells += [post.text, *rewritten]
            if raw:
                last = (state.replies.get(steps[c].call.key) if c in steps else None for c in every)
                cells += [*rewritten[1:], *map(_words, last)]
            yield cells

    return columns, (row for name in state.rows if state.called(name) for row in rows(name))


def count_rows(state: RunState) -> int:
    return sum(len(rows) for name, rows in state.rows.items() if state.called(name))


def _words(reply: Reply | None) -> str:
    return (reply.text or reply.refusal or reply.error) if reply else ""
