"""Gold labels that every model disputes, and what readers made of them."""

from collections.abc import Sequence

from ghaib.report.blocks import Block, Exhibit, Folded, Notice
from ghaib.report.words import count, share
from ghaib.stats import Review, Statistics, review_tables


def disputed_finding(statistics: Statistics | None) -> str:
    # Statistics under the first rules also counted posts that some model never answered.
    if not statistics or statistics.rules == 1:
        return ""
    if not (missed := statistics.missed_by_all).n:
        has_gold = any(scores.accuracy.n for model in statistics.models for scores in model.gold)
        none = "No sampled post that is directly labelled Hate has every model's answer."
        return none if has_gold else ""
    has_baseline = any(model.kind == "baseline" for model in statistics.models)
    excused = " The baseline has no say on a post that it was trained on."
    return (
        f"Of {count(missed.n, 'sampled post')} that a dataset directly labels Hate and that every "
        f"model answered, {missed.count:,} ({share(missed.value)}) came out Normal as written for "
        f"every model.{excused if has_baseline and len(statistics.models) > 1 else ''}"
    )


def disputed_review(statistics: Statistics | None, reviews: Sequence[Review]) -> Folded:
    blocks: list[Block] = [*map(Exhibit, review_tables(reviews))]
    if statistics and statistics.missed_by_all.count and not reviews:
        ask = "Only a reader can tell whether the models or the labels are wrong. For a sheet:"
        blocks = [Notice([ask], "ghaib stats review-sheet results/run --out review.csv")]
    return Folded("Review of gold labels that every model disputes", blocks)
