"""What makes a variant unfit to be issued, and what each known mistake gives in it."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.questions import question
from symbayes.course.records import Part, Problem, Slip
from symbayes.course.signatures import signature
from symbayes.derivation.habits import Habit, in_decimals
from symbayes.derivation.rework import Reworking, lone_number
from symbayes.derivation.run import rests_on
from symbayes.derivation.steps import Derivation
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import EMPTY, TIE, ZERO, Expr, Relation, names
from symbayes.marking import Invalid, compare, read, rounding_interval

SHAPES = ("tie", "close-call", "empty-region")


class Flaw(NamedTuple):
    """``code`` is one of SHAPES, or a mistake's; ``way`` tells apart the mistakes that share a code."""

    code: str
    way: int = 0


def shape_flaws(problem: Problem, whole: Derivation) -> set[Flaw]:
    flaws = set()
    if any(step.name.startswith("region_") and step.result.tree == EMPTY for step in whole.steps):
        flaws.add(Flaw("empty-region"))
    if "tied_merges" in whole and whole["tied_merges"].value:
        flaws.add(Flaw("tie"))
    for part in problem.parts:
        key = problem.derivation[part.name].result.tree
        if key == TIE:
            flaws.add(Flaw("tie"))
        elif part.kind == "class" and Reworking(problem.derivation).value(part.name, Habit(3)) != key:
            flaws.add(Flaw("close-call"))
    return flaws


def with_slips(problem: Problem) -> tuple[Problem, set[Flaw]]:
    """Note in each part what the mistakes give there, and keep only those that show somewhere.

    A mistake that shows in no part it touches is a flaw. One that touches only decisions is not: were each to flip the
    decision, the decision could be guessed.
    """
    derivation = problem.derivation
    sources = {part.name: rests_on(derivation, part.name) for part in problem.parts}
    slips: dict[str, list[Slip]] = {part.name: [] for part in problem.parts}
    kept, flaws, ways = [], set(), Counter[str]()
    for mistake in derivation.mistakes:
        work = Reworking(derivation, swapped=mistake.formulas)
        touched = [part for part in problem.parts if not sources[part.name].isdisjoint(mistake.formulas)]
        values = [(part, value) for part in touched if (value := work.value(part.name)) is not None]
        shown = [(part, value) for part, value in values if not _passes(problem, part, value)]
        for part, value in shown:
            slips[part.name].append(Slip(len(kept), Formula(value), None if part.kind == "class" else signature(value)))
        if shown:
            kept.append(mistake)
        elif any(part.kind != "class" for part, _ in values):
            flaws.add(Flaw(mistake.code, ways[mistake.code]))
        ways[mistake.code] += 1
    parts = tuple(replace(part, slips=tuple(slips[part.name])) for part in problem.parts)
    return replace(problem, parts=parts, derivation=replace(derivation, mistakes=tuple(kept))), flaws


def _passes(problem: Problem, part: Part, value: Expr) -> bool:
    """Whether this is the right answer, or rounds to it; or is no real number at all."""
    key, features = problem.derivation[part.name].result.tree, problem.derivation.features
    if value == key or part.kind == "class":
        return value == key
    if part.kind == "number" and lone_number(value) is None:
        return True
    if pairs := _side_by_side(key, value, part, features):
        stretches = ([rounding_interval(x, part.digits, part.tolerance) for x in pair] for pair in pairs)
        return all(low <= most and least <= high for (low, high), (least, most) in stretches)
    asked = replace(question(problem, part), form=None, start=None)
    answer = read(plain(value if part.kind == "tree" else in_decimals(value, 3, features)), asked)
    return not isinstance(answer, Invalid) and compare(answer, asked).status != "incorrect"


def _side_by_side(key: Expr, value: Expr, part: Part, features: tuple[str, ...]) -> list[tuple[float, float]]:
    """The numbers in both, for a lone number or for a boundary's coefficients at the key's scale; else none."""
    if part.kind in ("number", "set"):
        true, found = lone_number(key), lone_number(value)
        return [(true, found)] if true and found else []
    if part.kind != "boundary" or not all(isinstance(t, Relation) and t.sides[1:] == (ZERO,) for t in (key, value)):
        return []
    assert isinstance(key, Relation)
    assert isinstance(value, Relation)
    ours, theirs = (coefficients(tree.sides[0], features) for tree in (key, value))
    if not ours or not theirs or not (names(key) | names(value)).issubset(features):
        return []
    pairs = {term: (evaluate(ours.get(term, ZERO)), evaluate(theirs.get(term, ZERO))) for term in ours | theirs}
    lead, other = max((pair for term, pair in pairs.items() if term), key=lambda pair: abs(pair[0]), default=(0, 0))
    return [(true, found * lead / other) for true, found in pairs.values()] if other else []
