"""What staff take from the site: the review list, the responses, the gradebook files, a regrade and a backup."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from datetime import datetime
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from symbayes.course.folder import ClassFolder, record_path
from symbayes.course.grading import for_review
from symbayes.course.results import Change
from symbayes.course.summary import changes
from symbayes.jobs.parallel import Crew
from symbayes.tables.records import Notice, Submission
from symbayes.tables.table import brief
from symbayes.tables.writing import csv_bytes
from symbayes.web.attempts import Progress
from symbayes.web.classroom import Classroom, Work
from symbayes.web.store import Logged, Scores
from symbayes.web.typed import cell, for_sheet
from symbayes.web.worker import Worker
from symbayes.wording import phrase

GRADE_FILES = ("grades.csv", "canvas.csv", "moodle.csv", "results.jsonl", "review.csv", "report.html")
Works = Mapping[str, Work]


def everyone(room: Classroom) -> dict[str, Work]:
    return {student: room.work(student) for student in room.folder.students}


def _parts(work: Work) -> Iterator[Progress]:
    return (part for standing in work.standings for part in standing.parts)


def _submissions(works: Works) -> dict[str, Submission]:
    return {
        student: Submission(student, work.last, {part.mark.part: cell(part.text) for part in _parts(work)}, "")
        for student, work in works.items()
        if work.last
    }


def _unmarked(room: Classroom, works: Works) -> Iterator[Notice]:
    """What a student sent and the answers that count do not show."""
    for student, turn in room.store.late():
        lost = [
            f"{part.mark.part} = {brief(text, 200)}"
            for part in (_parts(works[student]) if student in works else ())
            if (text := turn.answers.get(part.mark.part)) and part.mark.override is None
            if all(sent.text != text or sent.time < turn.time for sent in part.sent)
        ]
        if lost:
            time = f"{turn.time.astimezone(room.rules.zone):%Y-%m-%d %H:%M:%S}"
            yield Notice("late", student, "", phrase("web.late", time=time, answers="; ".join(lost)), "")
    for student, work in works.items():
        for part in _parts(work):
            mark, unread = part.mark, part.unread
            if unread and mark.status != "invalid" and mark.override is None and mark.points < mark.out_of:
                cause = phrase("web.last-unread", answer=brief(unread.text, 200), cause=unread.cause)
                yield Notice("invalid", student, mark.part, cause, "")


def review(room: Classroom, works: Works, now: datetime) -> list[Notice]:
    """Nobody is missing before their deadline."""
    chosen, found = _submissions(works), list(_unmarked(room, works))
    for student, work in works.items():
        if student in chosen or room.over(student, now):
            found += for_review(room.result(student, work), chosen.get(student))
    return found


def responses(room: Classroom) -> bytes:
    """The answers that count, as a sheet for ``symbayes grade``.

    One that was in time when it was sent stands, so its time is left out if the deadline has since been moved earlier.
    """
    rows = []
    for student, work in everyone(room).items():
        if work.last:
            time = None if room.over(student, work.last) else work.last.astimezone(room.rules.zone).isoformat(" ")
            answers = (for_sheet(part.text) for part in _parts(work))
            rows.append([student, room.folder.students[student].name, time, *answers])
    return csv_bytes(["id", "name", "time", *(part.id for part in room.folder.parts)], rows)


class Gradebook:
    """The files of ``symbayes grade`` for the answers as they are now, made again only when something has changed."""

    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._last: tuple[object, dict[str, bytes]] = None, {}

    def file(self, room: Classroom, name: str) -> bytes:
        state, (made_in, files) = (room, room.store.size()), self._last
        if state != made_in:
            works = everyone(room)
            files = self._worker.run(_graded, room.folder.path, _submissions(works), list(_unmarked(room, works)))
            self._last = state, files
        return files[name]


def _graded(path: Path, chosen: Mapping[str, Submission], notices: Sequence[Notice]) -> dict[str, bytes]:
    from symbayes.jobs.grade import grade_submissions

    with TemporaryDirectory() as out:
        grade_submissions(ClassFolder(path), chosen, notices, Path(out), False, Crew(1))
        return {name: Path(out, name).read_bytes() for name in GRADE_FILES}


def regrade(room: Classroom, now: datetime) -> list[Change]:
    """Hold every mark against the one last recorded for the same answers, and log those that differ."""
    found: list[Change] = []
    marks: list[tuple[str, int, Scores]] = []
    for student, work in everyone(room).items():
        earlier: dict[tuple[str, str], tuple[str, float]] = {}
        for name, (number, scores) in room.store.recorded(student, work.turns).items():
            if name in room.issue.places and scores != (fresh := work.standings[room.issue.places[name]].scores):
                earlier |= {(student, part): score for part, score in scores.items()}
                marks.append((student, number, fresh))
        found += changes([room.result(student, work)], earlier)
    entries = [Logged(now, "changed", change.student, _details(change)) for change in found]
    room.store.record(marks, [*entries, Logged(now, "regraded", "", {"count": str(len(found))})])
    return found


def _details(change: Change) -> dict[str, str]:
    return {"part": change.part, "old": f"{change.old_points:g}", "new": f"{change.points:g}"}


def backup(room: Classroom) -> bytes:
    """A zip that unpacks to a class folder. Each database is copied whole, between two of its transactions."""
    content, folder = BytesIO(), room.folder
    with TemporaryDirectory() as scratch, ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for path in (room.store.path, record_path(folder.path)):
            with closing(sqlite3.connect(path, timeout=30)) as db:
                db.execute("VACUUM INTO ?", (str(Path(scratch, path.name)),))
            archive.write(Path(scratch, path.name), f"staff/{path.name}")
        for path in filter(Path.exists, (folder.overrides, folder.extensions)):
            archive.write(path, f"staff/{path.name}")
    return content.getvalue()
