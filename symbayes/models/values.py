"""Reading a model's values, and holding them to the conditions that make it a model."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from math import isfinite
from random import Random

from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined, add, sub
from symbayes.formula.choices import holds
from symbayes.formula.notation import GREEK
from symbayes.formula.numeric import evaluate, precise
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.precedence import unsigned
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Const,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Name,
    Num,
    Pow,
    Relation,
    names,
    number,
    ratio,
    rebuild,
    vector,
    walk,
)
from symbayes.models.keys import Value
from symbayes.wording import Phrase, phrase

# Within these, the squares and quotients that the checks take are still doubles.
MIN_MAGNITUDE, MAX_MAGNITUDE = 1e-100, 1e100
TRIALS = 500
_AFTER_NUMBER = re.compile(r"(?<![\w.^])[\d.]*\d(?:\s+([A-Za-z]+)|([A-Za-z]{2,}))\b")
MAX_DIMENSION = 64


class Values:
    """Reads values, and remembers their symbols and whatever can be tested only once those have numbers."""

    def __init__(self) -> None:
        self.symbols: set[str] = set()
        self.positive: set[str] = set()
        self.conditions: list[Expr] = []

    def formula(self, value: Value, place: str) -> Expr:
        """Read any formula, such as a discriminant or an assumption."""
        if isinstance(value, float) and not isfinite(value):
            raise InputError(phrase("models.not-a-number", value=value), place)
        try:
            tree = reduce(parse_authored(value) if isinstance(value, str) else Num(Fraction(repr(value))))
        except Unreadable as error:
            raise InputError(error.cause, place) from None
        except Undefined:
            raise InputError(phrase("models.not-a-number", value=value), place) from None
        self.symbols |= names(tree)
        return tree

    def scalar(self, value: Value, place: str, least: float = MIN_MAGNITUDE) -> Expr:
        """Read a real number, or a formula in symbols for one. One that is zero in disguise is read as 0."""
        if not isinstance(value, str) and least <= abs(value) <= MAX_MAGNITUDE:
            return number(value) if isinstance(value, int) else ratio(*Decimal(repr(value)).as_integer_ratio())
        tree = self.formula(value, place)
        for node in walk(tree):
            finite = not isinstance(node, Const) or node.id in ("pi", "e")
            if not finite or isinstance(node, Matrix | Group | Relation | Logic | Integral):
                raise InputError(phrase("models.not-a-number", value=value), place)
            if isinstance(node, Name) and is_feature(node.id):
                raise InputError(phrase("models.feature-as-symbol", name=node.id), place)
        if _has_unit(str(value), tree):
            raise InputError(phrase("models.unit", value=value), place)
        if names(tree):
            return self._symbolic(tree, value, place)
        size = abs(evaluate(tree))
        if not size <= MAX_MAGNITUDE:
            raise InputError(phrase("models.not-a-number", value=value), place)
        if size < least and (tree.value if isinstance(tree, Num) else precise(tree)):
            raise InputError(phrase("models.too-small", value=value, limit=least), place)
        # Without its typed digits, "0.50" is the same tree as 0.5, so that equal values are equal trees.
        return Num(tree.value) if isinstance(tree, Num) else plus_first(tree) if size else ZERO

    def positive_scalar(self, value: Value, place: str) -> Expr:
        read = self.scalar(value, place)
        self.above_zero(read, place)
        return read

    def _symbolic(self, tree: Expr, value: Value, place: str) -> Expr:
        if isinstance(tree, Name):
            return tree
        sizes = filter(isfinite, (evaluate(tree, point) for point in _trials(tree)))
        first = next(sizes, None)
        if first is None:
            raise InputError(phrase("models.not-a-number", value=value), place)
        if any(isinstance(node, Call | Pow) for node in walk(tree)):
            self.conditions.append(Relation((tree, INF), ("<",)))  # which holds only where it is real
        return plus_first(tree) if first or any(islice(sizes, 20)) else ZERO

    def vector(self, values: Value | Sequence[Value], place: str) -> Matrix:
        if isinstance(values, Value):
            return vector([self.scalar(values, place)])
        return vector(self.scalar(value, f"{place}[{n}]") for n, value in enumerate(values, 1))

    def rows(self, rows: Sequence[Value | Sequence[Value]], place: str) -> Matrix:
        read = tuple(self.vector(row, f"{place}[{n}]").entries for n, row in enumerate(rows, 1))
        for n, row in enumerate(read, 1):
            if len(row) != len(read[0]):
                raise InputError(phrase("models.ragged", found=len(row), first=len(read[0])), f"{place}[{n}]")
        return Matrix(read)

    def require(self, left: Expr, sign: str, right: Expr, cause: Phrase, place: str) -> None:
        condition = Relation((left, right), (sign,))
        if not (_can_hold(condition) if names(condition) else holds(condition)):
            raise InputError(cause, place)
        if names(condition):
            self.conditions.append(condition)

    def above_zero(self, value: Expr, place: str) -> None:
        self.require(value, ">", ZERO, phrase("models.not-positive", value=plain(value)), place)
        base = value.base if isinstance(value, Pow) else value
        if isinstance(base, Name):
            self.positive.add(base.id)

    def probability(self, value: Expr, place: str) -> None:
        cause = phrase("models.not-probability", value=plain(value))
        self.require(value, ">=", ZERO, cause, place)
        self.require(value, "<=", ONE, cause, place)
        if isinstance(value, Name):
            self.positive.add(value.id)

    def distribution(self, values: Sequence[Expr], place: str) -> None:
        """Require that each value is a probability, and that together they make 1."""
        for value in values:
            self.probability(value, place)
        self.sum_to_one(values, "models.table-sum", place)

    def row_distributions(self, matrix: Matrix, place: str) -> None:
        for n, row in enumerate(matrix.rows, 1):
            self.distribution(row, f"{place}[{n}]")

    def sum_to_one(self, values: Iterable[Expr], code: str, place: str) -> None:
        if (total := add(values)) != ONE:
            self.require(total, "=", ONE, phrase(code, total=plain(total)), place)


def _has_unit(text: str, tree: Expr) -> bool:
    """Return whether a number stands before a word, as in "10 cm" or "5kg". Both "2a" and "2 sigma" are products."""
    words = {spaced or joined for spaced, joined in _AFTER_NUMBER.findall(text)} & names(tree)
    return not words <= set(GREEK.values())


def _trials(tree: Expr) -> Iterator[dict[str, float]]:
    """Return seeded numbers of all sizes and both signs for a formula's symbols."""
    rng, symbols = Random(0), sorted(names(tree))
    for n in range(TRIALS):
        yield {name: rng.choice((1, 1, 1, -1)) * 10 ** rng.uniform(-1 - n / 80, n / 80) for name in symbols}


