"""What Gradescope hands the autograder: who sent which files, when, and what they sent before."""

from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.tables.answerfile import AnswerFile, read_answers
from symbayes.tables.cells import agreed
from symbayes.tables.records import Cell, Notice, PartName, Submission
from symbayes.tables.responses import TEXTS, handed_in
from symbayes.wording import Language, phrase

# Far more than the longest answer that can be read, so a cut one is still refused as too long.
KEPT_LENGTH = 100_000
LOST = phrase("exports.lost-submission")


class Dates(Struct, frozen=True):
    due_date: datetime | None = None
    late_due_date: datetime | None = None


class User(Struct, frozen=True):
    email: str | None = None
    sid: str | int | None = None
    assignment: Dates | None = None  # with any extension that was granted in Gradescope


class Earlier(Struct, frozen=True):
    submission_time: datetime
    results: dict[str, Any] | None = None


class Metadata(Struct, frozen=True):
    created_at: datetime | None = None
    assignment: Dates = field(default_factory=Dates)
    users: list[User] | None = None
    previous_submissions: list[Earlier] | None = None


def read_files(folder: Path, parts: Sequence[PartName], lang: Language) -> AnswerFile:
    """Read all the submitted files as one."""
    files, notices = [], []
    for path in handed_in(folder):
        place = path.relative_to(folder).as_posix()
        try:
            if path.suffix.lower() not in TEXTS or path.is_symlink():
                raise InputError(phrase("exports.not-text"))
            written = read_answers(read_text(path, lang), parts, place)
            if not written.answers:
                raise InputError(phrase("exports.no-answers"))
        except InputError as error:
            notices.append(Notice("unread", "", "", error.cause, place))
        else:
            files.append(written)
            notices += written.notices
    given = {part.id: [file.answers[part.id] for file in files if part.id in file.answers] for part in parts}
    cells = {part: agreed(found) for part, found in given.items() if found}
    answers = {part: Cell(cell.text[:KEPT_LENGTH], cell.damage) for part, cell in cells.items()}
    return AnswerFile(next((file.student for file in files if file.student), ""), answers, notices)


def history(metadata: Metadata, answers: dict[str, Cell], parts: Sequence[PartName]) -> list[Submission]:
    """Return every submission so far, numbered in ``place``, with this one last.

    Gradescope passes on only the newest result, so each result carries the answers of all before it. Those of a run
    that failed are LOST.
    """
    rows: list[Submission] = []
    for earlier in sorted(metadata.previous_submissions or [], key=lambda earlier: earlier.submission_time):
        if carried := ((earlier.results or {}).get("extra_data") or {}).get("submissions"):
            rows = msgspec.convert(carried, list[Submission])
        else:
            lost = {part.id: Cell("?", LOST) for part in parts}
            rows.append(Submission("", earlier.submission_time, lost, str(len(rows) + 1)))
    return [*rows, Submission("", metadata.created_at, answers, str(len(rows) + 1))]
