"""No marks for nonsense, and none lost to honest work. Each number was worked with a calculator or a normal table."""

from functools import cache
from math import log
from random import Random

import pytest

from symbayes.course.draws import from_textbook
from symbayes.course.exercises import load_exercise
from symbayes.course.trials import marks_of
from symbayes.course.variants import Variants, with_numbers
from symbayes.derivation.rounding import Noted, margin, noted
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.jobs.verify import verify
from symbayes.wording import LANGUAGES, say

RIGHT, WRONG, FOLLOWS = "correct", "incorrect", "follow-through"


@cache
def problem_with(name, **numbers):
    exercise = load_exercise(name)
    usual = from_textbook(exercise.keys)
    assert numbers.keys() <= usual.keys()
    return with_numbers(exercise, usual | {key: reduce(parse(str(value))) for key, value in numbers.items()})


def marks(problem, *answers):
    given = {problem.part_id(part): text for part, text in zip(problem.parts, answers, strict=False)}
    return marks_of(problem, given)[: len(answers)]


def statuses(problem, *answers):
    return [mark.status for mark in marks(problem, *answers)]


def mean_share(name, answers, draws=15):
    variants = Variants(load_exercise(name))
    found = [mark for n in range(draws) for mark in marks(variants.draw(str(n)), *answers)]
    return sum(mark.points for mark in found) / sum(mark.out_of for mark in found)


def test_one_row_for_everybody_earns_little_on_the_sample_homework():
    row = {
        "cell": ("1", "0.9", "0.1", "1"),
        "height-weight": ("0.9", "0.00001", "x1=0", "1"),
        "height-error": ("200", "0.9999", "1.00", "1.00"),
    }
    assert sum(mean_share(name, answers) for name, answers in row.items()) / 3 <= 0.15


def test_one_tenth_in_every_box_earns_little():
    assert mean_share("height-error", ["0.1"] * 4) < 0.05


def test_later_answers_must_agree_with_an_exact_earlier_one():
    """t = 164.5 + 16 ln 3/13 = 165.852, so P1(e) = Q(1.963) = 0.02482. From 166 it is Q(2) = 0.0228."""
    problem = problem_with("height-error", p=0.75, m1=158, m2=171, s=4)
    assert [statuses(problem, "165.852", typed)[1] for typed in ("0.0248", "0.0250", "0.0228", "0.0179")] == [
        RIGHT,
        RIGHT,
        WRONG,
        WRONG,
    ]
    assert [mark.points for mark in marks(problem, "166", "0.0228")] == [1, 1]


def test_a_nearer_answer_is_not_refused_for_a_farther_one():
    """The key is 0.66785."""
    problem = problem_with("minimax", r2=0.4, r1=0.8, c21=2, c12=5)
    [name] = [problem.part_id(part) for part in problem.parts if part.number == pytest.approx(0.66785, rel=1e-4)]
    earned = {
        typed: sum(mark.points for mark in marks_of(problem, {name: typed})) for typed in ("0.666", "0.655", "0.645")
    }
    assert earned["0.666"] == 2 >= earned["0.655"] >= earned["0.645"] == 0


@pytest.mark.parametrize(
    ("typed", "status"),
    [("0.18/0.21", WRONG), ("0.857", WRONG), ("0.8", WRONG), ("0.82", "imprecise"), ("0.819", "imprecise")],
)
def test_a_formula_is_worth_its_value_and_two_digits_earn_half(typed, status):
    assert statuses(problem_with("cell"), "0.22", typed)[1] == status


def test_priors_that_are_forgotten_throughout_cost_one_part():
    assert statuses(problem_with("cell"), "0.6", "1/3", "2/3", "2") == [WRONG, FOLLOWS, FOLLOWS, FOLLOWS]


def test_priors_that_are_left_out_of_the_numerator_get_a_hint():
    """0.2/0.22 = 0.909."""
    mark = marks(problem_with("cell"), "0.22", "0.909")[1]
    assert (mark.status, mark.mistake) == (WRONG, "numerator-without-prior")


