"""What a typed number may stand for.

A decimal in a formula becomes a name that spells it: ``#0.818`` in an answer, ``~0.158655`` in a key. So its digits
survive expansion, and the formula can be worked out again with the number moved to either end of its rounding.
"""

from collections.abc import Collection
from fractions import Fraction
from functools import lru_cache
from math import isclose
from typing import Any

from msgspec import Struct

from symbayes.derivation.rounding import DIGITS
from symbayes.formula.numeric import evaluate
from symbayes.formula.reals import as_double
from symbayes.formula.survey import survey
from symbayes.formula.tokens import numeral
from symbayes.formula.tree import Add, Const, Div, Expr, Name, Neg, Num, Pow, rebuild, walk

TYPED, KEYED = "#", "~"
CLOSE = 1.0001e-4  # Within one part in 10,000 of the true value, whichever is the larger.
ZERO_TOLERANCE = 1e-9
KEY_DIGITS = 5  # A key's decimal with this many digits is taken as rounded, and a shorter one as exact.
KEY_ACCURACY = 1e-9  # What is trusted of a key that was found numerically.
_HALF, _WHOLE = 0.5 + 1e-9, 1 - 1e-6  # A half rounds either way; 1.39 is no cut of 1.4.

# How far below and above a number's size the true size may lie, as shares of it.
Reach = tuple[float, float]
Stretch = tuple[Any, Any]


class Rounded(Struct, frozen=True, gc=False):
    """A typed decimal. Its ``tight`` reach earns full marks, and its ``loose`` one agrees to too few digits."""

    value: Fraction
    digits: int
    exponent: int
    tight: Reach
    loose: Reach


@lru_cache(maxsize=4096)
def rounded(name: str) -> Rounded:
    """Return what the number that this name spells may stand for."""
    name, _, share = name.partition("±")
    mantissa, _, power = name[1:].lower().partition("e")
    figures = mantissa.replace(".", "").lstrip("0") or "0"
    exponent = int(power or 0) - len(mantissa.partition(".")[2])
    digits, unit = len(figures), 1 / (float(figures) or 1)
    whole = name[1:].isdigit()
    last_digit = (_HALF * unit, _WHOLE * unit)
    if name[0] == KEYED:
        tight = loose = (max(_HALF * unit, KEY_ACCURACY, float(share or 0)),) * 2
    elif whole and digits >= DIGITS:
        tight = loose = last_digit
    else:
        # Last zeros may be left off, so 0.91 is 0.910. Two digits that agree earn half, and one earns nothing.
        padding = 10 ** max(0, DIGITS - digits)
        tight = max(last_digit[0] / padding, CLOSE), max(last_digit[1] / padding, CLOSE)
        loose = tight if digits != DIGITS - 1 else (_HALF * unit,) * 2 if whole else last_digit
    return Rounded(numeral(name[1:]).value, digits, exponent, tight, loose)


def uncertain(value: float, share: float) -> Expr:
    """Return a number of a key for which any value within this share of it is right."""
    name = Name(f"{KEYED}{abs(value):.12e}±{share:.6f}")
    return name if value > 0 else Neg(name)


def marked(tree: Expr, sign: str = TYPED, exact: Collection[Fraction] = ()) -> Expr:
    """Return the tree with a name for each decimal that may have been rounded."""

    def mark(node: Expr) -> Expr:
        if type(node) is Num:
            text = node.text.removeprefix("-")
            if not text or not node.value or node.value in exact or (sign == KEYED and _is_short(text)):
                return node
            return Name(sign + text) if text == node.text else Neg(Name(sign + text))
        if type(node) is Name:
            return node
        if type(node) is Pow and type(power := node.exponent) is Num and type(node.base) not in (Num, Const):
            return Pow(mark(node.base), power if power.value.denominator <= 2 else mark(power))
        return rebuild(node, mark)

    return mark(tree) if type(tree) is Num or survey(tree).decimals else tree


def given_bases(answer: Expr, key: Expr) -> list[Fraction]:
    """Return the decimals that the answer raises to a power and that the key holds exactly.

    Those are the problem's own numbers. Were 0.999 taken as rounded, 0.999^49 would pass for (999/1000)^50.
    """
    if type(answer) is Num or not (held := survey(answer)).decimals or Pow not in held.sorts:
        return []
    bases = [node.base.value for node in held.nodes if type(node) is Pow and type(node.base) is Num and node.base.text]
    rational = (node for node in survey(key).nodes if {Num, Div, Add, Neg}.issuperset(map(type, walk(node))))
    given = {evaluate(node) for node in rational} if bases else set()
    return [base for base in bases if any(isclose(as_double(base), value, rel_tol=1e-13) for value in given)]


def _is_short(text: str) -> bool:
    return len(text.lower().partition("e")[0].replace(".", "").strip("0")) < KEY_DIGITS


def spread(value: Any, reach: Reach) -> Stretch:
    inner, outer = value * (1 - reach[0]), value * (1 + reach[1])
    return (inner, outer) if value > 0 else (outer, inner)


def to_places(value: Any, exponent: int, places: int) -> Stretch:
    """Return the true values for which a number, with its last digit at 10^exponent, is right to so many places."""
    unit = 10.0**-places
    below, above = _HALF * unit, (_WHOLE if exponent >= -places and value else _HALF) * unit
    return (value - below, value + above) if value > 0 else (value - above, value + below)
