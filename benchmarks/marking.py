"""Marking answers at first sight, against Math-Verify and against plain ``simplify(a - b)``."""

import gc
import sys
from collections.abc import Callable, Iterator
from random import Random
from statistics import NormalDist, fmean
from typing import NamedTuple

from benchmarks.harness import Row, timed
from symbayes import check

DRAWS = 12  # Of each sort of answer. Half are right.
ROUNDS = 4  # Of all the sorts, for the headline figure: one is too short to even out the machine's drift.
PASSES = 5  # One pass of ours is too short to time. The mean is taken, never the best.
OURS = ("symbayes.marking", "symbayes.formula")
# Caches that hold nothing of any one answer or key: patterns, grids, and how a variable is spelt and sorted.
TABLES = {"vocabulary", "_vocabulary", "_parted", "_rank", "_powers", "natural", "name_latex", "_told", "_grids"}
TABLES |= {"entries", "lazy_string_regex", "lazy_expr_regex", "lazy_latex_regex"}


class Case(NamedTuple):
    """An answer and its key in LaTeX, which every grader here reads."""

    answer: str
    key: str
    right: bool


def _decimal(rng: Random, slip: int) -> tuple[str, str]:
    top, bottom = rng.randint(11, 49), rng.choice((53, 59, 61, 67, 71))
    return f"{(top + slip) / bottom:.6f}", rf"\frac{{{top}}}{{{bottom}}}"


def _tail(rng: Random, slip: int) -> tuple[str, str]:
    z = rng.randint(50, 250) / 100
    return f"{NormalDist().cdf(-z - slip / 10):.6f}", rf"1 - \Phi({z})"


def _threshold(rng: Random, slip: int) -> tuple[str, str]:
    a, b, c = rng.randint(2, 9), rng.randint(2, 9), rng.choice((2, 3, 5, 7))
    return rf"\frac{{{2 * a * b + slip} + \ln({c * c})}}{{{2 * b}}}", rf"{a} + \frac{{\ln({c})}}{{{b}}}"


def _hyperplane(dimension: int) -> Callable[[Random, int], tuple[str, str]]:
    def draw(rng: Random, slip: int) -> tuple[str, str]:
        weights, constant = [rng.randint(2, 20) for _ in range(dimension)], rng.randint(2, 40)
        key, twice = (" + ".join(f"{k * w} x_{{{n}}}" for n, w in enumerate(weights, 1)) for k in (1, 2))
        return f"{twice} = {2 * constant + slip}", f"{key} - {constant} = 0"

    return draw


def _half_line(rng: Random, slip: int) -> tuple[str, str]:
    a, b = rng.randint(2, 9), rng.randint(2, 40)
    return f"{a} x - {a * b + slip} < 0", f"x < {b}"


def _vector(rng: Random, slip: int) -> tuple[str, str]:
    a, b, n = rng.randint(1, 40), rng.randint(1, 40), rng.choice((2, 4, 5))
    column = r"\begin{{pmatrix}} {} \\ {} \end{{pmatrix}}".format
    return column(a / n, (b + slip) / n), column(rf"\frac{{{a}}}{{{n}}}", rf"\frac{{{b}}}{{{n}}}")


def _discriminant(rng: Random, slip: int) -> tuple[str, str]:
    m, v = rng.randint(2, 12), rng.randint(2, 9)
    return rf"\frac{{{2 * m} x - x^2 - {m * m + slip}}}{{{2 * v}}}", rf"-\frac{{(x - {m})^2}}{{{2 * v}}}"


def _density(rng: Random, slip: int) -> tuple[str, str]:
    m, s = rng.randint(1, 5), rng.randint(2, 6)
    key = rf"\frac{{1}}{{{s} \sqrt{{2 \pi}}}} e^{{-\frac{{(x - {m})^2}}{{{2 * s * s}}}}}"
    return rf"\frac{{e^{{-({m + slip} - x)^2 / {2 * s * s}}}}}{{\sqrt{{{2 * s * s} \pi}}}}", key


