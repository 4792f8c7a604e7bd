"""The thresholds at which the decision changes, and how each is found."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from symbayes.calculus.equations import as_quadratics, polynomial_roots
from symbayes.calculus.pieces import X
from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import mul
from symbayes.formula.latex import latex
from symbayes.formula.numeric import decimals
from symbayes.formula.polynomial import assemble, degree
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Name,
    Num,
    Relation,
    children,
    names,
    number,
    size,
    substitute,
)
from symbayes.models.densities import between
from symbayes.subjects.bayes.derive.decisions.boundaries import any_of
from symbayes.subjects.bayes.derive.decisions.weights import general_loss
from symbayes.subjects.bayes.derive.line.decision_intervals import DecisionInterval
from symbayes.subjects.bayes.derive.line.equations import Equation
from symbayes.subjects.bayes.derive.line.layout import END, START, Cut, Layout
from symbayes.subjects.bayes.derive.line.pieces import kind
from symbayes.wording import Phrase, phrase

COEFFICIENTS = {"a": "quadratic", "b": "linear", "c": "constant"}
SHOWN_THRESHOLDS = 12
LONG_THRESHOLD = 24  # nodes
GAP = "line.at-gap"


class Partition(NamedTuple):
    """The whole line: action ``winners[k]`` is taken from ``cuts[k]`` to ``cuts[k + 1]``."""

    cuts: Sequence[Cut]
    winners: Sequence[int]

    def runs(self, actions: set[int]) -> list[tuple[Cut, Cut]]:
        """Return the longest intervals on which one of these actions is taken."""
        found: list[tuple[Cut, Cut]] = []
        for (low, high), winner in zip(pairwise(self.cuts), self.winners, strict=True):
            if winner in actions:
                found.append((found.pop()[0] if found and found[-1][1] is low else low, high))
        return found

    def region(self, action: int) -> Expr:
        return any_of([between(low.formula, high.formula) for low, high in self.runs({action})])

    def without(self, k: int) -> "Partition":
        """Return the partition as it would be if the first threshold (0) or the last (1) of two had been missed."""
        return Partition([START, self.cuts[2 - k], END], self.winners[1 - k : 3 - k])


def changes(layout: Layout, intervals: list[DecisionInterval]) -> tuple[list[Cut], list[int]]:
    """Return the points at which the action changes, and the actions between them."""
    cuts, actions = [], [intervals[0].winner]
    for before, after in pairwise(intervals):
        if before.winner != after.winner:
            middle = Div(Add((before.high.formula, after.low.formula)), number(2))
            cuts.append(before.high if before.high is after.low else layout.cut(middle, GAP))
            actions.append(after.winner)
    return cuts, actions


def _coefficients(layout: Layout, equation: Equation, k: int, alone: bool) -> dict[str, Expr]:
    """Write an equation's coefficients, numbered after the first threshold that is a root of it."""
    formulas = dict(zip("cba", equation.coefficients, strict=True))
    letters, index = "abc"[2 - equation.degree :], "" if alone else f"_{{{k}}}"
    left = " + ".join(f"{letter.upper()}{index} {power}" for letter, power in zip("abc", ("x^2", "x", ""), strict=True))
    reason: Phrase | None = phrase(
        "line.polynomial" if alone else "line.polynomial-near",
        i=equation.first.number,
        j=equation.second.number,
        k=k,
        left=left if equation.degree == 2 else left.partition(" + ")[2],
    )
    for letter in letters:
        name, hidden = f"{COEFFICIENTS[letter]}_{k}", k > SHOWN_THRESHOLDS
        layout.board.add(name, letter.upper() + index, formulas[letter], "factored", reason=reason, hidden=hidden)
        reason = None
    return {letter: Name(f"{COEFFICIENTS[letter]}_{k}") for letter in letters}


