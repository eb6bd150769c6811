"""A seeded, stratified order of posts. A sample is its start, so a larger one holds a smaller."""

from collections import defaultdict
from hashlib import sha256

from ghaib.experiment.design.posts import Candidates, SampledPost


def _lot(seed: int, name: str) -> bytes:
    """A random draw that depends on neither the order of rows nor the version of a library."""
    return sha256(f"{seed}:{name}".encode()).digest()


def draw(posts: Candidates, size: int, seed: int, *, balanced: bool = False) -> list[SampledPost]:
    """Sample one dataset.

    Places go to the source's labels by Sainte-Laguë's method, which is proportional and never
    takes a place away as the sample grows. With `balanced`, they go to each class in turn.
    """
    strata = defaultdict(list)
    for row, (gold, label) in enumerate(zip(posts.golds, posts.source_labels, strict=True)):
        strata[(balanced and gold) or label].append(row)
    lots = [_lot(seed, text) for text in posts.texts]
    queue = []
    for name, rows in strata.items():
        weight, tie = 1 if balanced else len(rows), _lot(seed, name)
        first = _first(rows, size, lots, posts)
        queue += [((rank + 0.5) / weight, tie, row) for rank, row in enumerate(first)]
    return posts.take([row for _, _, row in sorted(queue)[:size]])


def _first(rows: list[int], size: int, lots: list[bytes], posts: Candidates) -> list[int]:
    """The rows with the lowest lots. Ids order copies, which draw the same lot."""
    rows = sorted(rows, key=lots.__getitem__)
    while size < len(rows) and lots[rows[size]] == lots[rows[size - 1]]:
        size += 1
    return sorted(rows[:size], key=lambda row: (lots[row], posts.ids[row]))


def with_repeats(sample: list[SampledPost], seed: int, one_in: int) -> list[SampledPost]:
    """Mark one post in each run of `one_in` as repeated."""
    sample = [post._replace(repeated=False) if post.repeated else post for post in sample]
    for start in range(0, len(sample), one_in) if one_in else ():
        place = start + int.from_bytes(_lot(seed, f"repeat {start}")) % one_in
        if place < len(sample):
            sample[place] = sample[place]._replace(repeated=True)
    return sample
