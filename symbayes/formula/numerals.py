"""Exact numbers that are written in several parts: 3½, and a decimal whose last digits recur."""

import re
from fractions import Fraction
from unicodedata import numeric

from symbayes.formula.tree import Div, Expr, number

VULGAR = "¼½¾⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"

_DOTTED = r"(?:\\dot *\{\d\}|\\dot *\d|\d\u0307)"
_RECURRING = re.compile(
    r"(\d{1,9})\.(\d{0,20}?)"
    rf"(\\(?:overline|bar) *\{{\d{{1,20}}\}}|(?:\d\u0305){{1,20}}|{_DOTTED}(?:\d{{0,20}}?{_DOTTED})?)"
)
# Before another factor, 2\frac12 is a product; and between brackets, 3 1/2 may be two entries.
_MIXED = re.compile(
    rf"([1-9]\d{{0,8}})(?: *([{VULGAR}])| *\\[dt]?frac *(\d|\{{\d{{1,9}}\}}) *(\d|\{{\d{{1,9}}\}})"
    r"|(?: +|又)(\d{1,9})/(\d{1,9})(?= *(?:$|[<>=≤≥])))"
    r"(?= *(?:$|[-+%<>=≈≤≥,;)\]}&\n或且]|or|and|\\(?:[\\}]|end|rbrace|[lg][eqt]|approx)))"
)
GOES_ON = rf" *[{VULGAR}\u0305\u0307]| *\\(?:[dt]?frac|overline|bar|dot)|(?: +|又)\d+/"  # After the first digits.


def vulgar(sign: str) -> Fraction:
    return Fraction(numeric(sign)).limit_denominator(10)


def quotient(value: Fraction) -> Expr:
    return Div(number(value.numerator), number(value.denominator))


def in_parts(text: str, start: int, begins_term: bool) -> tuple[Expr, int] | None:
    """Return the number that starts here, and where it ends."""
    if found := _RECURRING.match(text, start):
        whole, fixed, period = found[1], found[2], re.sub(r"\D", "", found[3])
        endless = int(whole + fixed) + Fraction(int(period), 10 ** len(period) - 1)
        return quotient(endless / 10 ** len(fixed)), found.end()
    if begins_term and (found := _MIXED.match(text, start)):
        whole, *rest = (part.strip("{}") for part in found.groups() if part)
        top, bottom = vulgar(rest[0]).as_integer_ratio() if found[2] else map(int, rest)
        if 0 < top < bottom:
            return quotient(int(whole) + Fraction(top, bottom)), found.end()
    return None
