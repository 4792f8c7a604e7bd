"""The M step: each component is fitted to the samples, weighted by its responsibilities."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np
import sympy

from symbayes.derivation.board import RESULT
from symbayes.derivation.checking import floats, rows_of
from symbayes.derivation.rounds import Rounds
from symbayes.errors import InputError
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.parse import parse
from symbayes.formula.tree import Div, Expr, Name, number, sum_of
from symbayes.models.families import MAX_CONDITION
from symbayes.subjects.common.notation import filled
from symbayes.subjects.common.samples import letter
from symbayes.subjects.em.model import Mixture
from symbayes.subjects.em.notation import COIN, ON_A_LINE, label_of, log_likelihood, mixture, range_of, total, write
from symbayes.wording import phrase

MOST_TERMS = 6  # A longer sum is printed as its result alone.
LEAST_COUNT = 1e-100
TOTAL, COUNT, SAMPLES, TOSSES = sympy.symbols("total count samples tosses", positive=True)


def _best(density: Any, parameter: Any, statistic: Any) -> Expr:
    """Solve Σ γ ∂ln p/∂θ = 0. The derivative is linear in a statistic, whose weighted sum is ``total``."""
    score = sympy.diff(sympy.expand_log(sympy.log(density), force=True), parameter)
    slope, constant = sympy.Poly(sympy.expand(score), statistic).all_coeffs()
    (root,) = sympy.solve(slope * TOTAL + constant * COUNT, parameter)
    return from_sympy(root)


@cache
def update(parameter: str) -> Expr:
    """Return a parameter's update, from ``count`` (Σ γ), ``total``, and the numbers of ``samples`` and ``tosses``."""
    x, square, mean, variance, p, n = symbols = sympy.symbols("x square m v p n", positive=True)
    normal, coin = (to_sympy(parse(text), [symbol.name for symbol in symbols]) for text in (ON_A_LINE, COIN))
    match parameter:
        case "mean":
            return _best(normal, mean, x)
        case "variance":
            return _best(normal.subs(x, mean + sympy.sqrt(square)), variance, square)
        case "p":
            return _best(coin.subs(n, TOSSES), p, x)
    # The other components share the rest of the weight, and of the samples.
    (weight,) = sympy.solve(sympy.diff(COUNT * sympy.log(p) + (SAMPLES - COUNT) * sympy.log(1 - p), p), p)
    return from_sympy(weight)


def maximize(rounds: Rounds, model: Mixture, shown: str) -> None:
    """``shown`` is the step that prints the responsibilities."""
    before, n = dict(rounds.latest), number(len(model.numbers))
    for k in model.components:
        _count(rounds, model, k, shown)
    for name in (name for name in model.parameters if name not in model.fixed):
        for k in model.components:
            if name == "weight":
                formula = filled(update(name), count=f"count_{k}", samples=n)
                _fit(rounds, model, name, k, formula, mistakes={"em.count-for-weight": f"count_{k}"}, written=None)
            elif name == "variance":
                _variance(rounds, model, k, before)
            else:
                _mean(rounds, model, name, k)
    formula, definition = log_likelihood(model)
    write(
        rounds,
        "log_likelihood",
        rf"\ln L^{{({rounds.count})}}",
        formula,
        mistakes={"em.logarithm-lost": sum_of([mixture(model, i) for i in model.numbers])},
        definition=definition,
        written=RESULT,
        reason=rounds.board.once("em.likelihood"),
    )


def _count(rounds: Rounds, model: Mixture, k: int, shown: str) -> None:
    count = write(
        rounds,
        f"count_{k}",
        f"N_{{{k}}}",
        total(f"responsibility_{i}_{k}" for i in model.numbers),
        definition=rf"\sum_i \gamma_{{i{k}}}",
        written=RESULT,
        reason=rounds.board.once("em.counts"),
        after=(shown,),
        range="nonnegative",
    )
    if floats(count) < LEAST_COUNT:
        raise InputError(phrase("em.empty", j=k, k=rounds.count), "components" if model.start else "responsibilities")


