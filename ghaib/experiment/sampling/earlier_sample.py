"""Keeping a run's sample when the same corpus has been cleaned under newer rules.

A post's place in the draw follows from its text, so a few changed texts would swap other posts in
and out, and move every later repeat. Each of those would be paid for.
"""

from collections.abc import Callable
from typing import NamedTuple

from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.sampling.candidates import Candidates
from ghaib.experiment.sampling.raw_posts import as_sent
from ghaib.text import Profile, replace_placeholders

_LEAST_FOUND = 0.5
_LEAST_REDRAWN = 0.8


class CorpusChange(NamedTuple):
    """What has changed since the earlier sample, besides the rules."""

    edited: bool
    other_language: bool
    """The earlier texts were then cleaned as the wrong language, which can change their letters."""


def continued(
    earlier: list[SampledPost],
    pool: Candidates,
    size: int,
    draw: Callable[[int], list[SampledPost]],
    language: Profile,
    change: CorpusChange,
) -> list[SampledPost] | None:
    """One dataset's earlier sample with today's labels, cut or extended to `size`.

    None if it was drawn from other data: its posts are gone, or a draw would now pick others. If
    the corpus may have been edited, a post that it no longer holds gives its place to a new one.
    """
    texts = [post.text for post in earlier]
    masked = as_sent(texts, language, "default")
    before, after = (language.match_keys(some, cleaned=True) for some in (texts, masked))
    present = [text.decode() for text in pool.texts]
    by_text = {text: row for row, text in enumerate(present)}
    by_key = {key: row for row, key in enumerate(language.match_keys(present, cleaned=True))}
    by_key.pop("", None)
    keys = language.match_keys(replace_placeholders(masked, pool.placeholders))
    rows = [by_text.get(text, by_key.get(key)) for text, key in zip(texts, keys, strict=True)]
    found = [row for row in rows if row is not None]
    unchanged = by_text.keys() & texts
    # The margin allows for the posts that changed texts push back.
    redrawn = unchanged & {post.text for post in draw(len(earlier) * 5 // 4 + 5)}
    if len(found) < _LEAST_FOUND * len(earlier) or len(redrawn) < _LEAST_REDRAWN * len(unchanged):
        return None

    today = dict(zip(found, pool.take(found), strict=True))
    sample: list[SampledPost | None] = []
    must_be_found = change.edited or change.other_language
    for post, row, text, old_key, key in zip(earlier, rows, masked, before, after, strict=True):
        now = post if row is None else today[row]
        # A text is sent again only if the new rules take words out of it, as a new mask does.
        if change.other_language:
            text = now.text
        elif old_key == key or post.text in unchanged or not text:
            text = post.text
        elif row is not None:
            text = now.text
        gone = must_be_found and row is None
        sample.append(None if gone else now._replace(id=post.id, text=text))
    taken = {post.id for post in (*filter(None, sample), *today.values())}
    more = (post for post in draw(size) if post.id not in taken)
    filled = [post or next(more, None) for post in sample]
    return [*filter(None, filled), *more][:size]
