"""What every exercise of the library must pass."""

import re
from functools import cache
from typing import get_args

import numpy as np
import pytest
from msgspec.structs import replace

from symbayes import solve
from symbayes.course.assignments import Credit
from symbayes.course.exercises import library, load_exercise
from symbayes.course.judge import mark_problem
from symbayes.course.prose import placeholders
from symbayes.course.variants import Variants, textbook
from symbayes.derivation.steps import Kind
from symbayes.documents.render import render
from symbayes.formula.parse import parse
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import substitute
from symbayes.jobs.verify import verify
from symbayes.subjects import subjects
from symbayes.tables.records import Cell

EXERCISES = {name: load_exercise(name) for name in library()}
each_exercise = pytest.mark.parametrize("name", EXERCISES)


@cache
def textbook_of(name):
    return textbook(EXERCISES[name])


@each_exercise
def test_every_text_is_in_both_languages_with_the_same_numbers(name):
    keys = EXERCISES[name].keys
    texts = [
        keys.title,
        keys.topic,
        keys.teaches,
        keys.statement,
        *filter(None, [keys.note]),
        *(part.prompt for part in keys.parts),
    ]
    for text in texts:
        assert text.keys() == {"en", "zh"}
        assert any("一" <= sign <= "鿿" for sign in text["zh"])
        assert placeholders(text["en"]) == placeholders(text["zh"])


def test_each_topic_is_one_chapter_with_one_name():
    topics = {(e.keys.chapter, *e.keys.topic.values()) for e in EXERCISES.values()}
    assert all(len(set(column)) == len(topics) for column in zip(*topics, strict=True))


@each_exercise
def test_a_stored_problem_works_out_again_to_its_own_keys(name):
    """Follow-through has only the stored text, so each formula must parse, and must give its step's result."""
    derivation = textbook_of(name).derivation
    for step in derivation.steps:
        values = {used: parse(derivation[used].result.text) for used in step.formula.names if used in derivation}
        again = replace(step, result=Formula(reduce(substitute(parse(step.formula.text), values))))
        if step.kind in ("number", "vector", "matrix", "class") and step.value is not None and not step.tied:
            assert np.ravel(again.value) == pytest.approx(np.ravel(step.value), rel=1e-6, abs=1e-9), step.name


@each_exercise
def test_a_solution_can_be_printed_in_both_languages(name):
    solved = solve(name)
    for lang, format in (("en", "text"), ("zh", "latex")):
        page = render(solved.document(lang), format).decode()
        assert not re.search(r"\{\{[a-z_]{2,}\d?\}\}|_round_|lecture slides", page)
        assert lang == "en" or re.search("[一-鿿]", page)


@each_exercise
def test_verify_passes(name):
    assert verify(name, 1, workers=1).failures == []


@each_exercise
@pytest.mark.parametrize("drawn", [False, True], ids=["textbook", "drawn"])
def test_keys_agree_with_an_independent_solution(name, drawn, worked):
    problem = Variants(EXERCISES[name]).draw("library") if drawn else textbook_of(name)
    answers = worked(problem)
    for part in problem.parts:
        answer = answers[part.name]
        if isinstance(answer, str):
            marks = mark_problem(problem, {problem.part_id(part): Cell(answer)}, Credit())
            assert [mark.status for mark in marks if mark.answer] == ["correct"], (part.name, answer)
        else:
            key = problem.derivation[part.name].value
            np.testing.assert_allclose(key, answer, 1e-6, 0 if np.all(key) else 1e-12, err_msg=part.name)


def test_every_rule_and_kind_of_answer_has_an_exercise():
    """Only authors' own steps are sets of points, since the subjects name samples by their numbers."""
    listed = [e.keys.model if isinstance(e.keys.model, list) else [e.keys.model] for e in EXERCISES.values()]
    rules = {textbook_of(name).derivation.title.code.partition(".")[2] for name in EXERCISES}
    assert rules | {model.get("rule") for models in listed for model in models} >= set(subjects())
    assert {part.kind for name in EXERCISES for part in textbook_of(name).parts} == set(get_args(Kind)) - {"points"}
