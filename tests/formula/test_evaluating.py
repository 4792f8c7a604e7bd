"""The numeric readers, against mpmath used directly."""

import math

import mpmath
import pytest

from symbayes.formula.exact import to_sympy
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.numeric import evaluate, precise, sample
from symbayes.formula.parse import parse
from symbayes.formula.tree import Call, Name


@pytest.mark.parametrize(
    ("text", "true"),
    [
        ("1 - Phi(10)", lambda: mpmath.ncdf(-10)),
        ("1 - Phi(30)", lambda: mpmath.ncdf(-30)),
        ("exp(1000)/exp(999)", lambda: mpmath.e),
        ("ln(exp(-2000))", lambda: -2000),
        ("(1 + 10^-30) - 1", lambda: 1e-30),
        ("sqrt(10^40 + 1) - 10^20", lambda: 5e-21),
        ("ln(4) - 2*ln(2)", lambda: 0),
        ("floor(ln(8)/ln(2))", lambda: 3),
        ("(-8)^(1/3)", lambda: -2),
        ("Phiinv(Phi(-20))", lambda: -20),
        ("cases(sqrt(2)^2 < 2, 1, 1 < 2 < 3, 5, 7)", lambda: 5),
        ("integral(exp(-(t - 170)^2/50), t, -inf, inf)", lambda: mpmath.sqrt(50 * mpmath.pi)),
        ("integral(exp(-t^2/2), t, 10, inf)", lambda: mpmath.ncdf(-10) * mpmath.sqrt(2 * mpmath.pi)),
        ("integral(1/(1 + t^2), t, 1, -inf)", lambda: -0.75 * mpmath.pi),
        ("integral(exp(-(3*t - 1000)^2/2), t, -inf, inf)", lambda: mpmath.sqrt(2 * mpmath.pi) / 3),
        ("integral(1/sqrt(t*(1 - t)), t, 0, 1)", lambda: mpmath.pi),
        ("integral(abs(t - 1/3), t, 0, 1)", lambda: 5 / 18),
    ],
)
def test_doubles_give_way_where_they_would_be_wrong(text, true):
    assert evaluate(parse(text)) == pytest.approx(float(true()), rel=1e-11, abs=0)


@pytest.mark.parametrize(
    "text", ["1/0", "0/(1 - 1)", "sqrt(-1)", "ln(-1)", "asin(2)", "(-2)^(1/2)", "inf - inf", "[1, 2]"]
)
def test_what_is_not_real_is_nan(text):
    assert math.isnan(evaluate(parse(text)))


@pytest.mark.parametrize("body", ["1/(1 - t)", "1/(1 - t)^2", "t^(-1.1)"])
def test_a_divergent_integral_has_no_value(body):
    assert math.isnan(evaluate(parse(f"integral({body}, t, 0, 1)")))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_readers_of_a_function_agree(name):
    tree = Call(name, (parse("5/2"), Name("x"))[-(FUNCTIONS[name].arity or 2) :])
    for x in (-2.3, -0.4, 0.6, 1.7):
        found = [float(sample(tree, {"x": x})), float(precise(tree, {"x": x}))]
        assert found == pytest.approx([evaluate(tree, {"x": x})] * 2, rel=1e-12, nan_ok=True)
    if not math.isnan(found[0]):
        assert float(to_sympy(tree).subs("x", x)) == pytest.approx(found[0], rel=1e-12)


def test_sampling_reads_conditions_and_pieces():
    points = {"x": [-1, 0.5, 3]}
    assert sample(parse("0 < x < 1 or x > 2"), points).tolist() == [False, True, True]
    assert sample(parse("cases(x < 0, -x, x < 1, 2*x, 7)"), points).tolist() == [1, 1, 7]


def test_the_users_mpmath_precision_is_left_alone():
    before = mpmath.mp.dps
    with mpmath.workdps(60):
        assert abs(precise(parse("4*atan(1)")) - mpmath.pi) < 1e-50
    assert mpmath.mp.dps == before
