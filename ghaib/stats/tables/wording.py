"""Headings and notes that several tables share."""

from ghaib.stats.document import Statistics
from ghaib.stats.records import METRICS


def rate_columns(statistics: Statistics) -> list[str]:
    """The headings of `RATES`."""
    names = [*map(statistics.metric_name, METRICS), "Lost in translation", "Missed of flagged"]
    return [f"{name} (%)" for name in names]


def over_models(statistics: Statistics) -> str:
    """How a test of each model is judged."""
    correction = "no" if statistics.rules == 1 else f"{statistics.correction.capitalize()}'s"
    return f"The test is McNemar's, with {correction} correction over the models."
