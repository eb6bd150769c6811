"""Where a command may write: never over its inputs, a user's file, or another command's work.

Every command checks its output here before it starts to work.
"""

import codecs
import secrets
import shutil
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.files import TEMPORARY, StrPath, cache_dir, flush, read_versioned, write_file, write_json
from ghaib.provenance import file_sha256

Inputs = Iterable[StrPath | None]
Recogniser = Callable[[Path], bool]
"""Whether a file is an earlier output of the same kind, which a new one may replace."""

_MARKER = ".ghaib.json"
_LOCK = ".ghaib.lock"
_LITTER = {".DS_Store", "Thumbs.db", "desktop.ini", _LOCK}
_HEAD_BYTES = 1 << 16


def json_with(*keys: str) -> Recogniser:
    """Recognises our JSON by `format` and these keys, which must come in its first 64 KB."""
    return lambda path: all(f'"{key}":' in _head(path) for key in ("format", *keys))


def unedited(kind: str) -> Recogniser:
    """Recognises a file only if it is, byte for byte, one that `remember` was given.

    A CSV file has no room for a checksum of its own, and its header says nothing of its cells.
    """
    return lambda path: _receipt(path, kind).exists()


def remember(path: StrPath, kind: str) -> None:
    """Note in the cache what was just written, so that it may be replaced until it is edited."""
    if Path(path).is_file():
        with suppress(OSError):  # with no note, the file is only kept
            write_file(_receipt(Path(path), kind), "")


def never(path: Path) -> bool:
    """Recognises nothing: for a sheet that people fill in."""
    return False


def check_file(
    path: StrPath, what: str, earlier: Recogniser, *, suffixes: Collection[str], inputs: Inputs = ()
) -> None:
    """Refuse to write `what`, such as "an audit", to `path` unless nothing would be lost.

    A name with no suffix is allowed, so that a pipe or a device can be named.
    """
    path = Path(path)
    if path.is_dir():
        raise GhaibError(f"{path} is a folder. Give the path of a file to write.", path)
    if path.is_file() and any(path.samefile(given) for given in _existing(inputs)):
        raise GhaibError(f"{path} is also an input of this command. Give another path.", path)
    if path.suffix and path.suffix.casefold() not in suffixes:
        raise GhaibError(f"To write {what}, end {path} in {' or '.join(suffixes)}.", path)
    if not path.is_file():
        return
    if path.stat().st_size and not earlier(path):
        raise GhaibError(
            f"{path} already exists, and is not {what} just as ghaib wrote it. Move it, or give "
            "another path.",
            path,
        )


def check_folder(path: StrPath, kind: str, *, inputs: Inputs = ()) -> None:
    """Refuse a folder that is not new, empty or our own of this `kind`, or is an input."""
    folder = Path(path)
    ours = {folder, *(folder / name for name in _our_files(folder, kind) or ())}
    replaced = {file.resolve() for file in ours}
    for given in _existing(inputs):
        if given.resolve() in replaced:
            raise GhaibError(
                f"{given} is an input, and writing to {folder} would replace it. Give another "
                "folder.",
                folder,
            )


def claim_folder(path: StrPath, kind: str) -> Path:
    """Make or reopen a folder for output of one `kind`, such as "run". Refuse anyone else's."""
    folder = Path(path)
    if _our_files(folder, kind) is None:
        _mark(folder, kind, set())
    return folder


@contextmanager
def locked_folder(folder: Path, wait: float = 0) -> Iterator[None]:
    """Keep other commands out of a folder. The system lets go if this process is killed."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / _LOCK).acquire(timeout=wait)
    except Timeout:
        raise GhaibError(
            f"Another ghaib command is writing to {folder}. Wait for it, or give another folder.",
            folder,
        ) from None
    with held:
        try:
            yield
        finally:
            with suppress(OSError):  # Windows removes it on release
                (folder / _LOCK).unlink()


def is_locked(folder: Path) -> bool:
    try:
        with suppress(OSError):
            if (folder / _LOCK).exists():
                with locked_folder(folder):
                    pass
    except GhaibError:
        return True
    return False


@contextmanager
def staged_folder(path: StrPath, kind: str) -> Iterator[Path]:
    """Yield an empty folder whose files replace our earlier output in `path` on success.

    `path` is locked meanwhile. Files that the user has put there are neither replaced nor removed.
    """
    folder = Path(path)
    check_folder(folder, kind)
    existed = folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with locked_folder(folder):
            for leftover in folder.glob(f"{TEMPORARY}*"):
                shutil.rmtree(leftover, ignore_errors=True)
            stage = folder / f"{TEMPORARY}{secrets.token_hex(4)}"
            stage.mkdir()
            try:
                yield stage
                _move_in(stage, folder, kind)
            finally:
                shutil.rmtree(stage, ignore_errors=True)
    finally:
        if not existed:
            with suppress(OSError):
                folder.rmdir()


def _move_in(stage: Path, folder: Path, kind: str) -> None:
    old = _our_files(folder, kind) or set()
    new = {file.relative_to(stage).as_posix() for file in stage.rglob("*") if file.is_file()}
    for name in sorted(new):
        if name not in old and (folder / name).exists():
            raise GhaibError(
                f"{folder / name} was not written by ghaib, and would be replaced. Move it.",
                folder / name,
            )
        flush(stage / name)
    _mark(folder, kind, old | new)
    for name in sorted(new):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (stage / name).replace(folder / name)
    for name in old - new:
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
    _mark(folder, kind, new)


def _our_files(folder: Path, kind: str) -> set[str] | None:
    """What we wrote in `folder` before, or None if it holds nothing but other outputs of ours."""
    if (folder / _MARKER).is_file():
        marker = read_versioned(folder / _MARKER, "a ghaib folder marker", 1)
        if marker.get("kind") != kind:
            raise GhaibError(
                f"{folder} holds a ghaib {marker.get('kind')}, not a {kind}. Give another folder.",
                folder,
            )
        inside = folder.resolve()
        return {n for n in marker.get("files", []) if (folder / n).resolve().is_relative_to(inside)}
    if folder.is_file():
        raise GhaibError(f"{folder} is a file. Give a new or empty folder.", folder)
    entries = folder.iterdir() if folder.exists() else ()
    names = {entry.name for entry in entries if not (entry / _MARKER).is_file()}
    if any(not name.startswith(TEMPORARY) for name in names - _LITTER):
        raise GhaibError(
            f"{folder} holds files that ghaib did not write. Give a new or empty folder.", folder
        )
    return None


def _mark(folder: Path, kind: str, names: set[str]) -> None:
    write_json(folder / _MARKER, {"format": 1, "kind": kind, "files": sorted(names)})


def _receipt(path: Path, kind: str) -> Path:
    return cache_dir() / "written" / f"{kind}-{file_sha256(path)}"


def _existing(inputs: Inputs) -> Iterator[Path]:
    return (Path(given) for given in inputs if given and Path(given).exists())


def _head(path: Path) -> str:
    with path.open("rb") as file:
        return file.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8).decode(errors="replace")
