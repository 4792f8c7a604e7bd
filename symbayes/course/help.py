"""What can be seen in a wrong answer without knowing how it was reached: an impossible value, or a slip."""

from collections.abc import Sequence
from math import isclose

import numpy as np

from symbayes.course.comparison import Response
from symbayes.course.numbers import Row, flat, paired, rows_of
from symbayes.course.targets import Target
from symbayes.derivation.steps import Derivation, Step
from symbayes.derivation.values import Calculator, Value, feature
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.reduce import reduce
from symbayes.formula.survey import survey
from symbayes.formula.tree import Expr, Matrix, Name, Num, names, walk
from symbayes.wording import Phrase, phrase

# A sign or a half that is lost, or a decimal point in the wrong place.
FACTORS = (-1, 2, 0.5, 10, 0.1, 100, 0.01)
# An answer that is within this share of the right one is a near miss.
NEAR_MISS = 0.03
# Two numbers of three digits that stand for one value differ by less than this share.
ALIKE = 0.006
MOST_NAMED = 8


def possible(step: Step, value: Value) -> bool:
    """Whether the value could be this step's at all. A probability of 1.3 cannot."""
    if step.range == "any":
        return True
    if step.range == "covariance" and type(value) is np.ndarray:
        if any(type(entry) is not float for entry in value.flat):
            return True
        entries = value.astype(float)
        symmetric = len(entries) == entries.shape[1] and np.isfinite(entries).all() and np.allclose(entries, entries.T)
        return bool(symmetric and np.linalg.eigvalsh(entries)[0] > 1e-12 * abs(entries).max())
    numbers = [] if step.result.names or type(value) is Matrix else flat(rows_of(value))
    if step.range == "probability":
        return all(0 <= number <= 1 + 1e-12 for number in numbers)
    return all(number >= 0 if step.range == "nonnegative" else number > 0 for number in numbers)


def is_scaled(response: Response, target: Target) -> bool:
    """Whether the answer is the target with its sign changed, or a simple multiple of it."""
    numbers = paired(target.rows, response.rows)
    if numbers is None:
        if response.part.kind != "expression" or not names(response.tree):
            return False
        typed, true = response.signature, target.signature
        return bool(typed and true) and any(isclose(typed or 0, (true or 0) * f, rel_tol=1e-6) for f in FACTORS)
    if len(response.rows) != len(target.rows) or not any(numbers):
        return False
    pairs = list(zip(numbers, flat(target.rows), strict=True))
    return any(all(isclose(x, true * factor, rel_tol=ALIKE) for x, true in pairs) for factor in FACTORS)


def is_attempt(response: Response, target: Target) -> bool:
    """Whether the answer is the target but for a slip, or is a near miss. A number that was made up is neither."""
    if is_scaled(response, target) or _is_complement(response, target):
        return True
    key, typed = rows_of(target.value), rows_of(response.value)
    if not typed and response.part.kind == "expression" and not response.derivation.symbols:
        key, typed = _coefficients(target.tree), _coefficients(response.tree)
    if not key or not typed:
        return response.part.kind in ("expression", "statistic") and _one_number_apart(response.tree, target.tree)
    numbers, true = paired(key, typed), flat(key)
    if numbers is None:  # One term or condition may be missing, if the others are right.
        found = [paired([row], typed) for row in key]
        right = [got is not None and all(map(_alike, got, row.numbers)) for got, row in zip(found, key, strict=True)]
        return sum(right) == len(key) - 1 > 0
    wrong = [(x, y) for x, y in zip(numbers, true, strict=True) if not _alike(x, y)]
    if response.part.kind == "matrix" and len(wrong) == 2 and len(true) > 2:
        wrong = list(dict.fromkeys(wrong))  # One slip shows twice in a symmetric matrix.
    if all(abs(x - y) <= NEAR_MISS * abs(y) for x, y in wrong):
        return True
    if len(wrong) == 1:
        return sum(map(bool, true)) > 2 or _is_slip(*wrong[0])
    swapped = len(wrong) == 2 and _alike(wrong[0][0], wrong[1][1]) and _alike(wrong[0][1], wrong[1][0])
    # A slip in an equation's first coefficient changes every ratio alike.
    factors = [x / y for x, y in wrong if y] if key[0].relation else []
    return swapped or (len(factors) == len(wrong) and all(_alike(factor, factors[0]) for factor in factors))


