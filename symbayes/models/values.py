"""Reading a model's values, and holding them to the conditions that make it a model."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import isfinite

from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined, add
from symbayes.formula.choices import holds
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import Unreadable, parse_authored
from symbayes.formula.plain import plain
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import (
    ONE,
    ZERO,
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
    vector,
    walk,
)
from symbayes.models.schema import Value
from symbayes.wording import Phrase, phrase

MAX_MAGNITUDE = 1e100


class Values:
    """Reads values, and remembers their symbols and whatever can be tested only once those have numbers."""

    def __init__(self) -> None:
        self.symbols: set[str] = set()
        self.positive: set[str] = set()
        self.conditions: list[Expr] = []

    def formula(self, value: Value, place: str) -> Expr:
        """Any formula, such as a discriminant or an assumption."""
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

    def scalar(self, value: Value, place: str) -> Expr:
        tree = self.formula(value, place)
        for node in walk(tree):
            finite = not isinstance(node, Const) or node.id in ("pi", "e")
            if not finite or isinstance(node, Matrix | Group | Relation | Logic | Integral):
                raise InputError(phrase("models.not-a-number", value=value), place)
            if isinstance(node, Name) and is_feature(node.id):
                raise InputError(phrase("models.feature-as-symbol", name=node.id), place)
        if not names(tree) and not abs(evaluate(tree)) <= MAX_MAGNITUDE:
            raise InputError(phrase("models.not-a-number", value=value), place)
        return tree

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
        if names(condition):
            self.conditions.append(condition)
        elif not holds(condition):
            raise InputError(cause, place)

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

    def sum_to_one(self, values: Iterable[Expr], code: str, place: str) -> None:
        total = add(values)
        self.require(total, "=", ONE, phrase(code, total=plain(total)), place)


def is_feature(name: str) -> bool:
    return name == "x" or (name[0] == "x" and name[1:].isdigit() and name[1] != "0")
