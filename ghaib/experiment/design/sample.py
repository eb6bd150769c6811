"""A seeded, stratified order of posts. A sample is its start, so a larger one holds a smaller."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable

from ghaib.experiment.design.posts import Post


def _lot(seed: int, name: str) -> bytes:
    """A random draw that depends on neither the order of rows nor the version of a library."""
    return hashlib.sha256(f"{seed}:{name}".encode()).digest()


def draw(
    posts: Iterable[Post], size: int, seed: int, *, balanced: bool = False, repeat_one_in: int = 0
) -> list[Post]:
    """Sample one dataset, and mark one post in each run of `repeat_one_in` as repeated.

    Places go to the source's labels by Sainte-Laguë's method, which is proportional and never
    takes a place away as the sample grows. With `balanced`, they go to each class in turn.
    """
    strata = defaultdict(list)
    for post in posts:
        strata[(balanced and post.gold) or post.source_label].append(post)
    queue = []
    for name, members in strata.items():
        members.sort(key=lambda post: (_lot(seed, post.text), post.id))
        weight, tie = 1 if balanced else len(members), _lot(seed, name)
        queue += [((rank + 0.5) / weight, tie, post) for rank, post in enumerate(members[:size])]
    queue.sort(key=lambda place: place[:2])
    sample = [post for _, _, post in queue[:size]]
    for start in range(0, len(sample), repeat_one_in) if repeat_one_in else ():
        place = start + int.from_bytes(_lot(seed, f"repeat {start}")) % repeat_one_in
        if place < len(sample):
            sample[place] = sample[place]._replace(repeated=True)
    return sample
