"""The hyperplane of a linear discriminant whose weights are on the board."""

from typing import Any

import numpy as np

from symbayes.calculus.tidy import primitive_factor
from symbayes.derivation.board import Board
from symbayes.derivation.checking import TOLERANCE, Floats, at, proportional, seeded_noise
from symbayes.derivation.steps import Check
from symbayes.formula.polynomial import coefficients, in_order
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Expr, Mul, Name, Num, Relation
from symbayes.models.model import Model
from symbayes.subjects.common.notation import vector_text


def feature_vector(board: Board) -> str:
    return vector_text(board.features) if len(board.features) > 1 else "x"


def write_hyperplane(board: Board, function: str, i: int = 1, j: int = 2, **details: Any) -> Expr:
    """Write ``H_i_j``, where a formula in the features is zero. It is scaled to whole numbers where it can be."""
    formula = Formula(function).tree
    left = board[formula.id] if isinstance(formula, Name) else board.work(formula, "collected")
    if not board.rests_on_decimal(Formula(formula)) and (terms := coefficients(left, board.features)):
        factor = primitive_factor([terms[monomial] for monomial in in_order(terms) if terms[monomial] != ZERO])
        left = board.work(Mul((Num(abs(factor)), left)), "collected")
    equation, result = (Relation((side, ZERO), ("=",)) for side in (formula, left))
    return board.add(f"H_{i}_{j}", f"H_{{{i}{j}}}", equation, result=result, kind="boundary", boxed=True, **details)


def is_hyperplane(
    method: str, claim: Expr, model: Model, weights: Floats, bias: float, tolerance: float = TOLERANCE
) -> Check:
    """Return whether the claimed equation is a multiple of wᵀx + w0 = 0, at seeded points."""
    assert isinstance(claim, Relation)
    points = seeded_noise(0, model.dimension + 4, model.dimension) * (1 + abs(bias) / np.linalg.norm(weights))
    claimed, found = at(claim.sides[0], model, points), points @ weights + bias
    return proportional(method, claimed, found, float(abs(found).max()), tolerance)
