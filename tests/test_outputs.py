import errno

import pytest

from ghaib import GhaibError
from ghaib.files import staged_file, write_file
from ghaib.outputs import check_file, check_folder, is_locked, remember, staged_folder, unedited
from ghaib.printing import write_csv


def fill(folder, kind="release", **files):
    with staged_folder(folder, kind) as stage:
        for name, text in files.items():
            write_file(stage / "data" / name, text)


def listing(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != ".ghaib.json")
    return {file.name: file.read_text() for file in files}


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "full"), KeyboardInterrupt()])
def test_a_failure_leaves_earlier_output_whole(tmp_path, failure):
    fill(tmp_path / "out", a="old")
    with pytest.raises(type(failure)), staged_file(tmp_path / "out/data/a") as temporary:
        temporary.write_text("ne")
        raise failure
    for name in ("out", "new"):
        with pytest.raises(type(failure)), staged_folder(tmp_path / name, "release") as stage:
            write_file(stage / "data/a", "ne")
            raise failure
    assert listing(tmp_path) == {"a": "old"}
    assert not (tmp_path / "new").exists()


def test_only_our_own_files_are_replaced_or_removed(tmp_path):
    fill(tmp_path, a="1", b="1")
    (tmp_path / "data/mine").write_text("mine")
    fill(tmp_path, a="2")
    assert listing(tmp_path) == {"a": "2", "mine": "mine"}
    with pytest.raises(GhaibError, match="was not written by ghaib"):
        fill(tmp_path, a="3", mine="ours")
    with pytest.raises(GhaibError, match="not a report"):
        fill(tmp_path, "report", a="3")
    with pytest.raises(GhaibError, match="did not write"):
        fill(tmp_path / "data", a="3")
    assert listing(tmp_path) == {"a": "2", "mine": "mine"}


def test_a_marker_cannot_claim_files_outside_its_folder(tmp_path):
    (tmp_path / "mine").write_text("mine")
    write_file(
        tmp_path / "out/.ghaib.json", '{"format": 1, "kind": "release", "files": ["../mine"]}'
    )
    fill(tmp_path / "out", a="1")
    assert listing(tmp_path) == {"a": "1", "mine": "mine"}


def test_a_second_command_is_kept_out_and_the_first_loses_nothing(tmp_path):
    with staged_folder(tmp_path, "release") as stage:
        write_file(stage / "data/a", "first")
        assert is_locked(tmp_path)
        with pytest.raises(GhaibError, match="Another ghaib command"):
            fill(tmp_path, a="second")
    assert listing(tmp_path) == {"a": "first"}
    assert not is_locked(tmp_path)


def test_a_folder_that_holds_an_input_among_our_files_is_refused(tmp_path):
    fill(tmp_path, a="ours")
    (tmp_path / "mine").write_text("mine")
    check_folder(tmp_path, "release", inputs=[tmp_path / "mine", None])
    for given in (tmp_path, tmp_path / "data/a"):
        with pytest.raises(GhaibError, match="is an input"):
            check_folder(tmp_path, "release", inputs=[given])


def check_csv(path, *inputs):
    check_file(path, "a table", unedited("table"), suffixes=[".csv"], inputs=inputs)


def test_only_an_earlier_output_of_the_same_kind_may_be_replaced(tmp_path):
    write_csv(tmp_path / "ours.csv", ["id", "label"], [["سلام", "normal"]])
    remember(tmp_path / "ours.csv", "pairs")
    with pytest.raises(GhaibError, match="already exists"):
        check_csv(tmp_path / "ours.csv")
    remember(tmp_path / "ours.csv", "table")
    check_csv(tmp_path / "ours.csv")


def test_a_cache_that_cannot_be_written_costs_no_output(tmp_path, cache):
    (cache / "written").write_text("in the way")
    write_csv(tmp_path / "ours.csv", ["id"], [["1"]])
    remember(tmp_path / "ours.csv", "table")
    with pytest.raises(GhaibError, match="already exists"):
        check_csv(tmp_path / "ours.csv")


def test_an_input_is_not_replaced_under_another_name(tmp_path):
    write_csv(tmp_path / "in.csv", ["id", "label"], [])
    (tmp_path / "link.csv").hardlink_to(tmp_path / "in.csv")
    with pytest.raises(GhaibError, match="also an input"):
        check_csv(tmp_path / "link.csv", tmp_path / "in.csv")


def test_a_wrong_suffix_is_named(tmp_path):
    with pytest.raises(GhaibError, match=r"in \.csv"):
        check_csv(tmp_path / "table.xlsx")
