"""The steps and mistakes that an exercise's author adds to a derivation."""

from collections.abc import Collection, Mapping
from math import isfinite, isnan
from random import Random

from symbayes.course.draws import Numbers, formula, model_with, require_small
from symbayes.course.exercises import ExerciseKeys
from symbayes.course.observations import OtherObservations, require_functions
from symbayes.course.prose import authored, require_harmless
from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims, close
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Mistake, Step
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.formula.arithmetic import Undefined, sub
from symbayes.formula.latex import name_latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.samples import COUNT, written_out
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    COMPOUND,
    INDETERMINATE,
    TIE,
    Call,
    Expr,
    Relation,
    children,
    names,
    number,
    substitute,
)
from symbayes.models.model import Model
from symbayes.wording import phrase

_SIZES = (1, -1, 0.1, 5, 30, 200)


def over_steps(
    text: str,
    steps: Mapping[str, Step],
    free: Collection[str],
    numbers: Numbers,
    place: str,
    others: OtherObservations | None = None,
) -> Expr:
    """Return an author's formula, which may name steps, drawn numbers, and the ``free`` features and symbols."""
    known = [*steps, *free, *numbers]
    tree = formula(text, known, place)
    filled = substitute(tree, {name: value for name, value in numbers.items() if name not in steps})
    for name in sorted(names(filled).difference(steps, free)):
        raise unknown("course.unknown-name", name, known, place)
    with within(place):
        try:
            filled = others.resolved(filled) if others else filled
        except Undefined:
            raise InputError(phrase("course.no-value")) from None
        require_functions(filled, steps)
    return filled


def additions(keys: ExerciseKeys, numbers: Numbers) -> Stage:
    written: dict[str, Expr] = {}

    def derive(board: Board, model: Model) -> None:
        if not keys.steps and not keys.mistakes:
            return
        others = OtherObservations(board, model_with(keys.model, numbers), written)
        over_samples = ("x_k", COUNT) if any(step.kind == "statistic" for step in keys.steps) else ()
        free = (*model.features, *model.symbols, *over_samples)

        def read(text: str, place: str) -> Expr:
            return over_steps(text, board.steps, free, numbers, place, others)

        board.section = phrase("course.further")
        for n, step in enumerate(keys.steps, 1):
            place = f"step[{n}]"
            if step.name in board or step.name in numbers or step.name in model.features:
                raise InputError(phrase("course.name-taken", name=step.name), f"{place}.name")
            require_harmless(step.label, f"{place}.label")
            tree = written[step.name] = read(step.formula, f"{place}.formula")
            require_small(substitute(tree, board.results), f"{place}.formula")
            try:
                board.add(
                    step.name,
                    step.label or name_latex(step.name),
                    tree,
                    "collected",
                    kind=step.kind,
                    range=step.range,
                    reason=step.reason and authored(step.reason, numbers, f"{place}.reason"),
                )
            except Undefined:
                raise InputError(phrase("course.no-value"), f"{place}.formula") from None
        for n, step in enumerate(keys.steps, 1):
            for route in step.routes:
                board.route(step.name, read(route, f"step[{n}].routes"))
        for n, mistake in enumerate(keys.mistakes, 1):
            place = f"mistake[{n}]"
            for name in sorted(mistake.formulas.keys() - board.steps.keys()):
                raise unknown("course.no-step", name, list(board.steps), f"{place}.formulas")
            swaps = {name: Formula(read(text, f"{place}.formulas.{name}")) for name, text in mistake.formulas.items()}
            board.mistakes.append(Mistake(mistake.code, authored(mistake.hint, numbers, f"{place}.hint"), swaps))

    def check(model: Model, claims: Claims) -> Checks:
        """Hold SymPy's result against the author's formula in floating point, since that formula is the definition.

        A function of the features is tried at points of several sizes, wherever the formula has a value.
        """
        rng = Random(0)
        points = [{name: size * rng.uniform(0.5, 1.5) for name in model.features} for size in _SIZES]
        for name, tree in written.items():
            defined = reduce(substitute(tree, claims))
            tried = [(point, _figures(defined, point)) for point in (points if names(defined) else points[:1])]
            for point, found in [pair for pair in tried if all(map(isfinite, pair[1]))] or tried:
                if model.symbols and any(map(isnan, found)):
                    raise InputError(phrase("course.not-real", step=name), "step")
                scale = max(map(abs, found), default=0)
                yield name, close("course.by-floats", _figures(claims[name], point), found, scale)

    return Stage(derive, check)


def _figures(tree: Expr, point: dict[str, float]) -> list[float]:
    if "x_k" in names(tree):
        tree = written_out(tree, {"x_k": [number(1), number(2), number(6)]})
    if isinstance(tree, Relation):
        return [evaluate(sub(left, right), point) for left, right in zip(tree.sides, tree.sides[1:], strict=False)]
    if isinstance(tree, COMPOUND) or (isinstance(tree, Call) and tree.function in ("cases", "argmax")):
        return [figure for child in children(tree) for figure in _figures(child, point)]
    return [] if tree in (TIE, INDETERMINATE) else [evaluate(tree, point)]
