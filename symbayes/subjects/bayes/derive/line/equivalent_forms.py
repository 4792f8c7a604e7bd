"""The rule's equivalent forms as functions of x: the likelihood ratio, its logarithm and the posteriors."""

from itertools import chain
from typing import Any

from symbayes.calculus.pieces import X
from symbayes.formula.arithmetic import add, mul, neg
from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import ONE, Add, Call, Div, Expr, Mul, Name, Pow, is_call, names, size, sum_of, walk
from symbayes.subjects.bayes.derive.line.discriminants import scaled
from symbayes.subjects.bayes.derive.line.layout import Layout
from symbayes.subjects.bayes.derive.line.logarithms import Log, log_gap, split_terms
from symbayes.subjects.common.notation import SHOWN_CLASSES, listed, omega
from symbayes.wording import phrase

POSTERIOR_STEPS = "posterior_function", "evidence_function"
RATIO_STEPS = "ratio", "minus_log", "prior_ratio", *POSTERIOR_STEPS


def _log_ratio(layout: Layout, first: Log, second: Log) -> Expr:
    gap = log_gap(layout, first, second)
    return assemble(gap) if isinstance(gap, dict) else gap


def _exponential(layout: Layout, factor: Expr, exponent: Expr) -> Expr:
    """Return factor·exp(exponent). The logarithms in the exponent join the factor."""
    terms = list(chain(*split_terms(exponent)))
    logs = [term for term in terms if _is_logarithm(term)]
    front = layout.board.work(Mul((factor, Call("exp", (add(logs),)))) if logs else factor)
    inside = [term for term in terms if term not in logs]
    if len(inside) == 2 and plain(inside[0]).startswith("-") and not plain(inside[1]).startswith("-"):
        inside.reverse()  # 3 − x is shorter than −x + 3.
    return mul((front, Call("exp", (sum_of(inside),)))) if inside else front


def _is_logarithm(term: Expr) -> bool:
    """Tell whether a term is a constant that holds a logarithm, or a constant times ln x."""
    nodes = walk(term)
    if X in nodes:
        return nodes.count(X) == 1 and Call("ln", (X,)) in nodes and not any(isinstance(node, Pow) for node in nodes)
    return any(is_call(node, "ln") for node in nodes)


def _ratio(layout: Layout, logs: dict[int, Log]) -> tuple[Expr, Expr, bool]:
    """Return l(x), h(x), and whether they have one formula that is worth printing."""
    if logs:
        ratio = _exponential(layout, ONE, _log_ratio(layout, logs[1], logs[2]))
        return ratio, _log_ratio(layout, logs[2], logs[1]), True
    first, second = (segments[0] for segments in layout.segments.values())
    whole = first.piece.whole and second.piece.whole
    if alike := whole and not (layout.order(first.low, second.low) or layout.order(first.high, second.high)):
        ratio = layout.shaped(Div(first.piece.of(1), second.piece.of(2)))
    else:
        ratio = Div(layout.board["density_1"], layout.board["density_2"])
    return ratio, neg(Call("ln", (ratio,))), alike and "x" in names(ratio)


def ratio_functions(layout: Layout, logs: dict[int, Log]) -> None:
    board, least_error = layout.board, layout.model.least_error
    code = "line.at-any-x" if "prior_ratio" in board else "line.four-forms" if least_error else "line.ratio-rule"
    ratio, minus_log, shown = _ratio(layout, logs)
    details: dict[str, Any] = {"kind": "expression", "hidden": not shown}
    details["after"] = ("support",) if "support" in board else ()
    board.add("ratio", "l(x)", "density_1/density_2", result=ratio, reason=phrase(code), **details)
    board.add("minus_log", "h(x)", "-ln(ratio)", result=minus_log, **details)
    if least_error and "prior_ratio" not in board:
        reason = None if shown else phrase(code)
        board.add("prior_ratio", r"\theta", "prior_2/prior_1", range="positive", reason=reason)


def posterior_functions(layout: Layout, logs: dict[int, Log]) -> None:
    """Write p(x) and each P(ω_i|x)."""
    board, model = layout.board, layout.model
    if model.prior_free or len(model.classes) > SHOWN_CLASSES:
        return
    board.section = phrase("line.posteriors-section")
    supports = {
        tuple((segment.low.value, segment.high.value) for segment in segments) for segments in layout.segments.values()
    }
    shared = len(supports) == 1 and layout.segments[1][0].piece.whole  # The support then says where the formulas hold.
    joints = [
        scaled(layout, Name(f"prior_{i}"), segments[0].piece.of(i) if shared else board[f"density_{i}"])
        for i, segments in layout.segments.items()
    ]
    total = layout.shaped(Add(tuple(joints)))
    details: dict[str, Any] = {"kind": "expression", "after": ("support",) if "support" in board else ()}
    formula = listed("density_{i}*prior_{i}", model, " + ")
    board.add("evidence_function", "p(x)", formula, result=total, reason=phrase("line.evidence"), **details)
    formulas = {f"posterior_function_{i}": f"density_{i}*prior_{i}/evidence_function" for i in model.numbers}
    logistic = bool(logs) and "ratio" in board
    for i, (name, formula) in enumerate(formulas.items(), 1):
        odds, result = f"prior_{3 - i}/prior_{i}", Div(joints[i - 1], total)
        if logistic:
            result = Div(ONE, Add((ONE, _exponential(layout, parse(odds), _log_ratio(layout, logs[3 - i], logs[i])))))
        shortest = min(result, board.work(result, "factored"), key=size) if shared and not logistic else result
        reason = phrase("line.posteriors-logistic" if logistic else "line.posteriors") if i == 1 else None
        ways = (f"{odds}{'/*'[i - 1]}ratio", f"{odds}*exp({' -'[i - 1]}minus_log)") if "ratio" in board else ()
        details["routes"] = [f"1/(1 + {way})" for way in ways]
        board.add(name, rf"P({omega(i)} \mid x)", formula, result=shortest, reason=reason, **details)
    unweighted = listed("density_{i}", model, " + ")
    board.mistake("observation.not-normalised", {name: text.partition("/")[0] for name, text in formulas.items()})
    board.mistake("observation.evidence-without-priors", {"evidence_function": unweighted})
    if len({board[f"prior_{i}"] for i in model.numbers}) > 1:
        ignored = {name: f"density_{i}/({unweighted})" for i, name in enumerate(formulas, 1)}
        board.mistake("observation.priors-ignored", ignored)
