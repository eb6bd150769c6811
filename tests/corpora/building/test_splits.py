import random
from collections import Counter

import pytest

from ghaib.corpora import find_overlap
from tests.corpora.invented import BINARY, BOOK, MATCH, PARTIAL, RAIN, TEA, build, pick, unrelated

ROMAN = "kal subah hum sab doston ke saath bazaar gaye aur bohat saari kitabein kharid kar laye"
NASTALIQ = "کل صبح ہم سب دوستوں کے ساتھ بازار گئے اور بہت ساری کتابیں خرید کر لائے"
NAMES = "ali sara umar zain hina bilal noor asad rida fahad sana kashif lahore multan"
LABELS = ("hate", "offensive", "normal")
SPLITS = {"train", "validation", "test"}


def labelled(texts, *split):
    return [(text, LABELS[place % 3], *split) for place, text in enumerate(texts)]


def splits_of(release, config="benchmark"):
    return dict(pick(release.posts(config), "text", "split"))


def leaks(release, config):
    posts = pick(release.posts(config), "split", "text")
    splits = {name: [text for split, text in posts if split == name] for name in SPLITS}
    return find_overlap(splits, within=False, exhaustive=True).cells


def chain(length):
    """Each post is a near copy of the next, and the ends have nothing in common."""
    words = " ".join(unrelated(length, seed=9)).split()
    return [" ".join(words[start : start + 24]) for start in range(length)]


@pytest.fixture(scope="module")
def thousand(tmp_path_factory):
    return build(tmp_path_factory.mktemp("thousand"), a=labelled(unrelated(1000)))


def test_a_source_with_no_splits_is_divided_about_75_10_15(thousand):
    counts = thousand.manifest.subsets["benchmark"].splits
    # 40 is about three standard deviations of the largest count.
    assert counts == pytest.approx({"train": 750, "validation": 100, "test": 150}, abs=40)


def test_combined_has_the_benchmarks_splits(thousand):
    assert splits_of(thousand, "combined") == splits_of(thousand)


def test_more_rows_and_another_source_move_no_post(thousand, tmp_path):
    more = labelled(unrelated(1000) + unrelated(30, seed=1))
    copies = labelled(text.upper() for text in unrelated(300))
    grown = build(tmp_path, a=more, b=copies)
    before = pick(thousand.groups(), "id", "group", "split")
    assert set(before) < set(pick(grown.groups(), "id", "group", "split"))


def test_own_test_posts_stay_in_test_and_train_gives_the_validation_split(tmp_path):
    train, test = unrelated(200), unrelated(20, seed=1)
    splits = splits_of(build(tmp_path, a=labelled(train) + labelled(test, "test")))
    assert {splits[text] for text in test} == {"test"}
    assert {splits[text] for text in train} == {"train", "validation"}


def test_a_source_with_three_splits_keeps_them(tmp_path):
    rows = [row for n, s in enumerate(sorted(SPLITS)) for row in labelled(unrelated(40, n), s)]
    assert splits_of(build(tmp_path, a=rows)) == {text: split for text, _, split in rows}


def test_a_training_post_is_not_drawn_into_test_by_a_source_with_no_splits(tmp_path):
    rows = labelled(unrelated(100))
    release = build(tmp_path, a=rows, b=[*rows, (RAIN, "hate", "test")])
    assert [text for text, split in splits_of(release).items() if split == "test"] == [RAIN]


@pytest.mark.parametrize("config", ["benchmark", "combined"])
@pytest.mark.parametrize("rendering", [NASTALIQ, f"{ROMAN} ji"], ids=["script", "near"])
def test_renderings_share_a_split_whatever_their_labels(tmp_path, config, rendering):
    release = build(tmp_path, a=[(ROMAN, "normal"), (rendering, "hate", "test"), (TEA, "hate")])
    assert splits_of(release, config) == {ROMAN: "test", rendering: "test", TEA: "train"}


def test_a_copy_in_test_counts_even_if_it_was_removed(tmp_path):
    tied = [(TEA, "hate", "test"), (TEA, "normal", "test"), (BOOK, "normal")]
    release = build(tmp_path, a=tied, b=[(TEA, "normal", "train")])
    assert splits_of(release) == {TEA: "test", BOOK: "train"}


