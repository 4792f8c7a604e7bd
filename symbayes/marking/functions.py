"""Functions, compared at points wherever both are real."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from math import inf, log, nan
from typing import Any

from msgspec import Struct

from symbayes.formula.error_bounds import Estimate, context
from symbayes.formula.survey import survey
from symbayes.formula.tree import Call, Expr, Integral, Pow, walk
from symbayes.marking.intervals import NOWHERE, TRUSTED, Gauge, Point, identical
from symbayes.marking.precision import TYPED
from symbayes.marking.probe_lines import between
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.rounding_fit import fits
from symbayes.marking.sample_points import allowed, centres, draws, kinks, variables_in
from symbayes.marking.sign_changes import Line, cuts

SMOOTH_POINTS, KINKED_POINTS, FEWEST_POINTS = 6, 14, 3
MAX_FITTED = 24
Further = Callable[[Gauge, Gauge], Iterable[Point]]
_STEEP = ("exp", "sinh", "cosh", "Phi", "Q", "erfc")


class Sample(Struct, frozen=True, gc=False):
    """Both functions at one point. ``noise`` is the relative gap that doubles can account for."""

    answer: Gauge
    key: Gauge
    point: Point
    true: Any
    ratio: Any  # None where both are zero.
    noise: float


def same_functions(
    pairs: Sequence[tuple[Gauge, Gauge]],
    question: Question,
    fixed: Point = NOWHERE,
    signs: Sequence[int] = (),
    further: Further = lambda answer, key: (),
) -> Grade:
    """Whether each pair is one function. With ``signs``, up to one factor for all, that has one of these signs.

    ``further`` gives more points for a pair.
    """
    numbers = {name: side for pair in pairs for side in pair for name in side.numbers}
    samples: list[Sample] = []
    for answer, key in pairs:
        count = 0
        for sample in _samples(answer, key, question, fixed, further):
            count += 1
            if sample.ratio is not None:
                samples.append(sample)
                if not numbers and not _agrees(sample, samples[0] if signs else None, question.tolerance):
                    return WRONG
                # No rounding that fails at the first points can suit them all, and later points are dear to find.
                if numbers and not signs and len(samples) == FEWEST_POINTS and _refuted(samples, numbers, question):
                    return WRONG
        if count < FEWEST_POINTS:
            return WRONG
    if not samples:
        return WRONG if signs else RIGHT
    samples.sort(key=lambda sample: sample.ratio)
    standard = samples[len(samples) // 2]
    if not 0 < abs(standard.ratio) < inf or (1 if standard.ratio > 0 else -1) not in (signs or (1,)):
        return WRONG
    if numbers and not all(_agrees(sample, standard if signs else None, question.tolerance) for sample in samples):
        return _rounded(samples, numbers, bool(signs), question)
    if signs or question.tolerance or numbers:
        return RIGHT
    sharpest = min(samples, key=lambda sample: sample.noise * (1 + sum(map(abs, sample.point.values()))))
    return RIGHT if identical(sharpest.answer.tree, sharpest.key.tree, sharpest.point) else WRONG


def _agrees(sample: Sample, standard: Sample | None, tolerance: float | None) -> bool:
    factor, noise = (standard.ratio, standard.noise) if standard else (1, 0.0)
    return bool(factor and abs(sample.ratio / factor - 1) <= sample.noise + noise + (tolerance or 0))


def _refuted(samples: list[Sample], numbers: dict[str, Gauge], question: Question) -> bool:
    differ = not all(_agrees(sample, None, question.tolerance) for sample in samples)
    return differ and _rounded(samples, numbers, False, question) is WRONG


def _rounded(samples: list[Sample], numbers: dict[str, Gauge], scaled: bool, question: Question) -> Grade:
    """In a density's tails rounding moves the logarithm evenly; near a zero it moves the value."""
    if len(numbers) > MAX_FITTED:
        return WRONG
    middle = len(samples) // 2
    factor = samples[middle].ratio if scaled else 1
    steep = any(_is_exponential(side.tree) for sample in samples[:1] for side in (sample.answer, sample.key))
    in_logs = [steep and sample.ratio / factor > 0 for sample in samples]

    def gaps(moved: Point) -> list[float]:
        ratios = [
            _ratio(s.answer.at({**s.point, **moved})[0], s.key.at({**s.point, **moved})[0] if s.key.numbers else s.true)
            for s in samples
        ]
        shares = [_ratio(ratio, ratios[middle]) for ratio in ratios] if scaled else ratios
        return [_log(share) if logged else float(share - 1) for share, logged in zip(shares, in_logs, strict=True)]

    # A least error is flat in its threshold, and there a fit closes in slowly. An uncertain key allows for that.
    least = 1e-6 if any("±" in name for name in numbers) else 1e-12
    noise = [sample.noise + samples[middle].noise + least for sample in samples]
    tight, loose = ({name: side.reach(name)[level] for name, side in numbers.items()} for level in (0, 1))
    if fits(gaps, noise, tight):
        stricter = question.form == "exact" or question.tolerance is not None
        return LOOSE if stricter and any(name[0] == TYPED for name in numbers) else RIGHT
    return LOOSE if loose != tight and fits(gaps, noise, loose) else WRONG


