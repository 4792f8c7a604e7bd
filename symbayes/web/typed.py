"""From a form's field to the answer that is marked, and back into a response sheet."""

import re

from symbayes.tables.cells import COMMA_DECIMAL, answer_cell, damage
from symbayes.tables.moodle import gaps
from symbayes.tables.records import Cell

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def cleaned(field: str) -> str:
    """Return a field's text without control characters, or "" where a response sheet would hold it as no answer."""
    text = _CONTROL.sub(" ", re.sub(r"\r\n?", "\n", field)).strip()
    return text if cell(text).text else ""


def cell(text: str) -> Cell:
    """Return the cell that ``symbayes grade`` would read from a sheet that no spreadsheet has damaged."""
    return Cell(answer_cell(text).text)


def for_sheet(text: str) -> str:
    """Return an answer for a sheet. One that looks like a date or a Cloze cell goes in dollars, which marking skips."""
    marked = cell(text).text
    return f"${marked}$" if damage(marked) or COMMA_DECIMAL.fullmatch(marked) or gaps(marked) != [marked] else text
