"""Local worker processes, which leave Ctrl-C to their parent and never outlive it."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, contextmanager, suppress
from typing import cast

import loky

from .threads import ONE_THREAD

# Workers hold galleries on purpose. Loky would take that for a leak, and restart them.
_NO_RESTARTS = {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
# Windows does not tell a process that its parent has gone, so there idle workers leave.
_IDLE_SECONDS = 60 if sys.platform == "win32" else None


@contextmanager
def local_pool(count: int) -> Iterator[Executor]:
    pool = loky.ProcessPoolExecutor(
        count,
        timeout=_IDLE_SECONDS,
        env=ONE_THREAD | _NO_RESTARTS,
        initializer=_serve,
        initargs=(os.getpid(),),
    )
    try:
        with ExitStack() as deaf:
            # The first task starts the workers, which inherit this while they import.
            with suppress(ValueError):  # Not in the main thread.
                before = signal.signal(signal.SIGINT, signal.SIG_IGN)
                deaf.callback(signal.signal, signal.SIGINT, before)
            pool.submit(int)
        yield cast(Executor, pool)
    finally:
        pool.shutdown(kill_workers=True)


def _serve(parent: int) -> None:
    def leave_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        threading.Thread(target=leave_with_parent, daemon=True).start()
