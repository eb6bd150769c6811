"""A user's own function, from a list of texts to a list of labels."""

import importlib
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.util import cache_from_source
from operator import attrgetter
from pathlib import Path

from ghaib.errors import GhaibError, suggest
from ghaib.experiment.design.model import Model
from ghaib.experiment.replies import Reply, storable
from ghaib.experiment.systems.code import find_module, is_installed, local_sources
from ghaib.experiment.systems.error_body import without_echo

_SHOWN = 200

_imported: dict[Path, bytes] = {}
"""The source of each file as it was when we last imported it."""


class PythonFunction:
    batch_size = 256

    def __init__(self, model: Model) -> None:
        name, _, function = model.id.rpartition(":")
        self._root, file = find_module(name, model.folder)
        self._sources = local_sources(self._root, file)
        if not is_installed(self._root):
            self._forget_stale_modules(name)
        with self._running(f"Importing {name}"):
            module = importlib.import_module(name)
        if Path(module.__file__ or "").resolve() != file.resolve():
            raise GhaibError(f"Python has another module named {name}. Rename {file.name}.", name)
        self._name, self._function = function, None
        with suppress(AttributeError):
            self._function = attrgetter(function)(module)
        if not callable(self._function):
            known = [key for key, value in vars(module).items() if callable(value)]
            raise GhaibError(f"{file.name} has no function {function}. {suggest(function, known)}")

    def answer(self, texts: Sequence[str]) -> list[Reply]:
        assert self._function is not None
        with self._running(self._name, texts):
            result = self._function(list(texts))
            listed = hasattr(result, "__iter__") and not isinstance(result, str | Mapping | Set)
            labels = list(result) if listed else None
        if labels is None or len(labels) != len(texts):
            found = f"{len(labels):,} labels" if labels is not None else type(result).__name__
            raise GhaibError(
                f"{self._name} returned {found} for {len(texts):,} texts. It must return a list "
                "with one label for each text."
            )
        return [Reply("" if label is None else storable(str(label))) for label in labels]

    def _forget_stale_modules(self, name: str) -> None:
        """What runs must be the source that the keys were made from.

        A notebook keeps the modules that it has imported, and Python trusts bytecode whose source
        has the same size and was saved in the same second.
        """
        if all(_imported.get(path) == source for path, source in self._sources.items()):
            return
        for key, module in list(sys.modules.items()):
            path = Path(getattr(module, "__dict__", {}).get("__file__") or "")
            ours = path in self._sources or (key == name and path in _imported)
            if ours and key.partition(".")[0] not in ("ghaib", "__main__"):
                del sys.modules[key]
        for path in self._sources:
            with suppress(OSError):
                Path(cache_from_source(str(path))).unlink()
        _imported.update(self._sources)
        importlib.invalidate_caches()

    @contextmanager
    def _running(self, what: str, texts: Sequence[str] = ()) -> Iterator[None]:
        """What the user's code prints must not mix with a command's data."""
        sys.path.insert(0, str(self._root))
        try:
            with redirect_stdout(sys.stderr):
                yield
        except (Exception, SystemExit) as error:
            frames = traceback.extract_tb(error.__traceback__)
            own = [frame for frame in frames if Path(frame.filename) in self._sources]
            place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
            said = without_echo(str(error).partition("\n")[0], texts)[:_SHOWN]
            said = "".join(filter(str.isprintable, said))
            raise GhaibError(
                f"{what} raised {type(error).__name__}: {said}{place}. Mend it, and run again."
            ) from error
        finally:
            with suppress(ValueError):
                sys.path.remove(str(self._root))
