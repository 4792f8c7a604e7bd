"""The class list, from a registrar, a spreadsheet or a learning platform."""

import re
from collections.abc import Sequence
from pathlib import Path

from symbayes.errors import InputError
from symbayes.tables.headings import roles, squeeze
from symbayes.tables.matching import clean_email, clean_number, number_damage
from symbayes.tables.records import Student
from symbayes.tables.table import Row, Table, read_tables
from symbayes.wording import brief, phrase

MAX_NUMBER_LENGTH = 100
_CANVAS_NON_STUDENTS = {"pointspossible", "studenttest", "teststudent", "学生测试", "测试学生", "满分"}
_HAN = re.compile(r"[\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f]+")


def read_roster(path: Path) -> list[Student]:
    """The students of every sheet that has a column of student numbers, in order."""
    tables, _ = read_tables(path, _score, "tables.no-roster-header")
    seen: dict[str, tuple[Student, Table, Row]] = {}
    for table in tables:
        _check_one_list(table)
        for row in table.rows:
            if (student := _student(table, row)) is None:
                continue
            first, first_table, first_row = seen.setdefault(student.id.casefold(), (student, table, row))
            same_on_another_sheet = first_table.place != table.place and student.name in (first.name, "")
            if first_row is not row and not same_on_another_sheet:
                raise InputError(phrase("tables.repeated-number", number=student.id, first=first_row.place), row.place)
    if not seen:
        raise InputError(phrase("tables.no-students"), path)
    return [student for student, _, _ in seen.values()]


def _score(header: Sequence[str]) -> int:
    found = roles(header)
    return sum(map(len, found.values())) if found.keys() & {"id", "canvas_id"} else 0


def _check_one_list(table: Table) -> None:
    """Printed rosters set two lists side by side, and reading one would lose half the class."""
    headings = [table.header[n] for n in table.roles.get("id", [])]
    columns = [n for n in table.roles.get("id", []) if squeeze(table.header[n]) == squeeze(headings[0])]
    if len(columns) > 1 and any(len({row.cells[n] for n in columns}) > 1 for row in table.rows):
        raise InputError(phrase("tables.two-number-columns", heading=headings[0]), table.place)


def _student(table: Table, row: Row) -> Student | None:
    """None for a row that names nobody, such as the second line of a header."""
    number = clean_number(table.get(row, "id" if "id" in table.roles else "canvas_id"))
    name = _name(table, row)
    login = table.get(row, "login") if table.roles.get("login") != table.roles.get("name") else ""
    email = clean_email(table.get(row, "email") or (login if "@" in login else ""))
    if not (number or name or email) or ("canvas_id" in table.roles and squeeze(name) in _CANVAS_NON_STUDENTS):
        return None
    if row.shifted and table.sheet.separator:
        raise InputError(phrase("tables.shifted"), row.place)
    if not squeeze(number):
        raise InputError(phrase("tables.missing-number", name=brief(name or email or number)), row.place)
    if cause := number_damage(number):
        raise InputError(cause, row.place)
    if len(number) > MAX_NUMBER_LENGTH or not number.isprintable() or " " in number:
        raise InputError(phrase("tables.not-a-number", number=brief(number)), row.place)
    canvas_id = clean_number(table.get(row, "canvas_id"))
    return Student(number, name, email, canvas_id, str(login), str(table.get(row, "section")))


def _name(table: Table, row: Row) -> str:
    """The whole name, from one column or two. In Chinese and Korean the family name comes first."""
    whole, first, last = (" ".join(table.get(row, role).split()) for role in ("name", "first", "last"))
    if whole and (first or not last):
        return whole
    first = first or whole  # "Name" beside "Surname" is the given name, unless it holds the surname too
    if _HAN.fullmatch(last + first):
        return first if whole.startswith(last) and len(whole) > 1 else last + first
    return first if last in whole.replace(",", " ").split() else f"{first} {last}".strip()
