"""Functions, compared at points wherever both are real."""

from collections.abc import Sequence
from itertools import islice
from math import inf, log, nan
from operator import attrgetter
from typing import Any

from msgspec.structs import replace

from symbayes.formula.error_bounds import context
from symbayes.formula.tree import Call, Expr, Pow, walk
from symbayes.marking.critical_points import hides_nothing
from symbayes.marking.function_samples import FEWEST_POINTS, Further, Sample, critical_samples, ratio_of, samples_of
from symbayes.marking.intervals import NOWHERE, Gauge, Point, identical
from symbayes.marking.precision import CLOSE, TYPED
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Grade, Question
from symbayes.marking.rounding_fit import fitted
from symbayes.marking.sample_points import variables_in

MAX_FITTED = 24
_STEEP = ("exp", "sinh", "cosh", "Phi", "Q", "erfc")


def same_functions(
    pairs: Sequence[tuple[Gauge, Gauge]],
    question: Question,
    fixed: Point = NOWHERE,
    signs: Sequence[int] = (),
    further: Further = lambda answer, key: (),
) -> Grade:
    """Grade whether each pair is one function; with ``signs``, up to one common factor that has one of these signs.

    ``further`` gives more points for a pair.
    """
    numbers = {name: side for pair in pairs for side in pair for name in side.numbers}
    samples: list[Sample] = []
    for answer, key in pairs:
        count = 0
        for sample in samples_of(answer, key, question, fixed, further):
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
    grade = _also_at_critical_points(samples, numbers, bool(signs), question, fixed)
    if grade is not RIGHT:
        return grade
    if signs or question.tolerance or numbers:
        return RIGHT
    sharpest = min(samples, key=lambda sample: sample.noise * (1 + sum(map(abs, sample.point.values()))))
    return RIGHT if identical(sharpest.answer.tree, sharpest.key.tree, sharpest.point) else WRONG


def _also_at_critical_points(
    samples: list[Sample], numbers: dict[str, Gauge], scaled: bool, question: Question, fixed: Point
) -> Grade:
    """Fit the rounded numbers to the samples, and try the fitted functions at their critical points.

    Where they differ there, the numbers are fitted once more. A bump that has then only moved is still a difference.
    """
    origins = {(sample.answer, sample.key): sample.point for sample in samples}
    origins = {pair: point for pair, point in origins.items() if not all(hides_nothing(side.tree) for side in pair)}
    middle, tolerance = samples[len(samples) // 2] if scaled else None, question.tolerance or 0
    slack = 0.0
    for _ in range(2 if numbers else 1):
        exact = not numbers or all(_agrees(sample, middle, tolerance) for sample in samples)
        grade, moved = (RIGHT, NOWHERE) if exact else _rounded(samples, numbers, scaled, question)
        if not grade or not origins:
            return grade
        slack = slack or (0 if exact else CLOSE)
        standard = middle and middle.moved(moved)
        found = (s for pair, at in origins.items() for s in critical_samples(*pair, question, {**at, **moved}, fixed))
        differing = ((s, s.moved(NOWHERE) or s) for s in found if not _agrees(s, standard, tolerance + slack))
        # What is left of a gap that the fit has all but closed is no difference.
        missed = list(islice((both for both in differing if _gap(both[1], middle) < 50 * _gap(both[0], standard)), 3))
        if not missed:
            return grade
        slack = min(_gap(sample, standard) for sample, _ in missed) / 2
        added = (replace(typed, noise=typed.noise + slack / 50) for _, typed in missed)
        samples = sorted([*samples, *added], key=attrgetter("ratio"))
    return WRONG


def _gap(sample: Sample, standard: Sample | None) -> float:
    return float(min(abs(sample.ratio / ((standard and standard.ratio) or 1) - 1), 1))


def _agrees(sample: Sample, standard: Sample | None, tolerance: float | None) -> bool:
    factor, noise = (standard.ratio, standard.noise) if standard else (1, 0.0)
    return bool(factor and abs(sample.ratio / factor - 1) <= sample.noise + noise + (tolerance or 0))


def _refuted(samples: list[Sample], numbers: dict[str, Gauge], question: Question) -> bool:
    differ = not all(_agrees(sample, None, question.tolerance) for sample in samples)
    return differ and _rounded(samples, numbers, False, question)[0] is WRONG


def _rounded(samples: list[Sample], numbers: dict[str, Gauge], scaled: bool, question: Question) -> tuple[Grade, Point]:
    """Return what rounding earns, and the true values that it takes.

    In a density's tails rounding moves the logarithm evenly; near a zero it moves the value.
    """
    if len(numbers) > MAX_FITTED:
        return WRONG, NOWHERE
    middle = len(samples) // 2
    factor = samples[middle].ratio if scaled else 1
    steep = any(_is_exponential(side.tree) for sample in samples[:1] for side in (sample.answer, sample.key))
    in_logs = [steep and sample.ratio / factor > 0 for sample in samples]

    def gaps(moved: Point) -> list[float]:
        ratios = [
            ratio_of(
                s.answer.at({**s.point, **moved})[0], s.key.at({**s.point, **moved})[0] if s.key.numbers else s.true
            )
            for s in samples
        ]
        shares = [ratio_of(ratio, ratios[middle]) for ratio in ratios] if scaled else ratios
        return [_log(share) if logged else float(share - 1) for share, logged in zip(shares, in_logs, strict=True)]

    # A least error is flat in its threshold, and there a fit closes in slowly. An uncertain key allows for that.
    least = 1e-6 if any("±" in name for name in numbers) else 1e-12
    noise = [sample.noise + samples[middle].noise + least for sample in samples]
    tight, loose = ({name: side.reach(name)[level] for name, side in numbers.items()} for level in (0, 1))
    if moved := fitted(gaps, noise, tight):
        stricter = question.form == "exact" or question.tolerance is not None
        return LOOSE if stricter and any(name[0] == TYPED for name in numbers) else RIGHT, moved
    moved = fitted(gaps, noise, loose) if loose != tight else None
    return (LOOSE, moved) if moved else (WRONG, NOWHERE)


def _is_exponential(tree: Expr) -> bool:
    return any(
        (type(node) is Call and node.function in _STEEP) or (type(node) is Pow and variables_in(node.exponent))
        for node in walk(tree)
    )


def _log(ratio: Any) -> float:
    if not 0 < ratio < inf:
        return nan
    return log(ratio) if type(ratio) is float else float(context().ln(ratio))
