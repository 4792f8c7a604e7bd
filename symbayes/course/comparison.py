"""A student's answer to one part, and how it compares with the key or with any other value."""

import re
from functools import cached_property
from math import inf

from msgspec.structs import replace

from symbayes.course.intervals import WIDEST
from symbayes.course.numbers import Row, is_ordered, paired, refilled, rows_of
from symbayes.course.questions import question
from symbayes.course.records import Part, Problem
from symbayes.course.signatures import signature
from symbayes.course.targets import FORMULAS, LABELS, NUMERIC, Key, Target
from symbayes.derivation.run import numeric
from symbayes.derivation.steps import Derivation
from symbayes.derivation.values import Value, as_tree
from symbayes.formula.survey import survey
from symbayes.formula.tokens import numeral
from symbayes.formula.tree import Expr, Group, Neg, Num
from symbayes.marking import Answer, Invalid, Outcome, Question, compare, read, value
from symbayes.marking.kinds.base import CORRECT, INCORRECT, with_sign
from symbayes.wording import phrase

IMPRECISE = Outcome("imprecise", phrase("marking.few-digits"))
_DECIMAL = re.compile(r"(\{)?(-?[0-9]{1,20}\.[0-9]{1,20}(?:e[-+]?[0-9]{1,2})?)(?(1)\})")


class Response:
    """A student's answer to one part, as it was read."""

    def __init__(self, derivation: Derivation, part: Part, question: Question, answer: Answer) -> None:
        self.derivation, self.part, self.question, self.answer = derivation, part, question, answer
        self.single = len(answer.lines) == len(answer.lines[0]) == 1 and part.kind != "working"

    @cached_property
    def tree(self) -> Expr:
        """Return the answer in the shape of its key: the last line of a working, or the last side of a chain."""
        return value(self.answer, self.question)

    @cached_property
    def value(self) -> Value:
        if self.single and self.part.kind == "boundary":  # Its rows are the same at any scale.
            as_typed = numeric(self.answer.lines[0][0], self.derivation)
            if rows_of(as_typed):
                return as_typed
        return numeric(self.tree, self.derivation)

    @cached_property
    def rows(self) -> list[Row]:
        return [] if self.part.kind in LABELS or self.part.form == "exact" else rows_of(self.value)

    @cached_property
    def signature(self) -> float | None:
        return self.value if type(self.value) is float else signature(self.tree)

    def last_line(self) -> "Response":
        """Return a working's conclusion as if it were the whole answer."""
        if self.part.kind != "working":
            return self
        last = replace(self.answer, lines=self.answer.lines[-1:], numbers=self.answer.numbers[-1:])
        return Response(self.derivation, self.part, replace(self.question, start=None, finished=False), last)

    def against(self, target: Target) -> Outcome:
        """Return the verdict against the target. Its intervals decide the digits, and the marker decides all else."""
        target = target.facing(self.rows)
        numbers = paired(target.rows, self.rows) if self.rows else None
        if numbers is None:
            return self._as_formula(target)
        plain = self.single and len(self.rows) == len(target.rows) and is_ordered(target.rows)
        decisive = plain and self.part.kind in NUMERIC  # The numbers are all there is to this answer.
        if target.holds(numbers):
            if decisive or (plain and self.part.kind == "boundary" and len(self.rows) == 1):
                return CORRECT
            exact = self._marked(target)
            return exact if exact.status == "correct" else _better(exact, self._marked(target, numbers))
        if decisive and self.part.is_usual and not self._carries_rounding(target, numbers):
            return IMPRECISE if target.nearly_holds(numbers) else INCORRECT
        return self._outside_intervals(target, numbers, decisive)

    def _as_formula(self, target: Target) -> Outcome:
        """Judge an answer whose numbers cannot be paired with the target's. Its constants may have been rounded."""
        found = self._marked(target)
        if found.status == "correct" or not self._may_be_rounded or not target.uncertain:
            return found
        return _better(found, compare(self.answer, self.question, target.uncertain))

    def _outside_intervals(self, target: Target, numbers: list[float], decisive: bool) -> Outcome:
        """Judge an answer that misses an interval, but whose own roundings the marker may be able to see."""
        found = self._marked(target)
        if found.status == "correct":
            return found
        near = target.is_near(numbers, WIDEST)
        # Each line of a working is held against the one before, which shows that only rounding moved its result.
        traced = self.question.start and isinstance(target, Key) and self.part.is_usual
        if traced and near and self._marked(target, numbers).status == "correct":
            return CORRECT
        if self.part.kind == "direction" or any(len(row.numbers) > 1 for row in target.rows):
            if not near:
                return found
            # The typed coefficients were rounded at the student's own scale, which the marker allows for.
            nearest = [min(max(x, low), high) for x, (low, high) in zip(numbers, target.intervals, strict=True)]
            return CORRECT if self._marked(target, nearest).status == "correct" else found
        if target.nearly_holds(numbers) and self._marked(target, numbers).status == "correct":
            return IMPRECISE
        return INCORRECT if decisive and self.part.is_usual else found

    @cached_property
    def _may_be_rounded(self) -> bool:
        """Return whether a formula holds a decimal, or a whole number of three digits."""
        numerals = (node for node in survey(self.answer.lines[-1][0]).nodes if type(node) is Num)
        return self.part.kind in FORMULAS and any(node.text or abs(node.value) >= 100 for node in numerals)

    def is_outside(self, target: Target) -> bool:
        """Return whether the answer misses the target's intervals, even if the marker would take it."""
        if not self.rows:
            return self._may_be_rounded and self._marked(target).status != "correct"
        target = target.facing(self.rows)
        numbers = paired(target.rows, self.rows)
        return numbers is not None and not target.holds(numbers)

    def distance(self, target: Target) -> float:
        """Return how far the answer's numbers are from the target's, in all. A formula is at it, or far from it."""
        if not self.rows:
            return inf if self.is_outside(target) else 0.0
        return target.facing(self.rows).distance(self.rows)

    def _carries_rounding(self, target: Target, numbers: list[float]) -> bool:
        """Return whether this is a formula near the target, whose own rounded numbers may explain the gap."""
        lone = self.tree.items[0] if type(self.tree) is Group and len(self.tree.items) == 1 else self.tree
        return len(numbers) == 1 and type(lone) is not Num and (target.is_near(numbers, WIDEST) or not target.value)

    def _marked(self, target: Target, numbers: list[float] | None = None) -> Outcome:
        """Return the marker's verdict against the target, or against the target with these numbers in it."""
        if isinstance(target, Key):
            if numbers is None:
                return compare(self.answer, self.question)
            question = self.question
        else:  # A working that follows from an earlier wrong answer starts elsewhere.
            question = replace(self.question, start=None) if self.question.start else self.question
        tree = target.tree if numbers is None else as_tree(refilled(target.value, numbers))
        return compare(self.answer, question, tree)


