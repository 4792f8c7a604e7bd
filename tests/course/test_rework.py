"""The quick road in doubles, held against the exact one over the whole library."""

import pytest

from symbayes.course.exercises import library, load_exercise
from symbayes.course.signatures import signature
from symbayes.course.variants import textbook
from symbayes.derivation.habits import Habit
from symbayes.derivation.rework import Reworking
from symbayes.derivation.run import run
from symbayes.formula.parse import parse
from symbayes.formula.tree import Call, number


@pytest.mark.parametrize("name", library())
def test_doubles_agree_with_exact_trees(name):
    problem = textbook(load_exercise(name))
    derivation = problem.derivation
    routes = [{step.name: route} for step in derivation.steps for route in step.routes]
    for swapped in [{}, *routes, *(mistake.formulas for mistake in derivation.mistakes)]:
        for step in (derivation[part.name] for part in problem.parts):
            quick = Reworking(derivation, swapped=swapped).value(step.name)
            exact = run(derivation, swapped=swapped).get(step.name, step.result.tree)
            if quick != exact:
                assert signature(quick) == pytest.approx(signature(exact), rel=1e-8, abs=1e-300), (step.name, swapped)


def test_what_doubles_cannot_hold_is_worked_exactly():
    derivation = textbook(load_exercise("cell")).derivation
    tiny = {"likelihood_1": parse("exp(-2000)"), "likelihood_2": parse("9*exp(-2000)")}
    assert Reworking(derivation, tiny).entries("posterior_1") == pytest.approx([0.5])
    assert Reworking(derivation, tiny).value("decision") == parse("tie")
    assert Reworking(derivation, {"evidence": parse("0")}).value("posterior_1") is None


def test_a_tail_below_the_doubles_is_not_zero():
    work = Reworking(textbook(load_exercise("height-error")).derivation, {"thresholds": parse("{406}")})
    assert work.value("error_1") == Call("Phi", (number(-50),))
    assert work.entries("error") == [0.5]


def test_carrying_two_digits():
    """The evidence 0.18 + 0.0445 becomes 0.22."""
    work = Reworking(textbook(load_exercise("cell")).derivation, {"likelihood_2": parse("0.445")})
    assert work.entries("posterior_1", Habit((2,))) == pytest.approx([0.18 / 0.22])
