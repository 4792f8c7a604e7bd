"""Sheets, worked solutions and figures. A figure's peer is the same picture drawn by Matplotlib."""

from collections.abc import Iterator
from io import BytesIO
from random import Random

import numpy as np
from matplotlib.figure import Figure as Plot

from benchmarks.harness import Row, timed
from symbayes.course.exercises import load_exercise
from symbayes.course.records import Paper
from symbayes.course.variants import Variants
from symbayes.derivation.figures import Curve, Figure, Rule
from symbayes.documents.drawing.images import figure_png, figure_svg
from symbayes.documents.papers import sheets, solutions
from symbayes.documents.render import render
from symbayes.formula.numeric import sample
from symbayes.tables.records import Student

EXERCISES = ("cell", "height-weight", "height-error")
PAPERS = 60


def _papers() -> list[Paper]:
    variants, seed = [Variants(load_exercise(name)) for name in EXERCISES], Random().random()
    problems = (tuple(one.draw(f"{seed}/{n}") for one in variants) for n in range(PAPERS))
    return [Paper("Homework", "en", Student(str(n), "A Student"), own) for n, own in enumerate(problems)]


def _by_matplotlib(figure: Figure, format: str) -> bytes:
    plot = Plot(figsize=(4.2, 2.5), dpi=216)
    axes = plot.subplots()
    for mark in figure.marks:
        if isinstance(mark, Curve):
            x = np.linspace(*np.clip(mark.span or figure.x_range, *figure.x_range), 200)
            draw = axes.fill_between if mark.filled else axes.plot
            draw(x, sample(mark.formula.tree, {"x": x}), label=f"${mark.label}$" if mark.label else None)
        elif isinstance(mark, Rule):
            axes.axvline(mark.x)
    axes.legend()
    file = BytesIO()
    plot.savefig(file, format=format)
    return file.getvalue()


def measure() -> Iterator[Row]:
    papers = _papers()
    warm, fresh = papers[:5], papers[5:]
    note = "three problems with new numbers, after five other papers"
    for name, compose in (("sheet", sheets), ("worked solution", solutions)):
        render(compose(warm), "html")
        seconds, _ = timed(lambda paper, compose=compose: render(compose([paper]), "html"), fresh[:35])
        yield Row(f"a student's {name} as HTML", seconds, note=note)
    for copies in (1, 50):
        seconds, _ = timed(lambda many: render(sheets(many), "latex"), [papers * copies])
        yield Row(f"one LaTeX file of {PAPERS * copies} sheets", seconds, note=f"{PAPERS} distinct papers")
    figures = [paper.problems[2].derivation.figures[0] for paper in (warm[0], *fresh[35:])]
    for format, draw, share in (("svg", figure_svg, figures[1:11]), ("png", figure_png, figures[11:])):
        draw(figures[0])
        _by_matplotlib(figures[0], format)
        seconds, _ = timed(draw, share)
        theirs, _ = timed(lambda figure, format=format: _by_matplotlib(figure, format), share)
        yield Row(f"the weighted densities as {format.upper()}", seconds, "Matplotlib's axes", theirs)
    seconds, _ = timed(figure_svg, [paper.problems[1].derivation.figures[0] for paper in fresh[35:]])
    yield Row("the regions of two normal classes as SVG", seconds)
