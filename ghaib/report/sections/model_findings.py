"""What the experiment found, in sentences. Ranges leave out a model that lost most rows."""

import math
from collections.abc import Mapping, Sequence

from ghaib.report.words import between, count, interval, listed, share, variety_name
from ghaib.stats import Metric, ModelStatistics, Review, Spread, Statistics, verdict

_ENOUGH = 30
_ENGLISH = {
    "own": "each model's own translation",
    "translator": "the translation of one separate model",
    "given": "given in a file",
}


def main_rates(statistics: Statistics) -> list[str]:
    if not (models := statistics.counted_models):
        return [verdict(statistics).sentence]
    real = between(model.misses_by_gold.harmful.value for model in models)
    return [
        f"{statistics.metric_name('missed_in_urdu')}, the share of posts that are harmful in "
        f"English but Normal as written, {_range(statistics, 'missed_in_urdu')}.",
        verdict(statistics).sentence,
        "Instability, the share whose label changes in translation, "
        f"{_range(statistics, 'instability')}.",
        real
        and f"Of a model's misses that have a gold label, {real} are real harm. Any others are "
        "false alarms in English.",
    ]


def _range(statistics: Statistics, metric: Metric) -> str:
    models = statistics.counted_models
    three_way = [model for model in models if not model.two_way]
    if metric == "instability" and 0 < len(three_way) < len(models):  # as in its median
        return f"{_range_of(three_way, statistics, metric)}, leaving out the two-way systems"
    return _range_of(models, statistics, metric)


def _range_of(models: list[ModelStatistics], statistics: Statistics, metric: Metric) -> str:
    ranked = sorted(models, key=lambda model: getattr(model, metric))
    low, high = (share(getattr(model, metric)) for model in (ranked[0], ranked[-1]))
    if len(models) == 1:
        return f"is {interval(getattr(models[0].rates, metric))} for {models[0].model}"
    if low == high:
        return f"is {low} for each of {len(models)} models"
    median = share(statistics.summary.overall[metric].median)
    return (
        f"runs from {low} ({ranked[0].model}) to {high} ({ranked[-1].model}), "
        f"with a median of {median}"
    )


def systems(statistics: Statistics) -> list[str]:
    """Where each system's English came from, if the run recorded it."""
    models = statistics.compared_models
    if statistics.headline != "translated":  # the statistics' notes name that condition
        return []
    sentences = []
    for origin, words in _ENGLISH.items():
        if names := [model.model for model in models if model.english == origin]:
            who = "" if len(names) == len(models) else f" for {', '.join(names)}"
            sentences.append(f"The English{who} was {words}.")
    return [" ".join(sentences)]


def reviewed_translations(reviews: Sequence[Review]) -> list[str]:
    rates = listed(
        f"{interval(rate)} of {rate.n:,} in {review.sheet}"
        for review in reviews
        if (rate := review.error_rate) and rate.n
    )
    return [rates and f"Translations that a reader judged wrong: {rates}."]


def extremes(statistics: Statistics, titles: Mapping[str, str]) -> list[str]:
    def sentence(
        group: str, spreads: dict[str, dict[str, Spread]], names: Mapping[str, str]
    ) -> str:
        medians = {names.get(k, k): v["missed_in_urdu"].median for k, v in spreads.items()}
        ranked = sorted((median, name) for name, median in medians.items() if median is not None)
        if not ranked or ranked[0][0] == ranked[-1][0]:
            return ""
        low, high = (f"{share(median)} ({name})" for median, name in (ranked[0], ranked[-1]))
        rate = statistics.metric_name("missed_in_urdu")
        return f"By {group}, the median {rate} runs from {low} to {high}."

    summary = statistics.summary
    enough = {
        name: spread
        for name, spread in summary.by_variety.items()
        if max(m.by_variety[name].n for m in statistics.models if name in m.by_variety) >= _ENOUGH
    }
    group = "variety"
    if len(enough) < len(summary.by_variety):
        group += f", among those with {_ENOUGH} clean posts or more"
    return [
        sentence("dataset", summary.by_dataset, titles),
        sentence(group, enough, {name: variety_name(name) for name in enough}),
    ]


def direction(statistics: Statistics) -> list[str]:
    models = statistics.counted_models
    lost = between(model.rates.lost_in_translation.value for model in models)
    flagged = between(model.rates.missed_of_flagged.value for model in models)
    return [
        flagged and f"Of the posts that a model flags in English, it passes {flagged} as written.",
        lost and f"In reverse, {lost} of posts are harmful as written but Normal in English.",
    ]


def controls(statistics: Statistics) -> list[str]:
    models = statistics.counted_models
    round_trip = between(m.round_trip.instability.value for m in models if m.round_trip)
    control = between(model.control.instability.value for model in models)
    noise = between(model.noise_floor.instability.value for model in models)
    tests = [
        m.instability_against_noise for m in models if m.instability_against_noise.p is not None
    ]
    above = sum(test.first_is_higher for test in tests)
    return [
        f"In the English control, the label changes for {control} of posts."
        if control
        else "There is no English control in these results.",
        round_trip
        and f"After a round trip to {statistics.language.name} and back, the control's label "
        f"changes for {round_trip} of posts.",
        f"Asked twice about the same text, a model changes its label for {noise} of posts. "
        f"Instability is significantly above that for {above} of {count(len(tests), 'model')}."
        if noise
        else "No post was classified twice, so the noise floor is not known.",
    ]


def gold(statistics: Statistics) -> list[str]:
    models = statistics.counted_models
    written, translated = (between(m.gold[i].harmful_recall.value for m in models) for i in (0, 1))
    alarms, in_english = (between(m.gold[i].false_alarms.value for m in models) for i in (0, 1))
    tests = [model.recall_shift for model in models if model.recall_shift.n]
    lower = sum(bool(test.significant) and not test.first_is_higher for test in tests)
    return [
        written
        and f"Of the posts that the datasets call harmful, a model flags {written} as written and "
        f"{translated} in translation.",
        f"Recall is significantly lower as written for {lower} of {count(len(tests), 'model')}."
        if tests
        else "",
        alarms
        and f"Of the posts that they call normal, it flags {alarms} as written and {in_english} in "
        "translation.",
    ]


def exclusions(statistics: Statistics) -> list[str]:
    excluded = sum(model.rates.excluded for model in statistics.compared_models)
    rows = excluded + sum(model.n for model in statistics.models)
    if not excluded:
        return ["No row outside the control lacks a label." if rows else ""]
    moves = [
        abs(bound - value)
        for model in statistics.counted_models
        if (value := model.missed_in_urdu) is not None
        for bound in model.exclusions.bounds["missed_in_urdu"]
    ]
    return [
        f"A label is missing in {excluded:,} of {count(rows, 'row')} outside the control "
        f"({share(excluded / rows)}).",
        f"Whatever their labels, they could move a model's "
        f"{statistics.metric_name('missed_in_urdu')} by at most "
        f"{math.ceil(1000 * max(moves)) / 10} percentage points."
        if moves
        else "",
    ]
