"""A run's sample: a draw from each dataset, or what the run drew before."""

from collections import defaultdict
from collections.abc import Iterable
from functools import partial

from ghaib.experiment.design.conditions import instrument
from ghaib.experiment.design.design import Method
from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.sampling.candidates import Candidates
from ghaib.experiment.sampling.draw import draw, with_repeats
from ghaib.experiment.sampling.earlier_sample import CorpusChange, continued
from ghaib.experiment.settings import ExperimentSettings


def make_sample(
    pool: Iterable[Candidates],
    settings: ExperimentSettings,
    method: Method,
    earlier: list[SampledPost],
    change: CorpusChange,
    notes: list[str],
) -> tuple[list[SampledPost], bool]:
    """The posts, and whether they differ from a new draw because `earlier` was kept."""
    before = defaultdict(list)
    for post in earlier:
        before[post.dataset].append(post)
    posts: list[SampledPost] = []
    total = 0
    inherited = False
    for candidates in pool:
        name, count = candidates.dataset, len(candidates.texts)
        published = instrument()["sizes"].get(name, instrument()["default_size"])
        size = settings.sizes.get(name) or settings.sample or published
        size = count if size == "all" else size
        first = partial(draw, candidates, seed=method.seed, balanced=method.balanced)
        drawn = first(size)
        old = before[name]
        if old and (kept := continued(old, candidates, size, first, method.language, change)):
            inherited |= [(p.id, p.text) for p in kept] != [(p.id, p.text) for p in drawn]
            drawn = kept
        posts += with_repeats(drawn, method.seed, method.repeat_one_in)
        total += max(count, len(drawn))
        del candidates, first  # before the next source is read
    if inherited:
        notes.insert(0, "The run keeps the sample that it drew under earlier cleaning rules.")
    notes.insert(0, f"Sample: {len(posts):,} of {total:,} posts.")
    untagged = [place for place, post in enumerate(posts) if not post.variety]
    varieties = method.language.tag_varieties([posts[place].text for place in untagged])
    for place, variety in zip(untagged, varieties, strict=True):
        posts[place] = posts[place]._replace(variety=variety)
    return posts, inherited
