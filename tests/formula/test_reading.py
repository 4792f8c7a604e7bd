"""Text to tree, in every notation."""

import math
from random import Random

import pytest

from symbayes.formula.latex import latex
from symbayes.formula.notation import normalise
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse, parse_authored, readings
from symbayes.formula.plain import plain

KNOWN = ("x", "x1", "x2", "mu1", "sigma", "q")


def typed(text, **settings):
    return readings(normalise(text), KNOWN, **settings)


@pytest.mark.parametrize(
    ("meaning", "texts"),
    [
        ("x1", ["x_1", "x_{1}", "x₁", "ｘ１", "X1", r"\mathbf{x}_1"]),
        ("mu1", [r"\mu_1", "μ₁", "µ1", r"\boldsymbol{\mu}_{1}"]),
        ("x^2", ["x**2", "x²", "x^{2}", "ｘ＾２"]),
        ("x1^2", ["x^2_1", "x₁²", "x²₁"]),
        ("3*x1*x2", ["3x1x2", "3 x_1 x_2", "3·x1×x2", r"3\cdot x_1\,x_2"]),
        ("2*pi*sigma", ["2pisigma", "2πσ", r"2\pi\sigma"]),
        ("-x^2", ["−x²", "–x^2"]),
        ("2^(3^2)", ["2^3^2"]),
        ("3/4", [r"\frac34", r"\dfrac{3}{4}", "¾", "3÷4", r"$\tfrac{3}4$"]),
        ("ln(4)", ["ln4", "ln 4", "log(4)", r"\ln\left(4\right)", "ln（4）", r"\log_e 4"]),
        ("log10(x)", ["lg x", "log10(x)", r"\log_{10}x", "log₁₀x"]),
        ("sin(2*x)*cos(x)", ["sin2xcosx", r"\sin 2x\cos x"]),
        ("sin(x)^2", ["sin^2 x", "sin²(x)"]),
        ("atan(x)", ["arctan x", r"\tan^{-1}(x)"]),
        ("sqrt(2)*x", ["√2x", r"\sqrt2x", r"\sqrt{2}x"]),
        ("abs(abs(x) - 1)", ["||x|-1|", r"\left|\lvert x\rvert-1\right|"]),
        ("Q(q)", ["Q(q)", r"\operatorname{Q}(q)"]),
        ("0.12", ["12%", r"12\%"]),
        ("integral(t^2, t, 0, inf)", [r"\int_0^\infty t^2\,\mathrm{d}t", r"\int^{\infty}_{0}t^2dt", "∫_0^∞ t² dt"]),
        ("0 < x <= 1", ["x∈(0,1]", r"0<x\le 1", "0＜x≤1"]),
        ("x < 0 or x > 1 and x < 2", ["x<0或x>1且x<2", r"x<0\lor x>1\land x<2"]),
        ("[[1, -2], [3, 4]]", ["[1 -2; 3 4]", "【1，-2；3，4】", r"\begin{bmatrix}1&-2\\3&4\end{bmatrix}"]),
        ("[2*x, 1]", [r"\begin{pmatrix} 2 x \\ 1 \end{pmatrix}", "[2x; 1]"]),
    ],
)
def test_notations(meaning, texts):
    assert [typed(text) for text in texts] == [[parse(meaning)]] * len(texts)


def test_a_divisor_before_an_implied_product_has_two_readings():
    assert typed("2/3x1") == [parse("2/3*x1"), parse("2/(3*x1)")]
    assert typed("2/3*x1") == [parse("2/3*x1")]
    with pytest.raises(Unreadable, match="two readings"):
        parse_authored("2/3x1")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2*(x+1", "the bracket opened at column 3 is never closed"),
        ("x+1)", "the bracket closed at column 4 was never opened"),
        ("(x+1]", "the bracket opened at column 1 is closed by “]” at column 5"),
        ("x+", "something is missing after “+” at column 2"),
        ("*x", "“*” at column 1 is not expected"),
        ("1 2", "is missing before “2” at column 3"),
        ("2+sin", "sin at column 3 needs an argument"),
        ("sin(1,2)", "takes one argument"),
        ("[1,2;3]", "not all the same length"),
        ("x@2", "“@” at column 2 has no meaning"),
        (r"\input{a}", r"\input at column 1 is not known"),
        ("roughly 2", "“roughly” at column 1 is not mathematics"),
        ("φ(1)", "is the normal density"),
        (r"\int x dx", "needs two limits"),
    ],
)
def test_errors_say_where_and_why(text, message):
    with pytest.raises(Unreadable) as caught:
        typed(text)
    assert message in str(caught.value)


def formula(rng, depth):
    """A formula that is real at the point below, with its value worked out by Python."""
    if not depth:
        return rng.choice([("x", 0.7), ("x1", 1.9), ("sigma", 2.3), ("3", 3), ("0.25", 0.25), ("pi", math.pi)])
    (a, u), (b, v) = formula(rng, depth - 1), formula(rng, rng.randrange(depth))
    return rng.choice(
        [
            (f"({a} + {b})", u + v),
            (f"({a} - {b})", u - v),
            (f"({a}*{b})", u * v),
            (f"(-{a})", -u),
            (f"({a}/(1 + ({b})^2))", u / (1 + v * v)),
            (f"(ln(2 + abs({a}))*{b})", math.log(2 + abs(u)) * v),
            (f"(sqrt(2)^sin({a}))", math.sqrt(2) ** math.sin(u)),
            (f"exp(-({a})^2)", math.exp(-u * u)),
        ]
    )


@pytest.mark.parametrize("printer", [plain, latex])
def test_what_is_printed_reads_back_to_the_same_value(printer):
    for seed in range(400):
        text, true = formula(Random(seed), 4)
        (tree,) = typed(printed := printer(parse(text)))
        assert evaluate(tree, {"x": 0.7, "x1": 1.9, "sigma": 2.3}) == pytest.approx(true, rel=1e-9, abs=1e-9), printed
