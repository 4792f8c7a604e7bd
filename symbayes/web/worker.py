"""A process for work that a page waits for, so that drawing a variant never holds up a submission."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import suppress
from threading import BoundedSemaphore, Lock, Thread
from typing import Any, TypeVar

from symbayes.errors import InputError, Stopped
from symbayes.jobs.parallel import attach
from symbayes.wording import phrase

T = TypeVar("T")
# Fewer than the server has threads, so that some are always free for submissions.
MOST_WAITING = 4
PATIENCE = 50  # seconds for one piece of work; a proxy usually waits 60


class Busy(Exception):
    """Too many requests are waiting for the worker already."""


def _process() -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), give_way)


def give_way() -> None:
    """In a child process, let the pages have the processor first."""
    attach()
    if hasattr(os, "nice"):
        os.nice(3)


class Worker:
    """Does one piece of work at a time. The process starts with the first, and again if it was ended."""

    def __init__(self, start: Callable[[], Executor] = _process) -> None:
        self._start, self._pid = start, 0
        self._pool: Executor | None = None
        self._places, self._turn, self._preparing = BoundedSemaphore(MOST_WAITING), Lock(), Lock()

    def run(self, work: Callable[..., T], *arguments: Any) -> T:
        if not self._places.acquire(blocking=False):
            raise Busy
        try:
            with self._turn:
                if not self._pool:
                    self._pool = self._start()
                    self._pid = self._pool.submit(os.getpid).result()
                try:
                    return self._pool.submit(work, *arguments).result(PATIENCE)
                except TimeoutError:
                    self.close()
                    raise InputError(phrase("web.too-slow", seconds=PATIENCE)) from None
                except BrokenExecutor:
                    self._pool = None
                    raise Busy from None
        finally:
            self._places.release()

    def ahead(self, prepare: Callable[..., object], *arguments: Any) -> None:
        """If the worker is idle, start something that fills a cache for a later page. That page will meet any fault."""

        def quietly() -> None:
            with self._preparing, suppress(Busy, Stopped):
                prepare(*arguments)

        if not (self._turn.locked() or self._preparing.locked()):
            Thread(target=quietly, daemon=True).start()

    def close(self) -> None:
        if pool := self._pool:
            self._pool = None
            if self._pid not in (0, os.getpid()):
                with suppress(OSError):
                    os.kill(self._pid, signal.SIGTERM)
            pool.shutdown(cancel_futures=True)