def _is_exponential(tree: Expr) -> bool:
    return any(
        (type(node) is Call and node.function in _STEEP) or (type(node) is Pow and variables_in(node.exponent))
        for node in walk(tree)
    )


def _ratio(value: Any, true: Any) -> Any:
    if not true:
        return inf
    ratio = value / true
    return ratio if 1e-300 < abs(ratio) < 1e300 or not value else context().mpf(value) / true


def _log(ratio: Any) -> float:
    if not 0 < ratio < inf:
        return nan
    return log(ratio) if type(ratio) is float else float(context().ln(ratio))


def _samples(answer: Gauge, key: Gauge, question: Question, fixed: Point, further: Further) -> Iterator[Sample]:
    """Points where doubles fail on both sides, as far from a density's centre, are used only if others are lacking."""
    trees = (answer.tree, key.tree)
    variables = sorted((answer.variables | key.variables) - fixed.keys())
    tried, doubtful, found = [], [], 0

    def visit(point: Point, needed: bool = False) -> Iterator[Sample]:
        nonlocal found
        first, second = answer.rough(point), key.rough(point)
        if first[0] != first[0] or second[0] != second[0]:
            return
        if first[1] == second[1] == inf and not needed:
            doubtful.append(point)
        elif sample := _sample(answer, key, point, first, second):
            found += 1
            yield sample

    for drawn in islice(draws(question, variables, {}), 1):  # It tells most wrong answers, before any other is sought.
        tried.append({**drawn, **fixed})
        yield from visit(tried[-1])
    corners, near = kinks(trees), centres(trees)
    uneven = corners or any(Integral in survey(tree).sorts for tree in trees)
    wanted = (KINKED_POINTS if uneven else SMOOTH_POINTS) + max(map(len, near.values()), default=0)
    for drawn in islice(draws(question, variables, near), 1, None):
        tried.append({**drawn, **fixed})
        yield from visit(tried[-1])
        if found >= wanted or len(doubtful) >= 2 * wanted:
            break
    # Between a rounded corner and the true one, the two may differ.
    groups = [kinks([tree]) for tree in trees] if answer.numbers or key.numbers else [corners]
    gaps = [gap for group in groups for gap in _corners(group, tried[: min(2, len(variables))], variables)]
    for turn, share in enumerate((0.4637, 0.1709, 0.8311, 0.6421, 0.3019)):
        for line, places in gaps if not turn or found < SMOOTH_POINTS else ():
            for t in between(places, share):
                if allowed(question, inside := line.at(t)):
                    yield from visit(inside)
    for point in further(answer, key):
        yield from visit(point, needed=True)
    for whole in range(-3, 9) if found + len(doubtful) < FEWEST_POINTS else ():  # (-1)^n is real only at these.
        if allowed(question, counts := {**fixed, **{name: whole + n * n % 5 for n, name in enumerate(variables)}}):
            yield from visit(counts)
    for point in doubtful[: max(0, SMOOTH_POINTS - found) * 2]:
        if sample := _sample(answer, key, point, (0.0, inf), (0.0, inf)):
            yield sample


def _sample(answer: Gauge, key: Gauge, point: Point, first: Estimate, second: Estimate) -> Sample | None:
    """``first`` and ``second`` are the two values in doubles."""
    value, error = first if first[1] <= TRUSTED * abs(first[0]) else answer.at(point)
    true, slack = second if second[1] <= TRUSTED * abs(second[0]) else key.at(point)
    if not (abs(value) < inf and abs(true) < inf):
        return None
    if not (value and true):
        if value != true and abs(value - true) <= error + slack:
            return None
        return Sample(answer, key, point, true, None if value == true else _ratio(value, true), 0.0)
    return Sample(answer, key, point, true, _ratio(value, true), float(error / abs(value) + slack / abs(true)) + 1e-15)


def _corners(corners: list[Expr], origins: Sequence[Point], variables: list[str]) -> Iterator[tuple[Line, list[float]]]:
    """Where along each variable a function turns a corner or stops being real."""
    for origin in origins if corners else ():
        for name in variables[:4]:
            line = Line({**origin, name: 0.0}, {name: 1.0})
            places = sorted({cut for corner in corners for cut in cuts(corner, line, inner=True)})
            if any(places):
                yield line, places
