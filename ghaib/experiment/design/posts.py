"""The posts that a sample is drawn from."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from ghaib.errors import unknown
from ghaib.experiment.settings import ExperimentSettings


class SampledPost(NamedTuple):
    dataset: str
    id: str
    text: str
    gold: str | None
    harmful: bool | None
    label_basis: str | None
    control: bool
    source_label: str
    variety: str = ""
    repeated: bool = False


class Candidates(NamedTuple):
    """One dataset's posts, by column. Only those that are drawn become whole posts."""

    dataset: str
    texts: Sequence[str]
    source_labels: Sequence[str]
    golds: Sequence[str | None]
    ids: Sequence[str]
    take: Callable[[Sequence[int]], list[SampledPost]]
    placeholders: Mapping[str, str] = {}
    """The source's own words for masks, which its texts may once have held."""


Post = SampledPost


def by_dataset(posts: Iterable[SampledPost]) -> list[Candidates]:
    datasets = defaultdict(list)
    for post in posts:
        datasets[post.dataset].append(post)
    return [_candidates(name, members) for name, members in datasets.items()]


def _candidates(name: str, posts: list[SampledPost]) -> Candidates:
    return Candidates(
        name,
        [post.text for post in posts],
        [post.source_label for post in posts],
        [post.gold for post in posts],
        [post.id for post in posts],
        lambda rows: [posts[row] for row in rows],
    )


def chosen_datasets(present: Sequence[str], settings: ExperimentSettings) -> list[str]:
    for name in (*settings.datasets, *settings.controls, *settings.sizes):
        if name not in present:
            raise unknown("dataset", name, present)
    return [name for name in present if name in settings.datasets or not settings.datasets]
