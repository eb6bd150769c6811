"""`hf:` against a length-sorted, batched transformers pipeline."""

import json
import os
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.measure import GHAIB, command
from ghaib.printing import Table

MODEL = "unitary/toxic-bert"
DATASETS = ("hateinsights", "hs_ru_20", "hatexplain")
POSTS_EACH = int(os.environ.get("GHAIB_BENCH_POSTS", 400))
BATCH_SIZES = (8, 32)

PIPELINE = f"""
import json, sys, time
from transformers import pipeline

texts = json.load(open(sys.argv[1]))
classify = pipeline("text-classification", "{MODEL}", top_k=None, truncation=True)
start = time.perf_counter()
texts.sort(key=lambda text: len(classify.tokenizer(text)["input_ids"]))
found = classify(texts, batch_size=int(sys.argv[2]))
seconds = time.perf_counter() - start
scores = {{text: {{s["label"]: s["score"] for s in own}} for text, own in zip(texts, found)}}
print(json.dumps([seconds, scores]))
"""


def stored(out):
    with closing(sqlite3.connect(out / "replies.sqlite")) as db:
        rows = db.execute("SELECT input, text, seconds FROM replies").fetchall()
    return {post: json.loads(text)["scores"] for post, text, _ in rows}, sum(r[2] for r in rows)


def compare(folder, release):
    out = folder / "run"
    ours = [*GHAIB, "experiment", "run", "--corpus", release, "--model", f"hf:{MODEL}"]
    ours += ["--sample", POSTS_EACH, "--repeat-one-in", 0, "--out", out]
    ours += [f"--dataset={name}" for name in DATASETS]
    first = command(*ours)
    scores, seconds = stored(out)
    rows = [["ghaib experiment run", seconds, 1.0, first.seconds, 1.0, None]]
    texts = folder / "texts.json"
    texts.write_text(json.dumps(list(scores)))
    for size in BATCH_SIZES:
        usage = command(sys.executable, "-c", PIPELINE, texts, size)
        theirs, found = json.loads(usage.stdout)
        gap = max(abs(own[k] - scores[text][k]) for text, own in found.items() for k in own)
        times = theirs, theirs / seconds, usage.seconds, usage.seconds / first.seconds
        rows.append([f"Pipeline, batches of {size}", *times, f"{gap:.0e}"])
    rows.append(["ghaib, run again", None, None, command(*ours).seconds, None, None])
    return Table(
        f"{MODEL} on {len(scores):,} posts in Nastaliq, Roman Urdu and English",
        [
            "Runner",
            "Classifying, s",
            "Ratio",
            "Whole command, s",
            "Its ratio",
            "Largest difference",
        ],
        rows,
        "A ratio is the runner's time over ghaib's. The pipeline gets the posts sorted by their "
        "length in tokens, and stores nothing. The difference is between the two runners' scores.",
    )


def run(data, work):
    with tempfile.TemporaryDirectory(dir=work) as name:
        folder = Path(name)
        release = folder / "release"
        command(*GHAIB, "corpora", "build", *DATASETS, "--raw", data / "corpora", "--out", release)
        # Downloads the model, so that no runner's time includes that.
        command(sys.executable, "-c", f"import transformers as t; t.pipeline(model='{MODEL}')")
        return [compare(folder, release)]
