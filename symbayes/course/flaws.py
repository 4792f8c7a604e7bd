"""What makes a variant unfit to be issued, and what each known mistake gives in it."""

from collections import Counter
from math import isclose, isnan
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.answers import typed
from symbayes.course.diagnosis import showing_in
from symbayes.course.landings import MAX_EFFECT
from symbayes.course.questions import question
from symbayes.course.records import Part, Problem, Slip
from symbayes.course.signatures import signature
from symbayes.derivation.byhand import AS_WRITTEN
from symbayes.derivation.habits import Habit, in_decimals
from symbayes.derivation.rework import Reworking, lone_number
from symbayes.derivation.run import rests_on
from symbayes.derivation.steps import Derivation, Mistake
from symbayes.formula.arithmetic import sub
from symbayes.formula.doubles import HUGE, TINY
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import Monomial, coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import COMPOUND, EMPTY, TIE, Const, Expr, Num, Relation, children, names
from symbayes.marking import Answer, Invalid, compare, read, rounding_interval

SHAPES = ("tie", "close-call", "empty-region")
BY_HAND = Habit((3,), order=AS_WRITTEN)


class Flaw(NamedTuple):
    """``code`` is one of SHAPES, or a mistake's; ``way`` tells apart the flaws that share a code."""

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
        if key == TIE or problem.derivation[part.name].tied:
            flaws.add(Flaw("tie"))
        elif part.kind == "class" and Reworking(problem.derivation).value(part.name, Habit((3,))) != key:
            flaws.add(Flaw("close-call"))
    if any(_fails_three_digits(problem, part, problem.parts[:n]) for n, part in enumerate(problem.parts)):
        flaws.add(Flaw("close-call", 1))
    return flaws


def _fails_three_digits(problem: Problem, part: Part, earlier: tuple[Part, ...]) -> bool:
    """Whether rounding each operation to three digits loses the number, or gives the answer of a known mistake."""
    if part.kind in ("class", "tree", "working") or not part.is_usual:
        return False
    value = Reworking(problem.derivation).value(part.name, BY_HAND)
    found = signature(value) if value else None
    if not value or found is None:
        return False
    if part.number and abs(found - part.number) > MAX_EFFECT * abs(part.number):
        return True
    # A mistake that would have shown in an earlier part is ruled out there.
    shown = showing_in(earlier)
    near = [s for s in part.slips if s.mistake not in shown and isclose(s.signature or 0, found, rel_tol=0.01)]
    asked = question(problem, part)
    answer = read(typed(problem, part, value, digits=3), asked) if near else None
    if not isinstance(answer, Answer) or compare(answer, asked).status == "correct":
        return False
    return any(compare(answer, asked, slip.answer.tree).status == "correct" for slip in near)


def with_slips(problem: Problem) -> tuple[Problem, set[Flaw]]:
    """Note in each part what the mistakes give there, and keep only those that show somewhere.

    A mistake that shows in no part it touches is a flaw. One that touches only decisions is not: were each to flip the
    decision, the decision could be guessed.
    """
    derivation = problem.derivation
    keys = [_Key(problem, part) for part in problem.parts]
    kept: list[Mistake] = []
    flaws, ways = set(), Counter[str]()
    for mistake in derivation.mistakes:
        work = Reworking(derivation, swapped=mistake.formulas)
        touched = [key for key in keys if not key.sources.isdisjoint(mistake.formulas)]
        values = [(key, value) for key in touched if (value := work.value(key.part.name)) and _real(value)]
        shown = [(key, value) for key, value in values if not key.passes(value)]
        for key, value in shown:
            key.slips.append(Slip(len(kept), Formula(value), None if key.part.kind == "class" else signature(value)))
        if shown:
            kept.append(mistake)
        elif any(key.part.kind != "class" for key, _ in values):
            flaws.add(Flaw(mistake.code, ways[mistake.code]))
        ways[mistake.code] += 1
    parts = tuple(replace(key.part, slips=tuple(key.slips), number=key.number) for key in keys)
    return replace(problem, parts=parts, derivation=replace(derivation, mistakes=tuple(kept))), flaws


def _real(tree: Expr) -> bool:
    """False where a mistake leads to the root or the logarithm of a negative number, which nobody would hand in."""
    if isinstance(tree, COMPOUND) or names(tree):
        return all(map(_real, children(tree)))
    return isinstance(tree, Num | Const) or not isnan(evaluate(tree))


class _Key:
    """One part's right answer, and the slips that have been found in that part."""

    def __init__(self, problem: Problem, part: Part) -> None:
        self.problem, self.part, self.tree = problem, part, problem.derivation[part.name].result.tree
        self.sources = rests_on(problem.derivation, part.name)
        self.numbers = self._numbers(self.tree)
        lone = part.kind in ("number", "set") and TINY < abs(self.numbers.get((), 0)) < HUGE
        self.number = signature(self.tree) if lone else None  # to more digits than ``numbers`` has
        self.slips: list[Slip] = []

    def passes(self, value: Expr) -> bool:
        """Whether this is the right answer, or rounds to it."""
        part = self.part
        if value == self.tree or part.kind == "class":
            return value == self.tree
        if self._is_far(value):
            return False
        if self.numbers and (found := self._numbers(value)):
            # A value that ends after two digits may also pass for the key, given imprecisely.
            short = sum(x == float(f"{x:.2g}") for x in found.values()) >= max(1, len(found) - 1)
            return self._in_proportion(found) or (short and self._earns(value))
        return self._earns(value if part.kind == "tree" else in_decimals(value, 3, self.problem.derivation.features))

    def _is_far(self, value: Expr) -> bool:
        """Whether it is a number that is not the key even to one digit."""
        if not self.number or self.part.digits is not None or self.part.tolerance:
            return False
        found = lone_number(value)
        return found is not None and not 0.4 < found / self.number < 2.5

    def _earns(self, value: Expr) -> bool:
        asked = replace(question(self.problem, self.part), form=None, start=None)
        answer = read(plain(value), asked)
        return not isinstance(answer, Invalid) and compare(answer, asked).status != "incorrect"

    def _in_proportion(self, found: dict[Monomial, float]) -> bool:
        """Whether the numbers round alike, once a boundary is scaled so that its largest weight is the key's."""
        lead = max(self.numbers, key=lambda term: (bool(term), abs(self.numbers[term])))
        if lead and not found.get(lead):
            return False
        scale = self.numbers[lead] / found[lead] if lead else 1
        return all(self._alike(self.numbers.get(t, 0), found.get(t, 0) * scale) for t in self.numbers | found)

    def _alike(self, true: float, found: float) -> bool:
        digits, tolerance = self.part.digits, self.part.tolerance
        if digits is None and not tolerance and abs(true - found) > 0.03 * abs(true) + 1e-9:
            return False
        (low, high), (least, most) = (rounding_interval(x, digits, tolerance) for x in (true, found))
        return low <= most and least <= high

    def _numbers(self, tree: Expr) -> dict[Monomial, float]:
        """A lone number, or the coefficients of a boundary; else nothing."""
        features = self.problem.derivation.features
        if self.part.kind in ("number", "set"):
            return {(): number} if (number := lone_number(tree)) else {}
        if self.part.kind == "boundary" and isinstance(tree, Relation) and names(tree).issubset(features):
            terms = coefficients(sub(tree.sides[0], tree.sides[-1]), features) or {}
            return {term: evaluate(value) for term, value in terms.items()} if any(terms) else {}
        return {}