def _by_boundary(board: Board, equation: Equation, upper: bool) -> list[str]:
    """Return the same root, from a student's own H_ij."""
    name = "H_{}_{}".format(*sorted((equation.first.number, equation.second.number)))
    if name not in board or not all(piece.whole and piece.high == END.value for piece in equation.pieces):
        return []
    low, middle, high = (f"at({name}, {x})" for x in (-1, 0, 1))
    if equation.degree == 1:
        # The log odds are linear too, so a student's own posterior gives the root in the same way.
        own = [step for i in (1, 2) if (step := f"posterior_function_{i}") in board and "density_3" not in board]
        odds = [[f"ln(1/at({step}, {x}) - 1)" for x in (0, 1)] for step in own]
        return [f"{first}/({first} - {second})" for first, second in ((middle, high), *odds)]
    twice = f"({low} + {high} - 2*{middle})"
    centre = f"({low} - {high})/(2*{twice})"
    return [f"{centre} {'-+'[upper]} sqrt(({centre})^2 - 2*{middle}/{twice})"]


def _weighed(board: Board, equation: Equation) -> str:
    labels = {name: step.label for name, step in board.steps.items()}
    sides = (mul((term.weight, Name(f"density_{term.number}"))) for term in (equation.first, equation.second))
    return latex(Relation(tuple(sides), ("=",)), labels)


def _neater(written: Expr, factored: Expr) -> Expr:
    """A root keeps the shape of its formula, and with it a plain sign, unless SymPy's form is clearly shorter."""
    return written if size(written) <= size(factored) + 2 else factored


def _threshold(layout: Layout, k: int, cut: Cut, formula: Expr, **details: Any) -> None:
    board, result, routes = layout.board, None, []
    if cut.origin.startswith("line.at-numerical"):
        result, details["numerical"] = formula, True
        if cut.search and isinstance(formula, Num):  # Mistakes and follow-through search for it again.
            own = [Name(name) for name in details["after"] if name.startswith("H_")]
            formula, *routes = (Call("findroot", (equation, formula)) for equation in (cut.search, *own))
            details["written"] = result
    elif board.rests_on_decimal(Formula(formula)):
        result = decimals(cut.value)  # The formula's own steps are rounded, and may cancel.
    elif cut.origin == "line.at-closed":  # Its formula in the priors serves follow-through, but tells a reader little.
        result, details["written"] = cut.value, cut.value
    elif layout.model.symbols and cut.equation and cut.equation.direct:
        result = _neater(fold(substitute(formula, board.results)), board.work(formula, "factored"))
    others = _by_boundary(board, cut.equation, cut.upper) if cut.equation else routes
    label, hidden = details.pop("label"), k > SHOWN_THRESHOLDS
    if f"threshold_{k}" not in board:
        board.add(f"threshold_{k}", label, formula, "factored", result, others, hidden=hidden, **details)
    elif names(formula) - {f"threshold_{k}"}:  # Minimax has found it first, but a student may come to it from θ.
        board.route(f"threshold_{k}", formula)


def _in_disguise(condition: Expr) -> tuple[str, str] | None:
    """Return u and the quadratic in it, as LaTeX, if the equation is one in an exponential or a logarithm."""
    for u, _, terms in as_quadratics(children(condition)[0]):
        if u != X and degree(terms) == 2:
            return latex(u), latex(substitute(assemble(terms), {"x": Name("u")}))
    return None


def _by_family(equation: Equation) -> bool:
    """Tell whether the roots are a family's own formulas, which need no discriminants."""
    return equation.direct and all(piece.parameters for piece in equation.pieces)


def need_discriminants(layout: Layout, intervals: list[DecisionInterval]) -> bool:
    """Tell whether the working of the thresholds or of the errors cites the discriminants."""
    if len(intervals) != 2 or general_loss(layout.board, layout.model) or len(layout.model.classes) > 2:
        return True
    cut = intervals[0].high
    return not (cut.origin == "line.at-quantile" or (cut.equation and _by_family(cut.equation)))


