"""What can be scored without reading a post."""

from collections import Counter

from ghaib.benchmark.answers import SystemAnswers
from ghaib.benchmark.split import BenchmarkSplit
from ghaib.labels import HARMFUL

MAJORITY, SOURCE_ALONE = "majority label", "source alone"


def floor_answers(split: BenchmarkSplit) -> list[SystemAnswers]:
    """The commoner label of the training split, and of each post's source in it.

    A tie is normal. A source that has no training posts gets the label of the whole split.
    """
    lead: Counter[str] = Counter()
    for source, harmful in zip(*split.train.to_pydict().values(), strict=True):
        lead[source] += 1 if harmful else -1
    if not lead:
        return []
    posts = split.posts.filter(split.posts["control"].to_numpy() == 0)
    sources = dict(zip(posts["id"].to_pylist(), posts["source"].to_pylist(), strict=True))

    def floor(name: str, leads: dict[str, int]) -> SystemAnswers:
        usual = lead.total()
        said = {id_: HARMFUL if leads.get(s, usual) > 0 else "normal" for id_, s in sources.items()}
        return SystemAnswers(name, said, "floor", two_way=True)

    return [floor(MAJORITY, {}), floor(SOURCE_ALONE, lead)]
