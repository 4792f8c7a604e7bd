"""The class list, from a registrar, a spreadsheet or a learning platform."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.files import read_bytes, read_text
from symbayes.tables.headings import roles, squeeze
from symbayes.tables.matching import clean_email, clean_number, number_damage
from symbayes.tables.records import Notice, Student
from symbayes.tables.sheets import is_workbook
from symbayes.tables.table import Row, Table, read_tables
from symbayes.wording import Language, Phrase, brief, phrase

MAX_NUMBER_LENGTH = 100
_CANVAS_NON_STUDENTS = {"pointspossible", "studenttest", "teststudent", "学生测试", "测试学生", "满分"}
_HAN = re.compile(r"[\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003134f]+")
_HAN_WORD = re.compile(rf"\b{_HAN.pattern}\b")


class Roster(NamedTuple):
    students: list[Student]
    notices: list[Notice]  # the rows that were left out


def read_roster(path: Path, lang: Language = "en") -> Roster:
    """Read the students of every sheet, in order. Where most have no number, an account stands for it."""
    tables, _ = read_tables(path, _score, "tables.no-roster-header", lang)
    for table in tables:
        _check_one_list(table)
    rows = [(student, table, row) for table in tables for row in table.rows if (student := _student(table, row))]
    if not (all(student.name.isascii() for student, _, _ in rows) or is_workbook(path)):
        _check_encoding(path, lang)
    numbered = 2 * sum(bool(squeeze(student.id)) for student, _, _ in rows) >= len(rows)
    if not numbered:
        rows = [(replace(one, id=one.id or one.login or one.email), table, row) for one, table, row in rows]
    seen: dict[str, tuple[Student, Table, Row]] = {}
    notices = []
    for (student, table, row), odd in zip(rows, _odd_ones([student for student, _, _ in rows]), strict=True):
        if odd and not (row.shifted and student.name and table.sheet.separator):
            shown = brief(" ".join(filter(None, row.cells)))
            notices.append(Notice("unread", "", "", phrase(odd, name=shown), row.place))
            continue
        if cause := _fault(student.id, row.shifted and bool(table.sheet.separator)):
            raise InputError(cause, row.place)
        first, first_table, first_row = seen.setdefault(student.id.casefold(), (student, table, row))
        same_on_another_sheet = first_table.place != table.place and student.name in (first.name, "")
        if first_row is not row and not same_on_another_sheet:
            raise InputError(phrase("tables.repeated-number", number=student.id, first=first_row.place), row.place)
    if not seen:
        raise InputError(phrase("tables.no-students"), path)
    return Roster([student for student, _, _ in seen.values()], notices)


def _check_encoding(path: Path, lang: Language) -> None:
    """Refuse a file whose encoding leaves a name in doubt, as a name or two in a list of ASCII can.

    谢强 in GBK is also лǿ in UTF-8, and Müller in Windows-1252 is also M黮ler in GBK.
    """
    text, content = read_text(path, lang), read_bytes(path)
    if _HAN_WORD.search(text):
        return
    # Much UTF-8 is valid GB18030 by chance, so only the narrower GB2312 casts doubt on it.
    chinese = content.decode("gb2312" if content.endswith(text.encode()) else "gb18030", "replace")
    if text == chinese or (_HAN_WORD.search(chinese) and "\ufffd" not in chinese):
        n, line = next((n, line) for n, line in enumerate(text.splitlines(), 1) if not line.isascii())
        raise InputError(phrase("tables.doubtful-encoding", line=brief(line)), f"{path}:{n}")


def _odd_ones(students: list[Student]) -> Iterator[str]:
    """For each row, yield the code of the reason why it is no student's, as with a title or a footer, or else ""."""
    shapes = [re.sub(r"[A-Za-z]+", "a", re.sub(r"\d+", "9", student.id)) for student in students]
    usual = max(Counter(shapes).items(), key=lambda pair: (bool(pair[0]) * pair[1], "9" in pair[0]), default=("", 0))[0]
    named = 2 * sum(bool(student.name) for student in students) > len(students)
    for student, shape in zip(students, shapes, strict=True):
        wordy = re.search(r"[\s:]", shape) or not ("9" in shape or (shape.isascii() and not usual.startswith("9")))
        unlike = shape != usual and not student.email and (wordy or (named and not student.name))
        yield "tables.missing-number" if not squeeze(shape) else "tables.odd-row" if unlike else ""


def _fault(number: str, shifted: bool) -> Phrase | None:
    if shifted:
        return phrase("tables.shifted")
    unfit = len(number) > MAX_NUMBER_LENGTH or not number.isprintable() or " " in number
    return number_damage(number) or (phrase("tables.not-a-number", number=brief(number)) if unfit else None)


def _score(header: Sequence[str]) -> int:
    found = roles(header)
    known = found.keys() & {"id", "canvas_id", "email"} or found.get("login", []) not in ([], found.get("name"))
    return sum(map(len, found.values())) if known else 0


def _check_one_list(table: Table) -> None:
    """Refuse a printed roster that sets two lists side by side, since reading one would lose half the class."""
    headings = [table.header[n] for n in table.roles.get("id", [])]
    columns = [n for n in table.roles.get("id", []) if squeeze(table.header[n]) == squeeze(headings[0])]
    if len(columns) > 1 and any(len({row.cells[n] for n in columns}) > 1 for row in table.rows):
        raise InputError(phrase("tables.two-number-columns", heading=headings[0]), table.place)


def _student(table: Table, row: Row) -> Student | None:
    """Return a row's student, or None if it names nobody, as the second line of a header does."""
    number = clean_number(table.get(row, "id" if "id" in table.roles else "canvas_id"))
    name = _name(table, row)
    login = clean_number(table.get(row, "login")) if table.roles.get("login") != table.roles.get("name") else ""
    email = clean_email(table.get(row, "email") or (login if "@" in login else ""))
    if not (number or name or email) or ("canvas_id" in table.roles and squeeze(name) in _CANVAS_NON_STUDENTS):
        return None
    canvas_id = clean_number(table.get(row, "canvas_id"))
    return Student(number, name, email, canvas_id, login, str(table.get(row, "section")))


def _name(table: Table, row: Row) -> str:
    """Return the whole name, from one column or two. In Chinese and Korean the family name comes first."""
    whole, first, last = (" ".join(table.get(row, role).split()) for role in ("name", "first", "last"))
    if whole and (first or not last):
        return whole
    first = first or whole  # "Name" beside "Surname" is the given name, unless it holds the surname too
    if _HAN.fullmatch(last + first):
        return first if whole.startswith(last) and len(whole) > 1 else last + first
    return first if last in whole.replace(",", " ").split() else f"{first} {last}".strip()
