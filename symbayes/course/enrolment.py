"""Who is in a class: a roster, held against those who already have a paper."""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from symbayes.tables.matching import Directory
from symbayes.tables.records import Student


def enrol(known: Mapping[str, Student], roster: Sequence[Student]) -> list[Student]:
    """Return the roster under the ids that were issued, since a spreadsheet may have dropped their zeros.

    Someone who was enrolled by e-mail address or user name keeps that id. Details that the roster leaves
    empty stay as they were.
    """
    directory, listed = Directory(known.values()), {student.id for student in roster}
    students = []
    for student in roster:
        found = student.id if student.id in known else directory.find(student.id).student
        found = found or next(filter(known.__contains__, filter(None, (student.email, student.login))), "")
        if not found or (found != student.id and found in listed):
            students.append(student)
            continue
        listed.add(found)
        details = {key: value for key, value in asdict(student).items() if value and key != "id"}
        students.append(replace(known[found], **details))
    return students