def _how(layout: Layout, cut: Cut, actions: list[int]) -> Phrase:
    """Return how a threshold is found, unless that is from the coefficients of its equation."""
    board, equation = layout.board, cut.equation
    if equation and _by_family(equation):
        how = phrase(f"line.solved-{kind(layout.model.classes[equation.first.number - 1])}-{equation.degree}")
    elif equation and equation.direct:
        terms = {("x",) * power: board.work(tree) for power, tree in enumerate(equation.coefficients)}
        how = phrase("line.at-closed", equation=latex(Relation((assemble(terms), ZERO), ("=",))))
    elif cut.condition and cut.origin == "line.at-closed" and (form := _in_disguise(cut.condition)):
        return phrase("line.at-closed-in-u", equation=latex(cut.condition), u=form[0], quadratic=form[1])
    elif cut.condition:
        return phrase(
            "line.at-closed" if cut.origin == "line.at-closed" else "line.no-closed", equation=latex(cut.condition)
        )
    else:
        return phrase("line.at-root" if cut.origin == "line.at-closed" else cut.origin)
    if not _by_family(equation):
        return how
    if not general_loss(board, layout.model):
        return phrase("line.in-logs", equation=_weighed(board, equation), then=how)
    i, j = sorted(actions)
    return phrase("line.equal-risks", i=i, j=j, equation=_weighed(board, equation), then=how)


def thresholds(layout: Layout, intervals: list[DecisionInterval]) -> Partition:
    board = layout.board
    cuts, actions = changes(layout, intervals)
    alone = len({cut.equation for cut in cuts}) == 1
    steps: dict[Equation, dict[str, Expr]] = {}
    said = None
    for k, cut in enumerate(cuts, 1):
        formula, equation, how = cut.formula, cut.equation, _how(layout, cut, actions[k - 1 : k + 1])
        if equation and equation.direct:
            formula = equation.solved.roots[cut.branch]
        elif equation:
            if equation not in steps:
                steps[equation], said = _coefficients(layout, equation, k, alone), None
            formula = substitute(polynomial_roots(tuple(range(equation.degree + 1)))[cut.branch], steps[equation])
        i, j = sorted(actions[k - 1 : k + 1])
        after = tuple(name for name in (f"g_{i}", f"g_{j}", f"H_{i}_{j}") if name in board)
        label, reason = "t" if len(cuts) == 1 else f"t_{{{k}}}", how if how != said else None
        after = () if cut.origin == "line.at-quantile" else after
        if equation and _by_family(equation) and not general_loss(board, layout.model):
            after = f"density_{i}", f"density_{j}"
        _threshold(layout, k, cut, formula, label=label, reason=reason, after=after, boxed=len(cuts) == 1)
        if "quantile_1" in board:  # It has been printed as the quantile.
            board.amend([f"threshold_{k}"], hidden=True)
        said = how
    named = [cut._replace(formula=Name(f"threshold_{k}")) for k, cut in enumerate(cuts, 1)]
    formula = Group("{}", tuple(Name(f"threshold_{k}") for k in range(1, len(cuts) + 1)))
    board.add(
        "thresholds",
        "t" if len(cuts) == 1 else r"\{t_k\}",
        formula,
        result=substitute(formula, board.results),
        kind="set",
        reason=phrase("line.thresholds" if cuts[1:] else "line.only-threshold" if cuts else "line.no-threshold"),
        remark=_ties(layout, intervals),
        after=() if cuts else tuple(name for name in ("g_1", "g_2", "H_1_2") if name in board),
        boxed=True,
        hidden=len(cuts) == 1 and not any(interval.tied for interval in intervals),
    )
    return Partition([START, *named, END], actions)


def _ties(layout: Layout, intervals: list[DecisionInterval]) -> Phrase | None:
    board = layout.board
    tied = [between(board.work(s.low.value), board.work(s.high.value)) for s in intervals if s.tied]
    code = "line.ties-split" if layout.model.prior_free else "line.ties"
    return phrase(code, where=latex(any_of(tied), {"or": r"\cup"})) if tied else None


def keep_thresholds_named(board: Board) -> None:
    """With symbols, a long threshold is written out once. The steps that rest on it are printed over its name."""
    named = {name for name in board.steps if re.fullmatch(r"(threshold|quantile)_\d+", name)}
    if not board.symbols or all(size(board[name]) <= LONG_THRESHOLD for name in named):
        return
    displays: dict[str, Expr] = {name: Name(name) for name in named}
    for step in list(board.steps.values()):
        shown = step.kind in ("number", "set", "region") and step.name not in named
        if shown and not step.formula.names.isdisjoint(displays):
            displays[step.name] = fold(substitute(step.formula.tree, board.results | displays))
            board.amend([step.name], display=Formula(displays[step.name]))