def _weighted(model: Mixture, k: int, term: str, centre: str = "0") -> Expr:
    """Return the sum over the samples of a term in x and m, each times its responsibility."""
    return sum_of([filled(f"g*{term}", g=f"responsibility_{i}_{k}", x=f"sample_{i}", m=centre) for i in model.numbers])


def _fit(rounds: Rounds, model: Mixture, name: str, k: int, formula: Expr, **details: Any) -> Expr:
    details.setdefault("written", None if len(model.numbers) * model.size <= MOST_TERMS else RESULT)
    details |= {"range": range_of(model, name), "reason": rounds.board.once(f"em.new-{name}")}
    return write(rounds, f"{name}_{k}", label_of(model, name, k, rounds.count), formula, **details)


def _mean(rounds: Rounds, model: Mixture, name: str, k: int) -> None:
    """Write a normal's mean, or a coin's chance of heads, which for one toss is the same."""
    sums, count, tosses = _weighted(model, k, "x"), Name(f"count_{k}"), max(model.tosses, 1)
    formula = filled(update(name if tosses > 1 else "mean"), total=sums, tosses=number(tosses))
    slips = {"em.divided-by-n": filled(formula, count=number(len(model.numbers)))}
    slips |= {"em.tosses-lost": Div(sums, count)} if tosses > 1 else {}
    below = f"{tosses}N_{k}" if tosses > 1 else f"N_{k}"
    definition = rf"\frac{{1}}{{{below}}}\sum_i \gamma_{{i{k}}}\, {letter('x', model.size)}_i"
    # Divided by a rounded count, a chance could come out just above 1.
    stable = filled(formula, count=total(f"responsibility_{i}_{k}" for i in model.numbers))
    _fit(rounds, model, name, k, filled(formula, count=count), stable=stable, mistakes=slips, definition=definition)


def _variance(rounds: Rounds, model: Mixture, k: int, before: Mapping[str, str]) -> None:
    pooled, several = model.covariance == "pooled", model.size > 1
    if pooled and k > 1:
        _fit(rounds, model, "variance", k, Name("variance_1"), written=None)
        return
    n, diagonal = number(len(model.numbers)), model.covariance == "diagonal" and several

    def about(means: Mapping[str, str], count: str | Expr) -> Expr:
        square = "(x - m)*transpose(x - m)" if several else "(x - m)^2"
        sums = [_weighted(model, j, square, means[f"mean_{j}"]) for j in (model.components if pooled else [k])]
        whole = filled(update("variance"), total=sum_of(sums), count=n if pooled else count)
        return filled(f"hadamard(diag({', '.join('1' * model.size)}), v)", v=whole) if diagonal else whole

    slips = {} if pooled else {"em.divided-by-n": about(rounds.latest, n)}
    if "mean_1" in before and "mean" not in model.fixed:
        slips["em.old-mean"] = about(before, f"count_{k}")
    j = "k" if pooled else k
    offset = rf"(\mathbf{{x}}_i - \boldsymbol{{\mu}}_{j})" if several else rf"(x_i - \mu_{j})"
    definition = r"\operatorname{diag}\, " * diagonal + (r"\frac{1}{n}\sum_k" if pooled else rf"\frac{{1}}{{N_{k}}}")
    definition += rf"\sum_i \gamma_{{i{j}}}{offset}" + (f"{offset}^T" if several else "^2")
    found = _fit(
        rounds, model, "variance", k, about(rounds.latest, f"count_{k}"), mistakes=slips, definition=definition
    )
    spread = np.ptp(rows_of(model.samples), axis=0)
    spread = np.where(spread > 0, spread, 1)
    if np.linalg.eigvalsh(rows_of(found) / np.outer(spread, spread))[0] < 1 / MAX_CONDITION:
        raise InputError(phrase("em.collapsed", j=k, k=rounds.count), "samples")
