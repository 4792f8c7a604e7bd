"""The values that an answer is compared with: the key, or a step's value under earlier answers or a mistake."""

from functools import cached_property
from math import inf

from symbayes.course.intervals import (
    WIDEST,
    WIDEST_IMPRECISE,
    agrees_to_two_digits,
    allowed_errors,
    intervals,
    margins_in,
    within,
)
from symbayes.course.numbers import Row, flat, paired, rows_of
from symbayes.course.records import Interval, Part
from symbayes.course.signatures import signature
from symbayes.derivation.rounding import Noted, half_unit, margin
from symbayes.derivation.run import Run, numeric
from symbayes.derivation.values import Value, as_tree
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Group, Name, Neg, substitute
from symbayes.marking.precision import uncertain

# Answers of these kinds are right exactly when their numbers are. Others may be rescaled, reordered or rewritten.
NUMERIC = ("number", "set", "vector", "matrix", "expression")
# Answers of these kinds may be formulas whose numbers are no coefficients of a polynomial.
FORMULAS = ("expression", "statistic", "matrix-formula", "boundary", "region", "discriminants")
# Answers of these kinds hold labels, which nobody rounds.
LABELS = ("class", "tree", "partition")


class Target:
    """A value that an answer is held against: a step's value in some run."""

    def __init__(self, part: Part, run: Run) -> None:
        self.part, self.run = part, run

    @cached_property
    def value(self) -> Value:
        found = self.run.value(self.part.name)
        return numeric(found, self.run.derivation) if self.run.exact and found is not None else found

    @cached_property
    def tree(self) -> Expr:
        return as_tree(self.value)

    @cached_property
    def rows(self) -> list[Row]:
        return [] if self.part.kind in LABELS else rows_of(self.value)

    @cached_property
    def signature(self) -> float | None:
        return self.value if type(self.value) is float else signature(self.tree)

    @cached_property
    def intervals(self) -> list[Interval]:
        return intervals(self.rows, self._errors(), self.part)

    def _errors(self) -> list[float]:
        return allowed_errors(self.rows, margins_in(self.run, self.part.name, self.rows))

    @cached_property
    def uncertain(self) -> Expr | None:
        """Return the formula with an interval for each inexact constant; None if it has rows, or no such constant."""
        if self.part.kind not in FORMULAS or self.rows or not self.part.is_usual:
            return None
        try:
            tree, held = self.run.traced.with_named_constants(Name(self.part.name))
            return reduce(substitute(tree, {name: _with_room(x) for name, x in held.items()})) if held else None
        except Undefined:
            return None

    def holds(self, numbers: list[float]) -> bool:
        """Return whether each number is in its interval. Most are decided without tracing the rounding on the way."""
        if within(numbers, intervals(self.rows, [0.0] * len(numbers), self.part)):
            return True
        return (self.is_near(numbers, WIDEST) or self.part.digits is not None) and within(numbers, self.intervals)

    def is_near(self, numbers: list[float], share: float) -> bool:
        """Return whether each number is within this share of the target's, or of 1 where the target's is zero."""
        pairs = zip(numbers, flat(self.rows), strict=True)
        return all(abs(x - true) <= share * (abs(true) or 1) + 1e-9 for x, true in pairs)

    def nearly_holds(self, numbers: list[float]) -> bool:
        """Return whether each number is in its interval or agrees to two digits."""
        if not self.part.is_usual or not self.is_near(numbers, WIDEST_IMPRECISE):
            return False
        pairs = zip(numbers, flat(self.rows), self.intervals, strict=True)
        return all(low <= x <= high or agrees_to_two_digits(x, true) for x, true, (low, high) in pairs)

    def distance(self, rows: list[Row]) -> float:
        """Return how far these numbers are from the target's, in all."""
        numbers = paired(self.rows, rows)
        return float(sum(abs(x - y) for x, y in zip(numbers, flat(self.rows), strict=True))) if numbers else inf

    def facing(self, rows: list[Row]) -> "Target":
        """Return the target with each free sign, such as an eigenvector's, chosen to bring it nearest to the rows."""
        best = self
        for name in self.run.derivation.free_signs:
            run = best.run
            if rows and name in run.rests_on(self.part.name) and name not in run.pins:
                negated = Formula(Neg(run.swapped.get(name, run.derivation[name].formula).tree))
                other = Target(self.part, run.but(run.pins, {**run.swapped, name: negated}, run.shortened))
                best = other if other.distance(rows) < best.distance(rows) * (1 - 1e-6) - 1e-9 else best
        return best


def _with_room(constant: Noted) -> Expr:
    value = constant.value
    return uncertain(value, min(WIDEST, (margin(constant).with_sums + half_unit(value)) / abs(value)))


class FromRounded(Target):
    """What follows from correct answers that were rounded. It has no more room than the key, by whatever route."""

    def _errors(self) -> list[float]:
        errors, own = super()._errors(), self.part.intervals or ()
        if len(own) != len(errors):
            return errors
        return [min(error, (high - low) / 2) for error, (low, high) in zip(errors, own, strict=True)]


class Key(Target):
    """The right answer, with the intervals that were frozen at issue."""

    @cached_property
    def tree(self) -> Expr:
        return self.run.derivation[self.part.name].result.tree

    @cached_property
    def value(self) -> Value:
        if self.part.number is not None and self.part.kind in ("number", "set"):
            number: Value = self.part.number
            return Group("{}", (number,)) if self.part.kind == "set" else number
        return numeric(self.tree, self.run.derivation)

    @cached_property
    def intervals(self) -> list[Interval]:
        return list(self.part.intervals or ())

    def holds(self, numbers: list[float]) -> bool:
        return within(numbers, self.intervals)

    def nearly_holds(self, numbers: list[float]) -> bool:
        """Return whether the numbers earn half marks, which stop short of a known mistake too."""
        if self.part.number is not None:
            low, high = sorted((numbers[0], self.part.number))
            if any(low <= wrong.signature <= high for wrong in self.part.mistaken if wrong.signature is not None):
                return False
        return super().nearly_holds(numbers)
