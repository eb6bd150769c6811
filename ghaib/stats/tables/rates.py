"""Tables of how labels change."""

from collections.abc import Callable

from ghaib.printing import Cell, Table
from ghaib.stats.document import Statistics
from ghaib.stats.rates import RATES
from ghaib.stats.records import ModelStatistics, Rates, Spread
from ghaib.stats.tables.cells import WILSON, estimate, not_defined, paired, percent
from ghaib.stats.tables.wording import over_models, rate_columns


def _median(spread: Spread) -> str:
    if spread.median is None:
        return not_defined(spread.undefined)
    return f"{percent(spread.median)} ({percent(spread.sd) or 'no SD'})"


def _four(rates: Rates) -> list[Cell]:
    return [estimate(getattr(rates, name)) for name in RATES]


def direction(statistics: Statistics) -> Table:
    *_, lost, of_flagged = rate_columns(statistics)
    gap = ["Missed minus lost (points)", "p", "Adjusted p"]
    return Table(
        "Which way the labels move",
        ["Model", "Clean rows", "Missed", "Lost", lost, *gap, of_flagged],
        [
            [
                model.model,
                model.n,
                model.rates.missed_in_urdu.count,
                model.rates.lost_in_translation.count,
                estimate(model.rates.lost_in_translation),
                *paired(model.missed_against_lost),
                estimate(model.rates.missed_of_flagged),
            ]
            for model in statistics.compared_models
        ],
        "Lost in translation is the reverse of a miss: harmful as written, Normal in translation. "
        f"{over_models(statistics)} Missed of flagged is the share of the posts that the model "
        "flags in English which it passes as written. Brackets hold 95% intervals.",
    )


def grouped(
    statistics: Statistics,
    group: str,
    of: Callable[[ModelStatistics], dict[str, Rates]],
    spreads: dict[str, dict[str, Spread]],
) -> Table:
    rows: list[list[Cell]] = []
    for name, medians in spreads.items():
        for model in statistics.models:
            if rates := of(model).get(name):
                counts = [rates.n, rates.instability.count, rates.missed_in_urdu.count]
                rows.append([name, model.model, *counts, *_four(rates)])
        if medians["missed_in_urdu"].models > 1:
            rows.append(
                [name, "Median (SD)", None, None, None, *(_median(medians[rate]) for rate in RATES)]
            )
    columns = [
        group.capitalize(),
        "Model",
        "Clean rows",
        "Changed",
        "Missed",
        *rate_columns(statistics),
    ]
    return Table(f"Rates by {group} and model", columns, rows, WILSON)


def conditions(statistics: Statistics) -> Table:
    columns = [
        "Changed (%)",
        "Normal, then harmful (%)",
        "Harmful, then Normal (%)",
        "Missed of flagged (%)",
    ]
    return Table(
        "Further conditions on the same posts",
        ["Model", "First", "Second", "Clean rows", "Excluded", *columns],
        [
            [model.model, c.first, c.second, c.rates.n, c.rates.excluded, *_four(c.rates)]
            for model in statistics.models
            for c in model.conditions
        ],
        f"'Normal, then harmful' is {statistics.metric_name('missed_in_urdu')} with the first "
        "condition in the place of the post as written, and the second "
        f"in the place of its translation. {WILSON}",
    )