def _disc(rng: Random, slip: int) -> tuple[str, str]:
    a, r = rng.randint(1, 9), rng.randint(2, 9)
    return rf"\sqrt{{(x_1 - {a})^2 + x_2^2}} < {r + slip}", f"x_1^2 + x_2^2 - {2 * a} x_1 < {r * r - a * a}"


SORTS = (_decimal, _tail, _threshold, _hyperplane(2), _half_line, _vector, _discriminant, _density)


def _cases(*sorts: Callable[[Random, int], tuple[str, str]]) -> list[Case]:
    rng = Random()
    return [Case(*sort(rng, n % 2), not n % 2) for sort in sorts for n in range(DRAWS)]


def _forgetter(*packages: str) -> Callable[[], None]:
    """What empties these packages' caches of results. The grammar and the tables of words and names stay built.

    The caches are found once: a search before each answer would leave the processor cold for it.
    """
    modules = [module for name, module in sys.modules.items() if name.startswith(packages)]
    found = {
        value.cache_clear
        for module in modules
        for label, value in vars(module).items()
        if hasattr(value, "cache_clear") and label not in TABLES
    }
    if "sympy.core.cache" in packages:
        found.add(sys.modules["sympy.core.cache"].clear_cache)

    def forget() -> None:
        for clear in found:
            clear()

    return forget


def _ours(case: Case) -> bool:
    return check(case.answer, case.key).status == "correct"


def _math_verify(case: Case) -> bool:
    from math_verify import parse, verify

    return bool(verify(parse(f"${case.key}$"), parse(f"${case.answer}$")))


def _simplify(case: Case) -> bool:
    from latex2sympy2_extended import latex2sympy
    from sympy import simplify

    return bool(simplify(latex2sympy(case.answer) - latex2sympy(case.key)) == 0)


def _race(work: str, cases: list[Case], name: str, peer: Callable[[Case], bool], goal: float | None = None) -> Row:
    """A peer's time is taken over the answers that it marks rightly, and so is ours."""
    for case in cases[::DRAWS]:
        _ours(case), peer(case)
    ours, theirs = _forgetter(*OURS), _forgetter("math_verify", "sympy.core.cache")
    agreed = []
    for start in range(0, len(cases), DRAWS):  # By turns, so that both meet the same load on the machine.
        batch = cases[start : start + DRAWS]
        gc.collect()  # We do not pay for the peer's garbage.
        passes = [[timed(_ours, [case], ours) for case in batch] for _ in range(PASSES)]
        for case, own in zip(batch, zip(*passes, strict=True), strict=True):
            assert all(found == [case.right] for _, found in own)
            peer_time, found = timed(peer, [case], theirs)
            agreed += [(fmean(time for time, _ in own), peer_time)] if found == [case.right] else []
    seconds, peer_seconds = map(fmean, zip(*agreed, strict=True))
    return Row(work, seconds, name, peer_seconds, goal, f"the peer marks {len(agreed)} of {len(cases)} rightly")


def measure() -> Iterator[Row]:
    yield _race(
        "Read a key and mark an answer, eight sorts mixed", _cases(*SORTS * ROUNDS), "Math-Verify", _math_verify, 200
    )
    yield _race("A decimal against a fraction", _cases(_decimal), "Math-Verify", _math_verify)
    yield _race("A hyperplane in 10 dimensions", _cases(_hyperplane(10)), "Math-Verify", _math_verify)
    curved = _cases(_disc)
    _ours(curved[0])
    seconds, verdicts = timed(_ours, curved, _forgetter(*OURS))
    assert verdicts == [case.right for case in curved]
    yield Row("A curved region, written with a root", seconds)
    yield _race("Numbers and functions", _cases(_threshold, _discriminant, _density), "simplify(a - b)", _simplify)
