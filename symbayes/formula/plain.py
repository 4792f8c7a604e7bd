"""A tree as plain text, with every ``*`` written. ``parse`` reads it back to the same value."""

from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Any

from symbayes.formula.precedence import ATOM, OR, POWER, PRODUCT, RELATION, SUM, as_decimal, binding, unsigned
from symbayes.formula.tree import (
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    rebuild,
)


def plain(tree: Expr, *, fractions: bool = False) -> str:
    """Print a tree. ``fractions`` writes 1.4 as 7/5, for readers that would take a decimal as inexact."""
    return _written(_in_fractions(tree) if fractions else tree)[0]


def _in_fractions(tree: Expr) -> Expr:
    return Num(tree.value, _as_fraction(tree.value)) if type(tree) is Num else rebuild(tree, _in_fractions)


def _as_fraction(value: Fraction) -> str:
    top, bottom = map(Decimal, value.as_integer_ratio())
    return str(top) if bottom == 1 else f"{top}/{bottom}"


@lru_cache(maxsize=8192)
def _written(node: Expr) -> tuple[str, int]:
    """Return the text, and how tightly it binds. A class's problems share most of their formulas, so these are kept."""
    if type(node) is Num:
        text = node.text or as_decimal(node.value) or _as_fraction(node.value)
        return text, min(binding(node), PRODUCT if "/" in text or "e" in text else ATOM)
    return _TEXTS[type(node)](node), binding(node)


def _inside(node: Expr, level: int) -> str:
    text, tightness = _written(node)
    return f"({text})" if tightness < level else text


def _listed(items: tuple[Expr, ...]) -> str:
    return ", ".join([_inside(item, OR) for item in items])


def _signed(term: Expr) -> str:
    minus, rest = unsigned(term)
    return f" - {_inside(rest, PRODUCT)}" if minus else f" + {_inside(rest, SUM)}"


def _product(node: Expr) -> str:
    minus, rest = unsigned(node)
    if minus:
        return "-" + _inside(rest, PRODUCT)
    return "*".join([_inside(f, PRODUCT) for f in rest.factors]) if type(rest) is Mul else plain(rest)


def _matrix(node: Matrix) -> str:
    return f"[{_listed(node.entries) if node.shape[1] == 1 else ', '.join(f'[{_listed(row)}]' for row in node.rows)}]"


def _relation(node: Relation) -> str:
    first, *others = (_inside(side, SUM) for side in node.sides)
    return first + "".join(f" {sign} {side}" for sign, side in zip(node.signs, others, strict=True))


_TEXTS: dict[type, Callable[[Any], str]] = {
    Name: lambda node: node.id,
    Const: lambda node: node.id,
    Add: lambda node: _inside(node.terms[0], SUM) + "".join(map(_signed, node.terms[1:])),
    Neg: _product,
    Mul: _product,
    Div: lambda node: f"{_inside(node.top, PRODUCT)}/{_inside(node.bottom, POWER)}",
    Pow: lambda node: f"{_inside(node.base, ATOM)}^{_inside(node.exponent, ATOM)}",
    Call: lambda node: f"{node.function}({_listed(node.args)})",
    Integral: lambda node: f"integral({_listed((node.body, Name(node.variable), node.low, node.high))})",
    Matrix: _matrix,
    Group: lambda node: node.brackets[:1] + _listed(node.items) + node.brackets[1:],
    Relation: _relation,
    Logic: lambda node: f" {node.op} ".join(_inside(part, RELATION) for part in node.parts),
}
