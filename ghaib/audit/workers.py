"""Worker processes that never outlive the audit."""

import gc
import os
import threading
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from multiprocessing.connection import Connection


@contextmanager
def worker_pool(most: int) -> Iterator[Executor]:
    """A worker for each core, up to `most`."""
    import loky  # unlike the standard pools, it needs no __main__ guard in the user's script

    theirs, ours = Pipe(duplex=False)
    with theirs, ours:
        count = min(loky.cpu_count(), most)
        pool = loky.ProcessPoolExecutor(count, initializer=_start, initargs=(theirs,))
        try:
            yield pool
        finally:
            pool.shutdown(kill_workers=True)


def _start(parent: "Connection") -> None:
    gc.set_threshold(100_000)
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: "Connection") -> None:
    """The system closes the pipe when the parent ends, even if it is killed."""
    with suppress(EOFError, OSError):
        parent.recv_bytes()
    os._exit(1)
