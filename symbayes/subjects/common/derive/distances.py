"""The values of linear functions at the observation, and its signed distances to their planes."""

from itertools import combinations
from typing import Any

from symbayes.derivation.board import Board
from symbayes.formula.affine import Row, dot, row_of, vanishes
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import ONE, ZERO, Expr, children
from symbayes.models.model import ClassModel
from symbayes.subjects.common.algebra import worked
from symbayes.subjects.common.derive.hyperplanes import for_classes, hyperplanes, in_dimension
from symbayes.subjects.common.derive.linear_functions import (
    are_numbers,
    coefficient_rows,
    indexed,
    minus,
    shown,
    weight_of,
)
from symbayes.wording import Phrase, phrase


def value(board: Board, suffix: str, symbol: str, row: Row, reason: Phrase | None, hidden: bool) -> None:
    """Write the value of ``g_{suffix}``, whose coefficients are ``row``."""
    point = (*as_matrix(board["observation"]).entries, ONE)
    weighted = in_dimension(for_classes(hyperplanes().linear, suffix, x="observation"), len(point) - 1)
    put = f"at(g_{suffix}, observation)"
    ways: list[str | Expr] = [put, *([weighted] if f"w_{suffix}" in board else [])]
    formula, *routes = ways[::-1] if f"w_{suffix}" in board.steps[f"g_{suffix}"].formula.names else ways
    board.add(
        f"value_{suffix}",
        f"{symbol}({board.steps['observation'].label})",
        formula,
        result=board.work(dot(row, point)),
        routes=routes,
        reason=reason,
        hidden=hidden,
    )


def values(board: Board, model: ClassModel, rows: list[Row]) -> None:
    printed = shown(model)
    for n, (suffix, row) in enumerate(zip(model.suffixes, rows, strict=True)):
        if f"value_{suffix}" not in board:
            reason = None if n else phrase("machines.values")
            value(board, suffix, indexed("g", suffix), row, reason, hidden=suffix not in printed)


def distance(board: Board, suffix: str, label: str, height: str, **details: Any) -> None:
    """Write the signed distance to a plane, whose function has the value ``height`` at the observation."""
    formula = for_classes(hyperplanes().distance, height=height, normal=f"normal_{suffix}")
    # There may be thousands that are not printed, and those are left as plain quotients.
    result = board.work(formula, "kept") if details["hidden"] else worked(board, formula)
    board.add(f"distance_{suffix}", label, formula, result=result, **details)


def distance_mistakes(board: Board, heights: dict[str, str], normals: dict[str, str]) -> None:
    """Add the usual mistakes in a distance.

    Both mappings go by the distance's name, and hold the formulas of its function's value and of its normal.
    """
    for code, template in (
        ("machines.distance-not-divided", "{height}"),
        ("machines.distance-over-square", "({height})/norm({normal})^2"),
        ("machines.distance-sign", "-({height})/norm({normal})"),
    ):
        if heights:
            board.mistake(code, {name: template.format(height=heights[name], normal=normals[name]) for name in heights})


def distances(board: Board, model: ClassModel) -> None:
    rows = None if model.piecewise else coefficient_rows(board, model)
    normals = _normals(board, model, rows) if rows else {}
    if not rows or not normals or "observation" not in board:
        return
    values(board, model, rows)
    heights: dict[str, str] = {}
    for n, ((i, j), normal) in enumerate(normals.items()):
        name, hidden = f"distance_{i}_{j}", board.steps[f"normal_{i}_{j}"].hidden
        distance(
            board,
            f"{i}_{j}",
            indexed(r"\delta", str(i), str(j)),
            f"value_{i} - value_{j}",
            routes=() if hidden else _from_equation(board, model, f"H_{i}_{j}", normal),
            reason=None if n else phrase("machines.distance"),
            hidden=hidden,
        )
        if not hidden:
            heights[name] = f"value_{i} - value_{j}"
    distance_mistakes(board, heights, {name: name.replace("distance", "normal") for name in heights})


def _normals(board: Board, model: ClassModel, rows: list[Row]) -> dict[tuple[int, int], Row]:
    board.section = phrase("machines.distances" if "observation" in board else "machines.normals")
    found: dict[tuple[int, int], Row] = {}
    for i, j in combinations(model.numbers, 2):
        written = f"w_{i}" in board
        formula = (
            for_classes(hyperplanes().normal, i, j) if written else weight_of(minus(board, rows[i - 1], rows[j - 1]))
        )
        normal = as_matrix(result := board.work(formula)).entries
        if f"H_{i}_{j}" in board and not all(map(vanishes, normal)):
            board.add(
                f"normal_{i}_{j}",
                indexed(r"\mathbf{n}" if model.dimension > 1 else "n", str(i), str(j)),
                formula,
                result=result,
                kind="vector" if model.dimension > 1 else "number",
                reason=None if found else phrase("machines.normal"),
                after=(f"H_{i}_{j}",),
                hidden=j > len(shown(model)),
            )
            found[i, j] = normal
    return found


def coefficients_of(model: ClassModel, equation: str) -> list[str]:
    """Return formulas for the weights and the constant of a student's own equation."""
    size = model.dimension
    points = [", ".join(str(int(m == k)) for m in range(size)) for k in range(size + 1)]
    *ends, origin = (f"at({equation}, [{point}])" for point in points)
    return [*(f"{end} - {origin}" for end in ends), origin]


def _from_equation(board: Board, model: ClassModel, equation: str, normal: Row) -> list[str]:
    """Return the formula of the observation's distance to the plane that a student has written down."""
    if model.dimension > 3 or not are_numbers([normal]):
        return []
    written = row_of(sub(*children(board[equation])), model.features)
    sign = "-" if order(dot(written[:-1], normal), ZERO) < 0 else ""
    return [f"{sign}at({equation}, observation)/norm([{', '.join(coefficients_of(model, equation)[:-1])}])"]
