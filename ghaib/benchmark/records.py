"""The rows of a leaderboard."""

from dataclasses import dataclass

from ghaib.benchmark.answers import SystemAnswers
from ghaib.stats import Estimate, GoldScores, SystemScores


@dataclass(frozen=True)
class Entry:
    answers: SystemAnswers
    scores: SystemScores
    complete: bool
    """Whether it replied to every test post. If not, its scores do not compare with the others."""
    control: GoldScores | None
    """None unless it replied to every post of the control."""


@dataclass(frozen=True)
class UnseenSource:
    """The baseline on one source's test posts, when trained with that source and without it."""

    source: str
    seen: GoldScores
    unseen: GoldScores


def has_interval(score: Estimate) -> bool:
    """Resampling one post, or posts that are all right, gives no spread. That is not certainty."""
    return score.low != score.high
