"""Where a user's Python module is, and a checksum of its source. Nothing is imported."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from ghaib.errors import GhaibError


def find_module(name: str, folder: Path) -> tuple[Path, Path]:
    """The folder that holds a module's top package, and the module's file."""
    if not all(part.isidentifier() for part in name.split(".")) or name.endswith(".py"):
        raise GhaibError(
            f"{name!r} is not a module's name. For the function classify in tools/mine.py, write "
            "python:tools.mine:classify.",
            name,
        )
    PathFinder.invalidate_caches()
    roots = [folder, Path(), *map(Path, sys.path)]
    with suppress(ValueError):  # an editable install has a finder of its own
        if (spec := find_spec(name.partition(".")[0])) and spec.submodule_search_locations:
            roots += [Path(place).parent for place in spec.submodule_search_locations]
    for root in map(Path.resolve, roots):
        if file := _file(root, name.split(".")):
            return root, file
    raise GhaibError(
        f"There is no module {name!r} beside the study file, in the current folder or among the "
        "installed packages. Check its name.",
        name,
    )


def is_installed(root: Path) -> bool:
    return root.name.endswith("-packages") or root == Path(sysconfig.get_path("stdlib")).resolve()


def source_checksum(root: Path, file: Path) -> str:
    sources = local_sources(root, file)
    return hashlib.sha256(b"\0".join(sources[path] for path in sorted(sources))).hexdigest()


def local_sources(root: Path, file: Path) -> dict[Path, bytes]:
    """The source of a module, and of the modules under `root` that it imports at any remove.

    Among installed packages, only the module's own package is followed.
    """
    scope = root / file.relative_to(root).parts[0] if is_installed(root) else root
    sources: dict[Path, bytes] = {}
    waiting = [file, *_packages(root, file)]
    while waiting:
        if (next_ := waiting.pop()) not in sources and next_.is_relative_to(scope):
            sources[next_] = next_.read_bytes().replace(b"\r\n", b"\n")
            for found in filter(None, (_file(root, n) for n in _imports(root, next_, sources))):
                waiting += [found, *_packages(root, found)]
    return sources


def _file(root: Path, parts: Sequence[str]) -> Path | None:
    spec = PathFinder.find_spec(parts[-1], [str(root.joinpath(*parts[:-1]))]) if parts else None
    return Path(spec.origin) if spec and spec.origin else None


def _packages(root: Path, file: Path) -> list[Path]:
    inits = (root / parent / "__init__.py" for parent in file.relative_to(root).parents[:-1])
    return [init for init in inits if init.is_file()]


def _imports(root: Path, file: Path, sources: dict[Path, bytes]) -> Iterator[Sequence[str]]:
    try:
        tree = ast.parse(sources[file])
    except (SyntaxError, ValueError):  # importing it will say what is wrong
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = file.relative_to(root).parts[: -node.level] if node.level else ()
            module = [*start, *filter(None, (node.module or "").split("."))]
            yield module
            yield from ([*module, alias.name] for alias in node.names)
