"""Example posts, on a page of their own that is not for sharing."""

from unicodedata import bidirectional

from ghaib.report.inputs import Inputs
from ghaib.report.templates import render_page
from ghaib.stats import disputed_rows, missed_rows
from ghaib.text import load_profile

PRIVATE_PAGE = "PRIVATE-posts.html"

_LONGEST = 1000


def private_page(inputs: Inputs, limit: int) -> str | None:
    """Two seeded samples of up to `limit` posts, or None if there is no post to show."""
    source, statistics = inputs.source, inputs.statistics
    if not (limit and source and statistics):
        return None
    missed, disputed = (rows(source, statistics, limit) for rows in (missed_rows, disputed_rows))
    if not any(row.text for row in missed.rows + disputed.rows):
        return None
    profile = load_profile(inputs.language.code)

    def shown(text: str) -> tuple[str, bool]:
        # A run on raw text still has its handles and phone numbers.
        masked = profile.clean(text)
        cut = f"{masked[:_LONGEST]}\N{HORIZONTAL ELLIPSIS}" if len(masked) > _LONGEST else masked
        return cut, _is_right_to_left(cut)

    return render_page(
        "posts.html",
        missed=missed,
        disputed=disputed,
        shown=shown,
        language=inputs.language,
        signature=statistics.full_signature,
    )


def _is_right_to_left(text: str) -> bool:
    """Whether a post runs right to left. Its first letter cannot tell: it may be a mask's."""
    words = [word for word in text.split() if not word.startswith("<")]
    leftwards = sum(any(bidirectional(c) in ("R", "AL") for c in word) for word in words)
    return 3 * leftwards >= max(len(words), 1)
