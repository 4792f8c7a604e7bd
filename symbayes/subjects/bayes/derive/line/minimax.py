"""A minimax test with one threshold t. The two risks are set equal and solved for t, and θ is then l(t)."""

from typing import Any

import numpy as np

from symbayes.calculus.equating import collected
from symbayes.calculus.equations import as_quadratics, by_arguments, real_value, roots_of, solutions
from symbayes.calculus.pieces import X
from symbayes.calculus.tidy import tidy
from symbayes.calculus.written_form import fold
from symbayes.errors import InputError
from symbayes.formula.arithmetic import sub
from symbayes.formula.latex import latex
from symbayes.formula.numeric import decimals, evaluate
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import ONE, ZERO, Call, Div, Expr, Name, Relation, decimal, substitute
from symbayes.subjects.bayes.derive.criteria import threshold
from symbayes.subjects.bayes.derive.criteria.losses import CLASS_RISKS, is_sensible, misread, with_losses
from symbayes.subjects.bayes.derive.criteria.ratio import Ratio
from symbayes.subjects.bayes.derive.line.crossings import NUMERICAL, closed_roots
from symbayes.subjects.bayes.derive.line.densities import formula_at
from symbayes.subjects.bayes.derive.line.errors import mass
from symbayes.subjects.bayes.derive.line.layout import END, START, Cut, Layout
from symbayes.subjects.bayes.derive.line.ratios import against
from symbayes.subjects.bayes.derive.line.thresholds import changes
from symbayes.wording import Phrase, phrase

T, U = Name("t"), Name("u")


def _cuts(layout: Layout, test: threshold.Test) -> tuple[list[Cut], list[int]]:
    return changes(layout, against(layout, test.threshold, layout.support))


def by_one_threshold(layout: Layout, ratio: Ratio) -> bool:
    """Write t and θ, if the test has one threshold at which both densities are smooth."""
    board, loss = layout.board, layout.model.loss
    assert loss
    test = threshold.equaliser(board, ratio, loss)
    cuts, actions = ([], []) if test.searched is None else _cuts(layout, test)
    if len(cuts) != 1 or not (cuts[0].equation or cuts[0].origin == NUMERICAL):
        return False
    write_equaliser(layout, cuts[0].value, actions[0], "line.equaliser")
    write_ratio_there(layout, "threshold_1")
    for code, wrong in misread(layout.model).items():
        slip = threshold.equaliser(board, ratio, wrong) if is_sensible(wrong) else None
        if slip and not slip.short and slip.share == ONE and len(found := _cuts(layout, slip)[0]) == 1:
            board.mistake(code, {"threshold_1": decimals(found[0].value)})
    return True


def write_equaliser(layout: Layout, point: Expr, left: int, code: str) -> None:
    """Write the t that makes the risks equal, which is near ``point``. The class ``left`` is chosen where x < t."""
    here, loss = Cut(point, X), layout.model.loss
    assert loss
    sides = {left: (here, END), 3 - left: (START, here)}
    with layout.signs.aside():
        errors = {f"error_{i}": mass(layout, i, [sides[i]]).formula for i in (1, 2)}
    general = Relation(tuple(substitute(with_losses(risk, loss), errors) for risk in CLASS_RISKS), ("=",))
    risks = Relation(tuple(map(layout.shaped, general.sides)), general.signs)
    formula, how = _solved(layout, risks, here) if layout.tails(1) and layout.tails(2) else (None, None)
    if not formula and layout.model.symbols:
        raise InputError(phrase("criteria.needs-numbers"), "rule")
    first, second = (f"x {'<' if left == i else '>'} t" for i in (1, 2))
    equation, how = latex(substitute(risks, {"x": T})), how or phrase("criteria.by-search")
    found = None if formula else decimal(evaluate(point))
    search = Call("findroot", (general, decimal(evaluate(point))))
    layout.board.add(
        "threshold_1",
        "t",
        formula or search,
        "factored",
        result=found,
        routes=[search] if formula and not layout.model.symbols else [],  # The closed form has the numbers in it.
        written=found,
        numerical=not formula,
        after=("loss", "density_1", "density_2"),
        boxed=True,
        reason=phrase(code, first=first, second=second, equation=equation, how=how),
    )


def ratio_at(layout: Layout, name: str) -> Expr | None:
    """Return l(x) at the point that a step holds; None if a class cannot occur there."""
    first, second = (formula_at(layout, i, layout.cut(Name(name))) for i in (1, 2))
    return None if ZERO in (first, second) else fold(substitute(Div(first, second), {"x": Name(name)}))


def write_ratio_there(layout: Layout, name: str) -> None:
    board, formula = layout.board, ratio_at(layout, name) or ZERO
    details: dict[str, Any] = {"reason": phrase("line.ratio-there"), "definition": f"l({board.steps[name].label})"}
    board.add("ratio_threshold", r"\theta", formula, "factored", range="nonnegative", **details)


def _solved(layout: Layout, equation: Relation, here: Cut) -> tuple[Expr | None, Phrase | None]:
    """Return t in closed form, and how it is found. The equation may be a quadratic in t, or in an exponential u."""
    miss, found, spread = sub(*equation.sides), evaluate(here.value), layout.profiles[1].spread
    positive = frozenset(layout.board.positive)
    general = solutions(miss, positive) if layout.model.symbols else []
    for code, roots in (("line.equal-arguments", by_arguments(miss, positive)), ("criteria.by-quadratic", general)):
        for root in roots:
            if np.isclose(real_value(layout.signs.example(root)), found, 0, 1e-8 * spread):
                return root, phrase(code)
    if layout.model.symbols:
        return None, None
    for tail, point, terms in as_quadratics(miss):
        for level in roots_of(terms):
            if not np.isclose(real_value(substitute(point, {"x": level})), found, 0, 1e-8 * spread):
                continue
            level, unknown = tidy(level), T if tail == X else U
            shown = {"equation": latex(substitute(assemble(terms), {"x": unknown})), "root": latex(level)}
            if tail == X:
                return level, phrase("line.equaliser-polynomial", equation=shown["equation"])
            how = phrase("line.equaliser-tail", tail=latex(substitute(tail, {"x": T})), **shown)
            return substitute(point, {"x": level}), how
    positive = frozenset({"x"} if evaluate(layout.support[0][0].value) >= 0 else ())
    numerical = Cut(decimal(found), decimal(found), NUMERICAL)
    (cut,) = closed_roots(layout, collected(miss, positive) or {}, equation, (START, END), [numerical], positive)
    return (None, None) if cut is numerical else (cut.value, phrase("criteria.by-quadratic"))
