"""Posts behind the figures, drawn at random so that no one has picked them."""

from dataclasses import dataclass

import numpy as np

from ghaib.stats.comparison import Comparison, to_comparison
from ghaib.stats.disputed import disputed_posts
from ghaib.stats.document import Statistics
from ghaib.stats.rates import is_missed
from ghaib.stats.reading.coding import Codes
from ghaib.stats.reading.results import OUTCOMES
from ghaib.stats.reading.source import ResultsSource, load_results


@dataclass(frozen=True)
class ResultRow:
    """One model's row. `text` and `translation` are unmasked, and empty if the table lacks them."""

    model: str
    dataset: str
    id: str
    translated: str
    text: str
    translation: str


@dataclass(frozen=True)
class RowSample:
    rows: list[ResultRow]
    total: int


def missed_rows(source: ResultsSource, statistics: Statistics, limit: int) -> RowSample:
    """Rows that count as missed: Normal as written, and harmful in translation."""
    comparison = _comparison(source, statistics)
    missed = is_missed(comparison.results.original, comparison.results.translated)
    return _sample(comparison, np.flatnonzero(comparison.clean & missed), limit, statistics.seed)


def disputed_rows(source: ResultsSource, statistics: Statistics, limit: int) -> RowSample:
    """The first row of posts that are gold Hate but Normal for every model."""
    loaded = load_results(source)
    rows = disputed_posts(loaded).rows
    return _sample(_comparison(loaded, statistics), rows, limit, statistics.seed)


def _comparison(source: ResultsSource, of: Statistics) -> Comparison:
    return to_comparison(
        load_results(source), of.headline, of.protocol, of.language, of.mistranslated
    )


def _sample(comparison: Comparison, rows: Codes, limit: int, seed: int) -> RowSample:
    results = comparison.results
    chosen = np.random.default_rng(seed % 2**64).permutation(rows)[:limit].tolist()
    texts = zip(chosen, results.texts("text", chosen), comparison.translations(chosen), strict=True)
    return RowSample(
        [
            ResultRow(
                results.model[row],
                results.dataset[row],
                results.id[row],
                OUTCOMES[results.translated[row]],
                text,
                translation,
            )
            for row, text, translation in texts
        ],
        len(rows),
    )
