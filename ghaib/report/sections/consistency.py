"""Question 2: whether a model's label survives translation."""

import math
from collections.abc import Mapping
from functools import partial

from ghaib.printing import Table
from ghaib.report.blocks import RUN_MISSING, Block, Chart, Exhibit, Findings, Notice, Section
from ghaib.report.figures import flow, rates
from ghaib.report.inputs import Inputs
from ghaib.report.posts import missed_examples
from ghaib.report.published import published, published_exhibit
from ghaib.report.words import between, count, share, variety_name
from ghaib.stats import Metric, ModelStatistics, Spread, Statistics, verdict

_ENOUGH = 30

_section = partial(
    Section,
    "consistency",
    "Consistency across scripts",
    "Does a model give a post the same label as written and in English?",
)


def stats_exhibit(
    tables: Mapping[str, Table], name: str, paper: str = "", *, folded: bool = False
) -> list[Block]:
    """One of the statistics' tables, if these results have it."""
    if name not in tables:
        return []
    return [Exhibit(name, tables[name], tables[name].signature, paper, folded)]


def consistency(inputs: Inputs, tables: Mapping[str, Table], examples: int) -> Section:
    statistics = inputs.statistics
    if not statistics:
        return _section([RUN_MISSING, published_exhibit("rates", folded=False)])
    exhibit = partial(stats_exhibit, tables)
    models, finding = statistics.counted_models, verdict(statistics)
    charts = _charts(statistics, inputs.titles) if models else {}
    blocks: list[Block] = [
        *map(Notice, inputs.notices + statistics.notes),
        Findings([finding.sentence, *_findings(statistics, models)]),
        *charts.get("model", []),
        *exhibit("rates", "Table 3"),
        published_exhibit("rates", folded=False),
        *missed_examples(inputs, examples),
        Findings(_extremes(statistics, inputs.titles), "By dataset and variety"),
        *charts.get("dataset", []),
        *exhibit("by_dataset", folded=True),
        *exhibit("by_variety", folded=True),
        Findings(_direction(models), "Which way labels move"),
        *charts.get("flow", []),
        *exhibit("direction"),
        Findings(_controls(statistics), "Controls"),
        *exhibit("controls"),
        *exhibit("noise", folded=True),
        *exhibit("conditions", folded=True),
        Findings(_gold(models), "Against the datasets' labels"),
        *exhibit("misses"),
        *exhibit("recall", folded=True),
        *exhibit("gold", folded=True),
        *exhibit("gold_binary", folded=bool(models)),
        *exhibit("gold_by_dataset", folded=True),
        *exhibit("label_maps", folded=True),
        Findings(_exclusions(statistics), "What was left out"),
        *exhibit("exclusions", "Table 5"),
        *exhibit("bounds", "Table 6", folded=True),
        published_exhibit("exclusions"),
        *exhibit("datasets", "Table 7", folded=True),
        published_exhibit("samples"),
    ]
    if not models:
        return _section(blocks, ("No rates", finding.conclusion))
    median = share(statistics.summary.overall["missed_in_urdu"].median)
    return _section(blocks, (median, finding.sentence))


def _charts(statistics: Statistics, titles: Mapping[str, str]) -> dict[str, list[Block]]:
    chart = partial(Chart, signature=statistics.full_signature)
    whiskers = "Whiskers are 95% Wilson intervals."
    return {
        "model": [
            chart(
                "rates_by_model",
                f"Instability and {statistics.metric_name('missed_in_urdu')} by model",
                f"{whiskers} With several models, a dashed line marks their median.",
                partial(rates.by_model, statistics),
                paper="Figure 3",
            )
        ],
        "dataset": [
            chart(
                "rates_by_dataset",
                "Both rates by dataset and model",
                whiskers,
                partial(rates.by_dataset, statistics, titles),
                paper="Figure 2",
            ),
            chart(
                "instability_with_control",
                "Instability by dataset and model, with the control",
                "Percent of clean rows whose label changes. The control and the noise floor are "
                "shown where they were run, and are in no other rate.",
                partial(rates.with_control, statistics, titles),
                paper="Figure 7",
            ),
        ],
        "flow": [
            chart(
                "label_flow",
                "Label flow from the post as written to its translation",
                "The clean rows of each tier of models, coloured by the label as written. Bands "
                "that change label are darker.",
                partial(flow.label_flow, statistics),
                paper="Figure 6",
            )
        ],
    }


def _range(statistics: Statistics, models: list[ModelStatistics], metric: Metric) -> str:
    if metric == "instability":  # as in its median
        models = [model for model in models if not model.two_way] or models
    ranked = sorted(models, key=lambda model: getattr(model, metric))
    low, high = (share(getattr(model, metric)) for model in (ranked[0], ranked[-1]))
    if len(models) == 1:
        rate = getattr(models[0].rates, metric)
        return f"is {low} (95% interval {share(rate.low)} to {share(rate.high)})"
    if low == high:
        return f"is {low} for each of {len(models)} models"
    median = share(statistics.summary.overall[metric].median)
    return (
        f"runs from {low} ({ranked[0].model}) to {high} ({ranked[-1].model}), "
        f"with a median of {median}"
    )


def _findings(statistics: Statistics, models: list[ModelStatistics]) -> list[str]:
    if not models:
        return []
    paper = published()
    return [
        f"Instability, the share of posts whose label changes in translation, "
        f"{_range(statistics, models, 'instability')}.",
        f"{statistics.metric_name('missed_in_urdu')}, the share that is harmful in English but "
        f"Normal as written, {_range(statistics, models, 'missed_in_urdu')}.",
        f"The published medians, from the paper's own models and sample, are "
        f"{share(paper['median_instability'])} and {share(paper['median_missed_in_urdu'])}."
        if statistics.language.code == "ur"
        else "",
    ]


def _extremes(statistics: Statistics, titles: Mapping[str, str]) -> list[str]:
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


def _direction(models: list[ModelStatistics]) -> list[str]:
    lost = between(model.rates.lost_in_translation.value for model in models)
    flagged = between(model.rates.missed_of_flagged.value for model in models)
    return [
        flagged and f"Of the posts that a model flags in English, it passes {flagged} as written.",
        lost and f"In reverse, {lost} of posts are harmful as written but Normal in English.",
    ]


def _controls(statistics: Statistics) -> list[str]:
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


def _gold(models: list[ModelStatistics]) -> list[str]:
    written, translated = (between(m.gold[i].harmful_recall.value for m in models) for i in (0, 1))
    alarms, in_english = (between(m.gold[i].false_alarms.value for m in models) for i in (0, 1))
    real = between(model.misses_by_gold.harmful.value for model in models)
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
        real
        and f"Of a model's misses that have a gold label, {real} are real harm. The rest are false "
        "alarms in English.",
    ]


def _exclusions(statistics: Statistics) -> list[str]:
    excluded = sum(model.rates.excluded for model in statistics.models)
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