def _coefficients(tree: Expr) -> list[Row]:
    """Return the rows of a polynomial in unknowns of its own, such as a dual in its multipliers."""
    try:
        return rows_of(Calculator(feature).value(tree))
    except (ArithmeticError, ValueError):
        return []


def _is_complement(response: Response, target: Target) -> bool:
    """Whether the answer gives the probabilities of the opposite events."""
    numbers = paired(target.rows, response.rows)
    if not numbers or response.derivation[response.part.name].range != "probability":
        return False
    return all(0 < x < 1 and _alike(x, 1 - true) for x, true in zip(numbers, flat(target.rows), strict=True))


def _one_number_apart(typed: Expr, true: Expr) -> bool:
    """Whether two formulas have the same names and functions, and the same numbers in them but for a slip in one."""
    try:
        ours, theirs = ({abs(n.value) for n in walk(reduce(tree)) if type(n) is Num} for tree in (true, typed))
    except Undefined:
        return False
    alike = names(typed) == names(true) and survey(typed).functions == survey(true).functions
    # A number that is left out was taken for 1.
    wanted, written = ([float(number) for number in only] or [1.0] for only in (ours - theirs, theirs - ours))
    if not (alike and ours & theirs and ours != theirs and len(wanted) == len(written) == 1):
        return False
    return _is_slip(written[0], wanted[0]) or isclose(written[0], wanted[0], rel_tol=NEAR_MISS)


def _alike(first: float, second: float) -> bool:
    return isclose(first, second, rel_tol=ALIKE, abs_tol=1e-9)


def _is_slip(typed: float, true: float) -> bool:
    """Whether a sign, a factor, one digit or two neighbouring digits are all that is wrong."""
    if any(_alike(typed, true * factor) for factor in FACTORS):
        return True
    if typed.is_integer() and true.is_integer() and abs(typed - true) == 1:
        return True
    for digits in (3, 4):
        ours, theirs = (f"{number:+.{digits - 1}e}".replace(".", "") for number in (true, typed))
        changed = [n for n, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b]
        if not changed or changed[-1] > digits or not changed[0]:
            continue
        first = changed[0]
        if len(changed) == 1 and not (ours[1:first] + ours[first + 1 : digits + 1]).strip("0"):
            continue  # 0.7 has nothing left of 0.2.
        if len(changed) == 1 or (
            changed == [first, first + 1] and ours[first : first + 2] == theirs[first : first + 2][::-1]
        ):
            return True
    return False


def plain_help(response: Response, targets: Sequence[Target]) -> Phrase | None:
    """Return what is impossible about the answer, or else that it has a slip in sign or scale.

    Which slip it is stays unsaid, because the key could be read off from that.
    """
    step = response.derivation[response.part.name]
    if not possible(step, response.value):
        return phrase(f"course.impossible-{step.range}")
    return phrase("course.sign-or-scale") if any(is_scaled(response, target) for target in targets) else None


def what_to_check(derivation: Derivation, name: str) -> Phrase:
    """Return the help of last resort, which names what the step is worked from."""
    step = derivation[name]
    while len(inputs := step.formula.names & derivation.named.keys()) == 1 and (
        step.kind == "set" or type(step.formula.tree) is Name
    ):
        step = derivation[min(inputs)]
    labels = [derivation[other].label for other in sorted(inputs, key=derivation.places.__getitem__)]
    if not labels or len(labels) > MOST_NAMED:
        return phrase("course.work-again")
    return phrase("course.work-again-from", labels=r",\ ".join(dict.fromkeys(labels)))
