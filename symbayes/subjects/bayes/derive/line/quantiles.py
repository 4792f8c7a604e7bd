"""A Neyman–Pearson test whose thresholds are quantiles of the class whose error is held."""

import numpy as np
from msgspec.structs import replace

from symbayes.calculus.equating import balance
from symbayes.derivation.board import Board
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ONE, ZERO, Expr, Name, substitute
from symbayes.models.model import with_numbers
from symbayes.numerics.roots import grid
from symbayes.subjects.bayes.derive.criteria import threshold
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval
from symbayes.subjects.bayes.derive.line.layout import END, START, Cut, Layout
from symbayes.subjects.bayes.derive.line.minimax import write_ratio_there
from symbayes.subjects.bayes.derive.line.ratios import against, probability, quantile, ratio_of, shared_out
from symbayes.subjects.bayes.derive.line.thresholds import changes
from symbayes.wording import phrase

LIMIT, REST = parse("error_limit"), parse("1 - error_limit")


def _with_numbers(layout: Layout) -> Layout:
    example = layout.board.example
    if not example:
        return layout
    board = Board(layout.board.features, ())
    board.results = {name: reduce(substitute(value, example)) for name, value in layout.board.results.items()}
    return Layout(board, replace(with_numbers(layout.model, example), symbols=()))


def _monotone(layout: Layout) -> list[int]:
    """Return the classes from left to right, if l(x) never turns back. With numbers, they must share their support."""
    first, second = layout.profiles.values()
    if not layout.model.symbols and (first.low, first.high) != (second.low, second.high):
        return []
    x = grid(min(first.low, second.low), max(first.high, second.high), first.places + second.places)[1:-1]
    ours, theirs = (each.log(x).clip(-1e200) for each in (first, second))
    possible = np.maximum(ours, theirs) > -1e200
    ours, theirs = ours[possible], theirs[possible]
    gap = np.where(np.minimum(ours, theirs) > -1e200, ours - theirs, np.sign(ours - theirs) * 1e200)
    noise = 1e-13 * (1 + np.where(abs(gap) < 1e200, abs(ours) + abs(theirs), 0))
    falls, rises = ((way * np.diff(gap) > noise[1:] + noise[:-1]).any() for way in (-1, 1))
    return [] if falls == rises else [1, 2] if falls else [2, 1]


def _assume_shape(layout: Layout) -> None:
    """With symbols, l(x) is taken to keep its shape while each term of its logarithm keeps its sign."""
    positive = frozenset(layout.board.positive)
    for low, high in (cell for reach in layout.support for cell in layout.cells((1, 2), *reach)):
        first, second = (layout.piece(i, low, high) for i in (1, 2))
        if first and second:
            sides = layout.value(first.of(1)), layout.value(second.of(2))
            terms = balance(*sides, layout.inside(low, high), positive | ({"x"} & first.positive)) or {}
            for weight in (weight for function, weight in terms.items() if function != ONE):
                layout.signs.order(weight, ZERO)


def _shares(layout: Layout, held: int) -> tuple[list[tuple[Expr, Expr]], list[int]]:
    """Return the held class's probabilities below and above each threshold, and the winners.

    There are none unless the held error lies in one tail, or evenly about the centre.
    """
    actions = _monotone(layout)
    if not actions:
        guide = _with_numbers(layout)
        goal = threshold.held(guide.board["error_limit"], held)
        test = threshold.solve(guide.board, ratio_of(guide.board, guide.model), goal)
        cuts, actions = changes(
            guide, shared_out(guide, against(guide, test.threshold, guide.support), test.share, False)
        )
        if len(cuts) == 2 and test.share == ONE and not test.short:
            left, right = (evaluate(probability(guide, held, *ends)) for ends in ((START, cuts[0]), (cuts[1], END)))
            if np.isclose(left, right, 1e-9, 0):
                texts = (
                    ("error_limit/2", "1 - error_limit/2")
                    if actions[0] != held
                    else ("(1 - error_limit)/2", "(1 + error_limit)/2")
                )
                below, above = map(parse, texts)
                return [(below, above), (above, below)], actions
        if len(cuts) != 1 or test.short or layout.model.symbols:
            return [], actions
    return [(REST, LIMIT) if actions[0] == held else (LIMIT, REST)], actions


def _quantiles(layout: Layout, held: int) -> tuple[list[Expr], list[int]]:
    shares, actions = _shares(layout, held)
    found = [formula for pair in shares if (formula := quantile(layout, held, *pair))]
    return found if len(found) == len(shares) else [], actions


def by_quantiles(layout: Layout) -> list[DecisionInterval]:
    """Write the Neyman–Pearson test's quantiles and θ, and return its intervals; nothing if it has no closed form."""
    board, model = layout.board, layout.model
    formulas, actions = _quantiles(layout, model.constrain)
    if not formulas:
        return []
    if model.symbols:
        _assume_shape(layout)
        if not all(layout.piece(i, cut, cut) for cut in map(layout.cut, formulas) for i in (1, 2)):
            return []
    cuts: list[Cut] = []
    names = [f"quantile_{k}" for k in range(1, len(formulas) + 1)]
    for k, (name, formula) in enumerate(zip(names, formulas, strict=True), 1):
        side = ">" if actions[0] == model.constrain else "<"
        reason = phrase(f"line.held-tails-{len(names)}", held=model.constrain, side=side) if k == 1 else None
        label = "t" if len(names) == 1 else f"t_{{{k}}}"
        board.add(
            name, label, formula, "factored", reason=reason, after=("error_limit", "density_1", "density_2"), boxed=True
        )
        cuts.append(layout.cut(Name(name), "line.at-quantile"))
    write_ratio_there(layout, names[-1])
    with layout.signs.aside():
        if len(wrong := _quantiles(layout, 3 - model.constrain)[0]) == len(names):
            board.mistake("criteria.wrong-error-held", dict(zip(names, wrong, strict=True)))
    if len(names) == 1:
        board.mistake("slips.wrong-tail", {names[0]: substitute(formulas[0], {"error_limit": REST})})
    return [DecisionInterval(*row) for row in zip([START, *cuts], [*cuts, END], actions, strict=True)]
