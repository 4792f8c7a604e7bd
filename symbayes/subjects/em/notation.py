"""The labels and the densities of a mixture, and how its steps are worked out."""

from collections.abc import Iterable
from math import comb, prod
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats
from symbayes.derivation.rounds import Rounds
from symbayes.formula.arithmetic import bits
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, Mul, Name, Num, children, number, sum_of
from symbayes.subjects.common.notation import filled
from symbayes.subjects.common.samples import letter
from symbayes.subjects.em.model import Mixture

MAX_BITS = 256  # A longer fraction is carried on as a decimal.
ON_A_LINE = "exp(-(x - m)^2/(2*v))/sqrt(2*pi*v)"
COIN = "p^x*(1 - p)^(n - x)"  # without the number of ways, which is the same in every component
IN_SPACE = "exp(-transpose(x - m)*inv(v)*(x - m)/2)/sqrt((2*pi)^{size}*det(v))"


def total(names: Iterable[str]) -> Expr:
    return sum_of([Name(name) for name in names])


def worked(board: Board, formula: Expr) -> dict[str, Any]:
    """Return the result of a formula over steps: a fraction while that is short, and else a decimal."""
    value = board.work(formula, "kept")
    short = all(isinstance(entry, Num) and bits(entry.value) <= MAX_BITS for entry in as_matrix(value).entries)
    return board.exact_unless(not short, formula, value)


def write(rounds: Rounds, quantity: str, label: str, formula: Expr, stable: Expr | None = None, **details: Any) -> Expr:
    """``stable`` is an equal formula that loses no digits."""
    return rounds.add(quantity, label, formula, **worked(rounds.board, rounds.over_steps(stable or formula)), **details)


def label_of(model: Mixture, parameter: str, k: int, count: int | None = None) -> str:
    """Return the label of a parameter of component k, after so many rounds."""
    several = model.size > 1
    symbol = {
        "weight": r"\pi",
        "p": letter("p", model.size),
        "mean": r"\boldsymbol{\mu}" if several else r"\mu",
        "variance": r"\boldsymbol{\Sigma}" if several else r"\sigma",
    }[parameter]
    above = ["2"] if parameter == "variance" and not several else []
    above += [f"({count})"] if count is not None and parameter not in model.fixed else []
    return f"{symbol}_{{{k}}}" + ("^{" + r"\,".join(above) + "}" if above else "")


def range_of(model: Mixture, parameter: str) -> str:
    return {"mean": "any", "variance": "covariance" if model.size > 1 else "positive"}.get(parameter, "probability")


def density(model: Mixture, i: int, k: int, normal: str = "") -> Expr:
    """Return the density of component k at sample i. ``normal`` is a mistaken form of the normal density."""
    if not model.tosses:
        normal = normal or (ON_A_LINE if model.size == 1 else IN_SPACE.format(size=model.size))
        return filled(normal, x=f"sample_{i}", m=f"mean_{k}", v=f"variance_{k}")
    ways = prod(comb(model.tosses, int(floats(heads))) for heads in model.samples.rows[i - 1])
    places = [f"entry({{}}, {j})" for j in range(1, model.size + 1)] if model.size > 1 else ["{}"]
    coins = (filled(COIN, p=at.format(f"p_{k}"), x=at.format(f"sample_{i}"), n=number(model.tosses)) for at in places)
    return Mul((*[number(ways)] * (ways > 1), *(factor for coin in coins for factor in children(coin))))


def joint(model: Mixture, i: int, k: int, normal: str = "") -> Expr:
    return Mul((Name(f"weight_{k}"), density(model, i, k, normal)))


def mixture(model: Mixture, i: int) -> Expr:
    return sum_of([joint(model, i, k) for k in model.components])


def log_likelihood(model: Mixture) -> tuple[Expr, str]:
    """Return the formula of ln L, and its definition in LaTeX."""
    formula = sum_of([filled("ln(p)", p=mixture(model, i)) for i in model.numbers])
    return formula, rf"\sum_i \ln \sum_k \pi_k\, f_k({letter('x', model.size)}_i)"
