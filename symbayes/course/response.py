"""A student's answer to one part, ready to be held against the key and against many other values."""

from functools import cached_property
from math import isfinite

from msgspec.structs import replace

from symbayes.course.records import Part
from symbayes.course.signatures import signature
from symbayes.derivation.rework import items, lone_number
from symbayes.formula.tree import Expr, Num
from symbayes.marking import Answer, Question, compare, value
from symbayes.marking.precision import CLOSE, TYPED, ZERO_TOLERANCE, Rounded, rounded, spread

# A formula whose value is this far from a number, relatively, does not agree with it however roughly it was rounded.
FORMULA_REACH = 0.5


def last_digit(numeral: Expr) -> Rounded | None:
    """What a typed decimal or whole number may stand for; None for anything else."""
    if type(numeral) is not Num or not (numeral.text or numeral.value.denominator == 1):
        return None
    return rounded(TYPED + (numeral.text or str(numeral.value)).lstrip("-"))


class Response:
    """``number`` is the answer's value, if it is one number and has one reading.

    ``reach`` is how far off, relatively, a number may be that the answer agrees with.
    """

    def __init__(self, part: Part, question: Question, answer: Answer) -> None:
        self.part, self.question, self.answer = part, question, answer
        self.number: float | None = None
        self.reach = FORMULA_REACH
        self._right = (0.0, 0.0)  # the values that a plain numeral is right for
        if part.kind in ("number", "set") and len(answer.lines[-1]) == 1:
            self._read_number()

    def _read_number(self) -> None:
        self.tree = value(self.answer, self.question)
        self.number = lone_number(self.tree)
        if self.number and len(self.answer.lines) == 1 and (digits := last_digit(items(self.tree)[0])):
            self.reach = 2 * (max(digits.loose) + CLOSE)
            if self.part.is_usual:
                self._right = spread(self.number, digits.tight)

    @cached_property
    def tree(self) -> Expr:
        """The answer in the shape of its key."""
        return value(self.answer, self.question)

    @cached_property
    def signature(self) -> float | None:
        return signature(self.tree)

    def is_plainly(self, number: float | None) -> bool:
        """Whether this is a numeral that the number rounds to. That spares most answers a full comparison."""
        return number is not None and self._right[0] < number < self._right[1]

    def near(self, number: float | None, reach: float) -> bool:
        """False only where this answer is surely further from the number than the share ``reach`` of it."""
        if number is None or self.number is None or self.part.digits is not None or self.part.tolerance:
            return True
        if not number:  # a formula's rounding may account for all of it
            return abs(self.number) <= ZERO_TOLERANCE or type(items(self.tree)[0]) is not Num
        return abs(self.number - number) <= reach * abs(number) or not isfinite(number)

    def against(self, key: Expr, last_line: bool = False) -> str:
        """The status with another key. A working may then start anywhere, or be judged by its ``last_line`` alone."""
        if self.part.kind == "working":
            kept = 1 if last_line else len(self.answer.lines)
            lines = replace(self.answer, lines=self.answer.lines[-kept:], numbers=self.answer.numbers[-kept:])
            return compare(lines, replace(self.question, start=None), key).status
        number = None if self.number is None else lone_number(key)
        if self.is_plainly(number):
            return "correct"
        if not self.near(number, self.reach):
            return "incorrect"
        return compare(self.answer, self.question, key).status
