"""The weighted densities with their errors shaded, and the posteriors."""

from itertools import pairwise

import numpy as np

from symbayes.derivation.figures import AnyMark, Band, Curve, Figure, Line, Point, Rule
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Mul, Name
from symbayes.subjects.bayes.derive.decisions.weights import weights
from symbayes.subjects.bayes.derive.line.layout import Layout
from symbayes.subjects.bayes.derive.line.thresholds import SHOWN_THRESHOLDS, Partition
from symbayes.subjects.common.notation import SHOWN_CLASSES, omega
from symbayes.wording import phrase

# A class is drawn as far as its density has this share of its peak, but no more than so many widths from one.
LOWEST, REACH = 0.003, 6
POINTS = 120
_STEPS = np.linspace(-REACH, REACH, 60)


def _ends(layout: Layout, i: int) -> Point:
    return layout.number(layout.segments[i][0].low), layout.number(layout.segments[i][-1].high)


def _window(layout: Layout, cuts: list[float]) -> Point:
    """Return the bulk of every class, and the thresholds that are not far from it."""
    edges: list[float] = []
    for i, numbers in layout.profiles.items():
        x = np.concatenate([place + width * _STEPS for place, width in numbers.places])
        logs = numbers.log(x)
        x = x[logs > np.sort(logs)[int(0.97 * len(x)) - 1] + np.log(LOWEST)]  # A singular point is not the peak.
        edges += [
            end if np.isfinite(end) else far for end, far in zip(_ends(layout, i), (x.min(), x.max()), strict=True)
        ]
    low, high = min(edges), max(edges)
    edges += [cut for cut in cuts if low - (high - low) / 3 < cut < high + (high - low) / 3]
    margin = (high - low) / 25
    return float(min(edges) - margin), float(max(edges) + margin)


def _distance(span: Point, layout: Layout, i: int) -> float:
    return max(span[0] - layout.profiles[i].centre, layout.profiles[i].centre - span[1])


def _densities(layout: Layout, partition: Partition, cuts: list[float], window: Point) -> list[AnyMark]:
    board, model = layout.board, layout.model
    plain = model.prior_free
    factors = weights(board, model)
    marks: list[AnyMark] = []
    for i, segments in layout.segments.items():
        density = segments[0].piece.of(i) if segments[0].piece.whole else Name(f"density_{i}")
        formula = Formula(layout.value(density if plain else Mul((parse(factors[i - 1]), density))))
        start, end = _ends(layout, i)
        start, end = max(start, window[0]), min(end, window[1])
        intervals = zip(pairwise([start, *cuts, end]), partition.winners, strict=True)
        wrong = [(max(low, start), min(high, end)) for (low, high), k in intervals if i != k <= len(model.classes)]
        wrong = sorted((span for span in wrong if span[0] < span[1]), key=lambda span: _distance(span, layout, i))
        weighted = "" if plain else f"P({omega(i)})" if factors[i - 1].startswith("prior") else None
        for k, span in enumerate(wrong):
            named = not k and weighted is not None and len(model.classes) == 2
            marks.append(Curve(formula, span, filled=True, label=f"{weighted}P_{{{i}}}(e)" if named else "", tone=i))
        label = rf"p(x \mid {omega(i)})"
        if not plain and factors[i - 1] != "1":
            label = board.steps[factors[i - 1]].label + r"\," + label
        marks.append(Curve(formula, (start, end), label=label if i <= SHOWN_CLASSES else "", tone=i))
    return marks


def _posteriors(layout: Layout, cuts: list[float], window: Point) -> list[AnyMark]:
    edges = np.array([layout.number(cut) for breaks in layout.breaks.values() for cut in breaks] + cuts)
    edges, hair = edges[(window[0] < edges) & (edges < window[1])], (window[1] - window[0]) * 1e-6
    x = np.sort(np.concatenate([np.linspace(*window, POINTS), edges - hair, edges + hair]))
    x = x.round(7 - int(np.log10(window[1] - window[0])))  # Every issued problem stores these digits.
    joint = np.array(
        [each.log(x) + np.log(evaluate(layout.board[f"prior_{i}"])) for i, each in layout.profiles.items()]
    )
    possible = np.isfinite(joint).any(axis=0)
    marks: list[AnyMark] = []
    for run in np.split(np.arange(len(x)), np.flatnonzero(np.diff(possible)) + 1):
        if possible[run[0]]:
            shares, labelled = np.exp(joint[:, run] - np.logaddexp.reduce(joint[:, run])).round(4), bool(marks)
            for i, row in enumerate(shares.tolist(), 1):
                label = "" if labelled or i > SHOWN_CLASSES else rf"P({omega(i)} \mid x)"
                marks.append(Line(tuple(zip(x[run].tolist(), row, strict=True)), label=label, tone=i))
    return marks


def figures(layout: Layout, partition: Partition) -> None:
    board, model = layout.board, layout.model
    if model.symbols:
        return
    cuts = [layout.signs.number(cut.value) for cut in partition.cuts[1:-1]]
    window = _window(layout, cuts)
    rules: list[AnyMark] = [
        Rule(cut, label=board.steps[f"threshold_{k}"].label if len(cuts) <= SHOWN_THRESHOLDS else "")
        for k, cut in enumerate(cuts, 1)
        if window[0] < cut < window[1]
    ]
    intervals = zip(pairwise(np.clip([-np.inf, *cuts, np.inf], *window).tolist()), partition.winners, strict=True)
    bands = [
        Band(span, label=rf"\alpha_{{{k}}}") for span, k in intervals if k > len(model.classes) and span[0] < span[1]
    ]
    rules += bands
    shown = "rejecting" if bands else "weighted" if model.least_error else "densities"
    caption = phrase(f"line.figure-{shown}")
    marks = (*_densities(layout, partition, cuts, window), *rules)
    board.figures.append(Figure("densities", caption, "thresholds", marks, window, axes=("x", "")))
    if not model.prior_free and board.wants("posterior", "evidence"):
        marks = (*_posteriors(layout, cuts, window), *rules)
        after = next(name for name in ("posterior_1", "posterior_function_1", "region_2") if name in board)
        caption = phrase("line.figure-posteriors")
        board.figures.append(Figure("posteriors", caption, after, marks, window, (0, 1.05), axes=("x", "")))
