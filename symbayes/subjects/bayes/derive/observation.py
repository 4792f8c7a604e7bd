"""Priors, and Bayes' rule at one observation: posteriors, conditional risks and the decision."""

from typing import Any

from symbayes.calculus.tidy import tidy
from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add, div, is_number
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Matrix,
    Mul,
    Name,
    Num,
    is_call,
    names,
    number,
    substitute,
    walk,
)
from symbayes.models.families import DISCRETE
from symbayes.models.model import ClassModel
from symbayes.subjects.bayes.check.observation import check_posteriors, check_priors
from symbayes.subjects.bayes.derive.criteria.losses import misread
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, listed, omega
from symbayes.wording import phrase

FEW_CLASSES = 4
_JOINT = "likelihood_{i}*prior_{i}"


def write_priors(board: Board, model: ClassModel, hidden: bool = False) -> None:
    board.section = phrase("observation.model")
    total = sum(pattern.count or 0 for pattern in model.classes)
    for i, pattern in enumerate(model.classes, 1):
        formula = Div(number(pattern.count), number(total)) if pattern.count else pattern.prior
        reason = phrase("observation.priors-from-counts" if total else "observation.priors") if i == 1 else None
        label = f"P({omega(i)})"
        board.add(f"prior_{i}", label, formula, result=pattern.prior, reason=reason, range="probability", hidden=hidden)


def _priors(board: Board, model: Model) -> None:
    """Write the priors and the losses of a Bayes rule."""
    # Neyman–Pearson and minimax do without priors, so a model that gives none prints none.
    idle = model.prior_free and not model.is_observed and len({pattern.prior for pattern in model.classes}) == 1
    write_priors(board, model, idle)
    first, second = board["prior_1"], board["prior_2"]
    if len(model.classes) == 2 and first != second:
        board.mistake("observation.priors-swapped", {"prior_1": second, "prior_2": first})
    if model.loss:
        board.given("loss", r"\boldsymbol{\Lambda}", model.loss, kind="matrix", reason=phrase("observation.loss"))
    if model.least_error and model.families != {""} and not model.symbols and board.wants("prior_decision"):
        largest, reason = f"argmax({listed('prior_{i}', model)})", phrase("observation.largest-prior")
        board.add("prior_decision", r"\hat\omega_0", largest, kind="class", reason=reason, hidden=True)


def observe(board: Board, model: ClassModel) -> None:
    """Write the observation, for a rule that has no densities."""
    assert isinstance(model.at, Expr)
    board.section = phrase("machines.at-observation")
    label, kind = (r"\mathbf{x}_0", "vector") if model.dimension > 1 else ("x_0", "number")
    board.given("observation", label, model.at, kind=kind, reason=phrase("machines.observation"))


def _given_likelihoods(board: Board, model: Model) -> None:
    for i, pattern in enumerate(model.classes, 1):
        reason = phrase("observation.likelihoods") if i == 1 else None
        label = rf"p({feature(model)} \mid {omega(i)})"
        board.given(f"likelihood_{i}", label, pattern.params["likelihood"], reason=reason, range="nonnegative")


def _worked(board: Board, formula: str | Expr) -> Expr:
    """Return a formula's value. With symbols, a density keeps the shape in which it was written."""
    tree = substitute(Formula(formula).tree, board.results)
    return fold(tree) if names(tree) else tidy(tree)


def _shares(board: Board, model: Model) -> list[Expr]:
    """Return the posteriors.

    Exponentials are cancelled against one class's, so that two classes give 1/(1 + 4·e^22.1).
    """
    joints = [board[f"joint_{i}"] for i in model.numbers]
    if not any(is_call(node, "exp") for joint in joints for node in walk(joint)):
        return [_worked(board, Div(joint, board["evidence"])) for joint in joints]

    def relative(to: Expr) -> list[Expr]:
        ratios = (ONE if joint == to else _worked(board, Div(joint, to)) for joint in joints)
        return [board.work(ratio, "factored") if names(ratio) else ratio for ratio in ratios]

    if len(joints) <= FEW_CLASSES:
        return [ZERO if joint == ZERO else _worked(board, Div(ONE, Add(tuple(relative(joint))))) for joint in joints]
    ratios = relative(next(joint for joint in joints if joint != ZERO))
    total = _worked(board, Add(tuple(ratios)))
    return [div(ratio, total) if ratio != ZERO else ZERO for ratio in ratios]


