import pytest

from ghaib.corpora import read_leaderboard
from tests.benchmark.invented import guesses, held_out, save

FLOORS = ["floor: source alone", "floor: majority label"]


@pytest.fixture
def record(release, ghaib):
    """Score files, and return the recorded tables by name."""

    def run(*files, how="add"):
        ghaib("benchmark", release, *(f"--predictions={file}" for file in files), "--record", how)
        return {table.name: table.rows for table in read_leaderboard(release)}

    return run


def perfect(release, name):
    posts = held_out(release)
    return save(zip(posts.id, posts.harmful, strict=True), name)


def names(tables):
    return [row[0] for row in tables["leaderboard"]]


def test_a_later_system_joins_the_earlier_ones_in_order_of_score(release, record):
    record(save(guesses(release)))
    assert names(record(perfect(release, "best.csv"))) == ["best.csv", "mine.csv", *FLOORS]
    card = (release / "README.md").read_text("utf-8")
    assert "| mine.csv |" in card
    assert "| best.csv |" in card


def test_new_answers_replace_a_systems_rows_and_void_its_tests(release, record):
    record(save(guesses(release)), perfect(release, "best.csv"))
    tables = record(perfect(release, "mine.csv"))
    assert [row[2] for row in tables["leaderboard"][:2]] == ["100.0"] * 2
    assert "leaderboard_pairs" not in tables


def test_the_same_answers_keep_their_tests(release, record):
    first = record(save(guesses(release)), perfect(release, "best.csv"))
    assert record("mine.csv") == first


def test_replace_drops_the_earlier_systems(release, record):
    record(save(guesses(release)))
    assert names(record(perfect(release, "best.csv"), how="replace")) == ["best.csv", *FLOORS]


def test_no_leaves_the_release_alone(release, record):
    assert record(save(guesses(release)), how="no") == {}


def test_no_local_path_is_recorded(release, ghaib, tmp_path):
    file = save(guesses(release)).resolve()
    ghaib("benchmark", release, "--model", f"baseline:{release}", "--predictions", file)
    recorded = (release / "leaderboard.json").read_text("utf-8")
    assert '"baseline:release"' in recorded
    assert tmp_path.name not in recorded


def test_a_card_that_the_user_wrote_does_not_cost_the_scores(release, ghaib):
    (release / "README.md").write_text("My own words.", "utf-8")
    result = ghaib("benchmark", release, "--predictions", save(guesses(release)))
    assert "mine.csv" in result.stdout
    assert "card was not updated" in result.stderr
    assert (release / "README.md").read_text("utf-8") == "My own words."
