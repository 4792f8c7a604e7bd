"""The classes' log densities and their differences. A family's logarithm is taken and sorted by powers of x once."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

from symbayes.calculus.equating import logarithm
from symbayes.calculus.pieces import has_cases, in_shape
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, neg
from symbayes.formula.numeric import decimals
from symbayes.formula.polynomial import Polynomial, coefficients
from symbayes.formula.tree import ZERO, Expr, names, terms_of
from symbayes.subjects.bayes.derive.decisions.boundaries import difference
from symbayes.subjects.bayes.derive.decisions.weights import general_loss
from symbayes.subjects.bayes.derive.line.layout import Layout


class Log(NamedTuple):
    """ln p(x|ω_i) over the class's steps, as the terms that hold x and those that do not.

    ``constants`` are the values of the second, and ``powers`` are those of the first's coefficients, if it has any.
    """

    varying: list[Expr]
    fixed: list[Expr]
    constants: list[Expr]
    powers: Polynomial | None


def log_densities(layout: Layout) -> dict[int, Log]:
    """Return each class's log density, or nothing unless all are exponential densities on one support."""
    supports = {(segments[0].low.value, segments[-1].high.value) for segments in layout.segments.values()}
    if len(supports) > 1 or general_loss(layout.board, layout.model):
        return {}
    logs = {}
    for i, (formula, _, _) in layout.definitions.items():
        piece = layout.segments[i][0].piece
        formula = piece.formula if piece.whole else formula
        if has_cases(formula) or not (log := logarithm(formula, piece.positive)):
            return {}
        varying, fixed, _, powers = _general(layout.own(log, i))
        values = powers and {power: layout.value(weight) for power, weight in powers.items()}
        logs[i] = Log(varying, fixed, list(map(layout.value, fixed)), values)
    return logs


@lru_cache(maxsize=512)
def _general(log: Expr) -> Log:
    varying, fixed = split_terms(log)
    return Log(varying, fixed, fixed, coefficients(add(varying), ["x"]))


def split_terms(tree: Expr) -> tuple[list[Expr], list[Expr]]:
    """Return a sum's terms that hold x, and those that do not."""
    terms = terms_of(tree)
    return [term for term in terms if "x" in names(term)], [term for term in terms if "x" not in names(term)]


def is_numerical(board: Board) -> bool:
    """Tell whether the discriminants rest on a θ that is a decimal."""
    return "ratio_threshold" in board.numerical


def log_gap(layout: Layout, first: Log, second: Log, extra: Expr = ZERO) -> Polynomial | Expr:
    """Return first − second + extra, by powers of x if it is a polynomial."""
    board = layout.board
    shared = Counter(first.constants) & Counter(second.constants)
    ours, theirs = (list((Counter(log.constants) - shared).elements()) for log in (first, second))
    if first.powers and second.powers:
        constants = add((first.powers.get((), ZERO), *ours, extra)), add((second.powers.get((), ZERO), *theirs))
        return difference(board, first.powers | {(): constants[0]}, second.powers | {(): constants[1]})
    gap = layout.value(add((*first.varying, *ours, *map(neg, (*second.varying, *theirs)), extra)))
    varying, fixed = (board.work(add(terms)) for terms in split_terms(in_shape(gap, board.positive)))
    if powers := coefficients(varying, ["x"]):  # What is no polynomial has cancelled, as ln x does for two Rayleighs.
        return difference(board, powers | {(): add((powers.get((), ZERO), fixed))}, {})
    return add((varying, decimals(fixed) if is_numerical(board) else fixed))