def _letter(model: Model) -> str:
    """Return P for a probability, or p for a density."""
    return "P" if model.families <= set(DISCRETE) and not (model.naive and model.naive.continuous) else "p"


def _posteriors(board: Board, model: Model) -> None:
    x, p = feature(model), _letter(model)
    board.section = phrase("observation.posteriors")
    if all(is_number(board[f"likelihood_{i}"], 0) for i in model.numbers):
        raise InputError(phrase("observation.impossible"), "at")
    for i in model.numbers:
        label = rf"{p}({x} \mid {omega(i)})P({omega(i)})"
        formula = f"likelihood_{i}*prior_{i}"
        board.add(f"joint_{i}", label, formula, result=_worked(board, formula), hidden=True, range="nonnegative")
    evidence = listed(_JOINT, model, " + ")
    routes = [listed("joint_{i}", model, " + ")]
    details: dict[str, Any] = {"reason": phrase("observation.evidence"), "range": "positive"}
    board.add("evidence", f"{p}({x})", evidence, result=_worked(board, routes[0]), routes=routes, **details)
    for i, result in enumerate(_shares(board, model), 1):
        others = " - ".join(f"posterior_{j}" for j in model.numbers if j != i)
        routes = [f"joint_{i}/evidence", f"likelihood_{i}*prior_{i}/({evidence})", f"1 - {others}"]
        board.add(
            f"posterior_{i}",
            rf"P({omega(i)} \mid {x})",
            f"likelihood_{i}*prior_{i}/evidence",
            result=result,
            routes=routes if len(model.classes) <= SHOWN_CLASSES else (),
            reason=phrase("observation.bayes") if i == 1 else None,
            range="probability",
            hidden=i > SHOWN_CLASSES and board.steps[f"likelihood_{i}"].hidden,
        )
    likelihoods = listed("likelihood_{i}", model, " + ")
    undivided = {f"posterior_{i}": f"likelihood_{i}*prior_{i}" for i in model.numbers}
    ignored = {f"posterior_{i}": f"likelihood_{i}/({likelihoods})" for i in model.numbers}
    board.mistake("observation.priors-ignored", ignored)
    board.mistake("observation.not-normalised", undivided)
    unweighted = {f"posterior_{i}": f"likelihood_{i}/evidence" for i in model.numbers}
    board.mistake("observation.numerator-without-prior", unweighted)
    board.mistake("observation.evidence-without-priors", {"evidence": likelihoods})
    if model.least_error:
        _least_error(board, model)
    elif model.least_risk:
        _least_risk(board, model, "posterior")


def _least_error(board: Board, model: Model) -> None:
    board.section = phrase("observation.decision")
    formula, routes = f"argmax({listed('posterior_{i}', model)})", [f"argmax({listed(_JOINT, model)})"]
    leader = fold(board.work(f"argmax({listed('joint_{i}', model)})", "kept"))
    _decide(board, r"\hat\omega", formula, "observation.largest-posterior", result=leader, routes=routes)
    if board.wants("conditional_error"):
        _conditional_error(board, model, leader)
    possible = not any(is_number(board[f"likelihood_{i}"], 0) for i in model.numbers)
    if len(model.classes) == 2 and possible and board.wants("likelihood_ratio", "prior_ratio", "minus_log_ratio"):
        _ratios(board, model)


def _decide(board: Board, label: str, formula: str, reason: str, **details: Any) -> None:
    board.add("decision", label, formula, "kept", kind="class", reason=phrase(reason), boxed=True, **details)


