"""Help for a wrong answer is true, which plain arithmetic confirms here, and holds nothing of the key."""

import re
from random import Random

import pytest

from symbayes import check
from symbayes.derivation.steps import Step
from symbayes.formula.parse import parse
from symbayes.formula.stored import Formula
from symbayes.marking import Question, explain, read
from symbayes.wording import LANGUAGES, maths, say


def point_in(message):
    return [float(value) for value in re.findall(r"x\d? = (-?[\d.]+(?:e[-+]\d+)?)", message)]


def test_the_point_in_the_help_shows_the_fault():
    rng = Random(0)
    for _ in range(40):
        true = [rng.randint(1, 40), rng.randint(1, 40), rng.choice((-1, 1)) * rng.randint(20, 90) * rng.choice((1, 70))]
        own = true.copy()
        own[rng.randrange(3)] *= rng.choice((-1, 2, 3))
        key, answer = ("{}*x1 + {}*x2 + ({})".format(*weights) for weights in (true, own))

        def at(weights, point):
            return weights[0] * point[0] + weights[1] * point[1] + weights[2]

        point = point_in(check(f"{answer} = 0", f"{key} = 0").message)
        assert abs(at(own, point)) <= 1e-3 * abs(own[2]) + 1e-3 * abs(own[0] * point[0])
        assert abs(at(true, point)) > 3 * abs(at(own, point))
        message = check(f"{answer} > 0", f"{key} > 0").message
        assert (at(own, point_in(message)) > 0, at(true, point_in(message)) < 0) == ("takes in" in message,) * 2
        message = check(f"{answer}, 0", f"{key}, 0", kind="discriminants").message
        first = "class 1" in message
        assert (at(own, point_in(message)) > 0) == (first == ("your functions choose" in message))
        assert at(own, point_in(message)) * at(true, point_in(message)) < 0


@pytest.mark.parametrize(
    ("kind", "key", "formula", "text", "said"),
    [
        ("boundary", "x1 + x2 = 3", "a - b = 0", "x1 = 2", "on your boundary, but there A and B are not equal"),
        ("boundary", "x1^2 + x2^2 = 4", "a = 0", "x1^2 + x2^2 = -1", "see that you have lost no solution"),
        ("matrix", "[[2, -1], [-1, 1]]", "inv(a)", "[2 1; -1 1]", "A times your matrix should be the identity"),
        ("matrix", "[[2, -1], [-1, 1]]", "a + b", "[2 -1; 1 1]", "row 2, column 1"),
        ("direction", "[2, 1]", "inv(a)*(b - a)", "[1, 1]", "A times your vector should be a multiple of B - A"),
        ("sequence", "(4, 1)", "a", "1, 4", "not in the order"),
        ("sequence", "(1, 2, 2, 1)", "a", "1, 2, 1, 1", "among numbers 3 to 4"),
        ("points", "{(1, 2), (3, 1)}", "a", "(1, 2)", "not complete"),
        ("points", "{(1, 2), (3, 1)}", "a", "(1, 2), (0, 0)", "not all of these belong"),
        ("set", "{3/2, 7/2}", "a", "1.5, 3.7", "3.7 does not belong"),
        ("partition", "[1, 1, 2, 3]", "a", "{1, 2}, {3, 4}", "your group {3, 4} is not"),
        ("statistic", "sum(x_k)/n", "a", "Σx_k/(n - 1)", "for the samples 1, 2, 6 your formula gives 4.5"),
        ("tree", "((1, 2), (3, 4))", "a", "(1, (2, (3, 4)))", "just the classes 2, 3, 4"),
        ("tree", "(1, (2, 3))", "a", "(1, 2, 3)", "split in two"),
        ("class", "1", "a", "2", "the quantity that the rule compares"),
    ],
)
def test_what_the_help_says(kind, key, formula, text, said):
    variables = ("x1", "x2") * (kind == "boundary")
    steps = tuple(Step(name, name.upper(), Formula("1"), Formula("1"), maths("")) for name in "ab")
    question = Question(kind, parse(key), variables, formula=parse(formula), steps=steps)
    english, chinese = (say(explain(read(text, question), question), lang) for lang in LANGUAGES)
    assert said in english
    assert re.search("[一-鿿]", chinese)


def test_a_tree_is_told_its_own_number_of_tests():
    assert "needs 1.8 tests" in check("(3, (1, 2))", "(1, (2, 3))", priors=[0.5, 0.3, 0.2]).message


def test_a_near_threshold_is_not_given_away():
    message = check("x < 170", "x < 163.27").message
    assert 163.27 < point_in(message)[0] < 170
    assert "163" not in message
