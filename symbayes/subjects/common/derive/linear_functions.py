"""A machine's linear functions as rows of coefficients. Each is known by its suffix: "2" for g_2, "2_1" for a piece."""

from functools import lru_cache

from symbayes.calculus.exact_matrices import determinant
from symbayes.derivation.board import Board
from symbayes.formula.affine import Row, is_affine, row_of
from symbayes.formula.arithmetic import sub
from symbayes.formula.matrices import as_matrix, product, transpose
from symbayes.formula.tree import ZERO, Expr, Matrix, Num, names, vector
from symbayes.models.model import ClassModel
from symbayes.numerics.polyhedra import Arrangement, arrange
from symbayes.subjects.common.notation import SHOWN_CLASSES, pair_label

SHOWN_PIECES = 12


@lru_cache(maxsize=256)
def _linear_row(tree: Expr, features: tuple[str, ...]) -> Row | None:
    """Return a function's coefficients, or None if it is not linear. Each stage of a machine asks for them again."""
    return row_of(tree, features) if is_affine(tree, features) else None


def coefficient_rows(board: Board, model: ClassModel) -> list[Row] | None:
    """Return a row for each linear function, or None unless all are on the board and linear over the whole space."""
    trees = [board.results.get(f"g_{suffix}") for suffix in model.suffixes]
    rows = [row for tree in trees if tree and (row := _linear_row(tree, model.features))]
    return rows if len(rows) == len(trees) and "support" not in board else None


def are_numbers(rows: list[Row]) -> bool:
    return not any(names(entry) for row in rows for entry in row if not isinstance(entry, Num))


def layout_of(board: Board, model: ClassModel) -> list[Row] | None:
    """Return rows of numbers whose regions lie as the model's do, or None where symbols leave that open.

    If the differences of the weights are independent, the constants only move the whole picture, and may be symbols.
    """
    rows = coefficient_rows(board, model)
    if not rows or are_numbers(rows):
        return rows
    if len(rows) < 3 or model.piecewise or not all(isinstance(weight, Num) for row in rows for weight in row[:-1]):
        return None
    gaps = Matrix(tuple(minus(board, row[:-1], rows[0][:-1]) for row in rows[1:]))
    independent = determinant(as_matrix(product(gaps, transpose(gaps)))) != ZERO
    return [(*row[:-1], ZERO) for row in rows] if independent else None


def arrangement(board: Board, model: ClassModel) -> Arrangement | None:
    """Find which linear functions have regions, and which of those touch. Return None where symbols leave that open."""
    rows = layout_of(board, model)
    return arrange(tuple(rows), tuple(model.suffixes.values())) if rows else None


def minus(board: Board, first: Row, second: Row) -> Row:
    return tuple(
        Num(a.value - b.value) if isinstance(a, Num) and isinstance(b, Num) else board.work(sub(a, b))
        for a, b in zip(first, second, strict=True)
    )


def weight_of(row: Row) -> Expr:
    return vector(row[:-1]) if len(row) > 2 else row[0]


def indexed(symbol: str, *suffixes: str, tail: str = "") -> str:
    """Return the LaTeX of a symbol with the classes of one or two linear functions below, and their pieces above."""
    classes, pieces = zip(*(suffix.partition("_")[::2] for suffix in suffixes), strict=True)
    below = pair_label(*map(int, classes)) if len(classes) == 2 else classes[0]
    comma = "," if tail and len(below) > 1 else ""
    above = f"^{{({','.join(pieces)})}}" if pieces[0] else ""
    return f"{symbol}_{{{below}{comma}{tail}}}{above}"


def shown(model: ClassModel) -> list[str]:
    """Return the suffixes of the functions whose lines are printed."""
    return list(model.suffixes)[: SHOWN_PIECES if model.piecewise else SHOWN_CLASSES]
