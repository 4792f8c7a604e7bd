from functools import cache

import pytest
from msgspec.structs import replace

from symbayes.course.exercises import load_exercise
from symbayes.course.grading import mark_paper
from symbayes.course.records import Paper
from symbayes.course.variants import textbook
from symbayes.tables.records import Cell, Student


@cache
def _problem(name):
    return textbook(load_exercise(name))


@pytest.fixture(scope="session")
def problem():
    """An exercise of the library, with its textbook numbers."""
    return _problem


@pytest.fixture(scope="session")
def paper():
    def make(*names, lang="en", student=("1001", "Student One"), title="Homework 1", **part):
        """``part`` changes every part, as ``digits=2`` does."""
        problems = [_problem(name) for name in names or ["cell"]]
        problems = [replace(one, parts=tuple(replace(old, **part) for old in one.parts)) for one in problems]
        return Paper(title, lang, Student(*student), tuple(problems))

    return make


@pytest.fixture(scope="session")
def marked():
    from symbayes.course.assignments import Credit

    def mark(paper, answers):
        cells = answers and {part: Cell(text) for part, text in answers.items()}
        return mark_paper(paper, cells, Credit(), {})

    return mark
