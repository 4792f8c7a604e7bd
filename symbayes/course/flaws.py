"""What makes a variant unfit to be issued, and what each known mistake gives in it."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.questions import question
from symbayes.course.records import Part, Problem, Slip
from symbayes.course.rounding import in_decimals, landings
from symbayes.derivation.run import run
from symbayes.derivation.steps import Derivation
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.formula.tree import EMPTY, TIE, Expr
from symbayes.marking import Invalid, compare, read, rounding_interval

SHAPES = ("tie", "close-call", "empty-region")


class Flaw(NamedTuple):
    """``code`` is one of SHAPES, or a mistake's; ``way`` tells apart the mistakes that share a code."""

    code: str
    way: int = 0


def shape_flaws(problem: Problem, whole: Derivation) -> set[Flaw]:
    flaws = set()
    if any(
        step.kind == "region" and step.name.startswith("region_") and step.result.tree == EMPTY for step in whole.steps
    ):
        flaws.add(Flaw("empty-region"))
    if "tied_merges" in whole and whole["tied_merges"].value:
        flaws.add(Flaw("tie"))
    for part in problem.parts:
        key = problem.derivation[part.name].result.tree
        if key == TIE:
            flaws.add(Flaw("tie"))
        elif part.kind == "class" and next(landings(problem.derivation, part.name, {}, {}, (3,)), key) != key:
            flaws.add(Flaw("close-call"))
    return flaws


def with_slips(problem: Problem) -> tuple[Problem, set[Flaw]]:
    """Note in each part what the mistakes give there. A mistake that shows in no part it touches is a flaw."""
    slips: dict[str, list[Slip]] = {part.name: [] for part in problem.parts}
    flaws, ways = set(), Counter[str]()
    for index, mistake in enumerate(problem.derivation.mistakes):
        values = run(problem.derivation, swapped=mistake.formulas)
        touched = [(part, value) for part in problem.parts if (value := values.get(part.name)) is not None]
        shown = [(part, slip) for part, value in touched if (slip := _slip(problem, part, index, value))]
        for part, slip in shown:
            slips[part.name].append(slip)
        if touched and not shown:
            flaws.add(Flaw(mistake.code, ways[mistake.code]))
        ways[mistake.code] += 1
    return replace(problem, parts=tuple(replace(part, slips=tuple(slips[part.name])) for part in problem.parts)), flaws


def _slip(problem: Problem, part: Part, mistake: int, value: Expr) -> Slip | None:
    """None where the mistake gives the right answer, or rounds to it."""
    key = problem.derivation[part.name].result.tree
    if value == key:
        return None
    number = evaluate(value) if part.kind == "number" else None
    if number is not None and number != number:
        return None
    if number and (true := evaluate(key)):
        (low, high), (least, most) = (rounding_interval(x, part.digits, part.tolerance) for x in (true, number))
        passes = low <= most and least <= high
    else:
        asked = replace(question(problem, part), form=None, start=None)
        answer = read(plain(in_decimals(value, 3, problem.derivation.features)), asked)
        passes = not isinstance(answer, Invalid) and compare(answer, asked).status != "incorrect"
    return None if passes else Slip(mistake, Formula(value), number if number and abs(number) < 1e300 else None)
