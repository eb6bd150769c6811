"""Comparisons between models, on the same posts."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ghaib.stats.comparison import Comparison
from ghaib.stats.inference import adjust_counted, association, mcnemar, two_by_two
from ghaib.stats.rates import is_missed
from ghaib.stats.reading.coding import Flags
from ghaib.stats.reading.results import is_flagged
from ghaib.stats.records import CommonRows, ModelPair, ModelStatistics
from ghaib.stats.settings import StatsSettings


def common_models(clean: Flags, min_share: float) -> list[int]:
    """The models whose shared posts are at least `min_share` of those of the best pair.

    `clean` is a grid of models by posts. The model that shares least is set aside first.
    """
    shared = np.zeros((len(clean), len(clean)), np.int64)
    for a, b in combinations(range(len(clean)), 2):
        shared[a, b] = shared[b, a] = np.count_nonzero(clean[a] & clean[b])
    enough = max(min_share * shared.max(), 1)
    kept = np.flatnonzero(clean.any(axis=1)).tolist()
    while len(kept) > 2 and np.count_nonzero(clean[kept].all(axis=0)) < enough:
        del kept[np.argmin(shared[np.ix_(kept, kept)].sum(axis=1))]
    return kept


def compare_models(
    comparison: Comparison, models: Sequence[ModelStatistics], settings: StatsSettings
) -> tuple[CommonRows, list[ModelPair]]:
    """Test every pair on the common rows, or on its own where one of the two is set aside."""
    results = comparison.results
    original, translated = results.original, results.translated
    counted = np.array([model.counted for model in models])
    clean = results.by_post(comparison.clean)
    changed = results.by_post(original != translated)
    flipped = results.by_post(is_flagged(original) != is_flagged(translated))
    missed = results.by_post(is_missed(original, translated))
    kept = common_models(clean & counted[:, None], settings.min_common_share)
    common = clean[kept].all(axis=0) & bool(kept)

    compared = [i for i, model in enumerate(models) if not model.as_written_only]
    pairs = list(combinations(compared, 2))
    two_way = [models[a].two_way or models[b].two_way for a, b in pairs]
    changes, misses = [], []
    for (a, b), lumped in zip(pairs, two_way, strict=True):
        posts = common if a in kept and b in kept else clean[a] & clean[b]
        unstable = flipped if lumped else changed
        changes.append(two_by_two(unstable[a][posts], unstable[b][posts]))
        misses.append(two_by_two(missed[a][posts], missed[b][posts]))

    family = [counted[a] and counted[b] for a, b in pairs], settings.alpha, settings.correction
    why = "no post is clean for both models"
    instability = adjust_counted([mcnemar(*table, why) for table in changes], *family)
    missed_in_urdu = adjust_counted([mcnemar(*table, why) for table in misses], *family)
    associations = adjust_counted([association(*table) for table in misses], *family)
    set_aside = [models[i].model for i in compared if i not in kept]
    return CommonRows(int(common.sum()), set_aside), [
        ModelPair(
            a=models[a].model,
            b=models[b].model,
            n=sum(changes[i]),
            rows="common" if a in kept and b in kept else "own",
            instability=instability[i],
            missed_in_urdu=missed_in_urdu[i],
            association=associations[i],
            two_way=two_way[i],
        )
        for i, (a, b) in enumerate(pairs)
    ]
