"""The posts that a dataset calls Hate, and every model calls Normal."""

from typing import NamedTuple

import numpy as np

from ghaib.stats.reading.coding import Codes
from ghaib.stats.reading.results import DIRECT, HATE, has_verdict, is_flagged
from ghaib.stats.reading.source import LoadedResults


class DisputedPosts(NamedTuple):
    rows: Codes
    """The first row of each."""
    out_of: int
    """The direct gold Hate posts that every model labelled."""


def disputed_posts(loaded: LoadedResults) -> DisputedPosts:
    """A model need not have labelled a post that it was trained on, and so was not asked about."""
    results = loaded.results
    hate = (results.gold == HATE) & (results.basis == DIRECT) & ~results.control
    trained = np.array([loaded.run.model(name).unseen_only > 0 for name in results.model.names])
    excused = trained[:, None] & ~results.by_post(np.ones_like(hate))
    judged = (results.by_post(hate & has_verdict(results.original)) | excused).all(axis=0)
    flagged = results.by_post(is_flagged(results.original)).any(axis=0)
    return DisputedPosts(results.first_rows[judged & ~flagged], int(judged.sum()))
