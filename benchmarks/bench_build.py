"""`ghaib corpora build`: the ten sources beside a pandas script, and how the build scales."""

import json
import sys
from collections import Counter
from importlib.resources import files
from pathlib import Path

import numpy as np

from benchmarks.measure import GHAIB, command
from ghaib.corpora.sources.raw_rows import read_source
from ghaib.corpora.sources.registry import registry
from ghaib.printing import Table, write_csv
from ghaib.text import english_words

LABELS = ("hate", "offensive", "normal")
SIZES = (100_000, 1_000_000)
COPIES = (5_000, 50_000)


def run(data, work):
    work = work / "build"
    work.mkdir(exist_ok=True)
    return [ten_sources(data / "corpora", work), growth(data / "corpora", work)]


def build(work, *arguments):
    usage = command(*GHAIB, "corpora", "build", *arguments, "--out", work / "out", "--format=json")
    return usage, json.loads(usage.stdout)


def ten_sources(raw, work):
    ours, manifest = build(work, *registry(), "--raw", raw)
    kept = sum(source["kept"]["rows"] for source in manifest["sources"].values())
    benchmark = manifest["subsets"]["benchmark"]["rows"]
    words = work / "english.txt"
    words.write_text("\n".join(sorted(english_words())), "utf-8")
    sources = files("ghaib.corpora.sources") / "sources.toml"
    script = Path(__file__).with_name("peer_build.py")
    peer = command(sys.executable, script, sources, words, raw, work / "peer")
    counts = {"ghaib": (ours, [kept, benchmark]), "pandas and rensa": (peer, peer.stdout.split())}
    rows = [
        [name, used.seconds, round(used.megabytes), *map(int, found), used.seconds / ours.seconds]
        for name, (used, found) in counts.items()
    ]
    total = sum(source["raw_rows"] for source in manifest["sources"].values())
    return Table(
        f"Building the ten sources ({total:,} raw rows)",
        ["Program", "Seconds", "Peak MB", "Rows kept", "In the benchmark", "Time over ghaib's"],
        rows,
        "The script takes the same steps and writes the same tables, with simpler rules. It checks "
        "no source's language and writes no card.",
    )


def growth(raw, work):
    rows = []
    for name, make, sizes in (
        ("posts", invented_posts, SIZES),
        ("copies of one post", copies, COPIES),
        ("near copies of one post", near_copies, COPIES),
    ):
        first = None
        for size in sizes:
            folder = work / f"{make.__name__}-{size}"
            posts = folder / "raw" / "posts" / "posts.csv"
            if not posts.exists():
                write_csv(posts, ["text", "label"], make(raw, size, np.random.default_rng(size)))
            study = folder / "study.toml"
            study.write_text('[corpora]\nraw = "raw"\n[corpora.sources.posts]\n', "utf-8")
            usage, manifest = build(work, "posts", "--study", study)
            first = first or usage.seconds
            kept = manifest["sources"]["posts"]["kept"]["rows"]
            pairs = manifest["files"]["overlap.parquet"]["rows"]
            measures = [usage.seconds, round(usage.megabytes), kept, pairs, usage.seconds / first]
            rows.append([f"{size:,} {name}", *measures])
    return Table(
        "Building one large source",
        ["Input", "Seconds", "Peak MB", "Rows kept", "Pairs", "Time over the smaller"],
        rows,
        "Posts are drawn word by word from the real corpora's frequencies and lengths: two thirds "
        "in Nastaliq, the rest in Roman Urdu. One in twenty is a copy or a near copy.",
    )


def invented_posts(raw, size, random):
    posts = []
    for name, count in (("ise_hate", size - size // 3), ("ruhsold", size // 3)):
        real = [text.split() for text in read_source(name, registry()[name], raw).texts]
        counts = Counter(word for post in real for word in post)
        words, weights = np.array(list(counts), object), np.array(list(counts.values()))
        ends = np.cumsum(random.choice([len(post) for post in real], count))
        drawn = random.choice(words, ends[-1], p=weights / weights.sum())
        posts += [" ".join(post) for post in np.split(drawn, ends[:-1])]
    labels = random.choice(LABELS, size).tolist()
    for row, other in random.integers(size, size=(size // 20, 2)).tolist():
        posts[row], labels[row] = posts[other] + " ok" * (row % 2), labels[other]
    return zip(posts, labels, strict=True)


def copies(raw, size, random):
    post = "aaj ka mausam bohat acha hai aur hum sab dost mil kar bagh ki sair ko ja rahe hain"
    return [(post, "normal")] * size


def near_copies(raw, size, random):
    posts = copies(raw, size, random)
    return [(f"{post} {row}", LABELS[row % 3]) for row, (post, _) in enumerate(posts)]
