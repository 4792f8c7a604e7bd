"""The rule in its equivalent forms, the discriminant functions and their boundaries."""

from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub
from symbayes.formula.folding import fold
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import Polynomial, assemble, coefficients, degree
from symbayes.formula.tidy import tidy
from symbayes.formula.tree import ONE, ZERO, Add, Call, Div, Expr, Mul, Name, Relation, names, substitute, vector
from symbayes.models.model import Model
from symbayes.topics.line.contests import Duel
from symbayes.topics.line.densities import folded
from symbayes.topics.line.equations import Term
from symbayes.topics.line.families import own
from symbayes.topics.line.layout import Layout
from symbayes.topics.notation import listed
from symbayes.topics.sides import SHOWN_CLASSES, boundary, pair_label
from symbayes.topics.weights import weights
from symbayes.wording import phrase


def by_weights(board: Board, model: Model) -> bool:
    """Whether the rule takes the largest weight × density. If not, it weighs a whole loss matrix."""
    return model.rule == "min-error" or "ratio_threshold" in board


def in_logs(layout: Layout) -> bool:
    families = layout.families.values()
    alike = all(family.log for family in families) and len({family.pieces[0].low for family in families}) == 1
    return alike and by_weights(layout.board, layout.model)


def duel(layout: Layout) -> Duel:
    board, loss = layout.board, layout.model.loss
    if by_weights(board, layout.model) or not loss:
        terms = [Term(i, parse(weight)) for i, weight in enumerate(weights(board, layout.model), 1)]
        return lambda first, second: ([terms[first - 1]], [terms[second - 1]])

    def by_losses(first: int, second: int) -> tuple[list[Term], list[Term]]:
        sides: tuple[list[Term], list[Term]] = [], []
        for j, (ours, theirs) in enumerate(zip(loss.rows[first - 1], loss.rows[second - 1], strict=True), 1):
            if sign := layout.signs.order(ours, theirs):
                saving = fold(sub(ours, theirs) if sign > 0 else sub(theirs, ours))
                sides[sign > 0].append(Term(j, mul((saving, Name(f"prior_{j}")))))
        return sides

    return by_losses


def _terms(board: Board, tree: Expr) -> Polynomial | None:
    """The coefficients of a function of x, tidied; None if it is no polynomial, even once its like terms cancel."""
    raw = coefficients(tree, ["x"])
    raw = coefficients(board.work(tree), ["x"]) if raw is None else raw
    if raw is None:
        return None
    return {m: value for m in raw if not is_number(value := tidy(raw[m], "factored", (), board.positive), 0)}


def _log_gap(layout: Layout, i: int, j: int) -> Expr:
    """ln p(x|ω_i) − ln p(x|ω_j)."""
    return layout.value(sub(*(own(layout.families[k].log, k) for k in (i, j))))


def equivalent_forms(layout: Layout) -> None:
    board = layout.board
    reason = phrase("line.four-forms" if layout.model.rule == "min-error" else "line.ratio-rule")
    if in_logs(layout):
        terms = _terms(board, gap := _log_gap(layout, 2, 1))
        minus_log = board.work(gap) if terms is None else assemble(terms)
        exponent = board.work(neg(gap)) if terms is None else assemble({m: fold(neg(c)) for m, c in terms.items()})
        ratio = fold(Call("exp", (exponent,)))
    else:
        ratio = fold(Div(board["density_1"], board["density_2"]))
        ratio = board.work(ratio) if layout.model.families == {"cauchy"} else ratio
        minus_log = neg(Call("ln", (ratio,)))
    # With supports that differ the ratio has no one formula, and is not written out.
    hidden = not in_logs(layout) and layout.model.families != {"cauchy"}
    board.add("ratio", "l(x)", "density_1/density_2", result=ratio, kind="expression", reason=reason, hidden=hidden)
    board.add("minus_log", "h(x)", "-ln(ratio)", result=minus_log, kind="expression", hidden=hidden)
    if layout.model.rule == "min-error" and "prior_ratio" not in board:
        board.add("prior_ratio", r"\theta", "prior_2/prior_1", range="positive", reason=reason if hidden else None)


def _scaled(factor: Expr, density: Expr) -> Expr:
    if isinstance(density, Call) and density.function == "cases":
        rows = (fold(Mul((factor, part))) if k % 2 else part for k, part in enumerate(density.args))
        return Call("cases", tuple(rows))
    return fold(Mul((factor, density)))


def _discriminant(layout: Layout, i: int) -> tuple[Expr, Expr]:
    """Its formula and its result."""
    board, model = layout.board, layout.model
    if model.loss and not by_weights(board, model):
        costs = enumerate(model.loss.rows[i - 1], 1)
        formula = fold(Add(tuple(neg(Mul((cost, parse(f"density_{j}*prior_{j}")))) for j, cost in costs)))
        return formula, folded(board, formula)
    weight = parse(weights(board, model)[i - 1])
    if not in_logs(layout):
        return mul((Name(f"density_{i}"), weight)), _scaled(layout.value(weight), board[f"density_{i}"])
    formula = add((own(layout.families[i].log, i), ZERO if weight == ONE else Call("ln", (weight,))))
    terms = formula.terms if isinstance(formula, Add) else (formula,)
    varying = [folded(board, term) for term in terms if "x" in names(term)]
    constant = substitute(Add(tuple(term for term in terms if "x" not in names(term))), board.results)
    return formula, add((*varying, tidy(constant, positive=board.positive)))


def discriminants(layout: Layout, actions: int) -> None:
    board, model = layout.board, layout.model
    way = "logs" if in_logs(layout) else "products" if by_weights(board, model) else "losses"
    theta = "ratio_threshold" in board
    for i in range(1, actions + 1):
        formula, result = _discriminant(layout, i)
        reason = phrase(f"line.g-{way}" + "-ratio" * theta) if i == 1 else None
        details = {"kind": "expression", "reason": reason, "hidden": i > SHOWN_CLASSES}
        board.add(
            f"g_{i}", f"g_{{{i}}}(x)", formula, result=result, after=("support",) * ("support" in board), **details
        )
    if actions == len(model.classes):
        result = vector(board[f"g_{i}"] for i in model.numbers)
        formula = parse(f"[{listed('g_{i}', model)}]")
        board.add("discriminants", r"\mathbf{g}(x)", formula, result=result, kind="discriminants", hidden=True)


def boundaries(layout: Layout) -> None:
    """H_i_j from discriminants that are logarithms. There is none where g_i − g_j is constant."""
    board, model = layout.board, layout.model
    reason = phrase("line.boundaries")
    for i, j in combinations(model.numbers, 2):
        first, second = (parse(weights(board, model)[k - 1]) for k in (i, j))
        gap = add((_log_gap(layout, i, j), Call("ln", (layout.value(Div(first, second)),))))
        terms = _terms(board, gap)
        if terms is None:
            result, label = Relation((board.work(gap), ZERO), ("=",)), f"H_{{{pair_label(i, j)}}}"
            details = {"kind": "boundary", "reason": reason, "hidden": j > SHOWN_CLASSES}
            board.add(f"H_{i}_{j}", label, f"g_{i} - g_{j} = 0", result=result, **details)
        elif degree(terms):
            boundary(board, model, i, j, terms, reason=reason)
        reason = None if f"H_{i}_{j}" in board else reason
