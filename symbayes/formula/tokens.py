"""What the lexers hand to the grammar, and how reading fails."""

from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec import Struct

from symbayes.errors import InputError
from symbayes.formula.tree import Expr, Num, number
from symbayes.wording import phrase


class Unreadable(InputError):
    """Text that is no formula. ``cause`` says where and why."""


def unreadable(code: str, **args: object) -> Unreadable:
    return Unreadable(phrase(f"reading.{code}", **args))


class Token(Struct, gc=False):
    """One token. ``type`` is a terminal of the grammar, ``text`` what was typed and ``value`` what it means."""

    type: str
    text: str
    column: int
    value: Any = None
    spaced: bool = False


class Head(Struct, frozen=True):
    """A function before its argument, as in ``sin^2`` or ``log_3``."""

    function: str
    power: Expr | None = None
    base: Expr | None = None


_WHOLE = {str(n): number(n) for n in range(256)}


def numeral(text: str) -> Num:
    return _WHOLE.get(text) or _numeral(text)


@lru_cache(maxsize=4096)
def _numeral(text: str) -> Num:
    top, bottom = Decimal(text).as_integer_ratio()
    return number(top) if text.isdigit() else Num(Fraction(top, bottom), text)
