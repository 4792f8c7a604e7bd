"""Long work, in batches, on every core."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from threading import Thread
from time import perf_counter
from typing import Any, NamedTuple, TypeVar

from symbayes.wording import Phrase

In = TypeVar("In")
Out = TypeVar("Out")
Progress = Callable[[Phrase, int, int], None]  # the task, how many items are done, and of how many

# Processes are started only for work that would take longer than this, in seconds.
WORTH_SHARING = 2.0
BATCH = 0.2  # seconds
_work: Callable[[Any], Iterable[Any]]


def all_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else min(os.cpu_count() or 1, 61)


def _forks() -> bool:
    """Return whether new processes start by forking. Asking must not fix the method for the caller's program."""
    return (multiprocessing.get_start_method(allow_none=True) or multiprocessing.get_all_start_methods()[0]) == "fork"


class Crew(NamedTuple):
    """Shares work among processes. By default it uses every core, unless that would run the caller's script again."""

    workers: int | None = None
    progress: Progress | None = None

    def map(self, task: Phrase, work: Callable[[Sequence[In]], Iterable[Out]], items: Sequence[In]) -> Iterator[Out]:
        """Yield the results of ``work``, in order. It takes a batch of items, and must be picklable."""
        for done, results in self._batches(work, items):
            yield from results
            if self.progress:
                self.progress(task, done, len(items))

    def _batches(
        self, work: Callable[[Sequence[In]], Iterable[Out]], items: Sequence[In]
    ) -> Iterator[tuple[int, list[Out]]]:
        workers = self.workers or (all_cores() if _forks() else 1)
        # Batches grow from one item. The first pays for imports, so it says nothing about the rest.
        done, size = 0, 1
        while done < len(items):
            start = perf_counter()
            results = list(work(items[done : done + size]))
            each = (perf_counter() - start) / size
            warm, done = done > 0, min(done + size, len(items))
            yield done, results
            fitting = max(1, int(BATCH / each))
            size = min(4 * size, fitting)
            if workers > 1 and warm and each * (len(items) - done) > WORTH_SHARING:
                yield from _shared(work, items, done, fitting, workers - 1)
                return


def _shared(
    work: Callable[[Sequence[In]], Iterable[Out]], items: Sequence[In], start: int, size: int, helpers: int
) -> Iterator[tuple[int, list[Out]]]:
    """Share batches with other processes. This one does a batch itself whenever they all have work in hand.

    Only a few batches are under way at a time, so that results do not pile up.
    """
    pool = ProcessPoolExecutor(helpers, initializer=_install, initargs=(work,))
    waiting: deque[tuple[int, Future[list[Out]]]] = deque()
    try:
        for first in range(start, len(items), size):
            batch = items[first : first + size]
            if sum(not results.done() for _, results in waiting) < 2 * helpers:
                results = pool.submit(_run, batch)
            else:
                results = Future()
                results.set_result(list(work(batch)))
            waiting.append((first + len(batch), results))
            while waiting and (waiting[0][1].done() or len(waiting) > 8 * helpers or first + size >= len(items)):
                done, results = waiting.popleft()
                yield done, results.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _install(work: Callable[[Any], Iterable[Any]]) -> None:
    global _work
    _work = work
    attach()


def attach() -> None:
    """Make a child process leave Ctrl-C to its parent, and end when the parent does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot send its workers home."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(batch: Sequence[Any]) -> list[Any]:
    return list(_work(batch))
