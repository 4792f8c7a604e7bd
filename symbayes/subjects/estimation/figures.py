"""The likelihood of given samples, and the posterior beside the prior."""

from math import isfinite
from typing import Any

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Floats
from symbayes.derivation.figures import Line, Rule
from symbayes.formula.latex import name_latex
from symbayes.formula.numeric import evaluate
from symbayes.subjects.common.figures import draw_graph, in_plane
from symbayes.subjects.estimation.likelihood import Likelihood, Posterior

_FADED = 3.5  # The figure reaches to where the logarithm has fallen by this much.


def _around(trial: Likelihood, name: str, top: float) -> Floats:
    """Return values of the parameter that cover its hill, with a pair at the top in case the curve jumps there."""
    steps = np.geomspace(1e-5, 30, 200) * max(abs(top), float(abs(trial.samples).max()) / 10, 0.1)
    line = np.concatenate([top - steps, [top], top + steps])
    logs = trial.log({name: line})
    high = line[logs >= logs[np.isfinite(logs)].max() - _FADED]
    (first, last), margin = trial.ends[name], np.ptp(high) / 6 or 1
    ends = max(first, high.min() - margin), min(last, high.max() + margin)
    return np.union1d(np.linspace(*ends, 90)[1:-1], np.clip(top + np.array([-1e-6, 0, 1e-6]) * margin, *ends))


def _line(values: Floats, heights: Floats, **details: Any) -> Line:
    return Line(in_plane(np.column_stack([values, heights])[np.isfinite(heights)]), **details)


def draw_likelihood(board: Board, trial: Likelihood) -> None:
    (name,) = trial.ends
    top, letter = evaluate(board[f"ml_{name}"]), name_latex(name)
    logs = trial.log({name: (values := _around(trial, name, top))})
    marks = (_line(values, np.exp(logs - logs.max()), tone=1), Rule(top, label=board.steps[f"ml_{name}"].label))
    axes = letter, rf"L({letter})/L_{{\max}}"
    draw_graph(board, "likelihood", "estimation.likelihood-figure", f"ml_{name}", marks, values, axes, (0, 1.15))


def draw_posterior(board: Board, posterior: Posterior) -> None:
    name, letter, prior = posterior.name, name_latex(posterior.name), posterior.likelihood.family.prior
    values, marks = _around(posterior.likelihood, name, posterior.typical), []
    height = 1.3 * float(np.quantile(posterior.density(values), 0.96))
    if prior and isfinite(total := prior.total({})):
        # The figure widens to hold most of the prior, but not so far that the posterior becomes a spike.
        reach, wide = 2 * np.ptp(values), prior.draw({}, np.linspace(0.02, 0.98, 60))
        values = np.union1d(values, wide.clip(values[0] - reach, values[-1] + reach))
        marks.append(
            _line(values, np.exp(prior.log({name: values})) / total, stroke="dashed", tone=2, label=f"p({letter})")
        )
    marks.insert(0, _line(values, posterior.density(values), tone=1, label=rf"p({letter} \mid D)"))
    draw_graph(
        board, "posterior", "estimation.posterior-figure", "posterior", marks, values, (letter, "p"), (0, height)
    )
