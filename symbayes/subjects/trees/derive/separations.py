"""How unlike two classes are: a distance between their centres, which may take account of their spreads."""

from collections.abc import Iterable
from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import sub
from symbayes.formula.matrices import as_matrix, transpose
from symbayes.formula.numeric import decimals
from symbayes.formula.parse import parse
from symbayes.formula.tree import Add, Call, Div, Expr, Matrix, Mul, number, rebuild, sum_of, vector, walk
from symbayes.models.model import Pattern
from symbayes.subjects.bayes.derive.learning import require_estimate
from symbayes.subjects.common.algebra import COV, inverses, worked
from symbayes.subjects.common.derive.linear_functions import indexed
from symbayes.subjects.trees.records import Model
from symbayes.wording import phrase

SHOWN_CENTRES = 7
_POOLED = "(cov_{i} + cov_{j})/2"
_SQUARE = "transpose(centre_{i} - centre_{j})*inv(" + _POOLED + ")*(centre_{i} - centre_{j})"
_FORMULAS = {
    "euclidean": "norm(centre_{i} - centre_{j})",
    "mahalanobis": f"sqrt({_SQUARE})",
    "bhattacharyya": f"1/8*{_SQUARE} + 1/2*ln(det({_POOLED})/sqrt(det(cov_{{i}})*det(cov_{{j}})))",
}


def separation(i: int, j: int) -> str:
    return f"separation_{min(i, j)}_{max(i, j)}"


def length(board: Board, formula: str | Expr, hidden: bool) -> Expr:
    """Return a formula's value, with its roots simplified if it is printed."""
    return board.work(formula, "kept") if hidden else worked(board, formula)


def write_separations(board: Board, model: Model) -> None:
    board.section, hidden = phrase("trees.separations"), len(model.classes) > SHOWN_CENTRES
    for i, pattern in enumerate(model.classes, 1) if not model.distances else ():
        _moments(board, model, i, pattern)
    reason = phrase(f"trees.{'given-distances' if model.distances else model.distance}")
    formulas = {(i, j): _formula(board, model, i, j) for i, j in combinations(model.numbers, 2)}
    known, numerical = _inverted(board, formulas.values())

    def put(node: Expr) -> Expr:
        return known[node] if isinstance(node, Call) and node in known else rebuild(node, put)

    for (i, j), formula in formulas.items():
        result = length(board, board.work(put(formula), "kept"), hidden or numerical)
        board.add(
            separation(i, j),
            indexed("D", str(i), str(j)),
            formula,
            result=decimals(result) if numerical else result,
            reason=reason if j == 2 else None,
            after=() if model.distances else (f"centre_{i}", f"centre_{j}"),
            range="nonnegative",
            numerical=numerical,
            hidden=hidden,
        )


def _inverted(board: Board, formulas: Iterable[Expr]) -> tuple[dict[Expr, Expr], bool]:
    """Return the value of each inverse and determinant in the formulas, and whether those are numerical."""
    calls = (node for formula in formulas for node in walk(formula) if isinstance(node, Call))
    matrices = list({call.args[0] for call in calls if call.function in ("inv", "det")})
    found, numerical = inverses([board.work(matrix, "kept") for matrix in matrices], ())
    known: dict[Expr, Expr] = {}
    for matrix, (inverse, determinant) in zip(matrices, found, strict=True):
        known |= {Call("inv", (matrix,)): inverse, Call("det", (matrix,)): determinant}
    return known, numerical


def _formula(board: Board, model: Model, i: int, j: int) -> Expr:
    if model.distances:
        return model.distances.rows[i - 1][j - 1]
    if model.distance in _FORMULAS:
        return parse(_FORMULAS[model.distance].format(i=i, j=j))
    first, second = (as_matrix(board[f"centre_{k}"]).entries for k in (i, j))
    terms = tuple(Call("abs", (sub(a, b),)) for a, b in zip(first, second, strict=True))
    return sum_of(terms)


def _moments(board: Board, model: Model, i: int, pattern: Pattern) -> None:
    """Write a class's centre, which is its mean or that of its points, and its covariance if the distance needs it."""
    many, hidden = model.dimension > 1, i > SHOWN_CENTRES
    rows = as_matrix(pattern.params[pattern.family]).rows if pattern.family != "normal" else ()
    points = tuple(vector(row) if many else row[0] for row in rows) or (pattern.params["mean"],)
    mean = Div(Add(points), number(len(points))) if len(points) > 1 else points[0]
    centre = board.work(mean)
    board.add(
        f"centre_{i}",
        indexed(r"\mathbf{m}" if many else "m", str(i)),
        mean if len(points) <= SHOWN_CENTRES else centre,
        result=centre,
        kind="vector" if many else "number",
        reason=phrase("trees.centres") if i == 1 else None,
        hidden=hidden,
    )
    if model.distance not in ("mahalanobis", "bhattacharyya"):
        return
    if rows:
        offsets = Matrix(tuple(tuple(map(sub, row, as_matrix(centre).entries)) for row in rows))
        cov = board.work(Div(Mul((transpose(offsets), offsets)), number(len(rows))))
        require_estimate(cov, len(rows), f"class[{i}].samples")
    else:
        cov = pattern.params["cov" if many else "variance"]
    label = indexed(COV, str(i))
    board.given(f"cov_{i}", label, cov, kind="matrix" if many else "number", hidden=hidden)
