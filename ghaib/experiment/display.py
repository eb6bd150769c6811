"""Progress of a running experiment: each model's rate, spending and time left."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from ghaib.console import note
from ghaib.experiment.units import dollars, duration

_LOG_EVERY = 30


@dataclass(frozen=True)
class ModelProgress:
    model: str
    done: int
    total: int
    rate: float
    """Calls a second, lately."""
    spent: float | None
    errors: int
    throttled: int
    stopped: str | None

    def __str__(self) -> str:
        left = f"{duration((self.total - self.done) / self.rate)} left" if self.rate else ""
        parts = [
            f"{self.done:,}/{self.total:,} calls",
            f"{self.rate:,.1f}/s",
            dollars(self.spent),
            "stopped" if self.stopped else left,
            f"{self.errors:,} failed" if self.errors else "",
            f"{self.throttled:,} throttled" if self.throttled else "",
        ]
        return ", ".join(filter(None, parts))


Watch = Callable[[Sequence[ModelProgress]], None]
"""Called a few times a second, in the caller's thread, while calls are being made."""


def unwatched(models: Sequence[ModelProgress]) -> None:
    """The default `Watch`: report nothing."""


@contextmanager
def live_progress() -> Iterator[Watch]:
    """A `Watch` for a command: bars on a terminal, and otherwise a line now and then."""
    told: set[str] = set()
    with (_bars if sys.stderr.isatty() else _lines)() as draw:

        def watch(models: Sequence[ModelProgress]) -> None:
            draw(models)
            going = any(not model.stopped and model.done < model.total for model in models)
            for model in models:
                if going and model.stopped and model.model not in told:
                    told.add(model.model)
                    print(f"{model.model} stopped: {model.stopped}", file=sys.stderr)  # noqa: T201

        yield watch


@contextmanager
def _lines() -> Iterator[Watch]:
    last = time.monotonic()

    def draw(models: Sequence[ModelProgress]) -> None:
        nonlocal last
        if time.monotonic() - last > _LOG_EVERY:
            last = time.monotonic()
            note("\n".join(f"{model.model}: {model}" for model in models))

    yield draw


@contextmanager
def _bars() -> Iterator[Watch]:
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.TextColumn("{task.description}", markup=False),
        rich.BarColumn(bar_width=16),
        rich.TextColumn("{task.fields[figures]}", markup=False),
    )
    tasks: dict[str, rich.TaskID] = {}
    console = Console(stderr=True)
    with rich.Progress(*columns, console=console, transient=True, refresh_per_second=4) as bars:

        def draw(models: Sequence[ModelProgress]) -> None:
            for model in models:
                if model.model not in tasks:
                    tasks[model.model] = bars.add_task(model.model, total=model.total, figures="")
                bars.update(tasks[model.model], completed=model.done, figures=str(model))

        yield draw
