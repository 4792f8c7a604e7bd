"""Trying one variant as students would: with the key, with the printed answer, and with each known mistake."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.answers import mistaken_answers, right_answers, typed, with_working
from symbayes.course.assignments import Credit
from symbayes.course.folder import freeze, thaw
from symbayes.course.judge import mark_problem
from symbayes.course.records import Part, Problem
from symbayes.course.results import Mark
from symbayes.tables.records import Cell

# The ways in which a part's answer is printed, as LaTeX.
Printer = Callable[[Problem, Part], list[str]]


class Trial(NamedTuple):
    """One test of a variant: "key", "rounded", "printed" or a mistake's code, with the mark that decides it."""

    test: str
    passed: bool
    mark: Mark


def trials(problem: Problem, printer: Printer) -> Iterator[Trial]:
    """Yield the result of each test. The problem is stored and read back first, as an issued one is."""
    problem = thaw(freeze(problem).problem)
    rounded = {problem.part_id(part): typed(problem, part, digits=4) for part in problem.parts}
    for test, answers in (("key", right_answers(problem)), ("rounded", rounded)):
        yield from (Trial(test, mark.status == "correct", mark) for mark in marks_of(problem, answers))
    for n, part in enumerate(problem.parts):
        for text in printer(problem, part):
            answer = with_working(problem, part, problem.derivation[part.name].result.tree, text)
            mark = marks_of(problem, {problem.part_id(part): answer})[n]
            yield Trial("printed", mark.status == "correct", mark)
    # What a mistake gives is not tidied as a student would tidy it.
    lenient = replace(problem, parts=tuple(replace(part, form=part.form or "any") for part in problem.parts))
    for index, mistake in enumerate(problem.derivation.mistakes):
        shown = [n for n, part in enumerate(problem.parts) if any(wrong.mistake == index for wrong in part.mistaken)]
        if shown:
            mark = marks_of(lenient, mistaken_answers(problem, index, digits=5))[shown[0]]
            yield Trial(mistake.code, mark.status == "incorrect" and mark.mistake is not None, mark)


def marks_of(problem: Problem, answers: Mapping[str, str]) -> list[Mark]:
    return mark_problem(problem, {part: Cell(text) for part, text in answers.items()}, Credit())
