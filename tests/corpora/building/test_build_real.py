"""The ten real sources. Only counts are compared, so that no post reaches the test output."""

from collections import Counter

import pytest

from ghaib.corpora import CorporaSettings, build_release
from ghaib.corpora.sources.registry import registry
from ghaib.text import load_profile


@pytest.fixture(scope="module")
def release(real_data, tmp_path_factory):
    settings = CorporaSettings(raw=real_data / "corpora", include=tuple(registry()))
    return build_release(settings, tmp_path_factory.mktemp("real") / "release")


def shared(release, a, b):
    return Counter(*[s.kinds for s in release.manifest.overlap if (s.a, s.b) == (a, b)])


def test_every_raw_row_is_accounted_for(release):
    removed = Counter(release.removed()["source"].to_pylist())
    stored = [release.posts(name).num_rows + removed[name] for name in registry()]
    raw_rows = [7871, 12391, 3500, 5000, 20000, 1924, 10013, 21759, 16342, 9950]
    assert stored == [source.raw_rows for source in release.manifest.sources.values()] == raw_rows
    nuhons = release.manifest.sources["nuhons"].removed
    assert (nuhons["empty"], nuhons["unknown_label"]) == (1, 4)


def test_the_files_are_the_pinned_ones(release):
    files = [file for source in release.manifest.sources.values() for file in source.inputs]
    assert {file.name for file in files if file.pinned != "same"} <= {"dataset.json"}


def test_labels(release):
    sources = release.manifest.sources
    assert 870 <= sources["hs_ru_20"].kept.labels["hate"] <= 880
    assert sources["hs_ru_20"].source_labels == {"H": 3575, "N": 1425}
    assert sources["threatening_fire2021"].source_labels == {"1": 1790, "0": 8160}
    assert sources["hatexplain"].raw_labels == {"hate": 594, "offensive": 548, "normal": 782}
    assert sources["ruhsold"].raw_labels["normal"] == 5349
    assert set(sources["ru_en_emotion"].kept.labels) == {"unknown"}


def test_conflicts_leakage_and_overlap(release):
    abusive = release.manifest.sources["abusive_tweets"]
    assert 155 <= abusive.conflicts.texts <= 170
    assert 145 <= abusive.leakage.copies <= 170
    threats = shared(release, "abusive_tweets", "threatening_fire2021")
    assert 2640 <= threats["exact"] + threats["same-key"] <= 2720
    assert not shared(release, "hateinsights", "cyberbullying")


@pytest.mark.parametrize("config", [*registry(), "combined"])
def test_no_text_stays_twice(release, config):
    texts = release.posts(config)["text"].to_pylist()
    keys = {key or text for key, text in zip(load_profile().match_keys(texts), texts, strict=True)}
    repeats = len(texts) - len(keys)
    assert repeats == 0


def test_subsets(release):
    subsets = release.manifest.subsets
    assert set(registry()) - set(subsets["combined"].sources) == {"ru_en_emotion", "hatexplain"}
    assert 150 <= subsets["code_switched"].rows <= 550
