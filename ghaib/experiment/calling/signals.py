"""A clean stop when a scheduler ends the job or the terminal closes."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

# Windows has no SIGHUP.
_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]


@contextmanager
def signals_as_interrupts() -> Iterator[None]:
    """Treat SIGTERM and SIGHUP as Ctrl-C, unless they are handled or ignored, as under nohup."""
    in_main = threading.current_thread() is threading.main_thread()
    taken = [n for n in _SIGNALS if in_main and signal.getsignal(n) == signal.SIG_DFL]

    def interrupt(*_: object) -> None:
        # A closing terminal sends SIGHUP twice, and the second must not cut the calls off.
        for number in taken:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    try:
        for number in taken:
            signal.signal(number, interrupt)
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
