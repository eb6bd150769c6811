"""What filled-in sheets say."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ghaib.files import StrPath
from ghaib.printing import Table
from ghaib.reading import read_table
from ghaib.stats.estimates import Estimate
from ghaib.stats.inference import proportion
from ghaib.stats.review.disputed import LABEL_VERDICTS
from ghaib.stats.review.sheets import read_verdicts
from ghaib.stats.review.translations import TRANSLATION_VERDICTS, read_translation_verdicts
from ghaib.stats.tables.cells import WILSON, estimate


@dataclass(frozen=True)
class Review:
    """A filled-in sheet. Each verdict's share is of the posts that have a verdict."""

    sheet: str
    posts: int
    reviewed: int
    verdicts: dict[str, Estimate]
    error_rate: Estimate | None = None
    """For a sheet of translations: the wrong ones, of those judged right or wrong."""


def summarise_review(sheet: StrPath) -> Review:
    """Count the verdicts of a sheet of either kind. Blank ones are skipped."""
    table = read_table(sheet, need=("verdict",))
    translations = "key" in table
    names = TRANSLATION_VERDICTS if translations else LABEL_VERDICTS
    given = read_translation_verdicts(table) if translations else read_verdicts(table, names)
    counts = np.bincount(given, minlength=len(names))[: len(names)].tolist()
    why = "no verdicts yet"
    verdicts = {
        name: proportion(count, sum(counts), why) for name, count in zip(names, counts, strict=True)
    }
    right, wrong, *_ = counts
    errors = proportion(wrong, right + wrong, why) if translations else None
    return Review(Path(sheet).name, len(table), sum(counts), verdicts, errors)


def review_tables(reviews: Sequence[Review]) -> list[Table]:
    """A table for each kind of sheet among `reviews`."""
    return [table for table in (_disputed(reviews), _translations(reviews)) if table.rows]


def _disputed(reviews: Sequence[Review]) -> Table:
    sheets = [review for review in reviews if review.error_rate is None]
    return Table(
        "Review of posts that are gold Hate but Normal for every model",
        ["Sheet", "Posts", "Reviewed", "Verdict", "Count", "Share (%)"],
        [
            [review.sheet, review.posts, review.reviewed, verdict, share.count, estimate(share)]
            for review in sheets
            for verdict, share in review.verdicts.items()
        ],
        "Hate or offensive means that the models missed harm; normal, that the reviewer disputes "
        f"the gold label. {WILSON}",
        _signature(sheets),
        "review",
    )


def _translations(reviews: Sequence[Review]) -> Table:
    return Table(
        "Review of translations",
        ["Sheet", "Translations", *map(str.capitalize, TRANSLATION_VERDICTS), "Error rate (%)"],
        [
            [r.sheet, r.posts, *(v.count for v in r.verdicts.values()), estimate(r.error_rate)]
            for r in reviews
            if r.error_rate
        ],
        f"The error rate is the share of wrong ones among those judged right or wrong. {WILSON}",
        _signature([review for review in reviews if review.error_rate]),
        "review_translations",
    )


def _signature(reviews: Sequence[Review]) -> str:
    return f"sheets:{', '.join(review.sheet for review in reviews)}"
