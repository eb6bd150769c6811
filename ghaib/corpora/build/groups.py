"""Groups: the renderings of one post, which are never put in two splits."""

import hashlib
from collections.abc import Iterable

import numpy as np

from ghaib.corpora.build.combined import CombinedRows
from ghaib.corpora.build.duplicates import SiftedSource
from ghaib.corpora.build.rows import Positions
from ghaib.corpora.matching import Matcher

TEMPLATE_POSTS = 50
"""More distinct posts than this in one group are a template's, not renderings of one post."""
_ID_BYTES = 8


def find_groups(
    matcher: Matcher, combined: CombinedRows, sources: Iterable[SiftedSource]
) -> Positions:
    """For each row, the first row of its group.

    A group is all that a chain of matches joins. In a template's group, the chain often runs
    through rows that were removed as copies, so there only matches among kept posts count.
    """
    groups = np.array(matcher.groups(), np.intp)
    posts = combined.kept.rows
    chained = posts[np.bincount(groups[posts])[groups[posts]] > TEMPLATE_POSTS]
    if not len(chained):
        return groups

    owners = np.arange(len(groups))
    owners[combined.members] = np.repeat(posts, np.diff(combined.offsets))
    for source in sources:
        copies = {row: why.kept for row, why in source.removed.items() if why.kept is not None}
        owners[list(copies)] = owners[list(copies.values())]
    parts = np.full(len(groups), -1)
    parts[chained] = matcher.groups(chained.tolist())
    parts = parts[owners]
    # Rows with one key are never parted, and the one in the combined set decides for them.
    nodes = matcher.index.nodes
    by_key = np.full(len(groups), -1)
    np.maximum.at(by_key, nodes, parts)
    by_key[nodes[combined.members]] = parts[combined.members]
    parts = by_key[nodes]
    renamed = np.where(parts >= 0, parts + len(groups), groups)
    _, first, places = np.unique(renamed, return_index=True, return_inverse=True)
    return first[places]


def group_ids(matcher: Matcher, firsts: Positions) -> list[str]:
    """A hash of the key of each group's first post, which other posts do not change."""
    keys, texts, language = matcher.keys, matcher.texts, matcher.profile.code
    return [
        hashlib.blake2b(
            f"{language} {keys[row] or texts[row]}".encode(), digest_size=_ID_BYTES
        ).hexdigest()
        for row in firsts.tolist()
    ]