class PlainDecimal(Response):
    """A decimal for a key of one number. It is the commonest answer, and seldom needs the key's formula."""

    single = True

    def __init__(self, problem: Problem, part: Part, text: str) -> None:
        self.problem, self.derivation, self.part, self.number = problem, problem.derivation, part, float(text)
        size = numeral(text.removeprefix("-"))
        typed = Neg(size) if text.startswith("-") else size
        self.answer = Answer(((self._shaped(typed),),))
        self.tree, self.value = self._shaped(with_sign(typed)), self._shaped(self.number)
        self.rows = rows_of(self.number)

    def _shaped(self, number: Value) -> Value:
        return Group("{}", (number,)) if self.part.kind == "set" else number

    @cached_property
    def question(self) -> Question:  # type: ignore[override]
        return question(self.problem, self.part)


def response_to(problem: Problem, part: Part, text: str) -> Response | Invalid:
    if part.number and part.is_usual and (found := _DECIMAL.fullmatch(text)):
        return PlainDecimal(problem, part, found[2])
    answer = read(text, asked := question(problem, part))
    return answer if isinstance(answer, Invalid) else Response(problem.derivation, part, asked, answer)


def _better(first: Outcome, second: Outcome) -> Outcome:
    return max(first, second, key=lambda outcome: ("incorrect", "imprecise", "correct").index(outcome.status))
