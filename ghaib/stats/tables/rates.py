"""Tables of how labels change."""

from collections.abc import Callable

from ghaib.printing import Cell, Table
from ghaib.stats.document import Statistics
from ghaib.stats.rates import RATES
from ghaib.stats.records import METRICS, ModelStatistics, Rates, Spread
from ghaib.stats.summary import spread
from ghaib.stats.tables.cells import WILSON, estimate, not_defined, paired, percent, span
from ghaib.stats.tables.wording import over_models, rate_columns


def _with_rates(statistics: Statistics) -> list[ModelStatistics]:
    return [model for model in statistics.models if not model.as_written_only]


def _median(spread: Spread) -> str:
    if spread.median is None:
        return not_defined(spread.undefined)
    return f"{percent(spread.median)} ({percent(spread.sd) or 'no SD'})"


def _four(rates: Rates) -> list[Cell]:
    return [estimate(getattr(rates, name)) for name in RATES]


def headline(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = []
    for model in _with_rates(statistics):
        rows.append([model.model, model.n])
        for rate in (model.rates.instability, model.rates.missed_in_urdu):
            value = percent(rate.value) or not_defined(rate.undefined)
            rows[-1] += [rate.count, value, span(rate.low, rate.high)]
        rows[-1].append(estimate(model.missed_against_lost.difference) if model.n else "")
        rows[-1].append(percent(model.noise_floor.missed_in_urdu.value) or "not known")
    changed, missed = (statistics.summary.overall[metric] for metric in METRICS)
    gap = spread([m.missed_against_lost.difference.value for m in statistics.counted_models])
    twice = spread([m.noise_floor.missed_in_urdu.value for m in statistics.counted_models])
    if missed.sd is not None:
        for title, name in (("Median", "median"), ("SD", "sd")):
            one, two, *rest = (percent(getattr(s, name)) for s in (changed, missed, gap, twice))
            rows.append([title, None, None, one, "", None, two, "", *rest])
    instability, missed_in, *_ = rate_columns(statistics)
    columns = ["Changed", instability, "95% CI", "Missed", missed_in, "95% CI"]
    name = statistics.metric_name("missed_in_urdu")
    left_out = ", ".join(m.model for m in statistics.models if m.n and not m.counted)
    mixed = len({model.two_way for model in statistics.counted_models}) > 1
    return Table(
        f"Instability and {name} by model",
        ["Model", "Clean rows", *columns, "Net gap (points)", "Asked twice (%)"],
        rows,
        f"Instability: the label changes in translation. {name}: Normal as written, but harmful "
        "in translation. Net gap: that rate less its reverse. Asked twice: that rate between two "
        "askings of the original. The control and rows without two labels are left out. Intervals "
        "are Wilson's, and Newcombe's for the gap."
        + f" Left out of the median for losing most rows: {left_out}." * bool(left_out)
        + " The median instability leaves out two-way systems." * mixed,
    )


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
            for model in _with_rates(statistics)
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
