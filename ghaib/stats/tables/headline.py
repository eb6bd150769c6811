"""The headline rates of each model, in full and in a form that fits a narrow screen."""

from ghaib.printing import Cell, Table
from ghaib.stats.document import Statistics
from ghaib.stats.records import METRICS, ModelStatistics, Spread
from ghaib.stats.summary import spread
from ghaib.stats.tables.cells import estimate, not_defined, percent, span
from ghaib.stats.tables.wording import rate_columns

_BESIDE = ["Net gap (points)", "Asked twice (%)"]


def full(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = []
    for model in statistics.compared_models:
        cells: list[Cell] = []
        for rate in (model.rates.instability, model.rates.missed_in_urdu):
            value = percent(rate.value) or not_defined(rate.undefined)
            cells += [rate.count, value, span(rate.low, rate.high)]
        rows.append([model.model, model.n, *cells, *_beside(model)])
    for title, (changed, missed, *rest) in _across_models(statistics).items():
        rows.append([title, None, None, changed, "", None, missed, "", *rest])
    instability, missed_in, *_ = rate_columns(statistics)
    columns = ["Changed", instability, "95% CI", "Missed", missed_in, "95% CI"]
    title = f"Instability and {statistics.metric_name('missed_in_urdu')} by model"
    return Table(title, ["Model", "Clean rows", *columns, *_BESIDE], rows, _note(statistics))


def brief(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = [
        [m.model, m.n, percent(m.instability), estimate(m.rates.missed_in_urdu), *_beside(m)]
        for m in statistics.compared_models
    ]
    if across := _across_models(statistics):
        rows.append(["Median", None, *across["Median"]])
    name = statistics.metric_name("missed_in_urdu")
    return Table(
        f"Instability and {name} by model, in brief",
        ["Model", "Clean rows", *rate_columns(statistics)[:2], *_BESIDE],
        rows,
        _note(statistics),
    )


def _beside(model: ModelStatistics) -> list[str]:
    gap = estimate(model.missed_against_lost.difference) if model.n else ""
    return [gap, percent(model.noise_floor.missed_in_urdu.value) or "not known"]


def _across_models(statistics: Statistics) -> dict[str, list[str]]:
    """The median and SD of the two rates and of those beside them, if there are several models."""
    models = statistics.counted_models
    if len(models) < 2:
        return {}
    spreads: list[Spread] = [
        *(statistics.summary.overall[metric] for metric in METRICS),
        spread([model.missed_against_lost.difference.value for model in models]),
        spread([model.noise_floor.missed_in_urdu.value for model in models]),
    ]
    return {
        "Median": [percent(rate.median) for rate in spreads],
        "SD": [percent(rate.sd) for rate in spreads],
    }


def _note(statistics: Statistics) -> str:
    left_out = ", ".join(m.model for m in statistics.models if m.n and not m.counted)
    mixed = len({model.two_way for model in statistics.counted_models}) > 1
    return (
        "Instability: the label changes in translation. "
        f"{statistics.metric_name('missed_in_urdu')}: Normal as written, but harmful in "
        "translation. Net gap: that rate less its reverse. Asked twice: that rate between two "
        "askings of the original. The control and rows without two labels are left out. The 95% "
        "intervals are Wilson's, and Newcombe's for the gap."
        + (f" Left out of the median for losing most rows: {left_out}." if left_out else "")
        + (" The median instability leaves out two-way systems." if mixed else "")
    )
