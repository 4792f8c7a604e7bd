"""A simulated honest student, who works the printed formulas one operation at a time and rounds on the way.

It works on exact trees and really rounds, so it shares nothing with the marker's propagation of errors.
"""

from collections.abc import Mapping
from fractions import Fraction
from functools import reduce as fold
from typing import NamedTuple

from symbayes.course.answers import in_decimals, typed
from symbayes.course.records import Problem
from symbayes.derivation.pins import answered_steps, spread
from symbayes.derivation.run import rests_on
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import coefficients
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    PI,
    Add,
    Call,
    Div,
    Expr,
    Integral,
    Matrix,
    Mul,
    Name,
    Num,
    Pow,
    names,
    number,
    rebuild,
    substitute,
    walk,
)

# An exact result of up to so many digits, such as 748.225, is carried whole.
SHORT = 6
TABLE_END = 3.5


class Habit(NamedTuple):
    carried: int  # significant digits of what is noted on the way
    shown: int  # significant digits of the answers
    table: bool = False  # z is looked up at two decimals, and Φ has four
    reuses: bool = False  # later parts go on from the answers as they were typed
    sums: bool = False  # a sum is noted too, unless it is an answer


HABITS = (
    Habit(3, 3),
    Habit(3, 3, table=True, reuses=True),
    Habit(4, 4, table=True),
    Habit(4, 3, reuses=True),
    Habit(12, 3),
    Habit(12, 4, table=True, reuses=True),
    Habit(3, 3, sums=True),
    Habit(3, 3, table=True, reuses=True, sums=True),
)


def honest_answers(problem: Problem, habit: Habit, slipped: Mapping[str, Expr] = {}) -> dict[str, str]:
    """Return the answers by part id. The steps in ``slipped`` get those values, and the rest is worked from them."""
    derivation, parts = problem.derivation, {part.name: part for part in problem.parts}
    needed = {name for part in parts for name in rests_on(derivation, part)}
    pinned, answers = spread(derivation, slipped), {}
    if asked := max((part.working_digits or 0 for part in problem.parts), default=0):  # They do as the sheet says.
        habit = habit._replace(carried=max(habit.carried, asked), table=False)
    pencil, answered = _Pencil(habit, derivation.features), answered_steps(derivation)
    for step in derivation.steps:
        if step.name not in needed:
            continue
        if step.name in pinned:
            value = pinned[step.name]
        elif derivation.symbols:  # Nobody rounds while there are symbols.
            changed = not step.formula.names.isdisjoint(pinned)
            value = reduce(substitute(step.formula.tree, pencil.known)) if changed else step.result.tree
            pinned |= {step.name: value} if changed else {}
        else:
            value = pencil.worked(step.formula.tree, is_answer=step.name in answered)
        pencil.known[step.name] = value
        if part := parts.get(step.name):
            answers[problem.part_id(part)] = typed(problem, part, value, None if derivation.symbols else habit.shown)
            if habit.reuses and part.is_usual and step.kind in ("number", "set", "vector", "matrix"):
                pencil.known |= spread(derivation, {step.name: in_decimals(value, habit.shown, derivation.features)})
    return answers


class _Pencil:
    def __init__(self, habit: Habit, features: tuple[str, ...]) -> None:
        self.habit, self.features = habit, features
        self.known: dict[str, Expr] = {}

    def worked(self, tree: Expr, is_answer: bool = False) -> Expr:
        """Return the formula's value as this student finds it. Raises Undefined where it has none."""
        match tree:
            case Name(name):
                return self.known.get(name, tree)
            case Integral() | Call("cases" | "at", _):
                return self._noted(reduce(substitute(tree, self.known)))
            case Pow(Call("norm", _) as length, exponent) if exponent == number(2):
                return self._noted(reduce(Pow(reduce(rebuild(length, self.worked)), exponent)))
            case Mul((Div(Num() as top, bottom), *others)):
                return self.worked(Div(Mul((top, *others)), bottom))
            case Mul(factors):
                return fold(lambda a, b: self._noted(reduce(Mul((a, b)))), map(self.worked, factors))
            case Call("Phi" | "Q" | "Phiinv" as function, (argument,)) if self.habit.table:
                return self._looked_up(function, self.worked(argument))
        found = reduce(rebuild(tree, self.worked))
        is_noted_sum = isinstance(tree, Add) and self.habit.sums and not is_answer
        return self._noted(found) if isinstance(tree, Div | Pow | Call) or tree == PI or is_noted_sum else found

    def _noted(self, tree: Expr) -> Expr:
        if isinstance(tree, Matrix):
            return rebuild(tree, self._noted)
        if names(tree) and (isinstance(tree, Add) or not coefficients(tree, self.features)):
            return tree
        if not names(tree) and evaluate(tree) != evaluate(tree) and isinstance(tree, Call | Pow):
            raise Undefined("not a real number")
        short = in_decimals(tree, SHORT, self.features)
        rounded = any(isinstance(node, Num) and node.text for node in walk(short))
        return in_decimals(tree, self.habit.carried, self.features) if rounded else tree

    def _looked_up(self, function: str, argument: Expr) -> Expr:
        if names(argument) or (function != "Phiinv" and not abs(evaluate(argument)) < TABLE_END):
            return self._noted(Call(function, (argument,)))
        if function == "Phiinv":
            return _at_places(Call(function, (argument,)), 2)
        return _at_places(Call(function, (_at_places(argument, 2),)), 4)


def _at_places(tree: Expr, places: int) -> Expr:
    value = evaluate(tree)
    if value != value:
        raise Undefined("not a real number")
    return Num(Fraction(f"{value * (1 + 1e-12):.{places}f}"))
