"""Finding the tables in a file: the sheet, the separator, the header under any titles, and the rows that hold data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.files import read_text
from symbayes.tables import sheets
from symbayes.tables.headings import Role, Roles, roles, squeeze
from symbayes.tables.sheets import FormulaCell, Sheet
from symbayes.wording import Language, brief, phrase

HEADER_ROWS = 30
SEPARATORS = ",;\t|，；"
_SUMMARY = re.compile(
    r"((grand )?totals?|(overall |group )?average|合计|总计|总人数|总?平均分?|共计?)"
    r"[\s:：]*(\d+\s*(人|名|条|students|rows)?)?"
    r"|#\s.*|(制表|打印|导出)(人|时间|日期).*|(generated|printed|exported)\b[ :].*\d.*|(备?注|notes?)[:：].*",
    re.IGNORECASE | re.DOTALL,
)

# How many of a row's cells are headings that the caller knows; 0 if the row cannot be the header.
Score = Callable[[Sequence[str]], int]


class Row(NamedTuple):
    """``cells`` reaches at least to the header's end. A ``shifted`` row has more cells than the header."""

    place: str
    cells: list[str]
    shifted: bool


class Table(NamedTuple):
    place: str
    sheet: Sheet
    header: list[str]
    roles: Roles
    rows: list[Row]

    def get(self, row: Row, role: Role) -> str:
        """Return the row's cell in the likeliest column for the role, if there is such a column."""
        return row.cells[self.roles[role][0]] if role in self.roles else ""


def read_tables(path: Path, score: Score, refusal: str, lang: Language) -> tuple[list[Table], list[str]]:
    """Return the file's tables, and the places of the sheets that hold something else.

    ``refusal`` is the code of the message for a file without any.
    """
    found = [sheet for sheet in _read_sheets(path, score, lang) if any(map(any, sheet.rows))]
    if not found:
        raise InputError(phrase("tables.empty"), path)
    tables: list[Table] = []
    others = []
    for sheet in found:
        place = f"{path}[{sheet.name}]" if len(found) > 1 else str(path)
        best, top = _best_header(sheet.rows, score)
        if best and not (sheet.hidden and len(found) > 1):
            tables += _split(sheet, top, place)
        else:
            others.append(place)
    if not tables:
        tops = (row for sheet in found for row in sheet.rows[:HEADER_ROWS])
        fullest = max(tops, key=lambda row: sum(map(bool, row)))
        raise InputError(phrase(refusal, found=brief(", ".join(filter(None, fullest)), 200)), path)
    return tables, others


def _read_sheets(path: Path, score: Score, lang: Language) -> list[Sheet]:
    if sheets.is_workbook(path):
        return sheets.workbook_sheets(path)
    text = read_text(path, lang)

    def merit(separator: str) -> tuple[int, int]:
        rows = sheets.first_rows(text, separator, HEADER_ROWS)
        best, top = _best_header(rows, score)
        return best, len(rows[top]) if rows else 0

    return sheets.markup_sheets(text) or [sheets.delimited_sheet(text, max(SEPARATORS, key=merit), path)]


def _best_header(rows: list[list[str]], score: Score) -> tuple[int, int]:
    """Return the best score among the top rows, and the first row that has it."""
    scores = [score(row) for row in rows[:HEADER_ROWS]] or [0]
    return max(scores), scores.index(max(scores))


def _split(sheet: Sheet, top: int, place: str) -> Iterator[Table]:
    """A header that comes again, as on a new page or in files pasted together, starts a new table."""
    headings = set(sheet.rows[top]) - {""}
    starts = [n for n in range(top, len(sheet.rows)) if set(sheet.rows[n]) - {""} == headings]
    for start, end in zip(starts, [*starts[1:], len(sheet.rows)], strict=True):
        header = sheet.rows[start]
        body = {n + 1: sheet.rows[n] for n in range(start + 1, end) if _holds_data(sheet.rows[n])}
        named = max(n for n, heading in enumerate(header, 1) if heading)
        lengths = Counter(map(len, body.values()))
        # Some programs end every row but the header with a separator.
        usual = max([len(header), *(length for length, count in lengths.items() if count > len(body) / 2)])
        rows = [
            Row(f"{place}:{n}", cells + [""] * (named - len(cells)), _shifted(cells, named, usual, sheet.separator))
            for n, cells in body.items()
        ]
        yield Table(place, sheet, header, roles(header), rows)


def _holds_data(cells: list[str]) -> bool:
    """Return whether a row is none of an empty row, a ruled line, a comment and a total."""
    first = next(filter(None, cells), "")
    if not first:
        return any(isinstance(cell, FormulaCell) for cell in cells)
    if _SUMMARY.fullmatch(first):
        return False
    return bool(squeeze(first)) or any(cell.strip("-=_:` ") for cell in cells)


def _shifted(cells: list[str], named: int, usual: int, separator: str) -> bool:
    """An unquoted separator may push only an empty last cell over the edge, so a row's length counts too."""
    if any(cells[named:]):
        return True
    if not separator or len(cells) <= named:
        return False
    return len(cells) > usual or (separator != "\t" and _splits_bracket(cells))


def _splits_bracket(cells: list[str]) -> bool:
    """Return whether a bracket opens in one cell and closes in another."""
    depths = [sum(map(cell.count, "([{")) - sum(map(cell.count, ")]}")) for cell in cells]
    return any(depths) and not sum(depths)
