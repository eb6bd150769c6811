import pytest

from ghaib.labels import flag, fold, our_word


def test_fold():
    assert fold("\N{EXTENDED ARABIC-INDIC DIGIT ONE}") == "1"
    assert [fold(label) for label in (" Hate ", "1.0", "1,0", "1.5")] == ["hate", "1", "1", "1.5"]


@pytest.mark.parametrize(
    ("cell", "word"),
    [
        ("Hate_Speech", "hate"),
        ("hatespeech", "hate"),
        (" OFFENSIVE.", "offensive"),
        ("Neutral", "normal"),
        ("API error", "error"),
        ("N/A", ""),
        ("not hate", None),
    ],
)
def test_spellings(cell, word):
    assert our_word(cell) == word


def test_flags():
    assert [flag(cell) for cell in ("TRUE", "0.0", "", "maybe")] == [True, False, None, None]
