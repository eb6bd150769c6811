"""A seeded, stratified order of posts. A sample is its start, so a larger one holds a smaller."""

from hashlib import sha256

from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.sampling.candidates import Candidates


def _lot(seed: int, name: str) -> bytes:
    """A random draw that depends on neither the order of rows nor the version of a library."""
    return sha256(f"{seed}:{name}".encode()).digest()


def draw(posts: Candidates, size: int, seed: int, *, balanced: bool = False) -> list[SampledPost]:
    """Sample one dataset.

    Places go to the source's labels by Sainte-Laguë's method, which is proportional and never
    takes a place away as the sample grows. With `balanced`, they go to each class in turn.
    """
    import numpy as np

    start = f"{seed}:".encode()
    digests = b"".join([sha256(start + text).digest() for text in posts.texts])
    lots = np.frombuffer(digests, ">u8")[::4]  # 64 bits order them as the whole digests do
    queue = []
    for name, members in posts.strata.items():
        rows = np.asarray(members)
        first = rows[np.argsort(lots[rows], kind="stable")[:size]].tolist()
        weight, tie = 1 if balanced else len(rows), _lot(seed, name)
        queue += [((rank + 0.5) / weight, tie, row) for rank, row in enumerate(first)]
    return posts.take([row for _, _, row in sorted(queue)[:size]])


def with_repeats(sample: list[SampledPost], seed: int, one_in: int) -> list[SampledPost]:
    """Mark one post in each run of `one_in` as repeated."""
    sample = [post._replace(repeated=False) if post.repeated else post for post in sample]
    for start in range(0, len(sample), one_in) if one_in else ():
        place = start + int.from_bytes(_lot(seed, f"repeat {start}")) % one_in
        if place < len(sample):
            sample[place] = sample[place]._replace(repeated=True)
    return sample
