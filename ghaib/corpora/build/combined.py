"""The combined set: each text once, with the label of the strongest basis."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ghaib.corpora.build.duplicates import Selection, repeated, without
from ghaib.corpora.build.labels import Tag, disagree, majority
from ghaib.corpora.build.rows import NO_SPLIT, Positions, Rows
from ghaib.corpora.matching import Matcher
from ghaib.labels import BASES


@dataclass(frozen=True)
class Combined:
    """Each selected row stands for its members: the sources' kept rows that are copies of it."""

    kept: Selection
    splits: NDArray[np.int8]
    members: Positions
    offsets: Positions
    """The members of the nth row are `members[offsets[n] : offsets[n + 1]]`."""


def combine(rows: Rows, matcher: Matcher, sources: Sequence[Selection]) -> Combined:
    members = np.concatenate([np.empty(0, np.intp), *(source.rows for source in sources)])
    tags = list(rows.tags)
    kept = Selection()
    for source in sources:
        kept.label_conflicts |= source.label_conflicts
        for row, tag in source.settled.items():
            tags[row] = kept.settled[row] = tag

    head_of = np.arange(len(tags))
    for group in repeated(matcher, members):
        winner, voters = _strongest([tags[row] for row in group])
        head = next(row for row in group if tags[row] in voters)
        if disagree(tags[row] for row in group if tags[row].meaning != "unknown"):
            kept.label_conflicts.add(head)
        head_of[group] = head
        tags[head] = kept.settled[head] = winner

    heads = members[head_of[members] == members]
    strengths = [BASES.index(tags[row].label_basis) for row in heads.tolist()]
    preferred = heads[np.lexsort((rows.splits[heads], strengths))].tolist()
    choice = matcher.representatives(preferred, [tags[row].meaning for row in preferred])
    head_of[list(choice.removed)] = [match.row for match in choice.removed.values()]
    owners = head_of[head_of[members]]

    kept.rows = without(heads, choice.removed)
    kept.near_conflicts = set(choice.conflicts)
    order = np.argsort(owners, kind="stable")
    offsets = np.append(np.searchsorted(owners[order], kept.rows), len(order))
    splits = np.minimum.reduceat(_first_splits(rows, matcher)[members[order]], offsets[:-1])
    return Combined(kept, splits, members[order], offsets)


def _first_splits(rows: Rows, matcher: Matcher) -> NDArray[np.int8]:
    """For each row, the most preferred split of any raw copy of it, kept or not, in any source."""
    nodes = matcher.index.nodes
    first = np.full(len(nodes), NO_SPLIT, np.int8)
    np.minimum.at(first, nodes, rows.splits)
    return first[nodes]


def _strongest(tags: list[Tag]) -> tuple[Tag, list[Tag]]:
    """The tag of a text, and the tags that back it. A tie leaves only what they agree on."""
    telling = [tag for tag in tags if tag.meaning != "unknown"]
    if not telling:
        return tags[0], tags
    basis = min((tag.label_basis for tag in telling), key=BASES.index)
    voters = [tag for tag in telling if tag.label_basis == basis]
    if winner := majority(voters):
        return winner, [winner]
    harmful = all(tag.harmful for tag in voters)
    return Tag("harmful", "binary") if harmful else Tag("unknown", "partial"), voters
