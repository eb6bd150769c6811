"""Where each stage's output is. Nothing is opened here, so a wrong path fails at once."""

from dataclasses import dataclass
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.files import StrPath

# Each stage's output in a results folder, and the file that shows it to be there.
_STORED = {
    "audit": ("audit.json", ""),
    "release": ("release", "manifest.json"),
    "run": ("run", "results.csv"),
    "stats": ("stats.json", ""),
}


@dataclass(frozen=True)
class StageFiles:
    """`given` names the stages whose path the user gave, in the place of the folder's."""

    audit: Path | None = None
    release: Path | None = None
    run: Path | None = None
    stats: Path | None = None
    given: frozenset[str] = frozenset()

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.audit, self.release, self.run, self.stats) if path]


def locate(results: StrPath | None, **given: StrPath | None) -> StageFiles:
    """The given files, and the others from the folder `results`."""
    own = {stage: Path(path) for stage, path in given.items() if path}
    if results is None and not own:
        raise GhaibError("There is nothing to report. Give a results folder, or a stage's output.")
    stored = {} if results is None else _stored(Path(results))
    return StageFiles(**(stored | own), given=frozenset(own))


def locate_earlier(folder: Path) -> StageFiles:
    files = locate(folder) if folder.is_dir() else StageFiles()
    if not files.paths:
        raise GhaibError(
            f"{folder} holds no earlier results. As `previous`, give the folder that has "
            "audit.json, release/ or stats.json.",
            folder,
        )
    return files


def _stored(folder: Path) -> dict[str, Path]:
    for name, option in (("results.csv", "--run"), ("manifest.json", "--release")):
        if (folder / name).is_file() and not (folder / "run").is_dir():
            raise GhaibError(
                f"{folder} holds one stage's output, not a study's results. Give it as {option}.",
                folder,
            )
    if not folder.is_dir():
        raise GhaibError(
            f"There is no results folder at {folder}. Make one with `ghaib run`, or give files "
            "with --audit, --release, --run or --stats.",
            folder,
        )
    return {
        stage: folder / name
        for stage, (name, witness) in _STORED.items()
        if (folder / name / witness).is_file()
    }
