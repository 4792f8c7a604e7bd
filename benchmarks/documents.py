"""Sheets, solutions, feedback, figures and PDFs of the sample homework, through Python and through the commands."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import symbayes
from benchmarks.commands import cold
from benchmarks.harness import Row, empty_caches, timed
from symbayes.course.folder import ClassFolder
from symbayes.course.grading import mark_all_parts
from symbayes.course.records import Paper
from symbayes.course.results import Result
from symbayes.course.simulate import simulated_answers
from symbayes.documents.blocks import Document
from symbayes.documents.drawing.images import figure_png, figure_svg
from symbayes.documents.feedback import feedback
from symbayes.documents.papers import keys, sheets, solutions
from symbayes.documents.render import render
from symbayes.documents.worked import derivation_document
from symbayes.documents.writers.pdf import has_tex
from symbayes.jobs.demo import sample_assignment
from symbayes.tables.records import Cell

SMALL, LARGE = 10, 100
# How many students' pages, and how many figures, each mean is taken over.
PAGES, FIGURES = 60, 10


def measure() -> Iterator[Row]:
    with TemporaryDirectory() as scratch:
        small, large = (_issued(Path(scratch, str(size)), size) for size in (SMALL, LARGE))
        yield from _pages(large)
        yield from _figures(_papers(large))
        yield from _pdfs(small, large)
        yield from _commands(small, large)


def _issued(path: Path, students: int) -> ClassFolder:
    symbayes.generate(sample_assignment("en"), path, count=students)
    return ClassFolder(path)


def _papers(folder: ClassFolder) -> list[Paper]:
    """Read afresh, so that no formula is parsed yet."""
    return list(folder.papers(folder.students.values()))


def _pages(folder: ClassFolder) -> Iterator[Row]:
    results = {}
    for paper in _papers(folder)[:PAGES]:
        answers = {part: Cell(text) for part, text in simulated_answers(paper, Random()).items()}
        marks = [mark for problem in paper.problems for mark in mark_all_parts(problem, answers, folder.rules.credit)]
        results[paper.student.id] = Result(paper.student, tuple(marks), True)
    pages: dict[str, Callable[[Paper], Document]] = {
        "sheet": lambda paper: sheets([paper]),
        "key": lambda paper: keys([paper]),
        "worked solutions": lambda paper: solutions([paper]),
        "feedback": lambda paper: feedback(paper, results[paper.student.id]),
    }
    render(solutions(_papers(folder)[-1:]), "html")  # for the imports
    for name, compose in pages.items():
        empty_caches()
        seconds, made = timed(lambda paper, compose=compose: render(compose(paper), "html"), _papers(folder)[:PAGES])
        note = f"the mean of {PAGES}, from empty caches; {len(made[0]) / 1e3:.0f} kB"
        yield Row(f"A student's {name} as HTML", seconds, note=note)
    seconds, _ = timed(lambda papers: render(sheets(papers), "latex"), [_papers(folder)], empty_caches)
    yield Row(f"A LaTeX file of {LARGE} sheets", seconds)


def _figures(papers: list[Paper]) -> Iterator[Row]:
    densities = [paper.problems[2].derivation.figures[0] for paper in papers[PAGES:]]
    for format, draw in (("svg", figure_svg), ("png", figure_png)):
        first, *fresh = (densities.pop() for _ in range(FIGURES + 1))
        draw(first)
        yield Row(f"The weighted densities as {format.upper()}", timed(draw, fresh)[0])
    regions = [paper.problems[1].derivation.figures[0] for paper in papers[PAGES : PAGES + FIGURES]]
    yield Row("The regions of two normal classes as SVG", timed(figure_svg, regions)[0])


def _pdfs(small: ClassFolder, large: ClassFolder) -> Iterator[Row]:
    derivation = symbayes.solve("height-error")
    works: dict[str, Callable[[], object]] = {
        "A PDF of one derivation": lambda: render(derivation_document(derivation, "en"), "pdf"),
        f"A PDF of {SMALL} sheets": lambda: render(sheets(_papers(small)), "pdf"),
        f"A PDF of {LARGE} sheets": lambda: render(sheets(_papers(large)), "pdf"),
        f"A PDF of {SMALL} students' worked solutions": lambda: render(solutions(_papers(small)), "pdf"),
    }
    for name, work in works.items():
        if has_tex():
            yield Row(name, timed(lambda work: work(), [work], empty_caches)[0])
        else:
            yield Row(name, None, note="latexmk and XeLaTeX are not installed")


def _commands(small: ClassFolder, large: ClassFolder) -> Iterator[Row]:
    page = small.path.with_name("out.html")
    yield Row("`show`, one student as HTML", _command("show", small.path, "S001", "--out", page))
    for what in ("sheets", "keys", "solutions"):
        seconds = _command("print", large.path, "--what", what, "--out", page)
        yield Row(f"`print`, {LARGE} students' {what} as HTML", seconds)


def _command(*arguments: object) -> float:
    return cold("-m", "symbayes", *map(str, arguments), repeats=1)
