"""The user's own copies of the papers."""

from collections.abc import Sequence
from pathlib import Path

from ghaib.audit.result import Unread
from ghaib.errors import GhaibError


def own_files(folder: Path, ids: Sequence[str]) -> dict[str, Path | Unread]:
    """Each paper's `<id>.txt` or `<id>.pdf`, in any case. The text may stand in for a scan."""
    held = {file.name.casefold(): file for file in folder.iterdir() if file.is_file()}
    return {
        paper: held.get(f"{paper}.txt".casefold())
        or held.get(f"{paper}.pdf".casefold())
        or "missing"
        for paper in ids
    }


def check_folder_of_papers(folder: Path) -> None:
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "does not exist"
        raise GhaibError(
            f"{folder} {problem}. Give a folder of papers named by id, such as W17-3004.pdf.",
            folder,
        )
