"""Sources in other languages. All posts are invented."""

import json

import pytest

from ghaib.corpora import CorporaSettings, Source
from ghaib.errors import GhaibError
from tests.corpora.invented import RAIN, TEA, build, pick, write_rows

# The first two posts of each differ in one letter or sign, which Urdu's rules would ignore.
POSTS = {
    "ar": ["ذهب علي إلى البيت", "ذهب على إلى البيت", "هذه مدرسة جميلة في المدينة", "كيف حالك"],
    "ps": ["سړی راغی", "سړي راغي", "هغه ښه هلک دی", "زه کور ته ځم"],
    "hi": ["वह दिन भर काम करता है", "वह दिन भर कम करता है", "मेरा दिल", "मेरी दाल"],
}
ENGLISH = "the weather is very fine in the city today"


def normal(texts):
    return [(text, "normal") for text in texts]


@pytest.mark.parametrize("code", POSTS)
@pytest.mark.parametrize("stated_in", ["study", "source"])
def test_a_stated_language_keeps_every_letter_and_row(tmp_path, code, stated_in):
    study, source = (code, None) if stated_in == "study" else (None, code)
    release = build(tmp_path, language=study, a=(normal(POSTS[code]), {"language": source}))
    posts = pick(release.posts("benchmark"), "text", "language")
    assert set(posts) == {(text, code) for text in POSTS[code]}
    assert release.manifest.language == code
    assert f"|language:{code}|" in release.manifest.signature


@pytest.mark.parametrize("code", POSTS)
def test_another_language_that_is_not_stated_is_refused(tmp_path, code):
    with pytest.raises(GhaibError, match=r"Source a.*language"):
        build(tmp_path, a=normal(POSTS[code]))


def test_hausa_is_not_roman_urdu(tmp_path):
    release = build(tmp_path, language="Hausa", a=normal(["Yau akwai zafi a garin Kano"]))
    [(language, variety)] = pick(release.posts("a"), "language", "variety")
    assert (language, release.manifest.language_name) == ("ha", "Hausa")
    assert "urdu" not in variety


def test_the_same_words_in_two_languages_are_two_posts(tmp_path):
    release = build(tmp_path, a=normal([TEA]), b=([(TEA, "hate")], {"language": "hi"}))
    assert pick(release.posts("combined"), "source", "label", "label_conflict") == [
        ("a", "normal", False)
    ]
    assert pick(release.posts("b"), "text", "language") == [(TEA, "hi")]
    assert len(release.overlap()) == 0
    assert len(set(pick(release.groups(), "group"))) == 2


def test_a_control_is_english_in_any_study(tmp_path):
    control = normal([ENGLISH]), {"control": True}
    release = build(tmp_path, language="ar", a=normal(POSTS["ar"]), b=control)
    assert pick(release.posts("b"), "text", "language") == [(ENGLISH, "en")]


def test_a_source_left_out_of_the_subsets_for_its_language_is_named(ghaib, tmp_path):
    build(tmp_path, a=normal([RAIN]), b=(normal(POSTS["hi"]), {"language": "hi"}))
    study = tmp_path / "study.toml"
    study.write_text('[corpora]\nraw = "raw"\nsources = { a = {}, b = { language = "hi" } }')
    output = ghaib("corpora", "build", "a", "b", "--study", study).stderr
    assert "b is in Hindi, so it is not in the benchmark" in output


def test_the_language_can_be_given_as_an_option(ghaib, tmp_path):
    write_rows(tmp_path / "posts.csv", normal(POSTS["ar"]))
    study = tmp_path / "study.toml"
    study.write_text('[corpora.sources.a]\npath = "posts.csv"')
    result = ghaib("corpora", "build", "--study", study, "--language", "Arabic", "--format=json")
    assert "build a --study study.toml --language ar " in json.loads(result.stdout)["command"]


def test_a_study_in_another_language_takes_only_its_own_sources():
    assert list(CorporaSettings(language="Hindi", sources={"mine": Source()}).chosen()) == ["mine"]


def test_a_study_in_another_language_with_no_source_is_told_to_add_one():
    with pytest.raises(GhaibError, match=r"\[corpora.sources.NAME\]"):
        CorporaSettings(language="ha").chosen()