def _can_hold(condition: Relation) -> bool:
    """Return False only for an inequality in one symbol that no trial meets."""
    if condition.signs == ("=",) or len(names(condition)) > 1:
        return True
    gap, sense = sub(*condition.sides), 1 if ">" in condition.signs[0] else -1
    leads = (sense * evaluate(gap, point) for point in _trials(condition))
    return any(lead > 0 or (lead == 0 and "=" in condition.signs[0]) for lead in leads)


def plus_first(tree: Expr) -> Expr:
    """Write 1 − p as it was given, and not as −p + 1."""
    tree = rebuild(tree, plus_first)
    if isinstance(tree, Add) and unsigned(tree.terms[0])[0] and not unsigned(tree.terms[-1])[0]:
        return Add((tree.terms[-1], *tree.terms[:-1]))
    return tree


def is_feature(name: str) -> bool:
    return name == "x" or (name[0] == "x" and name[1:].isdigit() and name[1] != "0")


def require_dimension(size: int, place: str, limit: int = MAX_DIMENSION) -> None:
    if size > limit:
        raise InputError(phrase("models.many-features", found=size, limit=limit), place)


def require_sample_count(count: int, place: str, limit: int) -> None:
    if count > limit:
        raise InputError(phrase("models.many-samples", found=count, limit=limit), place)
