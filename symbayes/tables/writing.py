"""Tables that go out. Text stays text: a spreadsheet never runs a name or an answer, and none is a path."""

import csv
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from hashlib import sha256
from io import BytesIO, StringIO
from itertools import chain

Value = str | int | float | None

_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?%?", re.ASCII | re.IGNORECASE)
_RISKY = re.compile(r"'*\s*[-=+@－＝＋＠]")
_ARITHMETIC = re.compile(r"-[\w .,+\-*/^()<=>]+", re.ASCII)
_CALL = re.compile(r"([A-Za-z][\w.]*) *\(")
# Where the list separator is not the file's, Excel ignores our quotation marks and starts a cell at these places.
_INNER_CELL = re.compile(r'(?<=[;\t\r\n])(?="?(?:[=@]|[-+](?![\d./]+(?:[\s,;\])]|$))))')
_PLAIN_NAME = re.compile(r"(?!(?:con|prn|aux|nul|(?:com|lpt)\d)$)[^\W_][\w-]{0,59}", re.IGNORECASE)
_HARMLESS_CALLS = {"ln", "log", "exp", "sqrt", "abs", "Phi", "Q", "erf", "erfc", "sin", "cos", "tan", "atan"}


def guard(text: str) -> str:
    """Return the text in a form that a spreadsheet does not take for a formula.

    The guard is an apostrophe. Arithmetic that begins with a minus gets a space, so that it stays readable as
    mathematics; some importers trim spaces, so only text that could do no more than compute is let off with one.
    """
    if not _RISKY.match(text) or _PLAIN_NUMBER.fullmatch(text):
        return text
    harmless = _ARITHMETIC.fullmatch(text) and _HARMLESS_CALLS.issuperset(_CALL.findall(text))
    return f" {text}" if harmless else f"'{text}"


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text


def file_name(number: str) -> str:
    """Return a student number as the name of a file on any system. No two numbers of a roster share one."""
    if _PLAIN_NAME.fullmatch(number):
        return number
    return re.sub(r"\W+", "_", number)[:40] + "+" + sha256(number.encode()).hexdigest()[:10]


def _field(value: Value) -> str:
    if isinstance(value, str):
        return _INNER_CELL.sub(" ", guard(value.strip()))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Return a CSV file in UTF-8, with the byte-order mark that Excel needs to show Chinese."""
    text = StringIO()
    csv.writer(text).writerows([_field(value) for value in row] for row in chain([header], rows))
    return text.getvalue().encode("utf-8-sig", errors="replace")


def xlsx_bytes(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Return a workbook of one sheet. Strings go into cells formatted as text, which stay text when they are edited."""
    from xlsxwriter import Workbook

    content = BytesIO()
    with Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same rows make the same file
        sheet = book.add_worksheet()
        text = book.add_format({"num_format": "@"})
        sheet.set_column(0, len(header) - 1, 18, text)
        sheet.freeze_panes(1, 0)
        number = book.add_format({"num_format": "General"})
        for r, row in enumerate(chain([header], rows)):
            for c, value in enumerate(row):
                if isinstance(value, str):
                    sheet.write_string(r, c, value, text)
                elif value is not None:
                    sheet.write_number(r, c, value, number)
    return content.getvalue()
