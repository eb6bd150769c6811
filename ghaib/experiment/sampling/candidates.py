"""The posts that a sample is drawn from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ghaib.errors import unknown
from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.settings import ExperimentSettings


class Candidates(NamedTuple):
    """One dataset's posts, with copies of a text in the order of their ids.

    There may be millions, so only those that are drawn become whole posts.
    """

    dataset: str
    texts: Sequence[bytes]
    """In UTF-8."""
    strata: Mapping[str, Sequence[int]]
    """The rows under each label, in order."""
    take: Callable[[Sequence[int]], list[SampledPost]]
    placeholders: Mapping[str, str] = {}
    """The source's own words for masks, which its texts may once have held."""


def by_dataset(posts: Iterable[SampledPost], balanced: bool) -> list[Candidates]:
    """The strata are the source's own labels or, if `balanced`, the classes."""
    datasets = defaultdict(list)
    for post in posts:
        datasets[post.dataset].append(post)
    return [_candidates(name, members, balanced) for name, members in datasets.items()]


def _candidates(name: str, posts: list[SampledPost], balanced: bool) -> Candidates:
    posts.sort(key=lambda post: post.id)
    strata = defaultdict(list)
    for row, post in enumerate(posts):
        strata[(balanced and post.gold) or post.source_label].append(row)
    texts = [post.text.encode() for post in posts]
    return Candidates(name, texts, strata, lambda rows: [posts[row] for row in rows])


def chosen_datasets(present: Sequence[str], settings: ExperimentSettings) -> list[str]:
    for name in (*settings.datasets, *settings.controls, *settings.sizes):
        if name not in present:
            raise unknown("dataset", name, present)
    return [name for name in present if name in settings.datasets or not settings.datasets]
