"""From a table of results to all of its statistics."""

from collections.abc import Sequence

import numpy as np

from ghaib.provenance import digest, signature
from ghaib.stats.comparison import to_comparison
from ghaib.stats.disputed import disputed_posts
from ghaib.stats.document import RULES, Statistics
from ghaib.stats.gold import Bootstrap, GoldScorer
from ghaib.stats.inference import proportion
from ghaib.stats.models import model_statistics
from ghaib.stats.notes import model_notes, row_notes, run_notes
from ghaib.stats.pairs import compare_models
from ghaib.stats.reading.coding import column
from ghaib.stats.reading.results import BASES, PENDING, ResultsTable, has_verdict
from ghaib.stats.reading.source import LoadedResults, ResultsSource, load_results
from ghaib.stats.records import TRANSLATED, URDU, DatasetSample, PostLanguage
from ghaib.stats.review.translations import rejected_translations
from ghaib.stats.settings import StatsSettings
from ghaib.stats.summary import summarise
from ghaib.study import Protocol


def analyse(
    source: ResultsSource,
    settings: StatsSettings | None = None,
    *,
    protocol: Protocol | None = None,
    seed: int | None = None,
) -> Statistics:
    """The statistics of a run folder, a results file or a DataFrame.

    `protocol` and `seed` default to the run's own, and for a bare table to "default" and 0.
    """
    settings = settings or StatsSettings()
    rejected = rejected_translations(settings.exclude)
    loaded = load_results(source)
    run = loaded.run
    seed = run.seed if seed is None else seed
    language = run.language or settings.stated_language() or URDU
    return _analyse(loaded, settings, protocol or run.protocol, seed, language, rejected)


def reanalyse(source: ResultsSource, earlier: Statistics) -> Statistics:
    """The statistics of `source` under today's rules, with the settings of `earlier`."""
    loaded = load_results(source)
    names = ("alpha", "correction", "resamples", "min_common_share", "headline")
    settings = StatsSettings(**{name: getattr(earlier, name) for name in names})
    same = earlier.results_digest == loaded.results.digest()
    protocol, seed = (
        (earlier.protocol, earlier.seed) if same else (loaded.run.protocol, loaded.run.seed)
    )
    language = loaded.run.language or earlier.language
    return _analyse(loaded, settings, protocol, seed, language, earlier.mistranslated)


def _analyse(
    loaded: LoadedResults,
    settings: StatsSettings,
    protocol: Protocol,
    seed: int,
    language: PostLanguage,
    rejected: Sequence[str],
) -> Statistics:
    comparison = to_comparison(loaded, settings.headline, protocol, language, rejected)
    results, headline = comparison.results, comparison.headline
    scorer = GoldScorer(results, Bootstrap(settings.resamples, seed))
    models = model_statistics(comparison, loaded.run, scorer, settings)
    common, pairs = compare_models(comparison, models, settings)
    disputed = disputed_posts(loaded)
    pending = int(((results.original == PENDING) | (results.translated == PENDING)).sum())
    complete = loaded.run.complete and not pending
    content = loaded.results.digest()
    return Statistics(
        signature=signature(
            results=content,
            rules=RULES,
            protocol=protocol,
            language=None if language == URDU else language.code,
            headline=None if headline == TRANSLATED else headline,
            excluded=digest(rejected, 8) if rejected else None,
            correction=settings.correction,
            alpha=settings.alpha,
            common=settings.min_common_share,
            resamples=settings.resamples,
            seed=seed,
        ),
        run_signature=loaded.run.signature,
        results_digest=content,
        posts_digest=results.posts_digest(),
        min_common_share=settings.min_common_share,
        protocol=protocol,
        alpha=settings.alpha,
        correction=settings.correction,
        resamples=settings.resamples,
        seed=seed,
        complete=complete,
        notes=[
            *loaded.run.notes,
            *results.notes,
            *run_notes(loaded.run, complete, pending, headline),
            *row_notes(models, len(rejected)),
            *model_notes(models, common),
        ],
        models=models,
        summary=summarise(models),
        common=common,
        pairs=pairs,
        datasets=_datasets(results),
        missed_by_all=proportion(
            len(disputed.rows), disputed.out_of, "no direct gold Hate post has every model's label"
        ),
        rules=RULES,
        language=language,
        headline=headline,
        mistranslated=list(rejected),
    )


def _datasets(results: ResultsTable) -> list[DatasetSample]:
    texts = column(results.table, "text") if "text" in results.table else None
    codes, size = results.dataset.codes, len(results.dataset.names)
    labelled = has_verdict(results.original) & has_verdict(results.translated)
    rows, clean = np.bincount(codes, minlength=size), np.bincount(codes[labelled], minlength=size)
    blank = [texts.names.index("")] if texts and "" in texts.names else []
    datasets = []
    for code, name in enumerate(results.dataset.names):
        posts = results.first_rows[codes[results.first_rows] == code]
        bases = np.bincount(results.basis[posts], minlength=len(BASES)).tolist()
        unique = np.setdiff1d(texts.codes[posts], blank) if texts else ()
        datasets.append(
            DatasetSample(
                dataset=name,
                control=bool(results.control[posts].all()),
                posts=len(posts),
                unique_texts=len(unique) or None,
                rows=int(rows[code]),
                clean=int(clean[code]),
                label_basis={basis: n for basis, n in zip(BASES, bases, strict=True) if n},
            )
        )
    return datasets
