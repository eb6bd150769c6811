"""The one rule for copies of a post whose labels differ, within a source and across sources."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, cast

from ghaib.labels import BASES, Basis, Label, Meaning

KINDS_OF_HARM = ("hate", "offensive")


class RowLabel(NamedTuple):
    """All that a row's label tells. `source_label` is None if the source does not define it."""

    meaning: Meaning
    label_basis: Basis
    source_label: str | None = None
    source_sublabel: str | None = None
    paper_label: Label | None = None
    unknown_label: str | None = None

    @property
    def label(self) -> str | None:
        return None if self.meaning in ("harmful", "unknown") else self.meaning

    @property
    def harmful(self) -> bool | None:
        return None if self.meaning == "unknown" else self.meaning != "normal"

    @property
    def vote(self) -> str:
        """What copies must agree on: the meaning, or the source's own label where it has none."""
        return f"unknown {self.source_label}" if self.meaning == "unknown" else self.meaning


class SourceVote(NamedTuple):
    """A source's label of a post, and the kinds of harm that it claims, or denies if normal."""

    row: int
    label: RowLabel
    harms: frozenset[str]


def settle_label(meanings: Iterable[Meaning]) -> Meaning:
    """The label of a post whose copies have these labels.

    `unknown` does not vote, and `harmful` counts for each kind of harm that another copy names.
    The most votes win. A tie leaves what all agree on: `harmful`, or else `unknown`.
    """
    telling = [meaning for meaning in meanings if meaning != "unknown"]
    if not telling:
        return "unknown"
    tie = "unknown" if "normal" in telling else "harmful"
    return cast("Meaning", _winner(telling) or tie)


def majority(labels: Sequence[RowLabel]) -> RowLabel | None:
    """Within one source: the commonest form of the label with the most votes, or None in a tie."""
    winner = _winner(label.vote for label in labels)
    backers = Counter(label for label in labels if label.vote == winner)
    return min(backers, key=lambda label: (-backers[label], sort_key(label)), default=None)


def disagree(labels: Iterable[RowLabel]) -> bool:
    return len(_count(label.vote for label in labels)) > 1


def across_sources(votes: Sequence[SourceVote]) -> tuple[int, RowLabel, bool]:
    """The row that stands for a post, its label, and whether the sources contradict each other."""
    claims = [vote for vote in votes if vote.label.harmful]
    normals = [vote for vote in votes if vote.label.meaning == "normal"]
    if not (claims or normals):
        return votes[0].row, votes[0].label, False
    denied = [is_denied(claim, normals) for claim in claims]
    conflict = any(denied) or disagree(claim.label for claim in claims)
    # One harm that nobody denies makes the post harmful, however many call it normal.
    voters = sorted(claims + normals) if all(denied) else claims
    basis = min((vote.label.label_basis for vote in voters), key=BASES.index)
    strongest = [vote for vote in voters if vote.label.label_basis == basis]

    meaning = settle_label(vote.label.meaning for vote in strongest)
    backer = next((vote for vote in strongest if vote.label.meaning == meaning), None)
    if backer is None or (meaning == "harmful" and disagree(vote.label for vote in strongest)):
        weaker: Basis = "binary" if meaning == "harmful" else "partial"
        return strongest[0].row, RowLabel(meaning, max(basis, weaker, key=BASES.index)), conflict
    if meaning == "harmful":
        meaning = settle_label(claim.label.meaning for claim in claims)
    return backer.row, backer.label._replace(meaning=meaning), conflict


def is_denied(claim: SourceVote, votes: Iterable[SourceVote]) -> bool:
    """Whether a source that looked for the claimed harm calls the post normal."""
    return any(vote.label.meaning == "normal" and claim.harms <= vote.harms for vote in votes)


def sort_key(label: RowLabel) -> tuple[str, ...]:
    return tuple(part or "" for part in label)


def _winner(votes: Iterable[str]) -> str | None:
    (winner, most), *others = _count(votes).most_common()
    return None if others and others[0][1] == most else winner


def _count(votes: Iterable[str]) -> Counter[str]:
    counts = Counter(votes)
    if kinds := [kind for kind in KINDS_OF_HARM if kind in counts]:
        counts.update(dict.fromkeys(kinds, counts.pop("harmful", 0)))
    return counts
