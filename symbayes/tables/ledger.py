"""The small files that staff keep by hand and the site adds to: overrides and extensions."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.tables.headings import Role, roles
from symbayes.tables.matching import Directory
from symbayes.tables.records import Student
from symbayes.tables.sheets import is_workbook
from symbayes.tables.table import Row, Table, read_tables
from symbayes.wording import Language, phrase


def read_ledger(
    path: Path, students: Sequence[Student], columns: Sequence[Role], lang: Language
) -> Iterator[tuple[str, dict[Role, str], str]]:
    """Return each row's student, its cells in ``columns`` with its reason, and its place.

    A missing file has no rows.
    """
    directory = Directory(students)
    for table in _tables(path, columns, lang):
        for row in table.rows:
            reason = _reason(table, row)
            match = directory.find(table.get(row, "id"), table.get(row, "email"), table.get(row, "login"))
            if match.remark:
                raise InputError(match.remark, row.place)
            yield match.student, {role: table.get(row, role) for role in columns} | {"reason": reason}, row.place


def _tables(path: Path, columns: Sequence[Role], lang: Language) -> list[Table]:
    if not path.exists() or not (is_workbook(path) or read_text(path).strip()):
        return []
    return read_tables(path, partial(_score, columns), f"tables.no-{columns[0]}-header", lang)[0]


def _score(columns: Sequence[Role], header: Sequence[str]) -> int:
    found = roles(header)
    return len(found) if found.keys() >= set(columns) and found.keys() & {"id", "email", "login"} else 0


def _reason(table: Table, row: Row) -> str:
    """A reason in the last column may hold unquoted commas, unless it could be the tail of a number such as 7,5."""
    reason = str(table.get(row, "reason"))
    if not row.shifted:
        return reason
    if "reason" not in table.roles or any(table.header[table.roles["reason"][0] + 1 :]) or reason[:1].isdigit():
        raise InputError(phrase("tables.shifted"), row.place)
    return ", ".join(filter(None, row.cells[table.roles["reason"][0] :]))
