"""Formulas without symbols, tidied by their shape."""

from random import Random

import pytest
import sympy

from symbayes.calculus.by_shape import constant
from symbayes.calculus.rewriting import worked_out
from symbayes.calculus.tidy import tidy
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.exact import from_sympy
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.plain import plain
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import size

ATOMS = ["2", "0.3", "1", "pi", "ln(4)", "ln(0.5)", "ln(3)", "sqrt(8)", "sqrt(2*pi)", "exp(-1.5)", "exp(1.5)", "exp(1)"]


def _random(rng, depth):
    if not depth:
        return rng.choice(ATOMS)
    return f"({_random(rng, depth - 1)} {rng.choice('+-*/')} {_random(rng, rng.randrange(depth))})"


def test_the_shape_gives_what_sympy_gives_for_the_numbers():
    rng = Random(2)
    for _ in range(200):
        try:
            tree = reduce(parse(_random(rng, 3)))
            expected = from_sympy(worked_out(tree, frozenset()))
        except Undefined:
            continue
        found = constant(tree)
        assert evaluate(found) == pytest.approx(evaluate(expected), rel=1e-12), plain(tree)
        # Logarithms that are joined in another order may give 3·ln 2 for ln 8.
        assert found == expected or (plain(tree).count("ln") > 1 and size(found) <= size(expected) + 3), plain(tree)


def test_the_value_is_kept():
    rng = Random(1)
    for _ in range(60):
        text = _random(rng, 3)
        expected = sympy.sympify(text, rational=True).n(30)
        if expected.is_finite and abs(expected) < 1e20:
            found = sympy.sympify(plain(tidy(parse(text))), rational=True, locals={"e": sympy.E}).n(30)
            assert abs(found - expected) <= 1e-20 * max(1, abs(expected)), text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3*exp(1)*exp(2) - exp(4)*exp(-1)", "2*exp(3)"),
        ("3*exp(1)*exp(2) - exp(4)*exp(-4)", "3*exp(3) - 1"),
        ("2*ln(3) - 1*ln(9)", "0"),
        ("2*ln(3) - 1*ln(2)", "ln(4.5)"),
        ("sqrt(2)*sqrt(6) + sqrt(3)", "3*sqrt(3)"),
        ("1/(1 + exp(2) - exp(2))", "1"),
    ],
)
def test_a_coincidence_among_the_numbers_is_seen(text, expected):
    assert plain(tidy(parse(text))) == expected


@pytest.mark.parametrize("text", ["ln(1)/ln(1)", "ln(0) - ln(0)", "inf - inf", "pi/(ln(4) - 2*ln(2))"])
def test_what_has_no_value_does_not_cancel(text):
    with pytest.raises(Undefined):
        tidy(parse(text))


def test_phi_of_what_is_not_real_has_no_value():
    with pytest.raises(Undefined):
        tidy(parse("ln(Phi(ln(-2)))"))
