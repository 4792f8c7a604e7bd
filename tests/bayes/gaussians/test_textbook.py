"""Problems from the books. The values were computed with mpmath, at 20 digits or more."""

from math import log

import numpy as np
import pytest

from symbayes.formula.numeric import sample
from symbayes.formula.parse import parse

TILTED = [[0.8, 0.2], [0.2, 0.8]]
SPREAD = np.diag([8.41, 12.06, 0.12, 0.22, 1.49, 1.77, 0.35, 2.73]).tolist()
HEIGHT_WEIGHT = ([156, 48], 25, 0.2), ([170, 65], 25, 0.8)
PROBLEMS = {
    "height and weight": (
        HEIGHT_WEIGHT,
        {"at": [180, 75]},
        {
            "likelihood_1": 2.943026314621815e-14,
            "likelihood_2": 0.00011660097860112775,
            "posterior_1": 6.31003776671486e-11,
            "evidence": 9.328078288678825e-05,
            "decision": 2,
            "error_1": 0.029544562248800667,
            "error_2": 0.005917715112940504,
            "error": 0.010643084540112537,
            "bhattacharyya_bound": 0.03539124761683492,
            "chernoff_bound": 0.03368098074844983,
            "distance_1_2": (3242.5 - 25 * log(4) - 14 * 180 - 17 * 75) / 485**0.5,
            "H_1_2": "14*x1 + 17*x2 - 3242.5 + 25*ln(4)",
        },
    ),
    "Murphy, exercise 4.22": (
        (([0, 0], 0.7), ([1, 1], TILTED), ([-1, 1], TILTED)),
        {"at": [-0.5, 0.5]},
        {
            "likelihood_2": 0.04983035606132818,
            "posterior_1": 0.46195474401757375,
            "posterior_3": 0.3933426000771297,
            "decision": 1,
            "error": 0.28537781525134165,
            "H_1_2": "-(x1^2 + x2^2)/21 - x1*x2/3 - x1 - x2 + 1.1012621320557370373",
            "H_1_3": "-(x1^2 + x2^2)/21 - x1*x2/3 + 5*(x1 - x2)/3 + 1.767928798722403704",
            "H_2_3": "4*x1 - x2 + 1",
        },
    ),
    "Duda, Hart and Stork, chapter 2, example 1": (
        (([3, 6], [[0.5, 0], [0, 2]]), ([3, -2], 2)),
        {},
        {
            "error_1": 0.002061061794225297,
            "error_2": 0.0020852627681473205,
            "error": 0.002073162281186309,
            "bhattacharyya_bound": 0.008191002721309668,
            "chernoff_bound": 0.008189916839395005,
            "H_1_2": "-0.75*x1^2 + 4.5*x1 + 4*x2 - 14.056852819440054691",
        },
    ),
    "Fukunaga, data I-Λ": (
        (([0] * 8, 1), ([3.86, 3.1, 0.84, 0.84, 1.64, 1.08, 0.26, 0.01], SPREAD)),
        {},
        {
            "error_1": 0.014588932360519379,
            "error_2": 0.02142366895355799,
            "error": 0.018006300657038683,
            "bhattacharyya_bound": 0.04742654848527221,
            "chernoff_bound": 0.04568509248844517,
        },
    ),
    "far in the tails": ((([0, 0], 1), ([13.205, 8.803], [[3, 0], [0, 0.4]])), {}, {"error": 9.99215951513325e-13}),
}


@pytest.mark.parametrize("name", PROBLEMS)
def test_problem(solve, name):
    classes, keys, expected = PROBLEMS[name]
    derivation = solve(*classes, **keys)
    assert all(step.check.passed for step in derivation.steps)
    points = {"x1": np.array([0.3, -2, 7, 1, 40, -9, 5]), "x2": np.array([1.1, 5, -3, 0.2, 11, -8, 5])}
    for step, value in expected.items():
        if isinstance(value, str):
            factors = sample(derivation[step].result.tree.sides[0], points) / sample(parse(value), points)
            assert factors == pytest.approx(factors[0], rel=1e-10), step
        else:
            assert derivation[step].value == pytest.approx(value, rel=1e-10, abs=0), step


