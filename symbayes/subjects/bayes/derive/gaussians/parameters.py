"""Means and covariances, which of the three cases they make, and the inverses."""

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.arithmetic import neg
from symbayes.formula.matrices import as_matrix, diagonal
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import ONE, Add, Call, Div, Expr, Mul, Name, Relation, names
from symbayes.models.families import MAX_SYMBOLIC_SIZE
from symbayes.subjects.bayes.check.gaussians import check_parameters
from symbayes.subjects.bayes.derive.gaussians.formulas import Case
from symbayes.subjects.bayes.derive.scales import require_checkable
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import COV, MEAN, inverses, is_diagonal, is_tangled, write_inverse
from symbayes.subjects.common.notation import SHOWN_CLASSES
from symbayes.subjects.common.samples import point_kind
from symbayes.wording import Phrase, phrase


def case(board: Board) -> Case:
    return "spherical" if "variance" in board else "shared" if "cov" in board else "arbitrary"


def own(board: Board, stem: str, i: int) -> str:
    """Return the step that holds class i's ``cov``, ``inverse`` or ``determinant``, which the classes may share."""
    return stem if "cov" in board else f"{stem}_{i}"


def owners(board: Board, model: Model) -> range:
    """Return one class for each covariance on the board."""
    return range(1, 2) if "cov" in board else model.numbers


def index(model: Model, i: int) -> str:
    """Return the subscript of class i's symbols. A lone normal needs none."""
    return f"_{{{i}}}" * (len(model.classes) > 1)


def assume_total(board: Board, model: Model) -> None:
    """If the last prior is a symbol of its own, say what it is, so that an answer may use either form."""
    *others, last = (pattern.prior for pattern in model.classes)
    if isinstance(last, Name) and not any(last.id in names(prior) for prior in others):
        board.assume(Relation((last, Add((ONE, *map(neg, others)))), ("=",)))


def _parameters(board: Board, model: Model) -> None:
    assume_total(board, model)
    learnt, kind = "cov" if model.dimension > 1 else "variance", point_kind(model.dimension)
    covs = [
        board.results.get("cov") or board[f"{learnt}_{i}"]
        if pattern.family == "samples"
        else pattern.params.get("cov") or pattern.params["variance"]
        for i, pattern in enumerate(model.classes, 1)
    ]
    for i, cov in enumerate(covs, 1):
        if is_tangled(as_matrix(cov)) and any(map(names, covs)):
            raise InputError(phrase("gaussians.tangled", limit=MAX_SYMBOLIC_SIZE), f"class[{i}]")
    shared = all(cov == covs[0] for cov in covs)
    board.section = phrase("gaussians.densities")
    reason: Phrase | None = phrase("gaussians.normal" if len(covs) > 1 else "gaussians.one-normal")
    for i, (pattern, cov) in enumerate(zip(model.classes, covs, strict=True), 1):
        if pattern.family == "normal":
            many, label = i > SHOWN_CLASSES, MEAN + index(model, i)
            board.given(f"mean_{i}", label, pattern.params["mean"], kind=kind, reason=reason, hidden=many)
            reason = None
            if not shared:
                board.given(f"cov_{i}", f"{COV}_{{{i}}}", cov, kind="matrix", range="covariance", hidden=many)
    if shared:
        _shared(board, model, covs[0])
    if not model.symbols:
        centres = np.array([rows_of(board[f"mean_{i}"]).ravel() for i in model.numbers])
        variances = [[evaluate(row[k]) for k, row in enumerate(as_matrix(cov).rows)] for cov in covs]
        at = rows_of(model.at).T if isinstance(model.at, Expr) else None
        require_checkable(model, centres, np.sqrt(variances), at)
    _inverses(board, model)
    _covariance_mistakes(board, model)


def _shared(board: Board, model: Model, cov: Expr) -> None:
    if "cov" not in board:
        source = next((Name(name) for name in ("cov_1", "variance_1") if name in board), cov)
        reason = phrase("gaussians.shared") if len(model.classes) > 1 else None
        kind, hidden = ("matrix", False) if model.dimension > 1 else ("number", True)
        board.add("cov", COV, source, result=cov, kind=kind, range="covariance", reason=reason, hidden=hidden)
    first = as_matrix(cov).rows[0][0]
    if as_matrix(cov) == diagonal([first] * model.dimension):
        formula = f"trace(cov)/{model.dimension}" if "samples" in model.families else first
        reason = phrase("gaussians.spherical") if model.dimension > 1 else None
        board.add("variance", r"\sigma^2", formula, result=first, reason=reason, range="positive", after=("cov",))


def _inverses(board: Board, model: Model) -> None:
    classes = owners(board, model)
    found, numerical = inverses([board[own(board, "cov", i)] for i in classes], board.positive)
    for i, (inverse, determinant) in zip(classes, found, strict=True):
        cov = own(board, "cov", i)
        crossed = model.dimension == 2 and not is_diagonal(as_matrix(board[cov]))
        how = "inverses-numerical" if numerical else "inverse-of-two" if crossed else "inverses"
        reason = phrase(f"gaussians.{how}") if i == 1 else None
        hidden = case(board) == "spherical" or i > SHOWN_CLASSES
        write_inverse(board, cov, inverse, determinant, reason=reason, numerical=numerical, hidden=hidden)


def _covariance_mistakes(board: Board, model: Model) -> None:
    if case(board) == "spherical":
        if board["variance"] != ONE:
            board.mistake("slips.sigma-for-variance", {"variance": "sqrt(variance)"})
        return
    steps = [[own(board, stem, i) for stem in ("cov", "inverse", "determinant")] for i in owners(board, model)]
    board.mistake("gaussians.cov-for-inverse", {inverse: cov for cov, inverse, _ in steps})
    bare: dict[str, Expr] = {}
    roots: dict[str, Expr] = {}
    for cov, inverse, determinant in steps:
        matrix = as_matrix(board[cov])
        entries = tuple(row[k] for k, row in enumerate(matrix.rows))
        if matrix != diagonal(entries):
            bare[inverse] = Call("diag", tuple(Div(ONE, entry) for entry in entries))
            bare[determinant] = Mul(entries)
        roots[inverse] = Call("diag", tuple(Div(ONE, Call("sqrt", (entry,))) for entry in entries))
        roots[determinant] = Call("sqrt", (Mul(entries),))
    board.mistake(*(("gaussians.off-diagonals-ignored", bare) if bare else ("slips.sigma-for-variance", roots)))


def squared_distance(board: Board, gap: str, i: int, dimension: int, prefix: str = "") -> str:
    """Return the formula of a squared Mahalanobis distance under class i's covariance, or under its marginal one."""
    if dimension == 1:
        return f"({gap})^2/{'variance' if case(board) == 'spherical' else prefix + own(board, 'cov', i)}"
    if case(board) == "spherical":
        return f"norm({gap})^2/variance"
    return f"transpose({gap})*{prefix}{own(board, 'inverse', i)}*({gap})"


PARAMETERS = Stage(_parameters, check_parameters)
