"""The principal axes of a lone normal, and the transformation that whitens it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy

from symbayes.calculus.exact_matrices import is_rational
from symbayes.calculus.tidy import tidied
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.formula.exact import to_sympy
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, decimal, names, vector
from symbayes.subjects.bayes.check.gaussians import check_axes
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import write
from symbayes.wording import phrase

MAX_DIMENSION = 6


def _exactly(cov: Expr) -> Sequence[tuple[Expr, Expr]] | None:
    """Return each eigenvalue with its eigenvector, largest first; None if one is no root of a rational quadratic."""
    matrix = to_sympy(cov)
    if not is_rational(cov) or any(factor.degree() > 2 for factor, _ in matrix.charpoly().factor_list()[1]):
        return None
    found = []
    for value, _, basis in sorted(matrix.eigenvects(), key=lambda space: -space[0]):
        for axis in sympy.GramSchmidt(basis):
            leading = next(entry for entry in axis if entry != 0)
            found.append((tidied(value), vector(tidied(sympy.radsimp(entry / leading)) for entry in axis)))
    return found


def _numerically(cov: Expr) -> Sequence[tuple[Expr, Expr]]:
    values, axes = np.linalg.eigh(rows_of(cov))
    return [(decimal(value), vector(map(decimal, axis))) for value, axis in zip(values, axes.T, strict=True)][::-1]


def _axes(board: Board, model: Model) -> None:
    if names(cov := as_matrix(board["cov"])) or not 1 < model.dimension <= MAX_DIMENSION:
        return
    board.section = phrase("gaussians.axes")
    exact = _exactly(cov)
    pairs, places = exact or _numerically(cov), range(1, model.dimension + 1)
    details: dict[str, Any] = {"numerical": not exact, "written": RESULT, "range": "positive"}
    for k, value in enumerate(values := [value for value, _ in pairs], 1):
        reason = phrase("gaussians.eigenvalues") if k == 1 else None
        board.add(f"eigenvalue_{k}", rf"\lambda_{{{k}}}", f"eigval(cov, {k})", result=value, reason=reason, **details)
    for k, (value, axis) in enumerate(pairs, 1):
        details = {"numerical": not exact, "after": (f"eigenvalue_{k}",), "tied": values.count(value) > 1}
        reason = phrase("gaussians.eigenvectors") if k == 1 else None
        board.given(f"axis_{k}", rf"\mathbf{{u}}_{{{k}}}", axis, kind="direction", reason=reason, **details)
    columns = ", ".join(f"axis_{k}/(norm(axis_{k})*sqrt(eigenvalue_{k}))" for k in places)
    # The columns may come in any order and with any signs, so this is one answer among several.
    details = {"kind": "matrix", "reason": phrase("gaussians.whitening"), "tied": True}
    write(board, "whitening", r"\mathbf{A}_{w}", f"columns({columns})", **details)
    board.amend(["whitening"], display=board.steps["whitening"].result)


AXES = Stage(_axes, check_axes)
