"""An answer cell: what the student typed, or the sign that a spreadsheet has changed it."""

import re

from symbayes.tables.markup import markup_tables
from symbayes.tables.records import Cell
from symbayes.tables.sheets import FormulaCell, NumberCell, tidy
from symbayes.wording import Phrase, brief, phrase

BLANK = Cell("")
_NO_ANSWER = re.compile(r"-?|[(（](空|跳过|empty|skipped|no answer)[)）]|未作答|未填写|<unanswered>", re.IGNORECASE)
_ESSAY = re.compile(r"<(p|div|span)\b[^<>]*>.*</(p|div|span)>", re.DOTALL)
COMMA_DECIMAL = re.compile(r"[-+]?\d+,\d+(?:e[-+]?\d+)?%?", re.IGNORECASE)

_DAY = r"(?:0?[1-9]|[12]\d|3[01])"
_YEAR = r"(?:19|20)\d\d"
_MONTH = (
    r"(?:janv?|feb|f[eé]vr?|ene|mars?|mär|mrz|apr|avr|abr|ma[yi]|jun|jul|jui[nl]|aug|ago|août|sept?|o[ck]t|nov"
    r"|d[eéi][czs]|(?:jan|febr)uary|march|april|june|july|august|(?:septem|octo|novem|decem)ber)\.?"
)
_CLOCK = r"\d+:\d\d(?::\d\d(?:\.\d+)?)?(?:\s?[ap]m)?"
_DATES = (
    rf"{_DAY}[-/. ]*{_MONTH}(?:[-/., ]+\d{{2,4}})?",  # 11-Sep
    rf"{_MONTH}[-/. ]+\d{{1,4}}(?:[-/, ]+\d{{2,4}})?",  # Sep-11
    r"(?:\d{2,4}\s?年\s?)?\d\d?\s?月(?:\s?\d\d?\s?日)?|[一二三四五六七八九十]{1,2}月-\d\d|\d\d?-\d\d?月",
    rf"{_YEAR}(?P<a>[-/.]){_DAY}(?P=a){_DAY}",
    rf"{_DAY}(?P<b>[-/.]){_DAY}(?P=b)(?:{_YEAR}|[23]\d)",
)
_DAMAGE = re.compile(
    rf"(?P<date>(?:{'|'.join(_DATES)})(?:[ T]+{_CLOCK})?|(?:\d+ days?, )?{_CLOCK})"
    r"|(?P<error>#[^\s#]{1,15}[!?]|#N/?[AVD]|#{3,}|Err:\d{3}|错误:\d{3})"
    r"|(?P<truth>(?-i:TRUE|FALSE))",
    re.IGNORECASE,
)


def damage(text: str) -> Phrase | None:
    found = _DAMAGE.fullmatch(text)
    return phrase(f"tables.became-{found.lastgroup}", text=brief(text)) if found else None


def answer_cell(text: str) -> Cell:
    if isinstance(text, NumberCell):
        return Cell(str(text), numeric=True)
    if isinstance(text, FormulaCell):
        # Staff's formulas reach into other sheets or handle text. Any other is an answer that the spreadsheet ran.
        text = str(text) if text and re.search(r'[!"$]', text.source) else text.source
    if _ESSAY.fullmatch(text):  # typed into a rich-text box
        text = tidy(markup_tables(f"<table><tr><td>{text}")[0][0][0].replace("\xa0", " "))
    if text.startswith("="):
        text = text[2:-1] if re.fullmatch(r'=".*"', text) else text[1:].lstrip() or text
    if _NO_ANSWER.fullmatch(text):
        return BLANK
    return Cell(text.replace("┋", ", "), damage(text))


def agreed(cells: list[Cell]) -> Cell:
    """Return the one answer among several given for a part."""
    given = {cell.text: cell for cell in cells if cell.text}
    if len(given) > 1:
        return Cell(" | ".join(given), phrase("tables.two-answers"))
    return next(iter(given.values()), BLANK)
