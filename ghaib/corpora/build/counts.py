"""The figures of a manifest, each counted from the rows that it describes."""

from collections import Counter
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from ghaib.corpora.build.rows import NO_SPLIT, TEST, SourceRows
from ghaib.corpora.matching import KINDS, Matcher
from ghaib.corpora.overlap import overlap_among
from ghaib.corpora.release import SPLITS, Counts, Leakage, SharedTexts
from ghaib.labels import BASES, MEANINGS


def tally(values: Iterable[str | None], order: Iterable[str]) -> dict[str, int]:
    counts = Counter(values)
    return {value: counts[value] for value in order if counts[value]}


def count_posts(posts: pa.Table, sources: Iterable[str], varieties: Iterable[str]) -> Counts:
    unlabelled = pc.if_else(pc.fill_null(posts["harmful"], False), "harmful", "unknown")
    return Counts(
        rows=posts.num_rows,
        splits=_tally_column(posts["split"], SPLITS),
        labels=_tally_column(pc.coalesce(posts["label"], unlabelled), MEANINGS),
        bases=_tally_column(posts["label_basis"], BASES),
        varieties=_tally_column(posts["variety"], varieties),
        sources=_tally_column(posts["source"], sources),
        label_conflicts=pc.sum(posts["label_conflict"], min_count=0).as_py(),
        near_conflicts=pc.sum(posts["near_conflict"], min_count=0).as_py(),
    )


def count_leakage(name: str, rows: SourceRows, matcher: Matcher) -> Leakage:
    posts = rows.posts_of(name)
    splits = rows.splits[posts]
    test, others = posts[splits == TEST], posts[(splits != TEST) & (splits != NO_SPLIT)]
    leaked = []
    if len(test) and len(others):
        groups = {"test": test.tolist(), "others": others.tolist()}
        cells = overlap_among(matcher, groups, cross_script=False).cells
        leaked = [cell for cell in cells if (cell.source, cell.found_in) == ("test", "others")]
    return Leakage(
        test_rows=len(test),
        copies=sum(cell.exact + cell.same_key for cell in leaked),
        near_copies=sum(cell.near for cell in leaked),
    )


def count_shared(rows: SourceRows, matcher: Matcher) -> list[SharedTexts]:
    if len(rows.spans) == 1:
        return []
    distinct = {}
    for name in rows.spans:
        posts = rows.posts_of(name).tolist()
        distinct[name] = list({rows.texts[row]: row for row in posts}.values())
    shared = []
    for cell in overlap_among(matcher, distinct).cells:
        if cell.source != cell.found_in:
            counts = (cell.exact, cell.same_key, cell.near, cell.cross_script)
            kinds: dict[str, int] = {kind: n for kind, n in zip(KINDS, counts, strict=True) if n}
            shared.append(SharedTexts(a=cell.source, b=cell.found_in, texts=cell.rows, kinds=kinds))
    return shared


def _tally_column(column: pa.Array, order: Iterable[str]) -> dict[str, int]:
    counts = {entry["values"]: entry["counts"] for entry in pc.value_counts(column).to_pylist()}
    return {value: counts[value] for value in order if value in counts}
