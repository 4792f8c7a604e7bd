"""A step says where the features lie, and a problem stored at format 1 gets the same on opening."""

import json
from pathlib import Path

import pytest

from symbayes.course import draws
from symbayes.course.exercises import load_exercise
from symbayes.course.folder import freeze, thaw
from symbayes.course.questions import question
from symbayes.course.variants import textbook
from symbayes.marking import compare, read

CLASSES = "class = [{{ {0} = {{ {1} = {2} }} }}, {{ {0} = {{ {1} = {3} }} }}]"
COUNTS, BITS = CLASSES.format("poisson", "rate", 1, 5), CLASSES.format("bernoulli", "p", [0.9, 0.6], [0.1, 0.4])
TIMES = CLASSES.format("exponential", "rate", 2, 1)


def posed(model, step):
    text = f'title = "T"\nstatement = "S"\n[[part]]\nstep = "{step}"\nprompt = "P"\n{model}'
    Path("own.toml").write_text(text, encoding="utf-8")
    return textbook(load_exercise("own.toml"))


def status(problem, answer):
    asked = question(problem, problem.parts[0])
    return compare(read(answer, asked), asked).status


def at_format_1(problem):
    stored = json.loads(freeze(problem).problem)
    for record in (*stored["parts"], *stored["derivation"]["steps"]):
        record.pop("intervals", None)
        record.pop("domain", None)
    return thaw(json.dumps(stored))


@pytest.mark.parametrize(
    ("classes", "step", "answer"),
    [
        (COUNTS, "region_1", "x < 3"),
        (BITS, "region_1", "x1 > 0"),
        (TIMES, "region_1", "x < ln(2)"),
        (BITS, "adjacent", "12"),
    ],
)
def test_an_answer_is_compared_where_the_features_lie(classes, step, answer):
    problem = posed(f"[model]\n{classes}", step)
    assert status(problem, answer) == status(at_format_1(problem), answer) == "correct"


def test_among_several_models_a_domain_holds_only_if_all_have_it():
    def beside(other):
        return posed(f'[[model]]\nname = "a"\n{COUNTS}\n[[model]]\nname = "b"\n{other}', "a_region_1")

    assert status(beside(COUNTS), "x < 3") == "correct"
    assert not beside(TIMES).derivation.domains


def test_a_repair_needs_no_value_for_a_new_draw_that_only_steers_other_draws():
    exercise = load_exercise("sigmoid-backprop")
    numbers = draws.from_textbook(exercise.keys)
    issued = {name: value for name, value in numbers.items() if name != "s"}
    assert draws.as_issued(exercise.keys, issued) == issued
