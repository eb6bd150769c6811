"""A run's folder: its file names, its lock, and whether it is up to date."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ghaib import __version__
from ghaib.errors import GhaibError
from ghaib.experiment.design.design import Method, corpus_sha256, make_method
from ghaib.experiment.settings import ExperimentSettings
from ghaib.files import StrPath, read_versioned, write_json
from ghaib.provenance import digest
from ghaib.study import Protocol

FORMAT = 1
STORE, RESULTS, SUMMARY, LOCK = "replies.sqlite", "results.csv", "run.json", "run.lock"

# Long enough for a `status` to finish looking at the lock.
_LOCK_WAIT = 1


@contextmanager
def locked(folder: Path, wait: float = _LOCK_WAIT) -> Iterator[None]:
    """Hold the run for this process. The system lets go of the lock if the process is killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / LOCK).acquire(timeout=wait)
    except Timeout:
        raise GhaibError(
            f"Another process is running {folder}. Wait for it, or follow it with "
            "`ghaib experiment status`.",
            folder,
        ) from None
    with held:
        yield


def is_running(folder: Path) -> bool:
    try:
        with suppress(OSError), locked(folder, wait=0):
            pass
    except GhaibError:
        return True
    return False


def mark_unfinished(folder: Path) -> None:
    """The earlier table stays until the next is written, but is no longer the whole run's."""
    if (folder / SUMMARY).is_file():
        summary = read_versioned(folder / SUMMARY, "a run", FORMAT)
        write_json(folder / SUMMARY, summary | {"complete": False})


def request_digest(checksum: str, settings: ExperimentSettings, method: Method) -> str:
    """A hash of all that decides the table, and of nothing that only sets the pace."""
    sample = {"datasets", "controls", "sample", "sizes", "text_column"}
    model = {"name", "id", "base_url", "parameters", "reasoning_tokens", "tier", "released"}
    shown = dict.fromkeys(Method.model_fields, True) | {
        "models": {"__all__": model},
        "translator": model,
    }
    stated = method.model_dump(mode="json", include=shown)  # type: ignore[arg-type]
    return digest([__version__, checksum, settings.model_dump(include=sample), stated])


def is_up_to_date(
    corpus: StrPath,
    settings: ExperimentSettings,
    out: StrPath,
    *,
    protocol: Protocol = "default",
    seed: int = 0,
) -> bool:
    """Whether `run_experiment` would make no call and change no result. It reads no posts."""
    folder = Path(out)
    if not ((folder / SUMMARY).is_file() and (folder / RESULTS).is_file()):
        return False
    summary = read_versioned(folder / SUMMARY, "a run", FORMAT)
    method = make_method(settings, protocol, seed)
    unusable = {model.name for model in method.models if model.problem}
    return bool(
        summary.get("complete")
        and summary.get("left_out", {}).keys() <= unusable
        and summary.get("request") == request_digest(corpus_sha256(Path(corpus)), settings, method)
    )
