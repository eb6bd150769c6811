"""The median and SD of each rate across models."""

from collections.abc import Callable, Sequence
from statistics import median, stdev

from ghaib.stats.rates import RATES
from ghaib.stats.records import ModelStatistics, Rates, RateSummary, Spread


def summarise(all_models: Sequence[ModelStatistics]) -> RateSummary:
    models = [model for model in all_models if model.counted]
    mixed = len({model.two_way for model in models}) > 1

    def spreads(of: Callable[[ModelStatistics], Rates | None]) -> dict[str, Spread]:
        found = [(model, rates) for model in models if (rates := of(model))]
        # A two-way system has fewer labels to change between, so its instability is another rate.
        return {
            name: spread(
                [
                    getattr(rates, name).value
                    for model, rates in found
                    if not (mixed and model.two_way and name == "instability")
                ]
            )
            for name in (*RATES, "net_gap")
        }

    def by(groups: Callable[[ModelStatistics], dict[str, Rates]]) -> dict[str, dict[str, Spread]]:
        def within(name: str) -> dict[str, Spread]:
            return spreads(lambda model: groups(model).get(name))

        names = dict.fromkeys(name for model in all_models for name in groups(model))
        return {name: within(name) for name in names}

    return RateSummary(
        overall=spreads(lambda model: model.rates),
        by_dataset=by(lambda model: model.by_dataset),
        by_variety=by(lambda model: model.by_variety),
    )


def spread(values: Sequence[float | None]) -> Spread:
    known = [value for value in values if value is not None]
    if not known:
        return Spread(0, None, None, "no model has this rate")
    if len(known) == 1:
        return Spread(1, known[0], None, "an SD needs two models")
    return Spread(len(known), median(known), stdev(known))
