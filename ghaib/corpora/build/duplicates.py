"""Which rows of a source stay, with which label, and why each of the others goes."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ghaib.corpora.build.rows import NO_SPLIT, Positions, SourceRows
from ghaib.corpora.build.votes import RowLabel, disagree, majority
from ghaib.corpora.matching import Matcher
from ghaib.corpora.release import Conflicts
from ghaib.study import Protocol


class Removal(NamedTuple):
    reason: str
    kept: int | None = None
    score: float | None = None


@dataclass
class Selection:
    """The rows of one source or subset, in order, and what sets some of them apart."""

    rows: Positions = field(default_factory=lambda: np.empty(0, np.intp))
    settled: dict[int, RowLabel] = field(default_factory=dict)
    """The label that a vote gave a row, in place of its own."""
    label_conflicts: set[int] = field(default_factory=set)
    near_conflicts: set[int] = field(default_factory=set)
    near_copies: list[int] = field(default_factory=list)
    """One row for each text that was removed as a near copy."""
    tied: list[int] = field(default_factory=list)
    """The rows that were removed in a tie."""


@dataclass(frozen=True)
class SiftedSource:
    kept: Selection
    removed: dict[int, Removal]
    conflicts: Conflicts


def repeated(matcher: Matcher, rows: Positions) -> Iterable[list[int]]:
    """Each group of two or more exact or same-key copies among `rows`, in their order."""
    identities = matcher.index.nodes[rows]
    several = np.bincount(identities)[identities] > 1
    groups = defaultdict(list)
    for identity, row in zip(identities[several].tolist(), rows[several].tolist(), strict=True):
        groups[identity].append(row)
    return groups.values()


def without(rows: Positions, gone: Iterable[int]) -> Positions:
    return rows[~np.isin(rows, np.fromiter(gone, np.intp))]


def sift(name: str, rows: SourceRows, matcher: Matcher, protocol: Protocol) -> SiftedSource:
    """Remove a source's unusable rows and, unless the protocol is the paper's, its copies."""
    removed = _unusable(name, rows)
    span = rows.spans[name]
    usable = without(np.arange(span.start, span.stop), removed)
    preferred = usable[np.argsort(rows.splits[usable], kind="stable")]
    groups = repeated(matcher, preferred)
    disputed = [group for group in groups if disagree(rows.labels[row] for row in group)]
    kept = Selection(usable, label_conflicts={row for group in disputed for row in group})
    if protocol == "paper":
        return SiftedSource(kept, removed, Conflicts(texts=len(disputed), settled=0, tied=0))

    heads: dict[int, int] = {}
    for group in groups:
        if winner := majority([rows.labels[row] for row in group]):
            head = min(group, key=lambda row: (rows.splits[row], rows.labels[row] != winner))
            kept.settled[head] = winner
            heads |= {row: head for row in group if row != head}
        else:
            removed |= dict.fromkeys(group, Removal("label_tie"))
            kept.tied += group
    tied = sum(group[0] in removed for group in disputed)

    distinct = without(preferred, [*removed, *heads]).tolist()
    votes = [kept.settled.get(row, rows.labels[row]).vote for row in distinct]
    choice = matcher.representatives(distinct, votes)
    removed |= {row: Removal("near", m.row, m.score) for row, m in choice.removed.items()}
    for row, head in heads.items():
        if head in removed:
            removal = removed[head]
        else:
            removal = Removal(_kind_of_copy(rows.texts[row], rows.texts[head]), head, 100.0)
        outvoted = row in kept.label_conflicts and disagree([rows.labels[row], kept.settled[head]])
        removed[row] = removal._replace(reason="outvoted") if outvoted else removal

    kept.rows = np.sort(np.array(choice.kept, dtype=np.intp))
    kept.near_conflicts, kept.near_copies = set(choice.conflicts), sorted(choice.removed)
    conflicts = Conflicts(texts=len(disputed), settled=len(disputed) - tied, tied=tied)
    return SiftedSource(kept, removed, conflicts)


def _kind_of_copy(text: str, other: str) -> str:
    return "exact" if text == other else "same_key"


def _unusable(name: str, rows: SourceRows) -> dict[int, Removal]:
    span = rows.spans[name]
    no_split = np.flatnonzero(rows.splits[span.start : span.stop] == NO_SPLIT) + span.start
    no_post = np.flatnonzero(~rows.is_post[span.start : span.stop]) + span.start
    return (
        {row: Removal("unknown_label") for row in span if rows.labels[row].source_label is None}
        | dict.fromkeys(no_split.tolist(), Removal("no_split"))
        | {r: Removal("spreadsheet_error" if rows.texts[r] else "empty") for r in no_post.tolist()}
    )
