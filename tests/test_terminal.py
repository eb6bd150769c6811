"""A table on a narrow terminal."""

import pytest

from ghaib.printing import Table, render

ROW = ["hf:unitary/toxic-bert", "baseline:release", 12345, "-27.1 [-41.6, -10.7]", "<0.001", "yes"]
COLUMNS = ["Model A", "Model B", "Rows", "A minus B (points)", "Adjusted p", "Significant"]


@pytest.mark.parametrize("width", [50, 60, 80, 100])
def test_no_name_number_or_interval_is_broken(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    printed = render(Table("Pairs", COLUMNS, [ROW]))
    assert max(map(len, printed.splitlines())) <= width
    for whole in (*ROW[:2], "12,345", "[-41.6, -10.7]", "<0.001", "Significant", "(points)"):
        assert whole in printed


def test_a_further_block_repeats_the_names_of_the_rows(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert render(Table("Pairs", COLUMNS, [ROW])).count("baseline:release") == 2


@pytest.mark.parametrize("width", [30, 80])
def test_words_wider_than_the_terminal_lose_no_letter(monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    printed = render(Table("Files", ["File", "Source"], [["x" * 100, "z" * 100]]))
    assert (printed.count("x"), printed.count("z")) == (100, 100)
    assert max(map(len, printed.splitlines())) <= width
