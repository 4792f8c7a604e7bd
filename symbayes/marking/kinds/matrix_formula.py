"""A formula in symbols for vectors and matrices: right if it has the key's value for seeded ones of several sizes.

An equation may be any multiple of its key, and an inequality any multiple that keeps its side. A list of
discriminants may be shifted and scaled alike. A decimal stands for any number that rounds to it.
"""

import re
from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.matrix_symbols import DIMENSION, UNIT
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import authored
from symbayes.formula.tree import (
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    children,
    names,
    rebuild,
    substitute,
    walk,
)
from symbayes.marking.budget import spend
from symbayes.marking.intervals import NOWHERE, Point, gauge
from symbayes.marking.kinds.base import AnswerKind, earned
from symbayes.marking.labels import sides
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Answer, Grade, Outcome, Question, Readings, unfit
from symbayes.marking.rounding_fit import fitted

SIZES, POINTS, TOLERANCE = (3, 2, 4, 5, 6), 3, 1e-8
MAX_SIZE = 40
Shapes = tuple[tuple[str, str], ...]
_MARK = re.compile(r"(?<![A-Za-z])(?:vec|mat)\((\w+)\)")
_LABEL = re.compile(
    r"\s*(?:[wWgHRcr]|x_?\{?[0₀]|\\math(?:bf|cal)\{[wWRx]\})[\d_{},₀-₉]*(?:\^2|²)?(?:\((?:x|\\mathbf\{x\})\))?\s*"
)


class MatrixFormulaKind(AnswerKind):
    name = "matrix-formula"
    examples = ("A^-1*(u - v)", "u^T*A*v/2 + ln(det(A))")

    def split(self, text: str, question: Question) -> list[str]:
        """Return the text without the label before its first colon, or before its first = if it is no equation."""
        label, sign, rest = text.partition(":" if isinstance(question.key, Relation) else "=")
        text = rest.rjust(len(text)) if sign and _LABEL.fullmatch(label) else text
        return [_MARK.sub(r"   (\1)", text)]

    def parse_key(self, text: str, question: Question) -> Expr:
        return authored(sides(text, question, self.labels)[0], question.variables)

    def shape(self, tree: Expr, question: Question) -> Expr:
        if isinstance(question.key, Relation) != isinstance(tree, Relation):
            raise unfit("not-boundary" if isinstance(question.key, Relation) else "not-expression")
        tree = _with_dot_products(tree, {name for name, shape in question.matrices if shape == "vec"})
        tree = substitute(tree, {name: Call(shape, (Name(name),)) for name, shape in question.matrices})
        try:
            _values(tree, question, SIZES[0], NOWHERE)
        except (TypeError, KeyError):
            raise unfit("sizes-differ") from None
        except (ArithmeticError, ValueError):
            pass  # It has no value, so it is read and then found wrong.
        return tree

    def compare(self, answer: Answer, question: Question, key: Expr) -> Outcome:
        return earned(max(_graded(reading, key, question) for reading in answer.lines[-1]), question)

    def pin(self, line: Readings, question: Question) -> Expr:
        return next((reading for reading in line if _graded(reading, question.key, question)), line[0])


def _with_dot_products(tree: Expr, columns: set[str]) -> Expr:
    """Read a product that ends in two columns, as ``w·x`` and ``(u - v)·x`` do, as their dot product."""

    def is_column(node: Expr) -> bool:
        if isinstance(node, Add | Neg):
            return all(map(is_column, children(node)))
        return type(node) is Name and node.id in columns

    tree = rebuild(tree, lambda child: _with_dot_products(child, columns))
    match tree:
        case Mul((*scalars, left, right)) if is_column(left) and is_column(right):
            if columns.isdisjoint(names(Mul(tuple(scalars)))):
                return Mul((*scalars, Call("transpose", (left,)), right))
    return tree


def _graded(typed: Expr, key: Expr, question: Question) -> Grade:
    """Most wrong answers fail at the first size. A formula can single out another one only by holding it."""
    wholes = (int(node.value) for node in walk(typed) if type(node) is Num and DIMENSION in names(typed))
    sizes = {*SIZES, *(size + step for size in wholes if 5 < size < MAX_SIZE for step in (0, 1))}
    both = marked(typed), marked(key, KEYED)
    try:
        return _at_sizes(*both, question, SIZES[:1]) and _at_sizes(*both, question, sorted(sizes))
    except (TypeError, KeyError, ArithmeticError, ValueError):
        return WRONG


def _at_sizes(typed: Expr, key: Expr, question: Question, sizes: Sequence[int]) -> Grade:
    def gaps(moved: Point) -> list[float]:
        return [gap for size in sizes for gap in _gaps(typed, key, question, size, moved)]

    found = gaps(NOWHERE)
    if max(map(abs, found)) <= TOLERANCE:
        return RIGHT
    held = {name: side for side in map(gauge, (typed, key)) for name in side.numbers}
    tight, loose = ({name: side.reach(name)[level] for name, side in held.items()} for level in (0, 1))
    if held and fitted(gaps, [TOLERANCE] * len(found), tight):
        return LOOSE if question.form == "exact" else RIGHT
    return LOOSE if loose != tight and fitted(gaps, [TOLERANCE] * len(found), loose) else WRONG


