"""Files that the gradebooks of Canvas and Moodle import."""

import re
from collections.abc import Sequence

from symbayes.tables.records import Student
from symbayes.tables.writing import csv_bytes

_CANVAS_HEADER = ["Student", "ID", "SIS User ID", "SIS Login ID", "Section"]
# Canvas passes over a column or a row that holds one of these, but only with these capitals.
_CANVAS_RESERVED = re.compile(
    r"(Current|Final|Override) (Score|Points|Grade)|Points Possible|^(Student|ID|SIS \w+ ID|Section)$"
)


def canvas_gradebook(title: str, out_of: float, scores: Sequence[tuple[Student, float]]) -> bytes:
    """Return Canvas's file. ``ID`` is Canvas's own number or blank: a school's number could match another person."""
    rows = [["Points Possible", "", "", "", "", _score(out_of, out_of)]]
    for student, score in scores:
        name = _for_canvas(student.name or student.id)
        login = student.login or ("" if _number(student) else student.email)
        rows.append([name, student.canvas_id, _number(student), login, _line(student.section), _score(score, out_of)])
    return csv_bytes([*_CANVAS_HEADER, _for_canvas(title)], rows)


def moodle_gradebook(title: str, out_of: float, scores: Sequence[tuple[Student, float]]) -> bytes:
    """Return Moodle's file. Either of its first two columns can be mapped to Moodle's users."""
    rows = [[_number(student), student.email, _score(score, out_of)] for student, score in scores]
    return csv_bytes(["ID number", "Email address", _line(title)], rows)


def _number(student: Student) -> str:
    return "" if student.id == student.email else student.id


def _line(text: str) -> str:
    return " ".join(text.split())


def _for_canvas(text: str) -> str:
    return _CANVAS_RESERVED.sub(lambda found: found[0].lower(), _line(text))


def _score(score: float, out_of: float) -> str:
    """Return a plain decimal. One score above the maximum, if only by rounding, aborts Moodle's import."""
    return f"{min(score, out_of):.5f}".rstrip("0").rstrip(".")
