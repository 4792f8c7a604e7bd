"""A process for slow work, so that drawing a variant or writing a report never holds up a submission."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from threading import BoundedSemaphore
from typing import Any, TypeVar

from symbayes.jobs.parallel import attach

T = TypeVar("T")
# Fewer than the server has threads, so that some are always free for submissions.
MOST_WAITING = 4


class Busy(Exception):
    """Too many requests are waiting for the worker already."""


def _process() -> Executor:
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _give_way)


def _give_way() -> None:
    attach()
    if hasattr(os, "nice"):
        os.nice(10)


class Worker:
    """Does one job at a time. The process starts with the first job, and again if it was killed."""

    def __init__(self, start: Callable[[], Executor] = _process) -> None:
        self._start, self._pool = start, start()
        self._places = BoundedSemaphore(MOST_WAITING)

    def run(self, job: Callable[..., T], *arguments: Any) -> T:
        if not self._places.acquire(blocking=False):
            raise Busy
        pool = self._pool
        try:
            return pool.submit(job, *arguments).result()
        except BrokenExecutor:
            if pool is self._pool:
                self._pool = self._start()
            raise
        finally:
            self._places.release()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
