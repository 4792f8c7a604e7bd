"""One formula with one value: what it may hold, and how large it may be."""

from decimal import Decimal
from math import inf

from symbayes.formula.numeric import estimate
from symbayes.formula.operations import OPERATIONS
from symbayes.formula.survey import survey
from symbayes.formula.tokens import numeral
from symbayes.formula.tree import (
    COMPOUND,
    INF,
    TWO,
    Call,
    Div,
    Expr,
    Integral,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    children,
    is_call,
    rebuild,
    walk,
)
from symbayes.marking.budget import spend
from symbayes.marking.intervals import gauge
from symbayes.marking.polynomials import terms
from symbayes.marking.records import Question, unfit, wrong_kind

MAX_INTEGRALS = 4
MAX_INTEGRAND = 120  # nodes
MAX_POWER = 4000  # of ten
_INFINITIES = (INF, Neg(INF))


def scalar(tree: Expr, question: Question) -> Expr:
    """Return the tree, if it is one formula; with no names, it must have a real value."""
    if type(tree) in (Num, Name) or (type(tree) is Neg and type(tree.arg) is Num):
        return tree
    held = survey(tree)
    spend(2 * len(held.nodes))
    if not held.sorts.isdisjoint(COMPOUND) or not held.functions.isdisjoint(OPERATIONS):
        _require_one_value(tree, question)
    if Integral in held.sorts:
        _require_cheap([node for node in held.nodes if type(node) is Integral])
    if Pow in held.sorts and Mul in held.sorts and any(type(n) is Pow and type(n.base) is Num for n in held.nodes):
        tree = _scientific(tree)
    if not held.names:
        _require_real(tree)
    elif (
        held.calls or any(_may_lack_value(node) for node in held.nodes if type(node) in (Div, Pow))
    ) and not _has_plain_value(tree, held.names):
        _require_defined(tree)
    return tree


def _may_lack_value(node: Expr) -> bool:
    if type(node) is Div:
        return not (type(node.bottom) is Num and node.bottom.value)
    return children(node)[1] != TWO


def _has_plain_value(tree: Expr, variables: set[str]) -> bool:
    """Tell whether doubles give the formula a value at one ordinary point, as they do for most answers."""
    spend(len(survey(tree).nodes))
    value, error = estimate(tree, {name: 0.7321 / n for n, name in enumerate(sorted(variables), 1)})
    return value + error < inf


def _require_defined(tree: Expr) -> None:
    """Refuse a part that has no value whatever the variables are. Expanding the formula might drop it unseen."""
    if type(tree) in (Num, Name, Integral) or is_call(tree, "cases"):
        return
    variables = tuple(sorted(survey(tree).names))
    if not variables:
        value = gauge(tree).at()[0]
        if value != value:
            raise unfit("not-real")
        return
    divisor = (
        tree.bottom if type(tree) is Div else tree.base if type(tree) is Pow and type(tree.exponent) is Neg else None
    )
    if divisor and type(divisor) is not Name and (found := terms(divisor, variables)) and not found.of:
        raise unfit("not-real")
    for child in children(tree):
        _require_defined(child)


def _require_one_value(tree: Expr, question: Question) -> None:
    """Only the conditions of ``cases`` may be statements."""
    parts = children(tree)
    if is_call(tree, "cases") and len(parts) % 2 and len(parts) > 1:
        compared = (side for condition in parts[:-1:2] for side in _compared(condition, question))
        parts = (*parts[1::2], parts[-1], *compared)
    elif type(tree) in COMPOUND or (type(tree) is Call and tree.function in OPERATIONS):
        raise wrong_kind(question)
    for part in parts:
        _require_one_value(part, question)


def _compared(condition: Expr, question: Question) -> list[Expr]:
    if isinstance(condition, Logic):
        return [side for part in condition.parts for side in _compared(part, question)]
    if not isinstance(condition, Relation):
        raise wrong_kind(question)
    return list(condition.sides)


def _require_cheap(integrals: list[Integral]) -> None:
    for integral in integrals:
        inside = [type(node) for node in walk(integral)][1:]
        if len(integrals) > MAX_INTEGRALS or Integral in inside or len(inside) > MAX_INTEGRAND:
            raise unfit("integrals", limit=MAX_INTEGRALS, size=MAX_INTEGRAND)


def _require_real(tree: Expr) -> None:
    if tree in _INFINITIES:
        return
    size = abs(gauge(tree).at()[0])
    if size != size or (size == inf and INF in walk(tree)):
        raise unfit("not-real")
    if size == inf or (type(size) is not float and abs(size.context.log10(size)) > MAX_POWER):
        raise unfit("too-large", limit=MAX_POWER)


def _scientific(tree: Expr) -> Expr:
    """``3*10^-14`` is one rounded number, as ``3e-14`` is."""
    match tree:
        case Mul((Num(value, text), Pow(Num(10), Num(power, "") | Neg(Num(power, "")) as exponent))):
            if power <= MAX_POWER and "e" not in text.lower():
                return numeral(f"{text or Decimal(int(value))}e{-power if type(exponent) is Neg else power}")
    return rebuild(tree, _scientific)
