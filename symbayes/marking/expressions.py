"""Scalar formulas: as numbers, as polynomials, or at points."""

from symbayes.formula.tree import Expr
from symbayes.marking.gauge import gauge
from symbayes.marking.numbers import same_number
from symbayes.marking.pieces import same_pieces
from symbayes.marking.records import Grade, Question
from symbayes.marking.terms import same_terms, terms


def same_expression(answer: Expr, key: Expr, question: Question) -> Grade:
    typed, true = gauge(answer), gauge(key)
    if not (typed.variables or true.variables):
        return same_number(typed, true, question)
    if (second := terms(key, question.variables)) and (first := terms(answer, question.variables)):
        return same_terms(first, second, question)
    return same_pieces([(typed, true)], question)
