import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from tests.corpora.hub.audits import write_audit
from tests.corpora.invented import BOOK, RAIN, build, contents
from tests.corpora.marked import split_card


def test_every_config_loads_with_the_cards_counts_and_features(hub, study, publish, ghaib):
    publish("--public", "--tag", "v1")
    ghaib("corpora", "publish", "release", "lab/full", "--tag", "v1")
    ghaib("corpora", "publish", write_audit(study), "lab/audit", "--gated", "--tag", "v1")
    # With a tag as the revision, `datasets` asks nothing of the Hub's viewer.
    copies = {(name, "v1"): repo.files() for name, repo in hub.repos.items()}
    copies[str(study / "release"), None] = contents(study / "release")
    # Like a rebuild, these differ only in their labels, and must not share a cached copy.
    for labels in (("hate", "normal"), ("normal", "hate")):
        folder = build(study / labels[0], a=list(zip((RAIN, BOOK), labels, strict=True))).path
        copies[str(folder), None] = contents(folder)
    cards = {key: split_card(files["README.md"].decode())[0] for key, files in copies.items()}
    jobs = [(*key, [c["config_name"] for c in card["configs"]]) for key, card in cards.items()]
    assert jobs[0][2] == ["benchmark", "combined", "code_switched", "closed", "open"]

    process = subprocess.run(
        [sys.executable, "-P", Path(__file__).with_name("loader.py"), json.dumps(jobs)],
        cwd=study / "release",
        env=os.environ | {"HF_HOME": str(study / "hf"), "HF_HUB_OFFLINE": "0"},
        capture_output=True,
        text=True,
    )

    assert process.returncode == 0, process.stderr
    assert "Ignoring" not in process.stderr
    for (key, card), found in zip(cards.items(), json.loads(process.stdout), strict=True):
        assert found["default"] == card["configs"][0]["config_name"]
        for config, info in zip(card["configs"], card["dataset_info"], strict=True):
            loaded = found["configs"][config["config_name"]]
            assert loaded["features"] == info["features"]
            counts = {split["name"]: split["num_examples"] for split in info["splits"]}
            assert {split: len(rows) for split, rows in loaded["rows"].items()} == counts
            for file in config["data_files"]:
                stored = pq.read_table(io.BytesIO(copies[key][file["path"]]))
                assert loaded["rows"][file["split"]] == stored.to_pylist()


def test_the_first_example_scores_the_benchmark_with_or_without_its_text(hub, study, publish):
    publish("--public", "--tag", "v1", settings='[publish]\nwithhold = ["open"]\n')
    cards = [Path("release/README.md").read_bytes(), hub.repos["lab/posts"].files()["README.md"]]
    local, public = (re.search(r"(?s)```python\n(.*?)```", card.decode())[1] for card in cards)
    # With a tag as the revision, `datasets` asks nothing of the Hub's viewer.
    public = public.replace('"benchmark")', '"benchmark", revision="v1")')

    process = subprocess.run(
        [sys.executable, "-P", "-c", local + public],
        cwd=study / "release",
        env=os.environ | {"HF_HOME": str(study / "hf"), "HF_HUB_OFFLINE": "0"},
        capture_output=True,
        text=True,
    )

    assert process.returncode == 0, process.stderr
    harmful = pq.read_table("release/subsets/benchmark/test.parquet")["harmful"].to_pylist()
    normal = harmful.count(False)
    # Calling every post normal scores 0 on the harmful class, so the mean is half the other's F1.
    floor = normal / (normal + len(harmful))
    scores = [float(line.split()[-1]) for line in process.stdout.splitlines()]
    assert 0 < normal < len(harmful)
    assert scores == pytest.approx([floor, floor])
    assert f"{len(harmful)} of its {len(harmful)} test posts is withheld" in cards[1].decode()
