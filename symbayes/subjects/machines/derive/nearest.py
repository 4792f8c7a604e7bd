"""The observation's signed distance to a boundary that is made of pieces."""

from collections.abc import Iterator
from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.affine import Row, dot
from symbayes.formula.arithmetic import Undefined, mul, sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix, inverse, product, transpose
from symbayes.formula.tree import ONE, ZERO, Call, Expr, Matrix, Num, number, vector
from symbayes.subjects.common.check.faces import check_nearest
from symbayes.subjects.common.derive.linear_functions import SHOWN_PIECES, coefficient_rows, indexed, minus
from symbayes.subjects.machines.model import Model
from symbayes.wording import phrase

MAX_DIMENSION = 3


def _squared_reaches(walls: list[Row], point: Row) -> Iterator[Expr]:
    """Yield squared distances to points at which no wall is above zero.

    The nearest such point is the foot of the perpendicular on some of the walls.
    """
    for count in range(1, len(point) + 1):
        for chosen in combinations(walls, count):
            normals = Matrix(tuple(wall[:-1] for wall in chosen))
            heights = vector(dot(wall, (*point, ONE)) for wall in chosen)
            try:
                weights = product(inverse(as_matrix(product(normals, transpose(normals)))), heights)
            except Undefined:  # These walls do not meet.
                continue
            step = as_matrix(product(transpose(normals), weights)).entries
            foot = (*map(sub, point, step), ONE)
            if all(order(dot(wall, foot), ZERO) <= 0 for wall in walls):
                yield dot(step, step)


def _distances(board: Board, model: Model) -> None:
    rows, point = coefficient_rows(board, model) or [], as_matrix(board["observation"]).entries
    rational = all(isinstance(entry, Num) for row in (*rows, point) for entry in row)
    if not rational or len(rows) > SHOWN_PIECES or model.dimension > MAX_DIMENSION:
        return
    own = {
        i: [row for row, owner in zip(rows, model.suffixes.values(), strict=True) if owner == i] for i in model.numbers
    }
    for i, j in combinations(model.numbers, 2):
        side = order(board[f"value_{i}"], board[f"value_{j}"])
        ahead, behind = (own[i], own[j]) if side > 0 else (own[j], own[i])
        cells = ([minus(board, lead, rival) for lead in ahead] for rival in behind)
        squares = [square for walls in cells for square in _squared_reaches(walls, point)] if side else [ZERO]
        if squares:
            result = board.work(mul((number(side), Call("sqrt", (Call("min", tuple(squares)),)))))
            details = {"reason": phrase("machines.distance"), "after": ("observation", f"H_{i}_{j}"), "hidden": True}
            board.given(f"distance_{i}_{j}", indexed(r"\delta", str(i), str(j)), result, **details)


NEAREST = Stage(_distances, check_nearest)
