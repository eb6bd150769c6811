"""The files of a run's folder."""

from pathlib import Path

from ghaib.errors import GhaibError

STORE, RESULTS, SUMMARY = "replies.sqlite", "results.csv", "run.json"

LOCK_WAIT = 1
"""Seconds to wait for the folder: long enough for a `status` to finish looking at its lock."""


def no_run(folder: Path) -> GhaibError:
    return GhaibError(
        f"{folder} holds no run. Give the folder that `ghaib experiment` got as --out.", folder
    )
