"""``read``, ``compare`` and ``value``, as a course uses them."""

import pytest

from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse
from symbayes.formula.tree import INDETERMINATE, TIE, decimal, number
from symbayes.marking import Invalid, Question, compare, read, value
from symbayes.wording import Phrase

PLANE = ("x1", "x2")


def status(text, question, key=None):
    answer = read(text, question)
    return "invalid" if isinstance(answer, Invalid) else compare(answer, question, key).status


@pytest.mark.parametrize(
    ("kind", "keys", "texts"),
    [
        ("number", ("1/3", "0"), ("0.333", "0", "x", "1/3 = 0.5")),
        ("boundary", ("x1 = 1", "x1^2 + x2 = 0"), ("x1 = 1", "x2", "x1 < 1", "0 = 0")),
        ("region", ("x1 < 1", "x1 > x2 and x2 > 0", "{}"), ("(0, 1)", "x1 = 1", "none", "x1 < 1, x1 > 2")),
        ("set", ("{1}", "{1, 2}", "{}"), ("1", "1, 2, 3", "none")),
        ("vector", ("[1, 2]", "[1, 2, 3]"), ("[1, 2]", "1", "[1, 2, 3, 4]")),
    ],
)
def test_reading_tells_nothing_of_the_key(kind, keys, texts):
    for text in texts:
        first, *others = (read(text, Question(kind, parse(key), PLANE * (kind in "boundary region"))) for key in keys)
        assert others == [first] * len(others)


@pytest.mark.parametrize(
    ("kind", "key", "text"),
    [
        ("number", "1/2", "0.5"),
        ("expression", "x1 + x2", "x1 + x2"),
        ("boundary", "x1 + x2 = 1", "x1 + x2 = 1"),
        ("region", "x1 + x2 < 1", "x1 + x2 < 1"),
        ("set", "{1, 2}", "1, 2"),
        ("vector", "[1, 2]", "[1, 2]"),
        ("discriminants", "[x1, x2]", "x1, x2"),
        ("class", "1", "1"),
        ("tree", "(1, (2, 3))", "(1, (2, 3))"),
        ("working", "x1 < 1", "2x1 < 2\nx1 < 1"),
    ],
)
def test_a_degenerate_key_matches_nothing(kind, key, text):
    question = Question(kind, parse(key), PLANE)
    broken = ["1/0", "ln(-1)", "inf", "0 = 0", "1 = 0", "x1/0 = 1", "sqrt(-1)*x1 < 1", "{}", "{ln(0), 1}", "[0, 0]"]
    broken += ["[1/0, 2]", "tie", "argmax(a, b)", "9^9^9^9", "0 < 1", "stray + 1", "[[1, 2], [3, 4]]"]
    assert status(text, question) == "correct"
    assert {status(text, question, parse(other)) for other in broken} == {"incorrect"}


@pytest.mark.parametrize(
    ("text", "verdict"),
    [("Q(1)", "correct"), ("0.159", "correct"), ("0.16", "imprecise"), ("Q(1) + 10^-7", "incorrect")],
)
def test_a_key_that_was_found_numerically(text, verdict):
    assert status(text, Question("number", decimal(0.15865525393146))) == verdict


@pytest.mark.parametrize(
    ("kind", "key", "text", "pinned"),
    [
        ("class", "1", "ω2", number(2)),
        ("class", "1", "tie", TIE),
        ("class", "1", "不确定", INDETERMINATE),
        ("set", "{1, 2}", "x = 3 or x = 1", parse("{1, 3}")),
        ("vector", "[1, 2]", "(3, 4)^T", parse("[3, 4]")),
        ("number", "1", "t = 1/2 = 0.5", parse("0.5")),
        ("expression", "x1/2", "1/2x1", parse("1/2*x1")),
        ("expression", "1/(2*x1)", "1/2x1", parse("1/(2*x1)")),
        ("region", "x2 < 1", "(0, 2)", parse("0 < x2 < 2")),
        ("working", "x1 < 1", "2x1 < 4\nx1 < 2", parse("x1 < 2")),
    ],
)
def test_value_has_the_shape_of_the_key(kind, key, text, pinned):
    question = Question(kind, parse(key), PLANE * (kind in "expression region working"))
    assert value(read(text, question), question) == pinned


@pytest.mark.parametrize("text", ["10 - 2x1 - 4x2 = 0", "x2 = 2.5 - x1/2", "3x1 + 6x2 = 15"])
def test_a_boundary_is_scaled_and_oriented_like_the_key(text):
    question = Question("boundary", parse("x1 + 2*x2 - 3 = 0"), PLANE)
    left, right = value(read(text, question), question).sides
    assert (evaluate(left, {"x1": 7, "x2": 11}), evaluate(right)) == (7 + 22 - 5, 0)


@pytest.mark.parametrize(
    ("key", "settings", "right", "wrong"),
    [
        ("0 < x < 2", {"assumptions": (parse("x > 0"),)}, "x < 2", "1 < x < 2"),
        ("x < 4.2", {"counts": True}, "x <= 4", "x < 4"),
        ("x <= 1", {"counts": True}, "x = 0 or x = 1", "x <= 2"),
        ("x < (a + b)/2", {"assumptions": (parse("a < b"),)}, "(x - a)^2 < (x - b)^2", "(x - a)^2 > (x - b)^2"),
    ],
)
def test_regions_are_compared_only_where_the_feature_can_be(key, settings, right, wrong):
    question = Question("region", parse(key), ("x", "a", "b") if "a" in key else ("x",), **settings)
    assert (status(right, question), status(wrong, question)) == ("correct", "incorrect")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("163cm", "correct"),
        ("163 厘米", "correct"),
        ("170 cm", "incorrect"),
        ("163 mm", "invalid"),
        ("163 kg", "invalid"),
        ("163 metres", "invalid"),
        ("1.63米", "invalid"),
        ("about 163 centimetres", "correct"),
    ],
)
def test_a_unit_may_follow_if_the_problem_uses_it(text, verdict):
    prose = (Phrase(args={"en": "Heights are in centimetres.", "zh": "身高以厘米计。"}),)
    assert status(text, Question("number", number(163), prose=prose)) == verdict
