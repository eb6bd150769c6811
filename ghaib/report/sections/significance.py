"""Question 4: which differences are more than chance."""

from collections.abc import Mapping
from functools import partial

from ghaib.printing import Table
from ghaib.report.blocks import RUN_MISSING, Block, Chart, Findings, Section
from ghaib.report.figures import rates as figures
from ghaib.report.published import published_exhibit
from ghaib.report.sections.consistency import stats_exhibit
from ghaib.report.words import count, in_sentence, listed
from ghaib.stats import METRICS, Metric, Statistics

_section = partial(Section, "significance", "Significance", "Which differences exceed chance?")


def significance(statistics: Statistics | None, tables: Mapping[str, Table]) -> Section:
    if not statistics:
        names = ("stuart_maxwell", "pairs_instability", "pairs_missed_in_urdu")
        return _section([RUN_MISSING, *map(published_exhibit, names)])
    exhibit = partial(stats_exhibit, tables)
    pairs, missed = statistics.counted_pairs, statistics.metric_name("missed_in_urdu")
    blocks: list[Block] = [Findings([*_between_models(statistics), *_shifts(statistics)])]
    if pairs:
        blocks.append(
            Chart(
                "significance",
                "Differences between models",
                "The row's rate minus the column's in percentage points, with McNemar's p after "
                f"{statistics.correction.capitalize()}'s correction. Instability is above the "
                f"diagonal, and {missed} below. Dark cells with a star are significant.",
                partial(figures.significance, statistics),
                statistics.full_signature,
                "Figure 4",
            )
        )
    blocks += [
        *exhibit("pairs_instability", "Table 8"),
        published_exhibit("pairs_instability"),
        *exhibit("pairs_missed_in_urdu", "Table 9"),
        *exhibit("association", "Table 9"),
        published_exhibit("pairs_missed_in_urdu"),
        *exhibit("stuart_maxwell", "Table 4"),
        published_exhibit("stuart_maxwell"),
        *exhibit("sample_size"),
    ]
    if not pairs:
        return _section(blocks, ("No pairs", "of models to compare"))
    differ = sum(bool(pair.missed_in_urdu.significant) for pair in pairs)
    return _section(blocks, (f"{differ} of {len(pairs)}", f"model pairs differ on {missed}"))


def _between_models(statistics: Statistics) -> list[str]:
    if len(statistics.models) == 1:
        return ["With one model, there is no pair to compare."]
    if not statistics.counted_pairs:
        return ["No two models that kept most of their rows share a clean post."]
    return [sentence for metric in METRICS for sentence in _metric(statistics, metric)]


def _metric(statistics: Statistics, metric: Metric) -> list[str]:
    tests = [(pair.a, pair.b, getattr(pair, metric)) for pair in statistics.counted_pairs]
    alike = [f"{a} against {b}" for a, b, test in tests if not test.significant]
    differ = [f"{a} against {b}" for a, b, test in tests if test.significant]
    sentence = (
        f"On {in_sentence(statistics.metric_name(metric))}, the difference is significant for "
        f"{len(differ)} of "
        f"{count(len(tests), 'pair')} of models ({statistics.correction.capitalize()}, alpha "
        f"{statistics.alpha:g})."
    )
    if 0 < len(differ) < len(alike):
        sentence += f" It is detected for {listed(differ, '; ')}."
    elif differ and alike:
        sentence += f" None is detected for {listed(alike, '; ')}."
    tier = {model.model: model.tier for model in statistics.models}
    across = [(a, t) for a, b, t in tests if {tier[a], tier[b]} == {"frontier", "open-weight"}]
    if not across:
        return [sentence]
    lower = [
        (test.only_first < test.only_second) == (tier[a] == "frontier")
        for a, test in across
        if test.significant
    ]
    return [
        f"{sentence} Against an open-weight model, a frontier model's rate is significantly lower "
        f"in {sum(lower)} of {count(len(across), 'pair')}, and higher in {lower.count(False)}."
    ]


def _shifts(statistics: Statistics) -> list[str]:
    tested = [model for model in statistics.counted_models if model.stuart_maxwell.p is not None]
    shifted = sum(bool(model.stuart_maxwell.significant) for model in tested)
    untested = listed(
        f"{model.model} ({model.stuart_maxwell.undefined})"
        for model in statistics.models
        if model.stuart_maxwell.p is None and not model.as_written_only
    )
    return [
        "Translation significantly shifts the shares of the labels for "
        f"{shifted} of {count(len(tested), 'model')} (Stuart-Maxwell)."
        if tested
        else "",
        untested and f"The Stuart-Maxwell test is not defined for {untested}.",
    ]
