from functools import cache

import pytest
from msgspec.structs import replace

from symbayes.course.exercises import load_exercise
from symbayes.course.grading import mark_all_parts
from symbayes.course.records import Paper
from symbayes.course.results import Result
from symbayes.course.variants import textbook
from symbayes.derivation.figures import Arrow, Band, Curve, Dots, Figure, Line, Text
from symbayes.derivation.steps import Choice, Derivation, Step, Table, result_of
from symbayes.formula.stored import Formula
from symbayes.tables.records import Cell, Student
from symbayes.wording import Phrase, maths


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
        cells = {part: Cell(text) for part, text in (answers or {}).items()}
        marks = [mark for problem in paper.problems for mark in mark_all_parts(problem, cells, Credit())]
        return Result(paper.student, tuple(marks), answers is not None)

    return mark


@pytest.fixture(scope="session")
def rounds():
    """A made-up algorithm: a table of rounds, a wide table, long results, and one figure of each sort."""

    def said(words):
        return Phrase(args={"en": words, "zh": words})

    def step(name, label, text, **details):
        return Step(name, label, Formula(text), Formula(text), said("Rounds"), **details)

    steps = []
    for k in (1, 2):
        steps.append(step(f"w_{k}", "w", f"[1000000/3000001, {2 * k}]", kind="vector", hidden=True))
        steps += [step(f"c_{k}", "c", str(k), kind="class", hidden=True), step(f"j_{k}", "J", f"{k}/3", hidden=True)]
    rows = tuple((str(k), *(result_of(f"{name}_{k}") for name in "wcj")) for k in (1, 2))
    table = Table(said("The rounds"), ("k", maths(r"\mathbf{w}"), "class", maths("J")), rows, before=True)
    wide = Table(said("Wide"), tuple(maths(f"x_{{{k}}}") for k in range(12)), ((result_of("w_1"),) * 12,) * 3)
    matrix = str([[round(0.1234 * (i + 1) * (j + 1), 4) for j in range(6)] for i in range(6)])
    steps.append(step("w", r"\mathbf{w}", "[1, 4]", kind="vector", table=table, remark=said("Done"), boxed=True))
    steps.append(step("a", "A", matrix, kind="matrix", table=wide, boxed=True))
    steps.append(step("s", "S", " + ".join(f"{k}.25*x{k}" for k in range(1, 30)), kind="expression", boxed=True))
    nodes = [Text((t, s), True, label=f"0.{t}{s}25") for t in (1, 2, 3) for s in (1, 2)]
    edges = [Arrow((t, a), (t + 1, b), "bold" if a < b else "faint") for t in (1, 2) for a in (1, 2) for b in (1, 2)]
    forks = [Line(((1, 0), (1, 1), (2, 1), (2, 0))), Line(((1.5, 1), (1.5, 3), (3, 3), (3, 0)))]
    plane = (
        Dots(((1, 1), (2, 1)), "square", ("x_1", "x_2"), tone=1),
        Dots(((2, 1),), "ring"),
        Arrow((0, 0), (1, 2), label=r"\mathbf{w}", tone=2),
    )
    band = Curve(Formula("exp(-abs(x - 0.37))"), label="p", tone=1), Band((1, 2), label=r"\alpha_3")
    ticks = tuple((k, f"x_{k}") for k in (1, 2, 3))
    figures = (
        Figure("trellis", said("A trellis."), "w", (*edges, *nodes), (0.7, 3.3), (0.6, 2.4)),
        Figure("dendrogram", said("A dendrogram."), "w", tuple(forks), (0.5, 3.5), axes=("", "d"), ticks=ticks),
        Figure("plane", said("Points."), "w", plane, (-1, 3), (-1, 3), ("x_1", "x_2"), True),
        Figure("band", said("A band."), "w", band, (-3, 4), axes=("x", "")),
    )
    return Derivation(said("An algorithm"), tuple(steps), (Choice(r"\omega_1"), Choice(r"\omega_2")), figures=figures)
