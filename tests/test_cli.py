import os
import subprocess
import sys
from unittest import mock

import pytest

from ghaib.cli import main
from ghaib.pipeline import write_demo

GHAIB = [sys.executable, "-m", "ghaib"]
HEAVY = {
    "acl_anthology",
    "langcodes",
    "matplotlib",
    "numpy",
    "openai",
    "pandas",
    "pyarrow",
    "pydantic",
    "rich",
    "scipy",
    "sklearn",
    "torch",
}


@pytest.fixture
def audit(tmp_path):
    return [*GHAIB, "audit", "run", "--study", write_demo(tmp_path / "demo")]


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "ghaib", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    return imported


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & HEAVY


def test_listing_the_sources_imports_no_table_library():
    assert not imported_by("corpora", "list") & {"numpy", "pandas", "pyarrow"}


def test_a_mistyped_command_gets_a_suggestion(ghaib):
    assert "Did you mean 'audit'" in ghaib("audti", code=2).stderr


@pytest.mark.parametrize(("command", "expanded"), [("audit", False), ("corpora", True)])
def test_windows_expands_wildcards_in_file_names_but_not_in_keywords(command, expanded):
    with mock.patch("click.Command.main") as run, mock.patch("sys.argv", ["ghaib", command]):
        main()
    assert run.call_args.kwargs["windows_expand_args"] is expanded


def test_a_closed_pipe_ends_quietly(audit):
    with subprocess.Popen(audit, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("encoding", ["ascii", "cp1252"])
def test_a_console_that_is_not_utf8(audit, encoding):
    env = os.environ | {"PYTHONIOENCODING": encoding}
    result = subprocess.run(audit, capture_output=True, check=True, env=env)
    assert b"Urdu" in result.stdout
    assert b"\\u2500" not in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_a_short_error(audit):
    result = subprocess.run([*audit, "--out", "/dev/full"], capture_output=True, text=True)
    assert result.returncode == 1
    assert (
        result.stderr
        == "Error: No space left on device. Free some space and run the command again.\n"
    )
