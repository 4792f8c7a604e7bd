"""Working a derivation's steps again, for follow-through, mistakes and rounding. It needs no SymPy."""

from collections.abc import Collection, Mapping
from functools import cached_property
from math import isclose, isnan
from types import NoneType
from typing import Any

import numpy as np

from symbayes.derivation.calculator import Calculator
from symbayes.derivation.constants import Constants
from symbayes.derivation.pins import answered_steps, spread
from symbayes.derivation.rounding import Noted, linearised, noted
from symbayes.derivation.steps import Derivation, Step
from symbayes.derivation.values import (
    HUGE,
    NUMBERS,
    TINY,
    NotNumeric,
    Value,
    array_of,
    as_number,
    as_tree,
    entries_in,
    feature,
    traced_in,
)
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import COMPOUND, Const, Expr, Name, children, decimal, names, substitute

Pins = Mapping[str, Value]
Swaps = Mapping[str, Formula]
NONE: Mapping[str, Any] = {}


class Run:
    """The values of a derivation's steps, each worked out when it is first needed. See ``derivation.values``.

    An ``exact`` run gives trees, and so does any run of a model with symbols. A ``tracing`` run traces rounding.
    """

    def __init__(self, derivation: Derivation, exact: bool = False, tracing: bool = False) -> None:
        self.derivation, self.exact, self.tracing = derivation, exact or bool(derivation.symbols), tracing
        self.pins: Pins = NONE
        self.swapped: Swaps = NONE
        self.shortened: Collection[str] = ()
        self.changed: set[str] = set()
        self.close_call = False  # whether rounding could have turned a comparison
        self._key: Run | None = None
        self._values: dict[str, Value] = {}

    def but(self, pins: Pins = NONE, swapped: Swaps = NONE, shortened: Collection[str] = ()) -> "Run":
        """Return the run with these values pinned and these formulas swapped in. It shares the other steps.

        A swapped formula that names its own step or a later one gets the pinned value, or else the key's.
        The pins that are ``shortened`` may have been carried on with more digits than they show.
        """
        other = Run(self.derivation, self.exact, self.tracing)
        other._key, other.pins, other.swapped, other.shortened = self._key or self, pins, swapped, shortened
        other.changed = changed = {*pins, *swapped}
        for step in self.derivation.steps:
            if not changed.isdisjoint(step.formula.names):
                changed.add(step.name)
        return other

    @cached_property
    def traced(self) -> "Run":
        """Return the same run, with rounding traced."""
        if self._key is None:
            return Run(self.derivation, tracing=True)
        return self._key.traced.but(self.pins, self.swapped, self.shortened)

    @cached_property
    def answers(self) -> Collection[str]:
        """Return the steps that a student types. Later answers must agree with these, so nobody rounds them unseen."""
        return answered_steps(self.derivation)

    def rests_on(self, target: str) -> set[str]:
        return rests_on(self.derivation, target, self.pins, self.swapped)

    def tree(self, target: str) -> Expr | None:
        return None if (value := self.value(target)) is None else as_tree(value)

    def value(self, target: str) -> Value:
        """Return the step's value, or None if it has none."""
        if self._key and target not in self.changed:
            return self._key.value(target)
        values, stack = self._values, [target]
        while target not in values:  # A loop, because a chain of rounds may be too long for recursion.
            name = stack[-1]
            if name in self.pins:
                values[name] = self._numeric(self.pins[name], name in self.shortened)
            elif name not in values:
                step = self.derivation.named[name]
                formula = self.swapped.get(name, step.formula)
                inputs = self._inputs(name, formula, stack)
                if stack[-1] != name:
                    continue
                values[name] = self._worked(step, formula, inputs)
            stack.pop()
        return values[target]

    def _inputs(self, name: str, formula: Formula, waiting: list[str]) -> dict[str, Value]:
        """Return the values that the formula names, and add the steps that are not worked yet to ``waiting``."""
        places, key, inputs = self.derivation.places, self._key, {}
        for other in formula.names:
            if other not in places:
                continue
            if key and other not in self.pins and (other not in self.changed or places[other] >= places[name]):
                inputs[other] = key.value(other)
            elif other in self._values:
                inputs[other] = self._values[other]
            else:
                waiting.append(other)
        return inputs

    def _worked(self, step: Step, formula: Formula, inputs: dict[str, Value]) -> Value:
        if NoneType in map(type, inputs.values()):
            return None
        if self.exact:
            return self._exactly(step, formula, inputs)
        calculator = Calculator(lambda name: inputs[name] if name in inputs else feature(name), self.tracing)
        try:
            value = calculator.value(formula.tree)
            self.close_call |= calculator.close_call
        except (ArithmeticError, ValueError):
            value = self._exactly(step, formula, inputs)
            if self.tracing and type(value) in (*NUMBERS, np.ndarray):
                value = self._traced_by_trial(formula, value)
        if self.tracing and step.name in (self._key or self).answers:
            for number in traced_in([value]):
                number.is_total = False
        return None if type(value) in NUMBERS and isnan(value) else value

    def _exactly(self, step: Step, formula: Formula, inputs: dict[str, Value]) -> Value:
        if self._key is None:
            return self._numeric(step.result.tree)
        try:
            tree = reduce(substitute(formula.tree, {name: as_tree(value) for name, value in inputs.items()}))
        except Undefined:
            return None
        return self._numeric(tree)

    def _traced_by_trial(self, formula: Formula, value: Value) -> Value:
        """Trace the value of an integral or a root, by working it again with each of its constants a little off."""

        def again(numbers: list[float]) -> list[float]:
            found = reduce(substitute(tree, dict(zip(held, map(decimal, numbers), strict=True))))
            return list(map(as_number, entries_in([numeric(found, self.derivation)])))

        try:
            tree, held = self.with_named_constants(formula.tree)
            results = linearised(again, list(held.values())) if held else []
            pairs = zip(results, entries_in([value]), strict=True)
            if not all(isclose(result, float(as_number(known)), rel_tol=1e-6) for (result, _), known in pairs):
                return value
        except (ArithmeticError, ValueError):
            return value
        entries = [noted(*result) for result in results]
        return array_of(entries, value.shape) if type(value) is np.ndarray else entries[0]

    def with_named_constants(self, tree: Expr) -> tuple[Expr, dict[str, Noted]]:
        """Write a formula out with a name for each inexact constant, and return their traced values beside it."""

        def value_of(name: str) -> Value:
            if name not in self.derivation or self.exact:
                raise NotNumeric
            return self.value(name)

        def written(name: str, within: tuple[str, ...]) -> Expr:
            if name not in self.derivation:
                return Name(name)
            step = self.derivation[name]
            is_symbol = type(step.result.tree) is Name  # The distance r is one, though it has a formula too.
            if not (is_symbol or name in self.pins or name in within):
                return self.swapped.get(name, step.formula).tree
            if (found := self.tree(name)) is None:
                raise Undefined("the step has no value")
            return found

        constants = Constants(value_of, written)
        return constants.named_in(tree), constants.held

    def _numeric(self, tree: Value, shortened: bool = False) -> Value:
        return tree if self.exact else numeric(tree, self.derivation, self.tracing, shortened)


