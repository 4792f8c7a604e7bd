"""The files that staff take from the site: the responses, the gradebook files and a backup."""

import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile

from symbayes.course.folder import ClassFolder, record_path
from symbayes.jobs.parallel import Crew
from symbayes.tables.records import Notice, Submission
from symbayes.tables.writing import csv_bytes
from symbayes.web.classroom import Classroom
from symbayes.web.review import submissions, unmarked
from symbayes.web.typed import for_sheet
from symbayes.web.worker import Worker

GRADE_FILES = ("grades.xlsx", "grades.csv", "canvas.csv", "moodle.csv", "results.jsonl", "review.csv", "report.html")


def responses(room: Classroom) -> bytes:
    """The answers that count, as a sheet for ``symbayes grade``.

    One that was in time when it was sent stands, so its time is left out if the deadline has since been moved earlier.
    """
    rows = []
    for student, work in room.everyone().items():
        if work.last:
            time = None if room.over(student, work.last) else work.last.astimezone(room.rules.zone).isoformat(" ")
            answers = (for_sheet(part.text) for part in work.parts)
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
            works = room.everyone()
            files = self._worker.run(_graded, room.folder.path, submissions(works), list(unmarked(room, works)))
            self._last = state, files
        return files[name]


def _graded(path: Path, chosen: Mapping[str, Submission], notices: Sequence[Notice]) -> dict[str, bytes]:
    from symbayes.jobs.grade import grade_submissions

    with TemporaryDirectory() as out:
        grade_submissions(ClassFolder(path), chosen, notices, Path(out), False, Crew(1))
        return {name: Path(out, name).read_bytes() for name in GRADE_FILES}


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
