"""A results table as arrays, and the codes that they hold."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ghaib import labels
from ghaib.provenance import digest
from ghaib.reading import Columns
from ghaib.stats.reading.coding import CodedColumn, Codes, Flags

READ = (*labels.OUTCOMES, "empty")
"""What an answer's cell can say."""
OUTCOMES = (*READ, "mistranslated", "already_english", "as_written_only")
"""With the reasons for which the analysis itself leaves a row out."""
REASONS = OUTCOMES[len(labels.VERDICTS) :]
HATE, NORMAL, HARMFUL = map(OUTCOMES.index, ("hate", "normal", "harmful"))
PENDING, EMPTY, MISTRANSLATED, ALREADY_ENGLISH, AS_WRITTEN_ONLY = range(
    OUTCOMES.index("pending"), len(OUTCOMES)
)
BASES = (*labels.BASES, "unstated")
DIRECT, BINARY, PARTIAL, PROXY, UNSTATED = range(len(BASES))

# Stored digests number the outcomes in this order, whatever order the code uses.
_DIGEST_ORDER = (
    "hate offensive normal refused blocked truncated untranslated unparsed error pending empty "
    "harmful"
)


def has_verdict(answers: Codes) -> Flags:
    return np.less(answers, len(labels.VERDICTS))


def is_flagged(answers: Codes) -> Flags:
    return has_verdict(answers) & np.not_equal(answers, NORMAL)


@dataclass(frozen=True)
class ResultsTable:
    """One row for each model and post. Answers and `gold` are codes into `OUTCOMES`."""

    table: Columns
    model: CodedColumn
    dataset: CodedColumn
    variety: CodedColumn | None
    id: CodedColumn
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
    def answers(self) -> list[Codes]:
        return [self.original, self.translated, self.repeat, *self.conditions.values()]

    def by_post(self, flags: Flags) -> Flags:
        """A flag of each row as a grid of models by posts, false where there is no row."""
        grid = np.zeros((len(self.model.names), len(self.first_rows)), bool)
        grid[self.model.codes, self.post] = flags
        return grid

    def models_with(self, flags: Flags) -> Flags:
        """For each model, whether the flag is set in any of its rows."""
        return np.bincount(self.model.codes[flags], minlength=len(self.model.names)) > 0

    def digest(self) -> str:
        """A hash of what the table says, which does not depend on how its file was saved."""
        groups = [group for group in (self.model, self.dataset, self.variety, self.id) if group]
        stored = np.array([_DIGEST_ORDER.split().index(outcome) for outcome in READ], "<i4")
        content = hashlib.sha256()
        for column in (
            *(group.codes for group in groups),
            *map(stored.take, self.answers),
            *(self.control, stored.take(self.gold), self.harmful, self.basis),
        ):
            content.update(column.astype("<i4", copy=False).data)
        names = [list(map(str.casefold, group.names)) for group in groups]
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
        if column not in self.table:
            return ["" for _ in rows]
        self.table.text(column)  # refuses garbled posts
        cells = self.table[column]
        return [cells[row] for row in rows]