@pytest.mark.parametrize("seed", range(4))
def test_small_sources_and_rare_labels_and_scripts_are_in_all_three_splits(tmp_path, seed):
    common = [(text, "normal") for text in unrelated(60, seed)]
    nastaliq = [(text, "normal") for text in (RAIN, BOOK, NASTALIQ)]
    rare = [(text, "hate") for text in unrelated(3, seed + 10)]
    small = [(text, "normal") for text in unrelated(3, seed + 20)]
    posts = build(tmp_path, a=common + nastaliq + rare, b=small).posts("benchmark")
    for column, value in (("source", "b"), ("label", "hate"), ("variety", "nastaliq")):
        assert {split for found, split in pick(posts, column, "split") if found == value} == SPLITS


def test_the_benchmark_holds_only_posts_whose_harm_is_known_either_way(tmp_path):
    release = build(
        tmp_path,
        a=[(RAIN, "hate")],
        b=([(BOOK, "0")], BINARY),
        c=([(TEA, "1"), (MATCH, "0")], PARTIAL),
        d=([("what a fine day it is", "normal")], {"control": True}),
    )
    assert pick(release.posts("benchmark"), "text") == sorted([RAIN, BOOK])
    assert release.posts("benchmark").column_names == [*release.posts().column_names, "group"]


def test_every_raw_post_has_a_group_and_its_split(tmp_path):
    release = build(
        tmp_path,
        a=[(ROMAN, "hate", "test"), (ROMAN, "hate"), ("", "hate")],
        b=([(NASTALIQ, "sad")], {"labels": {"sad": "unknown"}}),
        c=([("what a fine day it is", "normal", "validation")], {"control": True}),
    )
    [group] = pick(release.posts("benchmark"), "group")
    rows = [
        (s, g == group, split) for s, g, split in pick(release.groups(), "source", "group", "split")
    ]
    assert rows == [*[("a", True, "test")] * 2, ("b", True, "test"), ("c", False, "validation")]


def test_a_chain_through_removed_copies_is_not_one_group(tmp_path):
    release = build(tmp_path, a=[(text, "normal") for text in chain(600)])
    assert release.manifest.groups.largest == 1
    assert set(splits_of(release).values()) == SPLITS
    assert leaks(release, "combined") == []


@pytest.mark.parametrize("seed", range(3))
def test_a_chain_of_kept_posts_goes_to_train(tmp_path, seed):
    texts = chain(120 + seed)[seed:]
    release = build(tmp_path, a=labelled(texts) + labelled(unrelated(60)))
    sizes = Counter(pick(release.posts("benchmark"), "group", "split"))
    assert {split for (_, split), size in sizes.items() if size > 50} == {"train"}
    assert leaks(release, "combined") == []


def test_one_test_post_does_not_pull_a_chain_into_the_benchmarks_test(tmp_path):
    first, *rest = labelled(chain(120))
    release = build(tmp_path, a=[(*first, "test"), *rest, *labelled(unrelated(60))])
    assert [text for text, split in splits_of(release).items() if split == "test"] == [first[0]]
    subsets = release.manifest.subsets
    assert release.manifest.groups.left_out == subsets["combined"].rows - subsets["benchmark"].rows
    assert leaks(release, "benchmark") == leaks(release, "combined") == []


@pytest.mark.parametrize("seed", range(5))
def test_nothing_leaks_among_any_mix_of_renderings(tmp_path, seed):
    choose = random.Random(seed).choice
    texts = [*unrelated(12), *chain(12), ROMAN, NASTALIQ, RAIN]
    endings = ["", "!", " ji", " ji haan", " ji haan bilkul"]

    def rows(*splits):
        return [
            (choose(texts) + choose(endings), choose(LABELS), *([choose(splits)] if splits else []))
            for _ in range(30)
        ]

    release = build(tmp_path, a=rows(), b=rows(*["train"] * 8, "test"))
    assert leaks(release, "combined") == []


def test_nothing_leaks_from_a_template_whose_posts_have_different_labels(tmp_path):
    chance = random.Random(1)
    names = NAMES.split()
    template = "mubarak ho {} aap ne {} mein inaam jeeta hai {number} abhi rabta karein {}"
    rows = [
        (template.format(*chance.choices(names, k=3), number=chance.randrange(10**5)), label)
        for label in chance.choices(LABELS, k=2000)
    ]
    assert leaks(build(tmp_path, a=rows), "combined") == []
