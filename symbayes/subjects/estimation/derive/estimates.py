"""The steps from a log-likelihood or a log-posterior to its maximum, with their mistakes and their follow-through."""

from contextlib import suppress
from functools import lru_cache
from math import isclose
from typing import Any, NamedTuple

import sympy

from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined, sub
from symbayes.formula.exact import from_sympy
from symbayes.formula.latex import name_latex
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.samples import COUNT, is_over_samples
from symbayes.formula.tree import ONE, ZERO, Call, Expr, Name, names, rebuild, substitute, walk
from symbayes.subjects.estimation.derive.maximum import has_kinks, maximise
from symbayes.subjects.estimation.derive.writing import Writer, indexed
from symbayes.subjects.estimation.general.candidates import Estimate, solved
from symbayes.subjects.estimation.general.sums import SUM
from symbayes.subjects.estimation.likelihood import likelihoods
from symbayes.wording import phrase

MEAN = parse("sum(x_k)/n")
MAX_FUNCTIONS = 3  # of the parameter, in a log-likelihood that is followed through


class Objective(NamedTuple):
    """The step and the letter of a function to be maximised, and how its derivatives' and estimates' names begin."""

    step: str
    letter: str
    score: str
    estimate: str


LIKELIHOOD = Objective("log_likelihood", r"\ell", "score", "ml")
POSTERIOR = Objective("log_posterior", "h", "posterior_score", "map")


def write_maximum(writer: Writer, objective: Objective, index: str) -> list[Estimate]:
    """Write the derivatives and the estimates, whose labels get the ``index``. Raises NoMaximum."""
    board, family, steps = writer.board, writer.family, [objective.step]
    for name, formula in writer.function.scores.items():
        label = rf"\frac{{\partial {objective.letter}}}{{\partial {name_latex(name)}}}"
        reason = None if steps[1:] else phrase("estimation.differentiate")
        steps.append(f"{objective.score}_{name}")
        writer.add(steps[-1], label, formula, form="factored", after=(objective.step,), reason=reason)
    estimates = maximise(family, writer.samples)
    write_estimates(writer, estimates, objective.estimate, index, tuple(steps))
    if not estimates:
        kinked = any(has_kinks(family, name) for name in family.parameters)
        board.amend(steps[1:] or steps, boxed=True)
        board.remark(steps[-1], phrase("estimation.kinks" if kinked else "estimation.no-formula"))
    elif len(estimates) == 1 and steps[1:]:
        with suppress(Undefined):
            _write_routes(writer, objective, estimates[0])
    return estimates


def _formulas(estimates: list[Estimate], prefix: str) -> dict[str, dict[str, Expr]]:
    """Return each parameter's steps. An estimate that is a square root has its square as a step before it."""
    steps, found = {own.parameter: Name(f"{prefix}_{own.parameter}") for own in estimates}, {}
    for name, step in steps.items():
        match substitute(next(own.formula for own in estimates if own.parameter == name), steps):
            case Call("sqrt", (square,)):
                found[name] = {f"{step.id}_squared": square, step.id: parse(f"sqrt({step.id}_squared)")}
            case formula:
                found[name] = {step.id: formula}
    return found


def write_estimates(writer: Writer, estimates: list[Estimate], prefix: str, index: str, after: tuple[str, ...]) -> None:
    general, formulas = prefix == "estimator", _formulas(estimates, prefix)
    for name, _, place, tied in estimates:
        reason = phrase("estimation.any-samples" if general else f"estimation.at-{place}", parameter=name_latex(name))
        for n, (step, formula) in enumerate(formulas[name].items()):
            writer.add(
                step,
                indexed(name, index) + "^2" * (n + 1 < len(formulas[name])) + "(D)" * general,
                formula,
                form="simple" if writer.samples else "kept",
                reason=None if n else reason,
                remark=phrase("estimation.tied") if tied else None,
                after=after,
                range="nonnegative" if name in writer.function.positive else "any",
                boxed=not general,
                tied=tied,
                **({"numerical": True} if place == "numerical" else {}),
            )


def write_mistakes(writer: Writer, estimates: list[Estimate], prefix: str) -> None:
    formulas = _formulas(estimates, prefix)
    right = {"log_likelihood": writer.function.total} if prefix == "ml" and estimates else {}
    right |= {step: formula for own in formulas.values() for step, formula in own.items()}

    def mistake(code: str, wrong: dict[str, Expr]) -> None:
        writer.mistake(code, {step: formula for step, formula in wrong.items() if formula != right[step]})

    if all(estimate.place == "root" for estimate in estimates):
        mistake("counted-once", {step: substitute(formula, {COUNT: ONE}) for step, formula in right.items()})
    for name, _, place, _ in estimates:
        step, formula = next(iter(formulas[name].items()))
        if len(estimates) == 1 and tidy(sub(formula, MEAN)) != ZERO:
            mistake("sample-mean", {f"{prefix}_{name}": MEAN})
        if place == "edge":
            mistake("other-extreme", {step: _other_extreme(formula)})
        if any(is_over_samples(node) and names(node) & right.keys() for node in walk(formula)):
            mistake("divisor", {step: substitute(formula, {COUNT: parse("n - 1")})})


def _other_extreme(tree: Expr) -> Expr:
    other = {"largest": "smallest", "smallest": "largest"}
    if isinstance(tree, Call) and tree.function in other:
        return Call(other[tree.function], tree.args)
    return rebuild(tree, _other_extreme)


def _write_routes(writer: Writer, objective: Objective, estimate: Estimate) -> None:
    """Let a student's own function follow through to its derivative and its maximum, with no SymPy when marking."""
    board, function, ((name, parameter),) = writer.board, writer.function, writer.function.parameters.items()
    trial, top = likelihoods(writer.family, writer.samples)[0], f"{objective.estimate}_{name}"
    basis, slope, roots = tuple(sympy.ordered(function.terms)), None, list[Expr]()
    if estimate.place == "numerical":
        roots = [Call("findroot", (Name(f"{objective.score}_{name}"), estimate.formula))]
    elif estimate.place == "root" and 1 < len(basis) <= MAX_FUNCTIONS and not any(term.has(SUM) for term in basis):
        slope, roots = _by_coefficients(basis, parameter, objective)
    for root in roots:
        with suppress(Undefined):
            if isclose(trial.value(reduce(substitute(root, board.results))), trial.value(board[top]), rel_tol=1e-6):
                board.route(top, root)
    if slope and board.steps[top].routes:
        board.route(f"{objective.score}_{name}", slope)


@lru_cache(maxsize=128)
def _by_coefficients(basis: tuple[Any, ...], parameter: Any, objective: Objective) -> tuple[Expr, list[Expr]]:
    """Return the derivative of c_1·f_1(θ) + c_2·f_2(θ) + …, and its roots, with the c_j read off earlier steps."""
    name, slopes = Name(parameter.name), [term.diff(parameter) for term in basis]
    equation = sympy.Add(*(sympy.Symbol(f"~c{j}", real=True) * slope for j, slope in enumerate(slopes)))
    sources = [
        {f"~c{j}": Call("weight_of", (Name(step), name, from_sympy(term))) for j, term in enumerate(terms)}
        for step, terms in ((objective.step, basis), (f"{objective.score}_{name.id}", slopes))
    ]
    roots = [substitute(from_sympy(root), weights) for root in solved(equation, parameter) for weights in sources]
    return substitute(from_sympy(equation), sources[0]), roots
