"""A file of any kind as sheets of text. What it holds decides its kind, since registrars call anything ``.xls``."""

import csv
import re
import zlib
from collections.abc import Iterator
from datetime import date, time
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, PasswordError, SheetTypeEnum, SheetVisibleEnum

from symbayes.errors import InputError
from symbayes.files import MAX_BYTES, read_bytes
from symbayes.tables.markup import markup_tables
from symbayes.tables.writing import unguard
from symbayes.wording import phrase

MAX_CELLS = 20_000_000
MAX_UNPACKED = 500_000_000
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


class NumberCell(str):
    """The text of a cell that the spreadsheet held as a number."""


class FormulaCell(str):
    """The value of a formula cell. ``source`` is the formula, with its ``=``."""

    source: str


class Sheet(NamedTuple):
    """``rows[0]`` is the row that a spreadsheet numbers 1. Only delimited text has a ``separator``."""

    name: str
    rows: list[list[str]]
    separator: str = ""
    hidden: bool = False
    markup: bool = False


def tidy(text: str) -> str:
    """Return a cell without the white space, invisible marks and formula guard around it."""
    text = text.strip().strip("\ufeff\u200b\u200e\u200f\u202a\u202c\x1a\x00").strip()
    return unguard(text) if text.startswith("'") else text


def is_workbook(path: Path) -> bool:
    return read_bytes(path).startswith((_ZIP, _OLE))


def markup_sheets(text: str) -> list[Sheet]:
    tables = enumerate(markup_tables(text) if text.lstrip().startswith("<") else (), 1)
    return [Sheet(str(n), [list(map(tidy, row)) for row in rows], markup=True) for n, rows in tables]


def first_rows(text: str, separator: str, count: int) -> list[list[str]]:
    """Return the top of a text as it would split at ``separator``, which may be the wrong one."""
    return [[tidy(cell) for cell in row] for row, _ in islice(_records(text[:1_000_000], separator), count)]


def delimited_sheet(text: str, separator: str, path: Path) -> Sheet:
    rows: list[list[str]] = []
    for row, lines in _records(text, separator):
        if any("\n" in cell for cell in row) and not _well_quoted(lines, separator):
            raise InputError(phrase("tables.open-quote"), f"{path}:{len(rows) + 1}")
        rows.append([tidy(cell) for cell in row])
    return Sheet("", rows, separator)


def _records(text: str, separator: str) -> Iterator[tuple[list[str], list[str]]]:
    """Yield each row with the lines that it was read from."""
    csv.field_size_limit(MAX_BYTES)  # one pasted essay must not stop the class
    lines = StringIO(text.replace("\r\r\n", "\n"), newline=None).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    for row in reader:
        yield row, lines[start : reader.line_num]
        start = reader.line_num


def _well_quoted(lines: list[str], separator: str) -> bool:
    """Return whether a row spans lines on purpose, and not because a stray quotation mark swallowed the next rows."""
    try:
        next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def workbook_sheets(path: Path) -> list[Sheet]:
    content = read_bytes(path)
    try:
        has_formulas = content.startswith(_ZIP) and _has_formulas(content, path)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [
            Sheet(about.name, _values(book, about.name, path), hidden=about.visible != SheetVisibleEnum.Visible)
            for about in book.sheets_metadata
            if about.typ == SheetTypeEnum.WorkSheet
        ]
    except PasswordError:
        raise InputError(phrase("tables.password"), path) from None
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(phrase("tables.not-workbook", cause=error), path) from None
    if has_formulas:
        _add_formulas(content, sheets)
    return sheets


def _has_formulas(content: bytes, path: Path) -> bool:
    with ZipFile(BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED:
            raise InputError(phrase("files.too-large", limit=MAX_UNPACKED // 10**6), path)
        names = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
        return any(re.search(rb"</(?:\w+:)?f>", archive.read(name)) for name in names)


def _values(book: CalamineWorkbook, name: str, path: Path) -> list[list[str]]:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    last_row, last_column = sheet.end or (0, 0)
    if (last_row + 1) * (last_column + 1) > MAX_CELLS:
        raise InputError(phrase("tables.too-many-cells", limit=f"{MAX_CELLS:,}"), f"{path}[{name}]")
    return [[_text(value) for value in row] for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)]


def _text(value: object) -> str:
    match value:
        case str():
            return tidy(value)
        case bool():
            return str(value).upper()
        case int() | float():
            return NumberCell(f"{value:.15g}")
        case CellError():
            return value.value
        case date() | time():
            return value.isoformat()
    return str(value)


def _add_formulas(content: bytes, sheets: list[Sheet]) -> None:
    """Calamine gives values alone, and the value of a typed ``-x1+3`` is 3. The slower openpyxl gives the formulas."""
    from openpyxl import load_workbook

    book = load_workbook(BytesIO(content), read_only=True, keep_links=False)
    for sheet in sheets:
        cells = book[sheet.name]
        cells.reset_dimensions()
        for r, found in enumerate(cells.iter_rows()):
            for c in (c for c, cell in enumerate(found) if cell.data_type == "f"):
                sheet.rows.extend([] for _ in range(r + 1 - len(sheet.rows)))
                row = sheet.rows[r]
                row.extend([""] * (c + 1 - len(row)))
                formula = row[c] = FormulaCell(row[c])
                formula.source = str(getattr(found[c].value, "text", found[c].value))
