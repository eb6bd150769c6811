"""Each model's own rates, tests and scores."""

from dataclasses import replace

import numpy as np

from ghaib.stats import rates
from ghaib.stats.comparison import Comparison
from ghaib.stats.gold import IS_NORMAL, GoldScorer
from ghaib.stats.inference import (
    adjust_counted,
    judge,
    mcnemar,
    proportion,
    stuart_maxwell,
    two_by_two,
)
from ghaib.stats.reading.coding import Codes
from ghaib.stats.reading.results import (
    ALREADY_ENGLISH,
    AS_WRITTEN_ONLY,
    EMPTY,
    ResultsTable,
    has_verdict,
    is_flagged,
)
from ghaib.stats.reading.source import RunFacts
from ghaib.stats.records import Contrast, GoldScores, MissesByGold, ModelStatistics, Rates
from ghaib.stats.settings import StatsSettings

ROUND_TRIP = "round_trip"

_NO_REPEATS = "no post was classified twice"
_CORRECTED_OVER_MODELS = (
    "missed_against_lost",
    "missed_against_noise",
    "instability_against_noise",
    "recall_shift",
)


def model_statistics(
    comparison: Comparison, run: RunFacts, scorer: GoldScorer, settings: StatsSettings
) -> list[ModelStatistics]:
    models = [
        _model(comparison, code, run, scorer, settings.alpha)
        for code in range(len(comparison.results.model.names))
    ]
    family = [model.counted for model in models], settings.alpha, settings.correction
    for name in _CORRECTED_OVER_MODELS:
        tests = adjust_counted([getattr(model, name) for model in models], *family)
        models = [replace(m, **{name: test}) for m, test in zip(models, tests, strict=True)]
    return models


def _model(
    comparison: Comparison, code: int, run: RunFacts, scorer: GoldScorer, alpha: float
) -> ModelStatistics:
    results, two_way = comparison.results, bool(comparison.two_way[code])
    facts = run.model(results.model.names[code])
    original, translated, repeat = results.original, results.translated, results.repeat
    own = np.flatnonzero(results.model.codes == code)
    rows, control = own[~results.control[own]], own[results.control[own]]
    clean = rows[has_verdict(original[rows]) & has_verdict(translated[rows])]
    in_language = rows[translated[rows] != ALREADY_ENGLISH]
    repeated, thrice = in_language[repeat[in_language] != EMPTY], clean[has_verdict(repeat[clean])]

    counts = rates.cross(original[rows], translated[rows])
    left_out = rates.exclusions(counts, len(control))
    as_written = counts[:, AS_WRITTEN_ONLY].any() and not counts[:, :ALREADY_ENGLISH].any()
    headline = rates.rates(counts, "asked only as written" if as_written else "no clean rows")
    flow = rates.flow(counts, two_way)
    first, second, again = original[thrice], translated[thrice], repeat[thrice]
    missed_twice = two_by_two(rates.is_missed(first, second), rates.is_missed(first, again))
    harmful = clean[scorer.positive[clean]]
    recalled = two_by_two(is_flagged(original[harmful]), is_flagged(translated[harmful]))

    scored = rows if as_written else clean
    main = {"original": original} | ({} if as_written else {comparison.headline: translated})
    further = _asked(results, in_language)
    gold = [
        scorer.score(name, answers, scored, two_way) for name, answers in (main | further).items()
    ]
    if len(control):
        gold.append(scorer.score("control", original, control, two_way))
    gold_by_dataset: dict[str, list[GoldScores]] = {}
    for name, answers in main.items():
        for dataset, scores in scorer.score_by(
            results.dataset, name, answers, scored, two_way
        ).items():
            gold_by_dataset.setdefault(dataset, []).append(scores)

    return ModelStatistics(
        model=facts.model,
        tier=facts.tier,
        released=facts.released,
        kind=facts.kind,
        label_map=facts.label_map or None,
        english=facts.english,
        settings=run.settings_of(facts.model),
        two_way=two_way,
        as_written_only=bool(as_written),
        lost_most_rows=headline.excluded - left_out.reasons["pending"] > headline.n,
        n=headline.n,
        instability=headline.instability.value,
        missed_in_urdu=headline.missed_in_urdu.value,
        rates=headline,
        flow=flow.tolist(),
        stuart_maxwell=judge(stuart_maxwell(flow), alpha),
        missed_against_lost=mcnemar(*rates.harm(counts)),
        exclusions=left_out,
        by_dataset=rates.rates_by(results.dataset, rows, original, translated),
        by_variety=rates.rates_by(results.variety, rows, original, translated),
        control=rates.rates(rates.cross(original[control], translated[control]), "no control rows"),
        control_by_dataset=rates.rates_by(results.dataset, control, original, translated),
        round_trip=_round_trip(results, control),
        noise_floor=rates.rates(rates.cross(original[repeated], repeat[repeated]), _NO_REPEATS),
        instability_against_noise=mcnemar(
            *two_by_two(first != second, first != again), _NO_REPEATS
        ),
        missed_against_noise=mcnemar(*missed_twice, _NO_REPEATS),
        conditions=_contrasts(comparison, further, in_language),
        gold=gold,
        gold_by_dataset=gold_by_dataset,
        misses_by_gold=_misses(scorer, clean[rates.is_missed(original[clean], translated[clean])]),
        recall_shift=mcnemar(*recalled, "no clean gold harmful rows"),
    )


def _asked(results: ResultsTable, rows: Codes) -> dict[str, Codes]:
    """The further conditions under which any of `rows` was asked."""
    return {name: said for name, said in results.conditions.items() if (said[rows] != EMPTY).any()}


def _contrasts(comparison: Comparison, further: dict[str, Codes], rows: Codes) -> list[Contrast]:
    """Both ways, since a condition may stand in for the post as written or for its translation."""
    results, contrasts = comparison.results, []
    for name, answers in further.items():
        asked = rows[answers[rows] != EMPTY]
        before = rates.cross(results.original[asked], answers[asked])
        after = rates.cross(answers[asked], results.translated[asked])
        contrasts += [
            Contrast("original", name, rates.rates(before, "not run")),
            Contrast(name, comparison.headline, rates.rates(after, "not run")),
        ]
    return contrasts


def _round_trip(results: ResultsTable, control: Codes) -> Rates | None:
    answers = _asked(results, control).get(ROUND_TRIP)
    if answers is None:
        return None
    asked = control[answers[control] != EMPTY]
    return rates.rates(rates.cross(results.original[asked], answers[asked]))


def _misses(scorer: GoldScorer, missed: Codes) -> MissesByGold:
    harmful = int(scorer.positive[missed].sum())
    normal = int((scorer.truth[missed] == IS_NORMAL).sum())
    known, why = harmful + normal, "no miss has a gold label"
    return MissesByGold(
        proportion(harmful, known, why), proportion(normal, known, why), len(missed) - known
    )
