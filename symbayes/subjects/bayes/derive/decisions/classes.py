"""From the coefficients W_i, w_i and w_i0 of Bayes discriminants to g_i, the boundaries and the regions."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import combinations
from math import comb

from symbayes.derivation.board import Board
from symbayes.formula.choices import order
from symbayes.formula.polynomial import Polynomial, assemble, degree
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Expr, Num, names, vector
from symbayes.models.model import ClassModel
from symbayes.subjects.bayes.derive.decisions.actions import between_actions
from symbayes.subjects.bayes.derive.decisions.boundaries import (
    Divide,
    between,
    boundary,
    by_monomial,
    decision_routes,
    from_coefficients,
    regions,
    values,
)
from symbayes.subjects.bayes.derive.decisions.weights import general_loss
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, listed, point
from symbayes.wording import Phrase, phrase

# The most coefficients that all the H_ij together may have. Past it, only the first classes' are written.
MAX_TERMS = 200_000
# A coefficient that SymPy must work on counts as so many.
IRRATIONAL = 30
# What to say of H_ij, and 1 or −1 if g_i − g_j never takes the other sign.
Describe = Callable[[int, int], tuple[Phrase | None, int]]


def polynomial(board: Board, model: Model, i: int) -> Polynomial:
    """Return the coefficients of g_i."""
    return by_monomial(board, model, board.results.get(f"W_{i}"), board[f"w_{i}"], board[f"w_{i}_0"])


def discriminants(board: Board, model: Model) -> None:
    for i in model.numbers:
        board.add(
            f"g_{i}",
            f"g_{{{i}}}({feature(model)})",
            from_coefficients(board, model, i, point(model)),
            result=assemble(polynomial(board, model, i)),
            kind="expression",
            reason=phrase("gaussians.so") if i == 1 else None,
            remark=phrase("gaussians.others-alike") if i == SHOWN_CLASSES < len(model.classes) else None,
            hidden=i > SHOWN_CLASSES,
        )
    gather(board, model)
    values(board, model)


def differ(board: Board, model: Model, stem: str) -> bool:
    """Return whether the classes' steps of this name, such as their priors, are not all the same."""
    return any(board[f"{stem}_{i}"] != board[f"{stem}_1"] for i in model.numbers[1:])


def gather(board: Board, model: ClassModel) -> None:
    """Write all the g_i as one step, to which any equivalent set of functions is a right answer."""
    result, label = vector(board[f"g_{i}"] for i in model.numbers), rf"\mathbf{{g}}({feature(model)})"
    board.add("discriminants", label, f"[{listed('g_{i}', model)}]", result=result, kind="discriminants", hidden=True)


def prior_mistakes(board: Board, model: Model, rests: Sequence[str | Expr]) -> None:
    """Record the slips in the priors' term. ``rests`` has the formula of each w_i0 without that term."""
    if "ratio_threshold" in board or not differ(board, model, "prior"):
        return
    for code, term in (
        ("observation.priors-ignored", ""),
        ("slips.prior-term-sign", " - ln(prior_{i})"),
        ("slips.prior-for-log-prior", " + prior_{i}"),
        ("slips.log10-for-ln", " + log10(prior_{i})"),
    ):
        board.mistake(code, {f"w_{i}_0": Formula(rest).text + term.format(i=i) for i, rest in enumerate(rests, 1)})


def constant_label(i: int) -> str:
    return f"w_{{{i}0}}" if i < 10 else f"w_{{{i},0}}"


def rule_in_logs(board: Board, model: Model) -> Phrase:
    return phrase("gaussians.by-ratio" if "ratio_threshold" in board else "gaussians.by-priors", x=feature(model))


def no_walls(board: Board, model: Model) -> None:
    """Return None, for boundaries of which it is not known which bound a region."""


def _total_terms(board: Board, model: Model) -> int:
    """Estimate the number of coefficients in all the H_ij, from the first classes' discriminants."""
    shown = (polynomial(board, model, i).values() for i in model.numbers[:SHOWN_CLASSES])
    return comb(len(model.classes), 2) * max(sum(1 if type(c) is Num else IRRATIONAL for c in own) for own in shown)


def boundaries(
    board: Board,
    model: Model,
    describe: Describe = lambda *_: (None, 0),
    walls: Callable[[Board, Model], Mapping[int, Collection[int]] | None] | None = no_walls,
) -> None:
    """Write H_i_j, and region_i unless ``walls`` is None."""
    board.section = phrase("gaussians.boundaries")
    if loss := general_loss(board, model):
        return between_actions(board, model, loss) if len(loss.rows) <= SHOWN_CLASSES else None
    everything = len(model.classes) <= SHOWN_CLASSES or _total_terms(board, model) <= MAX_TERMS
    reason: Phrase | None = phrase("gaussians.equal-discriminants" if everything else "gaussians.first-boundaries")
    divides, twins = {}, False
    for i, j in combinations(model.numbers if everything else model.numbers[:SHOWN_CLASSES], 2):
        terms = between(board, model, i, j)
        if not degree(terms) and not names(constant := terms.get((), ZERO)):
            divides[i, j] = Divide(None, order(constant, ZERO) or 1)
            board.remark(f"g_{j}", phrase("gaussians.same-density" if terms else "gaussians.same-class", i=i, j=j))
            twins |= not terms
            continue
        remark, side = describe(i, j) if j <= SHOWN_CLASSES else (None, 0)
        divide = boundary(board, model, i, j, terms, reason=reason, remark=remark)
        divides[i, j], reason = Divide(None, side) if side else divide, None
    if everything and walls:
        regions(board, model, divides, None if twins else walls(board, model))
    if "tie_share" not in board:
        decision_routes(board, model)
    return None