def numeric(tree: Value, derivation: Derivation, tracing: bool = False, shortened: bool = False) -> Value:
    """Return the value of a formula that names no step: the tree itself if floats cannot hold it, None if not real."""

    def named(name: str) -> Value:
        if name not in derivation.features:
            raise NotNumeric
        return feature(name)

    try:
        return Calculator(named, tracing, shortened).value(tree)
    except (ArithmeticError, ValueError):
        if isinstance(tree, COMPOUND) or names(tree):
            return tree if is_real(tree) else None
        value = evaluate(tree)
        return None if isnan(value) else value if TINY < abs(value) < HUGE else tree


def is_real(tree: Expr) -> bool:
    """Return whether the formula is free of roots and logarithms of negative numbers."""
    if isinstance(tree, COMPOUND) or names(tree):
        return all(map(is_real, children(tree)))
    return isinstance(tree, Const) or not isnan(evaluate(tree))


def run(derivation: Derivation, pinned: Pins = NONE, swapped: Swaps = NONE) -> dict[str, Expr | None]:
    """Return the exact value of each step that the pins and swaps reach; None for one that has no value."""
    work = Run(derivation, exact=True).but(spread(derivation, pinned), swapped)
    return {step.name: work.tree(step.name) for step in derivation.steps if step.name in work.changed}


def rests_on(derivation: Derivation, target: str, pins: Pins = NONE, swapped: Swaps = NONE) -> set[str]:
    """Return the target and the steps that go into its value. Nothing goes into a pinned one."""
    steps, places = derivation.named, derivation.places
    reached, queue = {target}, [target]
    while queue:
        name = queue.pop()
        if name in pins:
            continue
        for other in swapped.get(name, steps[name].formula).names:
            if other not in reached and other in steps and (other in pins or places[other] < places[name]):
                reached.add(other)
                queue.append(other)
    return reached