def test_sigma_for_its_square_gets_a_hint_in_every_variant():
    variants = Variants(load_exercise("height-error"))
    for n in range(25):
        problem = variants.draw(str(n))
        p, m1, m2, s = (float(problem.numbers[name].text) for name in ("p", "m1", "m2", "s"))
        [mark] = marks(problem, f"{(m1 + m2) / 2 + s * log(p / (1 - p)) / (m2 - m1):.2f}")
        assert mark.status == WRONG
        assert mark.mistake, problem.numbers


def test_a_constant_rounded_at_another_scale_is_right(marked, exercise):
    normal = "[[model.class]]\nprior = {}\nnormal = {{ mean = {}, variance = 25 }}\n".format
    # The boundary is 34 x1 + 22 x2 = 6702 − 50 ln(0.5424/0.4576) = 6693.5.
    own = exercise(normal(0.4576, [154, 48]) + normal(0.5424, [171, 59]), "H_1_2")
    assert [marked(own, f"34x1+22x2={constant}")[0] for constant in (6694, 6693, 6790)] == [RIGHT, RIGHT, WRONG]


def test_a_tail_that_any_givens_would_give_is_no_follow_through():
    assert statuses(problem_with("height-error"), "270", "0", "1.00", "0.5") == [WRONG] * 4


@pytest.mark.parametrize(
    ("answers", "code"),
    [
        (("0.22", "1.818"), "course.impossible-probability"),
        (("2.2",), "course.sign-or-scale"),
        (("0.22", "0.4", "0.6"), "course.follows-without-work"),
        (("0.37",), "course.work-again-from"),
    ],
)
def test_every_wrong_answer_gets_help(answers, code):
    assert marks(problem_with("cell"), *answers)[-1].comment.code == code


@pytest.mark.parametrize("name", ["cell-risk", "height-error", "mahalanobis", "linear-machine"])
def test_help_never_holds_the_key(name):
    problem, rng = Variants(load_exercise(name)).draw("help"), Random(0)
    for part in (part for part in problem.parts if part.number):
        for factor in (-1, 2, 10, 1.2, rng.uniform(0.3, 0.9)):
            [mark] = [m for m in marks_of(problem, {problem.part_id(part): f"{part.number * factor:.5g}"}) if m.answer]
            assert mark.status == WRONG
            assert not any(f"{part.number:#.3g}" in say(mark.comment, lang) for lang in LANGUAGES)


def test_verify_fails_an_exercise_that_can_be_guessed(exercise):
    head = "[draw]\na = { from = 0.5, to = 0.9, step = 0.01 }"
    found = verify(exercise('[model]\nclass = [{ likelihood = "a" }, { likelihood = 0.1 }]', "decision", head=head), 20)
    assert (found.fairness.fixed.share, found.shortfalls, found.passed) == (1, ["fixed"], False)


def test_a_margin_is_the_first_order_effect_of_each_rounding():
    """ln 3 is 1.10 ± 0.005, and cancels where it is subtracted again."""
    logarithm = noted(1.0986123)
    assert margin(logarithm + Noted(164.5)).usual == pytest.approx(0.005, rel=0.06)
    assert margin(logarithm + Noted(164.5) + -noted(1.0986123)).usual == 0


def test_a_long_chain_of_steps_is_followed(marked, exercise):
    chain = "".join(f'[[step]]\nname = "s_{n}"\nformula = "s_{n - 1} + 1"\n' for n in range(1, 49))
    classes = "[model]\nclass = [{ likelihood = 0.6 }, { likelihood = 0.13 }]"
    model = f'[[step]]\nname = "s_0"\nformula = "evidence"\n{chain}{classes}'
    assert marked(exercise(model, "evidence", "s_48"), "0.965", "48.965") == [WRONG, FOLLOWS]
