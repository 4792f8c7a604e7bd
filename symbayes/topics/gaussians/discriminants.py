"""The discriminant functions of normal classes, in the textbook's form for each case."""

from symbayes.checks.gaussians import check_discriminants
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import is_number, mul
from symbayes.formula.matrices import as_matrix
from symbayes.formula.polynomial import Polynomial, assemble
from symbayes.formula.tree import Num, number, vector
from symbayes.models.model import Model
from symbayes.topics.gaussians.algebra import SHOWN_CLASSES, write
from symbayes.topics.gaussians.parameters import case, own
from symbayes.topics.notation import feature, listed
from symbayes.topics.sides import point, values
from symbayes.topics.stage import Stage
from symbayes.topics.weights import plus_log, weights
from symbayes.wording import phrase


def polynomial(board: Board, model: Model, i: int) -> Polynomial:
    """The coefficients of g_i, from W_i, w_i and w_i0."""
    x, terms = model.features, {}
    for k, row in enumerate(as_matrix(board[f"W_{i}"]).rows if f"W_{i}" in board else ()):
        for m, entry in enumerate(row[k:], k):
            if not is_number(entry, 0):
                twice = Num(2 * entry.value) if isinstance(entry, Num) else board.work(mul((number(2), entry)))
                terms[tuple(sorted((x[k], x[m])))] = entry if m == k else twice
    terms |= {(name,): entry for name, entry in zip(x, as_matrix(board[f"w_{i}"]).entries, strict=True)}
    return {monomial: value for monomial, value in (terms | {(): board[f"w_{i}_0"]}).items() if not is_number(value, 0)}


def _mean_term(board: Board, i: int) -> str:
    if case(board) == "spherical":
        return f"-transpose(mean_{i})*mean_{i}/(2*variance)"
    return f"-1/2*transpose(mean_{i})*{own(board, 'inverse', i)}*mean_{i}"


def _determinant_term(board: Board, i: int) -> str:
    return f" - 1/2*ln(determinant_{i})" if case(board) == "arbitrary" else ""


def _discriminants(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.discriminants")
    x, quadratic, many = point(model), case(board) == "arbitrary", model.dimension > 1
    rule = phrase("gaussians.by-ratio" if "ratio_threshold" in board else "gaussians.by-priors")
    reason = phrase(f"gaussians.{case(board)}-form", rule=rule)
    for i, weight in enumerate(weights(board, model), 1):
        hidden, opening = i > SHOWN_CLASSES, reason if i == 1 else None
        if quadratic:
            label = rf"\mathbf{{W}}_{{{i}}}"
            write(board, f"W_{i}", label, f"-1/2*inverse_{i}", kind="matrix", reason=opening, hidden=hidden)
        write(
            board,
            f"w_{i}",
            rf"\mathbf{{w}}_{{{i}}}",
            f"mean_{i}/variance" if case(board) == "spherical" else f"{own(board, 'inverse', i)}*mean_{i}",
            kind="vector" if many else "number",
            reason=None if quadratic else opening,
            hidden=hidden,
        )
        constant = _mean_term(board, i) + _determinant_term(board, i) + plus_log(weight)
        write(board, f"w_{i}_0", f"w_{{{i}0}}" if i < 10 else f"w_{{{i},0}}", constant, hidden=hidden)
    for i in model.numbers:
        board.add(
            f"g_{i}",
            f"g_{{{i}}}({feature(model)})",
            f"transpose({x})*W_{i}*{x} + " * quadratic + f"transpose(w_{i})*{x} + w_{i}_0",
            result=assemble(polynomial(board, model, i)),
            kind="expression",
            reason=phrase("gaussians.so") if i == 1 else None,
            remark=phrase("gaussians.others-alike") if i == SHOWN_CLASSES < len(model.classes) else None,
            hidden=i > SHOWN_CLASSES,
        )
    result = vector(board[f"g_{i}"] for i in model.numbers)
    label = r"\mathbf{g}" + f"({feature(model)})"
    board.add("discriminants", label, f"[{listed('g_{i}', model)}]", result=result, kind="discriminants", hidden=True)
    values(board, model)
    _mistakes(board, model)


def _mistakes(board: Board, model: Model) -> None:
    def swap(code: str, template: str) -> None:
        formulas = {
            f"w_{i}_0": template.format(
                i=i, mean=_mean_term(board, i), size=_determinant_term(board, i), end=plus_log(w)
            )
            for i, w in enumerate(weights(board, model), 1)
        }
        board.mistake(code, formulas)

    swap("slips.mean-term-dropped", "0{size}{end}")
    if case(board) == "arbitrary" and len({board[f"determinant_{i}"] for i in model.numbers}) > 1:
        swap("slips.log-det-dropped", "{mean}{end}")
        swap("slips.log-det-sign", "{mean} + 1/2*ln(determinant_{i}){end}")
        if "ratio_threshold" not in board:
            swap("slips.log10-for-ln", "{mean} - 1/2*log10(determinant_{i}) + log10(prior_{i})")
    if "ratio_threshold" not in board and len({board[f"prior_{i}"] for i in model.numbers}) > 1:
        swap("observation.priors-ignored", "{mean}{size}")
        swap("slips.prior-term-sign", "{mean}{size} - ln(prior_{i})")
        swap("slips.prior-for-log-prior", "{mean}{size} + prior_{i}")
        swap("slips.log10-for-ln", "{mean}{size} + log10(prior_{i})")


DISCRIMINANTS = Stage(_discriminants, check_discriminants)
