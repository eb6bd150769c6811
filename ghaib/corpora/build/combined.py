"""The combined set: each text once, with the label that its sources settle on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from ghaib.corpora.build.duplicates import Selection, repeated, without
from ghaib.corpora.build.rows import Positions, SourceRows
from ghaib.corpora.build.votes import RowLabel, SourceVote, across_sources, is_denied
from ghaib.corpora.matching import Matcher
from ghaib.corpora.sources.harms import claimed, denied
from ghaib.labels import BASES, Meaning


@dataclass(frozen=True)
class CombinedRows:
    """Each selected row stands for its members: the sources' kept rows that are copies of it."""

    kept: Selection
    members: Positions
    offsets: Positions
    """The members of the nth row are `members[offsets[n] : offsets[n + 1]]`."""


def combine(rows: SourceRows, matcher: Matcher, sources: Mapping[str, Selection]) -> CombinedRows:
    members = np.concatenate([np.empty(0, np.intp), *(kept.rows for kept in sources.values())])
    labels = list(rows.labels)
    kept = Selection()
    for source in sources.values():
        kept.label_conflicts |= source.label_conflicts
        for row, label in source.settled.items():
            labels[row] = kept.settled[row] = label

    entries, origins = list(rows.sources.values()), rows.origins()

    @cache
    def harms(origin: int, meaning: Meaning) -> frozenset[str]:
        if meaning in ("normal", "unknown"):
            return denied(entries[origin]) if meaning == "normal" else frozenset()
        return claimed(entries[origin], meaning)

    def vote(row: int) -> SourceVote:
        return SourceVote(row, labels[row], harms(origins[row], labels[row].meaning))

    # A harmful label counts even if its source lost the row, so that no other source clears it.
    near = {row for s in sources.values() for row in s.near_copies if labels[row].harmful}
    tied = {row for s in sources.values() for row in s.tied if labels[row].harmful}
    lost, relabelled = near | tied, set()
    head_of = np.arange(len(labels))
    for voters in repeated(matcher, np.append(members, sorted(lost)).astype(np.intp)):
        if not (copies := [row for row in voters if row not in lost]):
            continue
        votes = [vote(row) for row in copies]
        head, label, conflict = across_sources(votes)
        if label.meaning in ("normal", "harmful") and near.intersection(voters):
            backer, label, conflict = across_sources([vote(r) for r in voters if r not in tied])
            if backer in near:
                relabelled.add(head)
                backer, label = head, RowLabel(label.meaning, label.label_basis)
            head = backer
        doubts = (vote(row) for row in voters if row in tied)
        if label.meaning == "normal" and not all(is_denied(doubt, votes) for doubt in doubts):
            label, conflict = RowLabel("unknown", "partial"), True
        if conflict:
            kept.label_conflicts.add(head)
        head_of[copies] = head
        labels[head] = kept.settled[head] = label

    heads = members[head_of[members] == members]
    strengths = [
        len(BASES) if row in relabelled else BASES.index(labels[row].label_basis)
        for row in heads.tolist()
    ]
    preferred = heads[np.lexsort((rows.splits[heads], strengths))].tolist()
    choice = matcher.representatives(preferred, [labels[row].meaning for row in preferred])
    head_of[list(choice.removed)] = [match.row for match in choice.removed.values()]
    owners = head_of[head_of[members]]

    kept.rows = without(heads, choice.removed)
    kept.near_conflicts = set(choice.conflicts)
    order = np.argsort(owners, kind="stable")
    offsets = np.append(np.searchsorted(owners[order], kept.rows), len(order))
    return CombinedRows(kept, members[order], offsets)
