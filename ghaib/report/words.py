"""Helpers for sentences that state a finding."""

import re
from collections.abc import Iterable

from ghaib.printing import with_and
from ghaib.stats import Estimate, percent

_MOST_LISTED = 6


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def listed(items: Iterable[str], separator: str = ", ") -> str:
    """Such as `a, b and c`. A long list ends with how many more there are."""
    names = list(items)
    if len(names) > _MOST_LISTED + 1:
        names[_MOST_LISTED:] = [f"{len(names) - _MOST_LISTED:,} more"]
    return with_and(names, separator)


def share(fraction: float | None) -> str:
    return f"{percent(fraction)}%"


def interval(rate: Estimate) -> str:
    return f"{share(rate.value)} (95% interval {share(rate.low)} to {share(rate.high)})"


def between(fractions: Iterable[float | None]) -> str:
    """Such as `2.4% to 9.9%`, or one figure where all round alike. Empty if there is none."""
    known = sorted(fraction for fraction in fractions if fraction is not None)
    return " to ".join(dict.fromkeys(map(share, known[:1] + known[-1:])))


def in_sentence(rate: str) -> str:
    """A rate's name after the start of a sentence. `Missed-in-Urdu` keeps its capital."""
    return rate if "-" in rate else rate.lower()


def slug(name: str) -> str:
    """A name for a file, in small ASCII letters and digits."""
    return "_".join(re.findall("[a-z0-9]+", name.lower()))[:60]


def variety_name(variety: str) -> str:
    words = variety.replace("_english", " with English").replace("_", " ").split()
    return " ".join(word if word == "with" else word.capitalize() for word in words)
