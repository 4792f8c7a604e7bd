"""A statement about two densities, such as ``0.3 exp(f) > 0.7 exp(g)``, says the same of their logarithms.

Those are polynomials, as a rule, which can be compared by their coefficients and never underflow.
"""

from symbayes.formula.survey import survey
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    E,
    Expr,
    Logic,
    Mul,
    Name,
    Neg,
    Pow,
    Relation,
    is_call,
    rebuild,
    sum_of,
)
from symbayes.marking.branches import exponent_of
from symbayes.marking.intervals import gauge
from symbayes.marking.records import Question


def in_logarithms(statement: Expr, question: Question) -> Expr:
    """Return each relation all of whose sides are exponentials times positive factors, with its logarithm taken."""
    if type(statement) is Logic:
        return rebuild(statement, lambda part: in_logarithms(part, question))
    held = survey(statement)
    if type(statement) is not Relation or not ("exp" in held.functions or (Pow in held.sorts and E in held.nodes)):
        return statement
    sides = statement.sides
    match sides:
        case (Add((left, Neg(right))), zero) if zero == ZERO:
            sides = left, right
    logarithms = [found for side in sides if (found := _logarithm(side, question))]
    return Relation(tuple(logarithms), statement.signs) if len(logarithms) == len(sides) else statement


def _logarithm(tree: Expr, question: Question) -> Expr | None:
    if exponent := exponent_of(tree):
        return exponent
    match tree:
        case _ if _is_positive(tree, question):
            return Call("ln", (Mul((ONE, tree)),))  # As a function's whole argument, 0.2 would pass for a rounded 0.24.
        case Mul(factors):
            terms = [found for factor in factors if (found := _logarithm(factor, question))]
            return sum_of(terms) if len(terms) == len(factors) else None
        case Div(top, bottom):
            above, below = _logarithm(top, question), _logarithm(bottom, question)
            return Add((above, Neg(below))) if above and below else None
    return None


def _is_positive(tree: Expr, question: Question) -> bool:
    """Tell whether this is a positive factor, with no feature in it."""
    variables = gauge(tree).variables
    if not variables:
        return bool(gauge(tree).at()[0] > 0)
    plain = type(tree) is Name or is_call(tree, "sqrt")
    return plain and variables <= set(question.positive) and variables.isdisjoint(question.features)
