"""Any text gets a verdict. The odd inputs here were found by fuzzing, or built to be slow."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes import check

pytestmark = pytest.mark.filterwarnings("error")

KEYS = {
    "number": ("1/3", "{}"),
    "expression": ("exp(-x^2)", "{}"),
    "boundary": ("x + y = 1", "{} = y"),
    "region": ("x < 1", "{} < 1"),
    "discriminants": ("[x, x^2]", "{}, x"),
    "set": ("{1, 2}", "{}"),
    "matrix": ("[[1, 2], [3, 4]]", "{}"),
    "class": ("9", "{}"),
    "tree": ("(1, (2, 3))", "{}"),
    "working": ("x < 1", "{} < 1\nx < 1"),
}
PIECES = (
    r"( ) [ ] { } | ^ * / + - ± = < , ; ! % ' x y e inf 0 1 0.5 1e300 1e-3999 ln sqrt Phi Phiinv floor max \frac "
    r"\int_0^1 dx \\ & or ∈ ∪ ∅ ² ₁ _ : ≈ I ^T diag cases( \begin{cases} \end{cases} ω # ~ ⌊ ‖ ½ ٣ 二 => . integral("
)


def repeated(pattern, count, joint="+"):
    return joint.join(pattern.replace("#", str(n + 2)) for n in range(count))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ("1+" * 1500 + "1", "longer than 3000"),
        ("1+" * 600 + "1", "more than 1000"),
        ("(" * 50 + "1" + ")" * 50, "nested"),
        ("-" * 900 + "1", "nested"),
        ("ln " * 300 + "2", "nested"),
        ("2^" * 400 + "2", "nested"),
        ("1/" * 400 + "1", "nested"),
        ("1e99999", "too large"),
        ("99999!", "too large"),
        ("exp(exp(exp(9)))", "too large"),
        (repeated("9^400#", 100, "*"), "too much work"),
        (repeated("integral(t, t, 0, #)", 5), "at most 4 integrals"),
        ("integral(integral(s*t, s, 0, 1), t, 0, 1)", "none inside another"),
        ("integral(1/t, t, 0, 1)", "not a real number"),
        ("integral(1, t, 1e200, 1e3000)", "not a real number"),
    ],
    ids=lambda text: text[:20],
)
def test_past_a_limit_an_answer_is_invalid(answer, message):
    verdict = check(answer, "1")
    assert (verdict.status, message in verdict.message) == ("invalid", True)


@pytest.mark.parametrize("kind", KEYS)
def test_awkward_formulas_are_never_correct(kind):
    key, frame = KEYS[kind]
    awkward = [
        "9^9^9^9",
        "sin(10^3999)",
        "(x + 0.1y + 0.2)^12",
        "((x + 1)^12 + 1)^12",
        "(9^4000x + 1)^10",
        "x^x^x^x^x^x + 2",
        "tan(1/x)",
        "max(x, 1, 2, 3, 4, " * 12 + "x" + ")" * 12,
        "(" * 30 + "[1, 2][3, 4]" + ")[1, 2][3, 4]" * 30,
        repeated("factorial(0.#) - factorial(0.#)", 40),
        repeated("1/2x", 100),
        "integral(t, t, 99999, 0.5)/(3 + ceil(x - 0.333))",
        "integral(max(1.23, x - t), t, x, x)",
        "integral(1, t, 1e200, 1e3000)",
        "sqrt((x - 170)^((x + 1e3000) - sqrt(1e3000)))",
        "[1 -1I/3; 2 3]",
        "ceil(2.5)",
        "5 cases x",
        "9 - Φ(exp(4.5))",
        "17log_k2",
        "log_asec(2)",
        "\ud800\0",
    ]
    assert "correct" not in {check(frame.format(text), key, kind).status for text in awkward}


@settings(max_examples=250, derandomize=True, deadline=None, database=None)
@given(
    st.text(max_size=20) | st.lists(st.sampled_from([*PIECES.split(), " ", "\n"]), max_size=12).map("".join),
    st.sampled_from(list(KEYS)),
    st.sampled_from(["en", "zh"]),
)
def test_any_text_gets_a_verdict(text, kind, lang):
    verdict = check(text, KEYS[kind][0], kind, lang=lang)
    assert verdict.message
    assert verdict.latex or verdict.status == "invalid"


def test_many_factors_of_a_matrix_do_not_nest():
    assert check("½" * 600 + "[1 0; 0 1]", "[1 0; 0 1]").status == "incorrect"
