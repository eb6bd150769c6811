"""Question 2: whether a model's label survives translation."""

from collections.abc import Mapping, Sequence
from functools import partial

from ghaib.report.blocks import (
    RUN_MISSING,
    Answer,
    Block,
    Chart,
    Exhibit,
    Findings,
    Folded,
    Notice,
    Section,
    exhibits,
)
from ghaib.report.figures import flow, rates
from ghaib.report.inputs import Inputs
from ghaib.report.published import as_published, published
from ghaib.report.sections import model_findings as said
from ghaib.report.words import share
from ghaib.stats import Review, Statistics, review_tables, verdict

_section = partial(
    Section,
    "consistency",
    "Consistency across scripts",
    "Does a model give a post the same label as written and in English?",
)


def consistency(inputs: Inputs, reviews: Sequence[Review]) -> Section:
    """`reviews` are the sheets of translations."""
    medians = (share(published()[f"median_{name}"]) for name in ("instability", "missed_in_urdu"))
    sentence = "With its own models and sample, the paper's medians are {} and {}.".format(*medians)
    last = [
        Folded("Review of translations", [*map(Exhibit, review_tables(reviews))]),
        as_published(inputs, "rates", "exclusions", "samples", sentence=sentence),
    ]
    statistics, checked = inputs.statistics, said.reviewed_translations(reviews)
    if not statistics:
        return _section([RUN_MISSING, Findings(checked), *last])
    tables, finding = partial(exhibits, inputs.tables), verdict(statistics)
    charts = _charts(statistics, inputs.titles) if statistics.counted_models else {}

    def topic(title: str, sentences: list[str], chart: str, *names: str) -> Folded:
        drawn = [charts[chart]] if chart in charts else []
        return Folded(title, [Findings(sentences), *drawn, *tables(*names)])

    main: list[Block] = [charts["rates_by_model"]] if charts else []
    scored_only = () if statistics.compared_models else ("gold_binary",)
    gold = [name for name in ("gold_binary", "gold", "gold_by_dataset") if name not in scored_only]
    blocks = [
        Findings([*said.main_rates(statistics), *said.systems(statistics), *checked]),
        Notice(inputs.notices + statistics.notes),
        *main,
        *tables("summary", *scored_only),
        topic(
            "The rates in full, and which way labels move",
            said.direction(statistics),
            "label_flow",
            "rates",
            "direction",
        ),
        topic(
            "By dataset and variety",
            said.extremes(statistics, inputs.titles),
            "rates_by_dataset",
            *("by_dataset", "by_variety"),
        ),
        topic(
            "Controls and further conditions",
            said.controls(statistics),
            "instability_with_control",
            *("controls", "noise", "conditions"),
        ),
        topic("Against the datasets' labels", said.gold(statistics), "", "misses", "recall", *gold),
        topic("Each system's label map", [], "", "label_maps"),
        topic(
            "What was left out", said.exclusions(statistics), "", "exclusions", "bounds", "datasets"
        ),
        *last,
    ]
    unfinished = "" if statistics.complete else " The run is not complete."
    return _section(blocks, Answer(finding.conclusion, finding.figures + unfinished))


def _charts(statistics: Statistics, titles: Mapping[str, str]) -> dict[str, Chart]:
    chart = partial(Chart, signature=statistics.full_signature)
    any_two_way = any(model.two_way for model in statistics.counted_models)
    charts = [
        chart(
            "rates_by_model",
            f"Instability, {statistics.metric_name('missed_in_urdu')} and the net gap",
            "Whiskers are 95% intervals, before any correction for several models. A ring marks "
            "the same rate between two askings of the original, where posts were asked twice."
            + (" A dagger marks a two-way system." if any_two_way else ""),
            partial(rates.by_model, statistics),
        ),
        chart(
            "rates_by_dataset",
            "Both rates by dataset and model",
            "Whiskers are 95% Wilson intervals.",
            partial(rates.by_dataset, statistics, titles),
        ),
        chart(
            "instability_with_control",
            "Instability by dataset and model, with the control",
            "Percent of clean rows whose label changes. The control and the noise floor are "
            "shown where they were run, and are in no other rate.",
            partial(rates.with_control, statistics, titles),
        ),
        chart(
            "label_flow",
            "Label flow from the post as written to its translation",
            "The clean rows of each tier of models, coloured by the label as written. Bands "
            "that change label are darker.",
            partial(flow.label_flow, statistics),
        ),
    ]
    return {chart.name: chart for chart in charts}
