"""The same post in a language's own script and in Latin letters."""

from typing import NamedTuple

import numpy as np

from ghaib.corpora.matching.arrays import Flags
from ghaib.corpora.matching.index import NearIndex, number, scored_pairs
from ghaib.corpora.matching.search import Crossing
from ghaib.progress import Progress
from ghaib.text import SoundKeys

SHORTEST_SOUND_KEY = 8

# Long keys seldom agree by chance, so they may fall further below the threshold: with 90, the ratio
# must reach 90 at 9 sounds, 85 at 12, 80 at 18, and 75 from 36 on.
_MOST_SLACK = 15
_SLACK, _SLACK_LOST = 20, 180
_CLEARLY_BETTER = 3


class CrossScript(NamedTuple):
    """The sound keys' links, and which rows have a key in each script."""

    possible: NearIndex
    """Every pair that could be one post. Whether it is here does not depend on other posts."""
    likely: NearIndex
    """Less those where both posts have a clearly better match or, under the threshold, either."""
    native: Flags
    latin: Flags


def link_scripts(
    sounds: SoundKeys, threshold: float, exhaustive: bool, progress: Progress
) -> CrossScript | None:
    """None unless there are posts in both scripts."""
    usable = np.fromiter(map(len, sounds.keys), np.intp, len(sounds.keys)) >= SHORTEST_SOUND_KEY
    native, latin = sounds.native & usable, sounds.latin & usable
    if not (native.any() and latin.any()):
        return None
    strings, nodes = number(sounds.keys)
    sides = np.zeros(len(strings), np.uint8)
    sides[nodes[native]] |= 1
    sides[nodes[latin]] |= 2
    # Whoever asks for a stricter match than the usual one gets less slack, and at 100 none.
    share = min(1, (100 - threshold) / 10)
    crossing = Crossing(sides, threshold - share * _MOST_SLACK)
    scored = scored_pairs(strings, SHORTEST_SOUND_KEY, threshold, exhaustive, progress, crossing)
    index = NearIndex(strings, nodes, threshold, *scored)

    a, b, score = index.links
    lengths = np.fromiter(map(len, strings.tolist()), np.intp, len(strings))
    slack = share * (_SLACK - _SLACK_LOST * 2 / (lengths[a] + lengths[b]))
    possible = crossing.crosses(a, b) & (score >= threshold - slack - 1e-9)
    best = np.where(sides == 3, 100.0, 0)
    for end in (a, b):
        np.maximum.at(best, end[possible], score[possible])
    rival = np.where(score < threshold, np.maximum(best[a], best[b]), np.minimum(best[a], best[b]))
    likely = possible & (score + _CLEARLY_BETTER > rival)
    return CrossScript(index.with_links(possible), index.with_links(likely), native, latin)
