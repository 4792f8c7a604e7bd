"""Honest rounding along the way: where a student may land who carries three or four digits, or uses a table."""

from collections.abc import Callable, Collection, Iterator, Mapping
from decimal import ROUND_DOWN, ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from math import isfinite, nan

from symbayes.derivation.excerpt import needed
from symbayes.derivation.run import members, run
from symbayes.derivation.steps import Derivation, Kind, Step
from symbayes.formula.arithmetic import sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    ZERO,
    Call,
    Const,
    Expr,
    Group,
    Logic,
    Matrix,
    Name,
    Num,
    Relation,
    names,
    rebuild,
)

Carry = Callable[[Step, Expr], Expr]
# A step whose rounding moves the answer by more than this is tried on its own, and does not widen the band.
SMALL_EFFECT = 0.005


def _digits(value: float, digits: int, mode: str = ROUND_HALF_UP) -> Num:
    rounded = Context(prec=digits, rounding=mode).create_decimal(f"{value:.14e}")
    return Num(Fraction(rounded), f"{rounded:g}" if rounded.as_tuple().exponent != 0 else str(rounded))


def _places(value: float, places: int) -> Num:
    return Num(Fraction(round(Decimal(f"{value:.14e}").scaleb(places) + Decimal("1e-9")), 10**places))


def lone_number(tree: Expr, kind: Kind) -> float | None:
    """The value of a number, or of a set with one number in it."""
    if kind == "set" and isinstance(tree, Group) and len(tree.items) == 1 and not isinstance(tree.items[0], Group):
        return None if names(tree) else evaluate(tree.items[0])
    return evaluate(tree) if kind == "number" else None


def in_decimals(tree: Expr, digits: int, variables: Collection[str] = (), mode: str = ROUND_HALF_UP) -> Expr:
    """The tree as someone would write it who works out every number in it to ``digits`` significant digits."""

    def again(node: Expr) -> Expr:
        return in_decimals(node, digits, variables, mode)

    if isinstance(tree, Name | Const) and tree not in (Const("pi"), Const("e")):
        return tree
    if isinstance(tree, Relation) and len(tree.sides) == 2 and not any(isinstance(s, Name) for s in tree.sides):
        return Relation((again(sub(*tree.sides)), ZERO), tree.signs)
    if isinstance(tree, Matrix | Group | Relation | Logic):
        return rebuild(tree, again)
    if not names(tree):
        value = evaluate(tree)
        if not isfinite(value) or abs(value) < 1e-300:
            return tree
        rounded = _digits(value, digits, mode)
        return Num(rounded.value) if isinstance(tree, Num) and tree.value == rounded.value else rounded
    terms = coefficients(tree, variables) if not names(tree).isdisjoint(variables) else None
    return assemble({monomial: again(value) for monomial, value in terms.items()}) if terms else rebuild(tree, again)


def _looked_up(tree: Expr, digits: int | None) -> Expr:
    """With Φ read from a table (z at two decimals, Φ at four), and other functions and π at ``digits``."""
    if isinstance(tree, Num | Name):
        return tree
    tree = rebuild(tree, lambda child: _looked_up(child, digits))
    if names(tree) or not (tree == Const("pi") or isinstance(tree, Call)) or not 1e-300 < abs(evaluate(tree)) < 1e300:
        return tree
    if isinstance(tree, Call) and tree.function in ("Phi", "Q") and abs(z := evaluate(tree.args[0])) < 40:
        tree = Call(tree.function, (_places(z, 2),))
        return _places(evaluate(tree), 4) if digits and abs(z) < 3.5 else tree
    if isinstance(tree, Call) and tree.function == "Phiinv":
        return _places(evaluate(tree), 3 if digits == 4 else 2)
    return _digits(evaluate(tree), digits) if digits else tree


def _habits(derivation: Derivation, target: str, precisions: tuple[int, ...]) -> Iterator[Carry]:
    """Ways to round that someone keeps to from the first step to the last."""
    final = {target, *members(derivation, target)}

    def habit(steps: int | None, table: bool, inner: int | None, mode: str = ROUND_HALF_UP) -> Carry:
        def carry(step: Step, tree: Expr) -> Expr:
            tree = _looked_up(tree, inner) if table else tree
            if not steps or step.name in final or not _worked(derivation, step):
                return tree
            return in_decimals(tree, steps, derivation.features, mode)

        return carry

    for digits in precisions:
        yield habit(digits, False, None)
        yield habit(digits, False, None, ROUND_DOWN)
        yield habit(digits, True, digits)
        yield habit(digits, True, None)
        yield habit(None, True, digits)
    yield habit(None, True, None)


def _worked(derivation: Derivation, step: Step) -> bool:
    """Whether a student works this step out, and so might round it. A given of 1/3 is; one of 156.25 is not."""
    if step.kind in ("class", "tree"):
        return False
    return any(name in derivation for name in step.formula.names) or step.numerical or "/" in step.result.text


def landings(
    derivation: Derivation,
    target: str,
    pinned: Mapping[str, Expr],
    swapped: Mapping[str, Formula],
    precisions: tuple[int, ...] = (4, 3),
) -> Iterator[Expr]:
    """The target's value under each habit of rounding."""
    for carry in _habits(derivation, target, precisions):
        if (value := run(derivation, pinned, swapped, target, carry)[target]) is not None:
            yield value


def bands(
    derivation: Derivation, target: str, pinned: Mapping[str, Expr], swapped: Mapping[str, Formula]
) -> list[tuple[float, float]]:
    """The stretches that a number can reach by any mix of those habits."""

    def number(tree: Expr) -> float:
        found = lone_number(tree, "set" if isinstance(tree, Group) else "number")
        return nan if found is None else found

    values = run(derivation, pinned, swapped, target)
    centre = number(values.get(target) or derivation[target].result.tree)
    centres, below, above = [centre], 0.0, 0.0
    for name in sorted(needed(derivation, [target]) - {target, *members(derivation, target), *pinned}):
        tree = values.get(name) or derivation[name].result.tree
        if not _worked(derivation, derivation[name]):
            continue
        shifts = [0.0]
        for rounded in {in_decimals(tree, digits, derivation.features) for digits in (3, 4)}:
            moved = run(derivation, {**pinned, name: rounded}, swapped, target).get(target)
            shift = number(moved) - centre if moved else 0.0
            if abs(shift) <= SMALL_EFFECT * abs(centre):
                shifts.append(shift)
            else:
                centres.append(centre + shift)
        below, above = below + min(shifts), above + max(shifts)
    reached = [number(value) for value in landings(derivation, target, pinned, swapped)]
    near = [value for value in reached if abs(value - centre) <= SMALL_EFFECT * abs(centre)]
    main = min(centre + below, *near, centre), max(centre + above, *near, centre)
    far = {value for value in (*centres[1:], *reached) if isfinite(value) and not main[0] <= value <= main[1]}
    return [main, *((value + below, value + above) for value in sorted(far))]
