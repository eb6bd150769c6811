"""The combined set: each text once, with the label that its sources settle on."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from ghaib.corpora.build.duplicates import Selection, repeated, without
from ghaib.corpora.build.rows import Positions, SourceRows
from ghaib.corpora.build.votes import RowLabel, SourceVote, across_sources, is_denied
from ghaib.corpora.matching import Matcher
from ghaib.corpora.sources.harms import claimed, denied
from ghaib.labels import BASES

_IN_DOUBT = RowLabel("unknown", "partial")


@dataclass(frozen=True)
class CombinedRows:
    """Each selected row stands for its members: the sources' kept rows that are copies of it."""

    kept: Selection
    members: Positions
    offsets: Positions
    """The members of the nth row are `members[offsets[n] : offsets[n + 1]]`."""

    def members_of(self, row: int) -> list[int]:
        place = np.searchsorted(self.kept.rows, row)
        members: list[int] = self.members[self.offsets[place] : self.offsets[place + 1]].tolist()
        return members


class _Ballots:
    """The label of each row, as its own source settled it, and the harms that it speaks of."""

    def __init__(self, rows: SourceRows, settled: Mapping[int, RowLabel]) -> None:
        self._labels, self._settled, self._origins = rows.labels, dict(settled), rows.origins()
        self._harms = [
            {m: claimed(source, m) for m in ("hate", "offensive", "harmful")}
            | {"normal": denied(source), "unknown": frozenset[str]()}
            for source in rows.sources.values()
        ]

    def __getitem__(self, row: int) -> SourceVote:
        label = self._settled.get(row) or self._labels[row]
        return SourceVote(row, label, self._harms[self._origins[row]][label.meaning])


def combine(rows: SourceRows, matcher: Matcher, sources: Mapping[str, Selection]) -> CombinedRows:
    members = np.concatenate([np.empty(0, np.intp), *(kept.rows for kept in sources.values())])
    kept = Selection()
    for source in sources.values():
        kept.label_conflicts |= source.label_conflicts
        kept.settled |= source.settled
    ballots = _Ballots(rows, kept.settled)

    head_of, relabelled = _settle_copies(members, sources.values(), ballots, matcher, kept)

    heads = members[head_of[members] == members]
    labels = {row: kept.settled.get(row) or rows.labels[row] for row in heads.tolist()}
    strengths = [
        len(BASES) if row in relabelled else BASES.index(label.label_basis)
        for row, label in labels.items()
    ]
    preferred = heads[np.lexsort((rows.splits[heads], strengths))].tolist()
    choice = matcher.representatives(preferred, [labels[row].meaning for row in preferred])
    head_of[list(choice.removed)] = [match.row for match in choice.removed.values()]
    owners = head_of[head_of[members]]

    kept.rows = without(heads, choice.removed)
    kept.near_conflicts = set(choice.conflicts)
    order = np.argsort(owners, kind="stable")
    offsets = np.append(np.searchsorted(owners[order], kept.rows), len(order))
    combined = CombinedRows(kept, members[order], offsets)
    kept.settled |= dict.fromkeys(_doubted(combined, labels, ballots, matcher), _IN_DOUBT)
    return combined


def _settle_copies(
    members: Positions,
    sources: Collection[Selection],
    ballots: _Ballots,
    matcher: Matcher,
    kept: Selection,
) -> tuple[Positions, set[int]]:
    """Let the sources vote on each text that several have, and note the results in `kept`.

    Returns for each row the one that stands for it, and those whose label came from a removed row.
    """
    # A harmful label counts even if its source lost the row, so that no other source clears it.
    near = {row for s in sources for row in s.near_copies if ballots[row].label.harmful}
    tied = {row for s in sources for row in s.tied if ballots[row].label.harmful}
    lost, relabelled = near | tied, set[int]()
    head_of = np.arange(len(matcher.texts))
    for voters in repeated(matcher, np.append(members, sorted(lost)).astype(np.intp)):
        if not (copies := [row for row in voters if row not in lost]):
            continue
        votes = [ballots[row] for row in copies]
        head, label, conflict = across_sources(votes)
        if label.meaning in ("normal", "harmful") and near.intersection(voters):
            backer, label, conflict = across_sources([ballots[r] for r in voters if r not in tied])
            if backer in near:
                relabelled.add(head)
                backer, label = head, RowLabel(label.meaning, label.label_basis)
            head = backer
        doubts = (ballots[row] for row in voters if row in tied)
        if label.meaning == "normal" and not all(is_denied(doubt, votes) for doubt in doubts):
            label, conflict = _IN_DOUBT, True
        if conflict:
            kept.label_conflicts.add(head)
        head_of[copies] = head
        kept.settled[head] = label
    return head_of, relabelled


def _doubted(
    combined: CombinedRows, labels: Mapping[int, RowLabel], ballots: _Ballots, matcher: Matcher
) -> Iterator[int]:
    """The normal posts with a near copy whose harm none of their own sources looked for."""
    disputed = sorted(combined.kept.near_conflicts)
    normal = [row for row in disputed if labels[row].meaning == "normal"]
    claims: dict[frozenset[str], dict[int, SourceVote]] = defaultdict(dict)
    for row in (row for row in disputed if labels[row].harmful):
        for vote in (ballots[member] for member in combined.members_of(row)):
            if vote.label.harmful:
                claims[vote.harms][row] = vote
    for alike in claims.values():
        claim = next(iter(alike.values()))
        for row in matcher.with_near_copy(normal, list(alike)):
            if not is_denied(claim, (ballots[member] for member in combined.members_of(row))):
                yield row
