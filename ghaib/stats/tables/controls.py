"""Tables of what changes without a change of language."""

from ghaib.printing import Cell, Table
from ghaib.stats.document import Statistics
from ghaib.stats.records import METRICS
from ghaib.stats.tables.cells import WILSON, estimate, paired
from ghaib.stats.tables.wording import over_models


def controls(statistics: Statistics) -> Table:
    rows: list[list[Cell]] = []
    for model in statistics.models:
        checks = {
            "English control": model.control,
            "Round trip": model.round_trip,
            "Noise floor": model.noise_floor,
        }
        for name, rates in checks.items():
            if rates and rates.n + rates.excluded:
                moves = rates.instability, rates.missed_in_urdu, rates.lost_in_translation
                rows.append([model.model, name, rates.n, *map(estimate, moves)])
    columns = ["Changed (%)", "Normal, then harmful (%)", "Harmful, then Normal (%)"]
    return Table(
        "The English control and the noise floor",
        ["Model", "Check", "Clean rows", *columns],
        rows,
        "The control is English sent through translation, and a round trip takes it to "
        f"{statistics.language.name} and back. The noise floor is the same post classified twice "
        f"as written. {WILSON}",
    )


def noise(statistics: Statistics) -> Table:
    return Table(
        "Translation against asking twice",
        ["Model", "Rate", "Rows", "Above the noise floor (points)", "p", "Adjusted p"],
        [
            [model.model, statistics.metric_name(metric), test.difference.n, *paired(test)]
            for model in statistics.models
            for metric, test in zip(
                METRICS, (model.instability_against_noise, model.missed_against_noise), strict=True
            )
            if test.difference.n
        ],
        "On the clean posts that were also classified twice as written. "
        f"{over_models(statistics)} Brackets hold 95% Newcombe intervals.",
    )
