"""All that a build decides about the rows of one language. Other languages are never compared."""

from dataclasses import dataclass

import numpy as np

from ghaib.corpora.build.combined import CombinedRows, combine
from ghaib.corpora.build.counts import count_leakage, count_shared
from ghaib.corpora.build.duplicates import SiftedSource, sift
from ghaib.corpora.build.groups import find_groups, group_ids
from ghaib.corpora.build.rows import TEST, SourceRows
from ghaib.corpora.build.splits import Division, divide
from ghaib.corpora.matching import Matcher
from ghaib.corpora.overlap import overlap_among
from ghaib.corpora.release import Leakage, SharedTexts
from ghaib.progress import Progress
from ghaib.study import Protocol

Link = tuple[int, int, str, float]
"""Two rows that overlap, with the kind of their match and its score."""


@dataclass(frozen=True)
class BuildFindings:
    """All that needs the matcher, which can then be freed before the tables are made."""

    rows: SourceRows
    varieties: list[str]
    sifted: dict[str, SiftedSource]
    leakage: dict[str, Leakage]
    combined: CombinedRows
    division: Division
    shared: list[SharedTexts]
    links: list[Link]


def examine(
    rows: SourceRows, threshold: float, protocol: Protocol, progress: Progress
) -> BuildFindings:
    profile = rows.profile
    matcher = Matcher(
        rows.texts, language=profile, threshold=threshold, progress=progress, cleaned=True
    )
    matcher.search_ahead()
    varieties = profile.tag_varieties(rows.texts, cleaned=True)
    sifted = {name: sift(name, rows, matcher, protocol) for name in rows.sources}
    pooled = {
        name: sifted[name].kept
        for name, source in rows.sources.items()
        if not source.control and source.label_basis != "proxy"
    }
    combined = combine(rows, matcher, pooled)
    posts = {name: rows.posts_of(name).tolist() for name in rows.sources}
    links = [
        (posts[p.source_a][p.row_a], posts[p.source_b][p.row_b], p.kind, p.score)
        for p in overlap_among(matcher, posts).pairs
    ]
    return BuildFindings(
        rows,
        varieties,
        sifted,
        {name: count_leakage(name, rows, matcher) for name in rows.sources},
        combined,
        _division(rows, matcher, sifted, combined, varieties),
        count_shared(rows, matcher),
        sorted(links),
    )


def _division(
    rows: SourceRows,
    matcher: Matcher,
    sifted: dict[str, SiftedSource],
    combined: CombinedRows,
    varieties: list[str],
) -> Division:
    groups = find_groups(matcher, combined, sifted.values())
    firsts, group_of = np.unique(groups, return_inverse=True)
    posts, names = combined.kept.rows, np.array(list(rows.sources), dtype=object)
    labels = [combined.kept.settled.get(row) or rows.labels[row] for row in posts.tolist()]
    known = [
        label.meaning != "unknown" and label.label_basis in ("direct", "binary") for label in labels
    ]
    strata = [
        names[rows.origins()[posts]].tolist(),
        [label.meaning for label in labels],
        [varieties[row] for row in posts.tolist()],
    ]
    own_split = np.minimum.reduceat(rows.splits[combined.members], combined.offsets[:-1])
    ids = group_ids(matcher, firsts)
    return divide(rows, group_of, ids, posts, np.array(known, bool), strata, own_split == TEST)