def _gaps(typed: Expr, key: Expr, question: Question, size: int, moved: Point) -> list[float]:
    """Return the differences as shares of the key's size. Raises ValueError if the two cannot be the same."""
    import numpy as np

    own, true = (_values(tree, question, size, moved) for tree in (typed, key))
    if true.shape[2:] == (1,) and own.shape[1:2] == (1,):  # A row may stand for a column, as it may in numbers.
        own = own.swapaxes(1, -1)
    if own.shape != true.shape or not np.isfinite([own, true]).all():
        raise ValueError("the shapes differ, or there is no value")
    if isinstance(typed, Relation) and isinstance(key, Relation):
        factor = (own @ true) / (true @ true or 1)
        if not factor or bool(_sense(typed)) != bool(_sense(key)) or factor * _sense(typed) * _sense(key) < 0:
            raise ValueError("the sides differ")
        own = own / factor
    if isinstance(key, Matrix):
        own, true = own - own[:, :1], true - true[:, :1]
        own = own * abs(true).max() / (abs(own).max() or 1)
    return list(((own - true) / (abs(true).max() or 1)).flat)


def _sense(relation: Relation) -> int:
    return {">": 1, "<": -1}.get(relation.signs[0][0], 0)


def _values(tree: Expr, question: Question, size: int, moved: Point) -> Any:
    """Return the tree's value at each point, with its rounded numbers as typed or as ``moved``."""
    spend(gauge(tree).cost * POINTS)
    numbers = tuple((name, float(moved.get(name, typed))) for name, typed in gauge(tree).numbers.items())
    return _at_points(tree, question.variables, question.matrices, size, numbers)


@lru_cache(maxsize=1024)
def _at_points(
    tree: Expr, variables: tuple[str, ...], matrices: Shapes, size: int, numbers: tuple[tuple[str, float], ...]
) -> Any:
    import numpy as np

    points = range(POINTS if "x" in gauge(tree).variables else 1)
    with np.errstate(all="raise", under="ignore"):
        found = [_value(tree, _trial(variables, matrices, size, point) | dict(numbers)) for point in points]
    return np.array(found * (POINTS // len(points)))


@lru_cache(maxsize=256)
def _trial(variables: tuple[str, ...], matrices: Shapes, size: int, point: int) -> dict[str, Any]:
    """Return seeded values for the symbols. Only x changes from one ``point`` to the next.

    The scalars rise in an even size and fall in an odd one, so that either of two can be the larger.
    """
    import numpy as np

    rng, shapes = np.random.default_rng(10 * size), dict(matrices)
    values: dict[str, Any] = {}
    scalars = iter(np.sort(rng.uniform(0.05, 0.3, len(variables)))[:: 1 - size % 2 * 2])
    for name in variables:
        root = rng.uniform(-1, 1, (size, size))
        drawn = {"vec": root[:, :1], "mat": root @ root.T + np.eye(size)}
        values[name] = drawn[shapes[name]] if name in shapes else next(scalars)
    values |= {DIMENSION: float(size), UNIT: np.eye(size), "x": np.random.default_rng(point).normal(size=(size, 1))}
    return values


def _value(tree: Expr, values: dict[str, Any]) -> Any:
    """Return the tree's value, a number or an array. Raises TypeError where the sizes do not fit."""
    import numpy as np

    if isinstance(tree, Num | Const):
        return evaluate(tree)
    if isinstance(tree, Name):
        return values[tree.id]
    parts = [_value(child, values) for child in children(tree)]
    shapes = [getattr(part, "shape", ()) for part in parts]
    square = bool(shapes) and len(shapes[0]) == 2 and len(set(shapes[0])) == 1
    match tree:
        case Call("vec" | "mat", (_,)):
            return parts[0]
        case Neg():
            return -parts[0]
        case Add() if len(set(shapes)) == 1:
            return sum(parts)
        case Mul():
            return reduce(_times, parts)
        case Div() if not shapes[1]:
            return parts[0] / parts[1]
        case Call("transpose", (_,)):
            return np.transpose(parts[0])
        case Call("inv", (_,)) if square:
            return np.linalg.inv(parts[0])
        case Pow() if square and not shapes[1]:
            sizes, axes = np.linalg.eig(parts[0])
            return np.real((axes * sizes ** parts[1]) @ np.linalg.inv(axes))
        case Call("det" | "abs", (_,)) if square:
            return float(np.linalg.det(parts[0]))
        case Call("trace", (_,)) if square:
            return float(np.trace(parts[0]))
        case Call("norm" | "abs", (_,)) if not square:
            return float(np.linalg.norm(parts[0]))
        case Matrix() | Group() if not any(shapes):
            return np.array(parts)
        case Relation((_, _)) if not any(shapes):
            return parts[0] - parts[1]
        case Pow() if not any(shapes):
            return float(np.float64(parts[0]) ** parts[1])
        case Call(function) if function in FUNCTIONS and not any(shapes):
            return FUNCTIONS[function].double(*parts)
    raise TypeError(tree)


def _times(left: Any, right: Any) -> Any:
    if not (getattr(left, "ndim", 0) and getattr(right, "ndim", 0)):
        return left * right
    if left.shape[-1] != right.shape[0]:
        raise TypeError("the sizes differ")
    product = left @ right
    return product.item() if product.size == 1 else product
