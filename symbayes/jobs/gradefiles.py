"""The files that a grading leaves."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
from msgspec import UNSET, UnsetType

from symbayes.course.folder import ClassFolder
from symbayes.course.results import Mark, Report, Result
from symbayes.documents.maths.unicode import phrase_text
from symbayes.documents.render import render
from symbayes.documents.report import report as report_document
from symbayes.errors import InputError
from symbayes.files import read_bytes
from symbayes.tables.gradebooks import canvas_gradebook, moodle_gradebook
from symbayes.tables.moodle import STRIPPED
from symbayes.tables.writing import Value, csv_bytes, xlsx_bytes
from symbayes.wording import phrase


class _Line(msgspec.Struct, gc=False):
    """One line of results.jsonl."""

    id: str
    part: str
    answer: str
    status: str
    points: float
    out_of: float
    mistake: str | None
    override: str | None = None
    penalty: float | UnsetType = UNSET
    version: str | UnsetType = UNSET


def earlier_marks(out: Path) -> dict[tuple[str, str], tuple[str, float]]:
    path = out / "results.jsonl"
    try:
        lines = msgspec.json.Decoder(_Line).decode_lines(read_bytes(path)) if path.exists() else []
    except msgspec.DecodeError:
        raise InputError(phrase("jobs.not-our-results"), path) from None
    return {(line.id, line.part): (line.status, line.points) for line in lines}


def grade_files(folder: ClassFolder, results: Sequence[Result], report: Report) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and content, one at a time."""
    lang = folder.rules.language
    names = {result.student.id: result.student.name for result in results}
    head = ["id", "name", "total", "out_of", *(part.id for part in folder.parts)]
    yield "grades.csv", csv_bytes(head, map(_row, results))
    yield "grades.xlsx", xlsx_bytes(head, map(_row, results))
    yield "results.jsonl", msgspec.json.Encoder().encode_lines(_line(r, mark) for r in results for mark in r.marks)
    # A gradebook leaves out those who sent nothing, or whose answers Moodle cut, so that nobody gets a zero unseen.
    whole = (r for r in results if not any(m.comment == STRIPPED and m.override is None for m in r.marks))
    scores = [(r.student, r.total) for r in whole if r.submitted or any(m.override is not None for m in r.marks)]
    yield "canvas.csv", canvas_gradebook(report.title, report.out_of, scores)
    yield "moodle.csv", moodle_gradebook(report.title, report.out_of, scores)
    review = (
        [n.kind, n.student, names.get(n.student), n.part, phrase_text(n.cause, lang), n.place] for n in report.review
    )
    yield "review.csv", csv_bytes(["kind", "id", "name", "part", "cause", "place"], review)
    changes = (
        (c.student, names[c.student], c.part, c.old_status, c.old_points, c.status, c.points) for c in report.changes
    )
    yield "changes.csv", csv_bytes(["id", "name", "part", "old_status", "old_points", "status", "points"], changes)
    yield "report.html", render(report_document(report, lang), "html")


def _row(result: Result) -> list[Value]:
    return [result.student.id, result.student.name, result.total, result.out_of, *(m.points for m in result.marks)]


def _line(result: Result, mark: Mark) -> _Line:
    marked = mark.part, mark.answer, mark.status, mark.points, mark.out_of, mark.mistake, mark.override
    return _Line(result.student.id, *marked, mark.penalty or UNSET, result.version or UNSET)
