"""The two studies that come with ghaib: the published one, and the invented sample."""

from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.files import StrPath, write_file
from ghaib.outputs import claim_folder

STUDY_FILE = "study.toml"

_PUBLISHED = Path(__file__).with_name("published-study.toml")
_SAMPLE = Path(__file__).with_name("sample")


def write_study(folder: StrPath = ".") -> Path:
    """Write the published study as a commented `study.toml`, and return its path."""
    path, content = Path(folder) / STUDY_FILE, _PUBLISHED.read_bytes()
    if path.is_file() and path.read_bytes() != content:
        raise GhaibError(f"{path} already exists. Move it, or give another folder.", path)
    write_file(path, content)
    return path


def write_demo(folder: StrPath = "ghaib-demo") -> Path:
    """Write the sample study, keeping any edits to an earlier copy, and return its study file."""
    home = claim_folder(folder, "demo")
    for file in sorted(_SAMPLE.rglob("*.*")):
        copy = home / file.relative_to(_SAMPLE)
        if not copy.exists():
            write_file(copy, file.read_bytes())
    return home / STUDY_FILE
