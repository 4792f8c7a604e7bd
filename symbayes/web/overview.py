"""The staff's live table. It needs every student's marks, so the worker makes it and submissions do not wait."""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symbayes.web.classroom import Classroom, Watch
from symbayes.web.review import review
from symbayes.web.worker import Worker


class Line(NamedTuple):
    """One student. ``statuses`` has those of each problem's parts."""

    points: float
    last: datetime | None
    statuses: list[tuple[str, ...]]
    complete: bool


class Overview(NamedTuple):
    lines: dict[str, Line]
    to_review: int


def overview(room: Classroom, worker: Worker, now: datetime) -> Overview:
    """While a file of staff's is unreadable, only this process may know its last readable state."""
    return _of(room, now) if room.faults else worker.run(_in_worker, room.folder.path, now)


_watch = cache(Watch)


def _in_worker(path: Path, now: datetime) -> Overview:
    return _of(_watch(path).current(), now)


def _of(room: Classroom, now: datetime) -> Overview:
    works = room.everyone()
    lines = {
        student: Line(
            work.points,
            work.last,
            [standing.statuses for standing in work.standings],
            all(part.answered for part in work.parts),
        )
        for student, work in works.items()
    }
    return Overview(lines, len(review(room, works, now)))
