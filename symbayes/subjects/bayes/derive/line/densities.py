"""The classes' parameters and densities, and their values at the observation."""

import numpy as np

from symbayes.calculus.limits import limit_at
from symbayes.calculus.pieces import has_cases, piece_at
from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.latex import latex
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Call, Expr, Integral, Mul, Name, Num, substitute
from symbayes.models.densities import POSITIVE, Density, between
from symbayes.subjects.bayes.check.line import check_densities
from symbayes.subjects.bayes.derive.line.layout import Cut, Layout
from symbayes.subjects.bayes.derive.line.pieces import kind
from symbayes.subjects.bayes.derive.line.slips import density_slips, mixture_slips, spread_slips
from symbayes.subjects.bayes.derive.line.validity import require_density
from symbayes.subjects.bayes.derive.scales import require_checkable
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES, omega
from symbayes.wording import Phrase, phrase

# How books write each family's parameters, with {i} for the class.
LABELS = {
    "normal": {"mean": r"\mu_{{{i}}}", "variance": r"\sigma_{{{i}}}^2"},
    "uniform": {"low": "a_{{{i}}}", "high": "b_{{{i}}}"},
    "triangular": {"low": "a_{{{i}}}", "mode": "m_{{{i}}}", "high": "b_{{{i}}}"},
    "exponential": {"rate": r"\lambda_{{{i}}}"},
    "laplace": {"location": r"\mu_{{{i}}}", "scale": "b_{{{i}}}"},
    "cauchy": {"location": "a_{{{i}}}", "scale": "b_{{{i}}}"},
    "rayleigh": {"scale": r"\sigma_{{{i}}}"},
}


def _parameters(board: Board, model: Model) -> None:
    for i, pattern in enumerate(model.classes, 1):
        hidden, family = i > SHOWN_CLASSES, kind(pattern)
        reason: Phrase | None = phrase(f"line.{family}", i=i) if family in LABELS else None
        for key, label in LABELS.get(pattern.family, {}).items():
            values = "positive" if key in POSITIVE else "any"
            board.given(
                f"{key}_{i}", label.format(i=i), pattern.params[key], reason=reason, range=values, hidden=hidden
            )
            reason = None
        if "normaliser" in pattern.params:
            total = Integral(pattern.params["shape"], "x", pattern.params["low"], pattern.params["high"])
            board.add(
                f"normaliser_{i}",
                f"k_{{{i}}}",
                pattern.params["normaliser"],
                result=pattern.params["normaliser"],
                definition=rf"\left({latex(fold(total))}\right)^{{-1}}",
                reason=phrase("line.normaliser", i=i),
                range="positive",
                hidden=hidden,
            )
        if family == "normal":
            root = board.add(
                f"sd_{i}", rf"\sigma_{{{i}}}", f"sqrt(variance_{i})", reason=reason, range="positive", hidden=hidden
            )
            if isinstance(root, Num | Name) and pattern.family == "normal":  # σ = √25 = 5 would say nothing.
                alike = isinstance(root, Name) and root.id == f"sigma{i}"
                board.amend([f"sd_{i}"], written=Formula(root), hidden=hidden or alike)
    spread_slips(board, model)


def _density(layout: Layout, i: int) -> Expr:
    """Return one formula for the whole line."""
    definition = layout.definitions[i]
    if not has_cases(definition.formula):
        return layout.own(definition.everywhere, i)
    segments = [segment for segment in layout.segments[i] if segment.piece.formula != ZERO]
    rows = [(between(segment.low.formula, segment.high.formula, "<="), segment.piece.of(i)) for segment in segments]
    return Call("cases", (*(part for row in rows for part in row), ZERO))


def _with_factor(model: Model, i: int) -> Expr | None:
    """Return the density over the step for its factor, if that had to be found."""
    params = model.classes[i - 1].params
    if "normaliser" not in params:
        return None
    return Density(Mul((Name(f"normaliser_{i}"), fold(params["shape"]))), params["low"], params["high"]).everywhere


def _densities(board: Board, model: Model) -> None:
    board.section = phrase("line.densities")
    _parameters(board, model)
    layout = Layout(board, model)
    for i in model.numbers:
        if not layout.parameters[i]:
            require_density(layout, i)
    if not model.symbols:
        centres, spreads = np.array([(each.centre, each.spread) for each in layout.profiles.values()]).T[:, :, None]
        require_checkable(model, centres, spreads, rows_of(model.at) if isinstance(model.at, Expr) else None)
    reason = phrase("line.mixtures" if "mixture" in model.families else "line.so-densities")
    for i in model.numbers:
        result = layout.shaped(formula := _density(layout, i))
        board.add(
            f"density_{i}",
            rf"p(x \mid {omega(i)})",
            formula if layout.parameters[i] else _with_factor(model, i) or result,
            result=result,
            kind="expression",
            reason=reason if i == 1 else None,
            remark=phrase("line.others-alike") if i == SHOWN_CLASSES < len(model.classes) else None,
            hidden=i > SHOWN_CLASSES,
        )
    if isinstance(model.at, Expr):
        _observation(layout, model.at)
    density_slips(board, model)
    mixture_slips(layout)


def formula_at(layout: Layout, i: int, point: Cut) -> Expr:
    """Return class i's density over its steps, as the formula in x that holds at a point."""
    formula, low, high = (layout.own(tree, i) for tree in layout.definitions[i])
    if layout.order(point, layout.cut(low)) < 0 or layout.order(layout.cut(high), point) < 0:
        return ZERO
    if has_cases(formula):
        layout.place(i, point, point)  # With symbols, this states on which piece the point is taken to lie.
        formula = piece_at(formula, lambda t: layout.signs.example(layout.value(substitute(t, {"x": point.value}))))
    return formula if layout.parameters[i] else layout.shaped(formula)


def _observation(layout: Layout, at: Expr) -> None:
    board = layout.board
    board.section = phrase("line.at-observation")
    board.given("observation", "x", at, reason=phrase("line.observation"))
    for i in layout.model.numbers:
        piece = formula_at(layout, i, Cut(at))
        formula = substitute(piece, {"x": Name("observation")})
        try:
            result = board.work(formula)
        except Undefined:  # The formula may be 0/0 there, as (sin x/x)² is at 0.
            if not (limit := limit_at(layout.value(piece), at, "+", frozenset(board.positive))):
                raise InputError(phrase("densities.infinite", i=i), "at") from None
            formula = result = limit
        board.add(
            f"likelihood_{i}",
            rf"p(x \mid {omega(i)})",
            formula,
            result=result,
            routes=[f"at(density_{i}, observation)"],
            after=("observation", f"density_{i}") if formula == ZERO or not layout.parameters[i] else (),
            reason=phrase("line.likelihoods") if i == 1 else None,
            range="nonnegative",
            hidden=i > SHOWN_CLASSES,
        )


DENSITIES = Stage(_densities, check_densities)