def test_closed_forms_are_exact_and_the_others_say_that_they_are_not(solve):
    shared, arbitrary = solve(([0, 0], 1), ([3, 4], 1)), solve(([0, 0], 1), ([3, 4], 2))
    assert shared["error"].to_dict()["exact"] == "Phi(-5/2)"
    assert arbitrary["error"].exact is None and arbitrary["chernoff_bound"].exact is None
    assert arbitrary["bhattacharyya_bound"].exact is not None


def diag(*entries):
    return np.diag(entries).tolist()


@pytest.mark.parametrize(
    ("surface", "first", "second"),
    [
        ("line", ([0, 0], TILTED), ([1, 2], TILTED)),
        ("hyperplane", ([0, 0, 0], 1), ([1, 2, 3], 1)),
        ("circle", ([0, 0], 1), ([3, 0], 4)),
        ("sphere", ([0, 0, 0], 1), ([3, 0, 0], 4)),
        ("ellipse", ([0, 0], 1), ([1, 0], diag(2, 4))),
        ("parabola", ([0, 0], 1), ([0, 2], diag(2, 1))),
        ("hyperbola", ([0, 0], diag(2, 1)), ([1, 0], diag(1, 2))),
        ("crossing-lines", ([0, 0], diag(2, 1)), ([0, 0], diag(1, 2))),
        ("parallel-lines", ([0, 0], 1), ([1, 0], diag(4, 1))),
        ("double-line", ([0, 0], 1, "1/3"), ([0, 0], diag(4, 1), "2/3")),
        ("point", ([0, 0], 1, 0.2), ([0, 0], 4, 0.8)),
        ("nowhere", ([0, 0], 1, 0.1), ([0, 0], 4, 0.9)),
        ("circle", ([0, 0], 1, 0.1), ([3, 0], 4, 0.9)),
        ("ellipse", ([0, 0], [["sqrt(2)", 1], [1, 2]]), ([1, 0], [["pi", 0], [0, 5]])),
        ("crossing-lines", ([0, 0], [[2, 1], [1, 2]]), ([0, 0], [[2, -1], [-1, 2]])),
        ("crossing-lines", ([0, 0], diag(2, 1)), ([3, 3], diag(1, 2))),
        ("elliptic-cylinder", ([0, 0, 0], 1), ([0, 0, 0], diag(2, 3, 1))),
        ("hyperbolic-paraboloid", ([0, 0, 0], diag(2, 1, 1)), ([0, 0, 1], diag(1, 2, 1))),
    ],
)
def test_the_surface_is_named(solve, surface, first, second):
    derivation = solve(first, second)
    assert derivation["H_1_2"].remark.code == f"surfaces.{surface}"
    if surface in ("double-line", "point", "nowhere"):
        assert (derivation["region_1"].result.text, derivation["error_1"].value) == ("{}", 1)


def test_three_classes_in_a_row_and_one_that_never_wins(solve):
    row = solve(([0, 0], 1), ([2, 0], 1), ([4, 0], 1))
    assert row["adjacent"].value == [[1, 2], [2, 3]]
    squeezed = solve(([0, 0], 1, 0.49), ([1, 0], 1, 0.02), ([2, 0], 1, 0.49))
    assert (squeezed["region_2"].result.text, squeezed["adjacent"].value) == ("{}", [[1, 3]])
    assert squeezed["error_2"].value == pytest.approx(1)


def test_posteriors_far_from_the_means(solve):
    derivation = solve(([0, 0], 1), ([0.1, 0], 1), at=[60, 0])
    assert derivation["posterior_1"].value == pytest.approx(1 / (1 + np.exp(5.995)), rel=1e-12)


def test_general_formulas(solve):
    derivation = solve((["a1", "a2"], "sigma^2", "P1"), (["b1", "b2"], "sigma^2", "P2"))
    numbers = {"a1": 156, "a2": 48, "b1": 170, "b2": 65, "sigma": 5, "P1": 0.2, "P2": 0.8}
    assert sample(derivation["error"].result.tree, numbers) == pytest.approx(0.010643084540112537)
    assert sample(derivation["chernoff_bound"].result.tree, numbers) == pytest.approx(0.03368098074844983)
    x0 = [sample(entry, numbers) for entry in derivation["x0_1_2"].result.tree.entries]
    assert 14 * x0[0] + 17 * x0[1] == pytest.approx(3242.5 - 25 * log(4))
