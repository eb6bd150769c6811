"""A program that followed the manual of 0.1.0 still works."""

import sys
from pathlib import Path

import pytest

from tests.manual import run_examples

PAGES = sorted((Path(__file__).with_name("0.1.0") / "manual").glob("*.md"))


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are written for a POSIX shell")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_examples_run(page, demo_folder):
    run_examples(page, demo_folder)
