"""Functions, compared at points wherever both are real."""

from collections.abc import Iterator, Sequence
from math import inf, log, nan
from typing import Any, NamedTuple

from symbayes.formula.estimators import context
from symbayes.formula.tree import Expr
from symbayes.marking.cuts import Line, between, cuts
from symbayes.marking.fitting import fits
from symbayes.marking.gauge import NOWHERE, TRUSTED, Gauge, Point, gauge, identical
from symbayes.marking.points import allowed, centres, draws, kinks, variables_in
from symbayes.marking.precision import TYPED
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.terms import same_terms, terms
from symbayes.marking.values import same_number

SMOOTH_POINTS, KINKED_POINTS, FEWEST_POINTS = 7, 20, 3
MAX_FITTED = 24


class Sample(NamedTuple):
    """Both functions at one point. ``noise`` is the relative gap that doubles can account for."""

    answer: Gauge
    key: Gauge
    point: Point
    ratio: Any
    noise: float


def same_expression(answer: Expr, key: Expr, question: Question) -> Grade:
    typed, true = gauge(answer), gauge(key)
    if not (variables_in(answer) or variables_in(key)):
        return same_number(typed, true, question)
    if (first := terms(answer, question.variables)) and (second := terms(key, question.variables)):
        return same_terms(first, second, question)
    return same_functions([(typed, true)], question)


def same_functions(
    pairs: Sequence[tuple[Gauge, Gauge]], question: Question, fixed: Point = NOWHERE, signs: Sequence[int] = ()
) -> Grade:
    """Whether each pair is one function. With ``signs``, up to one factor for all, that has one of these signs."""
    numbers = {name: side for pair in pairs for side in pair for name in side.numbers}
    samples: list[Sample] = []
    for answer, key in pairs:
        count = 0
        for sample in _samples(answer, key, question, fixed):
            count += 1
            if sample.ratio is not None:
                samples.append(sample)
                if not numbers and not _agrees(sample, samples[0] if signs else None, question.tolerance):
                    return WRONG
        if count < FEWEST_POINTS:
            return WRONG
    if not samples:
        return WRONG if signs else RIGHT
    sign = 1 if 2 * sum(sample.ratio > 0 for sample in samples) > len(samples) else -1
    if sign not in (signs or (1,)):
        return WRONG
    if all(_agrees(sample, samples[0] if signs else None, question.tolerance) for sample in samples):
        first = samples[0]
        sure = signs or numbers or question.tolerance or identical(first.answer.tree, first.key.tree, first.point)
        return RIGHT if sure else WRONG
    return _rounded(samples, numbers, sign if signs else 0, question)


def _agrees(sample: Sample, standard: Sample | None, tolerance: float | None) -> bool:
    factor, noise = (standard.ratio, standard.noise) if standard else (1, 0.0)
    return bool(factor and abs(sample.ratio / factor - 1) <= sample.noise + noise + (tolerance or 0))


def _rounded(samples: list[Sample], numbers: dict[str, Gauge], sign: int, question: Question) -> Grade:
    if len(numbers) > MAX_FITTED:
        return WRONG

    def gaps(moved: Point) -> list[float]:
        ratios = (_ratio(s.answer.at({**s.point, **moved})[0], s.key.at({**s.point, **moved})[0]) for s in samples)
        logs = [_log(ratio * (sign or 1)) for ratio in ratios]
        return [value - logs[0] for value in logs] if sign else logs

    samples.sort(key=lambda sample: bool(sample.ratio * (sign or 1) <= 0))
    noise = [sample.noise + samples[0].noise + 1e-12 for sample in samples]
    tight, loose = ({name: side.reach(name)[level] for name, side in numbers.items()} for level in (0, 1))
    if fits(gaps, noise, tight):
        stricter = question.form == "exact" or question.tolerance is not None
        return LOOSE if stricter and any(name[0] == TYPED for name in numbers) else RIGHT
    return LOOSE if loose != tight and fits(gaps, noise, loose) else WRONG


def _ratio(value: Any, true: Any) -> Any:
    if not true:
        return inf
    ratio = value / true
    return ratio if 1e-300 < abs(ratio) < 1e300 or not value else context().mpf(value) / true


def _log(ratio: Any) -> float:
    if not 0 < ratio < inf:
        return nan
    return log(ratio) if type(ratio) is float else float(context().ln(ratio))


def _samples(answer: Gauge, key: Gauge, question: Question, fixed: Point) -> Iterator[Sample]:
    """Points where doubles fail on both sides, as far from a density's centre, are used only if others are lacking."""
    trees = (answer.tree, key.tree)
    variables = sorted((variables_in(answer.tree) | variables_in(key.tree)).difference(fixed))
    corners, near = kinks(trees), centres(trees)
    wanted = (KINKED_POINTS if corners else SMOOTH_POINTS) + max(map(len, near.values()), default=0)
    tried, doubtful, found = [], [], 0

    def visit(point: Point) -> Iterator[Sample]:
        nonlocal found
        first, second = answer.rough(point), key.rough(point)
        if first[0] != first[0] or second[0] != second[0]:
            return
        if first[1] == second[1] == inf:
            doubtful.append(point)
        elif sample := _sample(answer, key, point, first, second):
            found += 1
            yield sample

    for drawn in draws(question, variables, near):
        tried.append({**drawn, **fixed})
        yield from visit(tried[-1])
        if found >= wanted or len(doubtful) >= 2 * wanted:
            break
    for point in _around(corners, tried[:2] if len(variables) > 1 else tried[:1], variables, question):
        yield from visit(point)
    for point in doubtful[: max(0, SMOOTH_POINTS - found) * 2]:
        if sample := _sample(answer, key, point, (0.0, inf), (0.0, inf)):
            yield sample


def _sample(answer: Gauge, key: Gauge, point: Point, *rough: tuple[float, float]) -> Sample | None:
    (value, error), (true, slack) = (
        found if found[1] <= TRUSTED * abs(found[0]) else side.at(point)
        for side, found in zip((answer, key), rough, strict=True)
    )
    if not (abs(value) < inf and abs(true) < inf):
        return None
    if not (value and true):
        return Sample(answer, key, point, None if value == true else _ratio(value, true), 0.0)
    return Sample(answer, key, point, _ratio(value, true), float(error / abs(value) + slack / abs(true)) + 1e-15)


def _around(corners: list[Expr], origins: Sequence[Point], variables: list[str], question: Question) -> Iterator[Point]:
    """A point between every two corners, along each variable, so that no piece of a function goes unseen."""
    for origin in origins if corners else ():
        for name in variables[:4]:
            line = Line({**origin, name: 0.0}, {name: 1.0})
            places = sorted({cut for corner in corners for cut in cuts(corner, line, inner=True)})
            if any(places):
                yield from (point for t in between(places) if allowed(question, point := line.at(t)))
