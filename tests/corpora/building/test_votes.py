import pytest

from ghaib.corpora import settle_label
from tests.corpora.invented import BINARY, PARTIAL, TEA, build, pick

THREATS = PARTIAL | {"harms": ["threats"]}
COLUMNS = "label", "harmful", "label_basis", "label_conflict"


@pytest.mark.parametrize(
    ("copies", "settled"),
    [
        ("hate hate normal", "hate"),
        ("normal unknown unknown", "normal"),
        ("harmful offensive", "offensive"),
        ("harmful hate normal", "hate"),
        ("hate offensive", "harmful"),
        ("hate normal", "unknown"),
        ("unknown", "unknown"),
        ("", "unknown"),
    ],
)
def test_the_label_of_copies(copies, settled):
    assert settle_label(copies.split()) == settled


def said(label, options=None):
    return [(TEA, label)], options or {}


ACROSS_SOURCES = {
    "not abusive does not deny a threat": (
        [said("0", BINARY), said("1", PARTIAL)],
        ("hate", True, "partial", False),
    ),
    "nor does it when two sources say so": (
        [said("0", BINARY), said("0", BINARY), said("1", THREATS)],
        ("hate", True, "partial", False),
    ),
    "an abusive threat is hate": (
        [said("1", BINARY), said("1", THREATS)],
        ("hate", True, "binary", False),
    ),
    "looking for hate is not looking for threats": (
        [said("normal"), said("1", THREATS)],
        ("hate", True, "partial", False),
    ),
    "a source that looked for threats denies one": (
        [said("normal", {"harms": ["Threat", "offence"]}), said("1", THREATS)],
        ("normal", False, "direct", True),
    ),
    "looking for hate is looking for religious hate": (
        [said("normal"), said("1", PARTIAL | {"harms": ["religious hate"]})],
        ("normal", False, "direct", True),
    ),
    "looking for sexism is not looking for all hate": (
        [said("normal", {"harms": ["sexism"]}), said("hate")],
        ("hate", True, "direct", False),
    ),
    "not hate does not deny offence": (
        [said("0", {"labels": {"1": "hate", "0": "normal"}}), said("offensive")],
        ("offensive", True, "direct", False),
    ),
    "three classes deny abuse": (
        [said("normal"), said("1", BINARY)],
        ("normal", False, "direct", True),
    ),
    "a weaker kind of harm does not replace a stronger": (
        [said("offensive"), said("1", THREATS)],
        ("offensive", True, "direct", True),
    ),
    "no threat says nothing": (
        [said("1", BINARY), said("0", THREATS)],
        (None, True, "binary", False),
    ),
}


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("case", ACROSS_SOURCES)
def test_labels_across_sources(tmp_path, case, order):
    sources, right = ACROSS_SOURCES[case]
    release = build(tmp_path, **dict(zip("abc", sources[::order], strict=False)))
    assert pick(release.posts("combined"), *COLUMNS) == [right]


def test_a_threat_that_its_source_removes_as_a_near_copy_is_not_normal_elsewhere(tmp_path):
    threats = [(TEA, "1", "test"), (f"{TEA} ji", "1")]
    release = build(tmp_path, a=([(f"{TEA} ji", "0")], BINARY), b=(threats, THREATS))
    assert pick(release.posts("combined"), "source", "text", "label") == [("b", TEA, "hate")]


def test_a_post_on_which_the_threat_source_is_torn_has_no_label(tmp_path):
    release = build(tmp_path, a=said("0", BINARY), b=([(TEA, "1"), (TEA, "0")], THREATS))
    assert pick(release.posts("combined"), *COLUMNS) == [(None, None, "partial", True)]


def test_a_near_copy_of_a_threat_is_not_normal_because_it_is_not_abusive(tmp_path):
    release = build(tmp_path, a=([(f"{TEA} ji", "0")], BINARY), b=said("1", THREATS))
    assert pick(release.posts("combined"), "source", "harmful") == [("a", None), ("b", True)]


def test_a_near_copy_stays_normal_if_its_source_looked_for_the_harm(tmp_path):
    release = build(tmp_path, a=[(f"{TEA} nahi", "normal")], b=said("hate"))
    assert pick(release.posts("combined"), "source", "label") == [("a", "normal"), ("b", "hate")]
