"""The jobs that bench_matching times, each in a process of its own.

    python matching_jobs.py JOB KEYS.txt [SETTING...]

A job prints its seconds and the pairs it found, as positions in the file. Reading is not timed.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
from rapidfuzz import fuzz, process


def ghaib():
    from ghaib.corpora.matching.index import number, scored_pairs
    from ghaib.progress import silent

    def job(keys):
        strings, nodes = number(keys)
        links, _ = scored_pairs(strings, 20, 90, False, silent)
        links, position = links.where(links.score > 0), np.argsort(nodes)
        return position[links.a], position[links.b]

    return job


def rensa(gram, bands, rows):
    from rensa import RMinHash, RMinHashLSH

    def job(keys):
        grams = ([key[i : i + gram] for i in range(len(key) - gram + 1)] for key in keys)
        hashes = RMinHash.from_token_sets(grams, bands * rows, 1)
        index = RMinHashLSH(0.5, bands * rows, bands)
        index.insert_many(hashes, 0)
        found = index.query_all(hashes)
        a = np.repeat(np.arange(len(keys)), [len(others) for others in found])
        b = np.concatenate(found)
        lengths, strings = np.array([len(key) for key in keys]), np.array(keys, dtype=object)
        possible = (a < b) & (10 * abs(lengths[a] - lengths[b]) <= lengths[a] + lengths[b])
        a, b = a[possible], b[possible]
        scores = process.cpdist(
            strings[a].tolist(), strings[b].tolist(), scorer=fuzz.ratio, score_cutoff=89, workers=-1
        )
        return a[scores >= 90], b[scores >= 90]

    return job


def exhaustive():
    """Plain rapidfuzz, without any of ghaib's code. The keys are sorted by length."""

    def job(keys):
        lengths, pairs = [len(key) for key in keys], []
        for start in range(0, len(keys), 500):
            rows = keys[start : start + 500]
            stop = np.searchsorted(lengths, len(rows[-1]) * 11 // 9, side="right")
            grid = process.cdist(
                rows, keys[start:stop], scorer=fuzz.ratio, score_cutoff=89, workers=-1
            )
            pairs.append(np.argwhere(grid >= 90) + start)
        a, b = np.concatenate(pairs).T
        return a[a < b], b[a < b]

    return job


if __name__ == "__main__":
    name, path, *settings = sys.argv[1:]
    job = {"ghaib": ghaib, "rensa": rensa, "exhaustive": exhaustive}[name](*map(int, settings))
    keys = Path(path).read_text("utf-8").splitlines()
    order = np.arange(len(keys))
    if name != "exhaustive":
        np.random.default_rng(1).shuffle(order)
    keys = [keys[position] for position in order]
    start = time.perf_counter()
    a, b = job(keys)
    seconds = time.perf_counter() - start
    pairs = np.sort(np.stack([order[a], order[b]], axis=1)).tolist()
    print(json.dumps({"seconds": seconds, "pairs": pairs}))