def _conditional_error(board: Board, model: Model, leader: Expr) -> None:
    two, posteriors, result = len(model.classes) == 2, listed("posterior_{i}", model), None
    if isinstance(leader, Num):
        # The others' sum is taken, since 1 less the largest would hide a small error.
        others = add(board[f"joint_{i}"] for i in model.numbers if i != leader.value)
        result = board[f"posterior_{3 - leader.value}"] if two else _worked(board, Div(others, board["evidence"]))
    label, formula = rf"P(e \mid {feature(model)})", f"min({posteriors})" if two else f"1 - max({posteriors})"
    details: dict[str, Any] = {"reason": phrase("observation.conditional-error"), "range": "probability"}
    board.add("conditional_error", label, formula, "kept" if model.symbols else "simple", result, **details)


def _ratios(board: Board, model: Model) -> None:
    """Write the likelihood ratio and its logarithm, with the ways from them to the decision and the posteriors."""
    x, formula = feature(model), "likelihood_1/likelihood_2"
    reason, result = phrase("observation.ratio", x=x, p=_letter(model)), board.work(_worked(board, formula), "factored")
    board.add("likelihood_ratio", f"l({x})", formula, result=result, reason=reason, range="positive")
    board.add("prior_ratio", r"\theta", "prior_2/prior_1", range="positive")
    reason = phrase("observation.log-ratio", x=x)
    board.add("minus_log_ratio", f"h({x})", "-ln(likelihood_ratio)", "factored", reason=reason)
    board.route("decision", "argmax(likelihood_ratio, prior_ratio)")
    board.route("decision", "argmin(minus_log_ratio, -ln(prior_ratio))")
    board.route("posterior_1", "likelihood_ratio/(likelihood_ratio + prior_ratio)")
    board.route("posterior_2", "prior_ratio/(likelihood_ratio + prior_ratio)")


def _least_risk(board: Board, model: Model, weight: str) -> None:
    """Write the conditional risks and the decision. ``weight`` is "posterior", or "prior" where nothing is observed."""
    assert model.loss
    given = rf" \mid {feature(model)}" if weight == "posterior" else ""

    def risks(loss: Matrix) -> dict[str, Expr]:
        rows = [[Mul((cost, Name(f"{weight}_{j}"))) for j, cost in enumerate(row, 1)] for row in loss.rows]
        return {f"risk_{i}": Add(tuple(row)) for i, row in enumerate(rows, 1)}

    board.section = phrase("observation.decision")
    # Many posteriors are long, so each risk is put over their one denominator.
    many = weight == "posterior" and len(model.classes) > FEW_CLASSES
    joints = {f"posterior_{j}": Name(f"joint_{j}") for j in model.numbers}
    formulas = risks(model.loss)
    tops = tuple(_worked(board, substitute(formula, joints)) for formula in formulas.values() if many)
    for i, (name, formula) in enumerate(formulas.items(), 1):
        board.add(
            name,
            rf"R(\alpha_{{{i}}}{given})",
            formula,
            result=div(tops[i - 1], board["evidence"]) if many else None,
            definition=rf"\sum_j \lambda_{{{i}{',' if i > 9 else ''}j}} P({omega('j')}{given})",
            reason=phrase("observation.conditional-risk") if i == 1 else None,
        )
    chosen = board.work(Call("argmin", tops), "kept") if many else None
    _decide(board, r"\hat\alpha", f"argmin({', '.join(formulas)})", "observation.least-risk", result=chosen)
    for code, wrong in misread(model).items():
        board.mistake(code, risks(wrong))


def _priors_alone(board: Board, model: Model) -> None:
    if model.loss:
        return _least_risk(board, model, "prior")
    priors = listed("prior_{i}", model)
    board.section = phrase("observation.decision")
    _decide(board, r"\hat\omega", f"argmax({priors})", "observation.largest-prior")
    board.add("conditional_error", "P(e)", f"1 - max({priors})", range="probability")
    return None


def _set_aside(board: Board, model: Model) -> None:
    """Box only the decision, since the rule for all observations does not answer a question about this one."""
    board.amend([name for name in board.steps if name != "decision"], boxed=False)


SET_ASIDE = Stage(_set_aside)
PRIORS = Stage(_priors, check_priors)
GIVEN_LIKELIHOODS = Stage(_given_likelihoods)
POSTERIORS = Stage(_posteriors, check_posteriors)
PRIORS_ALONE = Stage(_priors_alone, check_posteriors)
