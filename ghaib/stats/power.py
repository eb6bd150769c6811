"""How many posts a comparison of two models needs."""

import math
from dataclasses import dataclass

from scipy.special import ndtri

from ghaib.errors import GhaibError
from ghaib.printing import Table
from ghaib.stats.document import Statistics
from ghaib.stats.records import Metric

USUAL_DISCORDANT = 0.2
"""The most that two rates of 10% can give. The study's highest Missed-in-Urdu is 9.9%."""


@dataclass(frozen=True)
class SampleSize:
    """The clean posts, shared by both models, that McNemar's test needs."""

    posts: int
    difference: float
    discordant: float
    power: float
    alpha: float
    comparisons: int

    def table(self) -> Table:
        shares = [f"{100 * share:.3g}" for share in (self.difference, self.discordant, self.power)]
        return Table(
            "Sample size for McNemar's test",
            ["Clean posts", "Difference (points)", "Discordant (%)", "Power (%)", "Alpha", "Pairs"],
            [[self.posts, *shares, f"{self.alpha:g}", self.comparisons]],
            "Discordant posts count towards the rate for one model but not the other. Alpha is "
            "divided among the pairs. Add the share that you expect to be excluded.",
        )


def sample_size(
    difference: float,
    discordant: float | None = None,
    *,
    power: float = 0.8,
    alpha: float = 0.05,
    comparisons: int = 1,
) -> SampleSize:
    """The posts needed to detect a `difference` between two models' rates, such as 0.02.

    `discordant` is the share of posts that count towards the rate for just one of the two. The
    default, 0.2, is safe for rates of up to 10%. The formula is the normal approximation for
    McNemar's test, with its continuity correction.
    """
    if discordant is None:
        discordant = max(USUAL_DISCORDANT, difference)
    limits = {
        "difference": (difference, 1e-6, 1),
        "discordant share": (discordant, difference, 1),
        "power": (power, 0.5, 0.9999),
        "alpha": (alpha, 1e-9, 0.5),
        "number of pairs": (comparisons, 1, 1_000_000),
    }
    for name, (value, low, high) in limits.items():
        if not low <= value <= high:
            raise GhaibError(
                f"The {name} must be from {low:g} to {high:g}, not {value:g}. Give shares as "
                "fractions: two percentage points are 0.02.",
                value,
            )
    margin = -ndtri(alpha / comparisons / 2) * math.sqrt(discordant)
    margin += ndtri(power) * math.sqrt(discordant - difference**2)
    root = (margin + math.sqrt(margin**2 + 4 * difference)) / (2 * difference)
    return SampleSize(math.ceil(root**2), difference, discordant, power, alpha, comparisons)


def observed_discordance(statistics: Statistics, metric: Metric) -> float | None:
    """The largest share of discordant posts among the pairs compared on the common rows."""
    tests = [getattr(p, metric) for p in statistics.counted_pairs if p.rows == "common"]
    return max(((t.only_first + t.only_second) / t.difference.n for t in tests), default=None)
