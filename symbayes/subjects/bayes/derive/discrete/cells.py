"""Features that are independent within each class. A cell is one combination of their outcomes."""

from itertools import product
from math import prod

from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import mul
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, Num
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio
from symbayes.subjects.bayes.derive.decisions.weights import general_loss
from symbayes.subjects.bayes.derive.discrete.outcomes import (
    best_actions,
    in_symbols,
    mark_ties,
    state_sums,
    summed,
    taken,
)
from symbayes.subjects.bayes.derive.totals import Chance, Event, found, write_chances
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import is_long
from symbayes.subjects.common.notation import SHOWN_CLASSES
from symbayes.wording import phrase

# Sums are written term by term up to the first number of cells, and are exact up to the second, over all classes.
WRITTEN_CELLS, EXACT_CELLS = 16, 8192
Factors = list[list[list[Expr]]]  # for each class and each feature, the formula of each outcome's probability


def _products(factors: Factors) -> list[list[Expr]]:
    return [list(map(mul, product(*features))) for features in factors]


def _masses(board: Board, model: Model, factors: Factors) -> list[list[Expr]] | None:
    """Return each class's probability of each cell, or None if there are too many to be summed exactly."""
    actions = len(loss.rows) if (loss := general_loss(board, model)) else 1
    if (work := prod(map(len, factors[0])) * len(factors) * actions) > EXACT_CELLS:
        return None
    values = [[[board.work(formula, "kept") for formula in own] for own in features] for features in factors]
    rational = all(isinstance(value, Num) for features in values for own in features for value in own)
    return _products(values) if rational or work <= EXACT_CELLS / 32 else None


def ratio_over(board: Board, model: Model, factors: Factors | None) -> Ratio:
    if not (masses := factors and _masses(board, model, factors)):
        raise InputError(phrase("discrete.many-levels", rule=model.rule), "class")
    return Ratio(levels=list(map(Level, *masses)))


def write_sums(board: Board, model: Model, factors: Factors) -> bool:
    """Write the errors as sums over the cells, and return whether those were few enough."""
    short = prod(map(len, factors[0])) <= WRITTEN_CELLS and len(factors) <= SHOWN_CLASSES
    formulas = _products(factors) if short else []
    if model.symbols and short:
        in_symbols(board, model, list(zip(*formulas, strict=True)))
    if model.symbols or not (masses := _masses(board, model, factors)):
        return short
    cells = list(zip(*masses, strict=True))
    actions = taken(board, best := best_actions(board, model, cells))

    def chance(event: Event) -> Chance:
        if short:
            return Chance(summed(event, actions, formulas[event.truth - 1]))
        total = board.work(summed(event, actions, masses[event.truth - 1]), "kept")
        return Chance(total) if isinstance(total, Num) and not is_long(total) else found(evaluate(total))

    write_chances(board, model, chance, phrase("discrete.sums"), discrete=True)
    state_sums(board, model, actions, masses, range(1, len(cells) + 1))
    mark_ties(board, model, cells, best)
    return True
