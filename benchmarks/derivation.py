"""A checked two-class derivation with its error integral, against a plain SymPy script."""

from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from math import isclose
from random import Random
from typing import Any, NamedTuple

import sympy
from sympy.core.cache import clear_cache

import symbayes
from benchmarks.harness import Row, timed
from benchmarks.turns import in_turns

REPEATS = 15
GOAL = 30


class Problem(NamedTuple):
    percents: tuple[int, ...]
    means: tuple[int, ...]
    deviations: tuple[int, ...]


def _two_classes(rng: Random, wider: int) -> Problem:
    percent, mean, deviation = rng.randint(20, 80), rng.randint(150, 165), rng.randint(4, 7)
    return Problem((percent, 100 - percent), (mean, mean + rng.randint(9, 16)), (deviation, deviation + wider))


def _many_classes(rng: Random, count: int) -> Problem:
    means = tuple(10 * k + rng.randint(0, 5) for k in range(count))
    return Problem((100 // count,) * count, means, tuple(rng.randint(3, 6) for _ in means))


def _ours(problem: Problem) -> float:
    rows = zip(*problem, strict=True)
    classes = [{"prior": percent / 100, "normal": {"mean": mean, "variance": sd**2}} for percent, mean, sd in rows]
    return float(symbayes.solve({"class": classes})["error"].value)


def _script(problem: Problem) -> float:
    """What one would write by hand: solve for the thresholds, integrate the smaller density, simplify."""
    x = sympy.Symbol("x", real=True)
    first, second = (
        sympy.Rational(percent, 100) * sympy.exp(-((x - mean) ** 2) / (2 * sd**2)) / (sd * sympy.sqrt(2 * sympy.pi))
        for percent, mean, sd in zip(*problem, strict=True)
    )
    gap = sympy.simplify(sympy.expand_log(sympy.log(first) - sympy.log(second), force=True))
    cuts = sorted(sympy.solve(gap, x), key=float)
    total: Any = 0
    for low, high in pairwise([-sympy.oo, *cuts, sympy.oo]):
        inside = high - 1 if low.is_infinite else low + 1 if high.is_infinite else (low + high) / 2
        total += sympy.integrate(second if gap.subs(x, inside) > 0 else first, (x, low, high))
    return float(total)


def measure() -> Iterator[Row]:
    rng = Random()
    for module in ("symbayes.jobs.solve", "symbayes.subjects.bayes.derive.line"):
        import_module(module)  # so that the first derivation is timed without imports
    for spread, wider in (("equal", 0), ("unequal", 1)):
        warm_up, *problems = (_two_classes(rng, wider) for _ in range(REPEATS + 1))
        seconds, peer_seconds = (timed(work, [warm_up], clear_cache)[0] for work in (_ours, _script))
        yield Row(f"Two normals, {spread} variances, the first of its shape", seconds, "SymPy script", peer_seconds)
        (seconds, ours), (peer_seconds, theirs) = in_turns((_ours, _script), problems, clear_cache)
        if not all(isclose(a, b, rel_tol=1e-9) for a, b in zip(ours, theirs, strict=True)):
            raise AssertionError(f"the errors differ: {ours} against {theirs}")
        note = "ours includes every step, its check, the bounds and the figures' data"
        yield Row(f"Two normals, {spread} variances", seconds, "SymPy script", peer_seconds, GOAL, note)
    seconds, _ = timed(_ours, [_many_classes(rng, 50) for _ in range(2)], clear_cache)
    yield Row("Fifty normals on a line", seconds)
