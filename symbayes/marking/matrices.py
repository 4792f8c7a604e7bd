"""Vectors and matrices, however they were typed. Nothing is worked out here, so every typed digit is kept."""

from collections.abc import Sequence
from functools import reduce

from symbayes.formula.matrices import diagonal, transpose
from symbayes.formula.nodes import product
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Pow,
    children,
    number,
    rebuild,
    vector,
    walk,
    with_children,
)
from symbayes.marking.budget import spend
from symbayes.marking.records import Question, unfit, wrong_kind
from symbayes.marking.scalars import scalar

MAX_MEMBERS = 60
IDENTITY, POINT = Name("I"), Name("x")


def listed(tree: Expr) -> tuple[Expr, ...]:
    """Return the items of a list, in whatever brackets."""
    match tree:
        case Call("transpose", (Group() | Matrix() as inner,)):
            return listed(inner)
        case Matrix() if 1 in tree.shape:
            return tree.entries
        case Group("" | "{}" | "()", items):
            return items
        case Logic(_, parts):
            return tuple(item for part in parts for item in listed(part))
    return (tree,)


def few(items: Sequence[Expr]) -> tuple[Expr, ...]:
    if len(items) > MAX_MEMBERS:
        raise unfit("many-members", limit=MAX_MEMBERS)
    return tuple(items)


def function(tree: Expr, question: Question) -> Expr:
    """Return one formula, in which vectors may be multiplied out, as in ``[1, 2](x - [3, 4])``."""
    try:
        return scalar(tree, question)
    except Unreadable:
        if not any(type(node) in (Matrix, Group) for node in walk(tree)):
            raise
    return scalar(entrywise(tree, question, multiply=True), question)


def entrywise(tree: Expr, question: Question, multiply: bool) -> Expr:
    """Carry out transposes, sums and scalar factors. A product of matrices is refused unless ``multiply`` is set."""
    if type(tree) is Name and tree.id not in question.variables:
        if tree == IDENTITY and isinstance(question.key, Matrix):
            return diagonal([ONE] * question.key.shape[0])
        return vector(map(Name, question.features)) if tree == POINT and len(question.features) > 1 else tree
    if type(tree) is Matrix or not children(tree):
        return tree
    parts = [entrywise(child, question, multiply) for child in children(tree)]
    grids = [part for part in parts if isinstance(part, Matrix)]
    spend(sum(len(grid.entries) for grid in grids))
    match tree:
        case Group("" | "()" | "{}"):
            rows = len(grids) == len(parts) and len({len(grid.entries) for grid in grids}) == 1
            return Matrix(tuple(grid.entries for grid in grids)) if rows else vector(parts)
        case Call("diag"):
            return diagonal(few([entry for part in parts for entry in listed(part)]))
        case _ if not grids:
            return with_children(tree, parts)
        case Call("transpose"):
            return transpose(grids[0])
        case Call("norm") if 1 in grids[0].shape:
            return Call("sqrt", (Add(tuple(Pow(entry, number(2)) for entry in grids[0].entries)),))
        case Neg():
            return rebuild(grids[0], lambda entry: entry if entry == ZERO else Neg(entry))
        case Div() if not isinstance(parts[1], Matrix):
            return rebuild(grids[0], lambda entry: entry if entry == ZERO else Div(entry, parts[1]))
        case Mul() if len(grids) == 1 or multiply:
            scalars = [part for part in parts if not isinstance(part, Matrix)]
            factors = [product(scalars), *grids] if scalars else grids
            return reduce(lambda left, right: _times(left, right, question), factors)
        case Add() if len(grids) == len(parts) and len({_size(grid) for grid in grids}) == 1:
            return with_children(grids[0], map(Add, zip(*(grid.entries for grid in grids), strict=True)))
    # An inverse, given as the answer, is the question asked again.
    raise unfit("work-it-out") if isinstance(tree, Pow | Mul | Call) else wrong_kind(question)


def _size(grid: Matrix) -> tuple[int, ...]:
    return (len(grid.entries),) if 1 in grid.shape else grid.shape


def _times(left: Expr, right: Expr, question: Question) -> Expr:
    """A vector is a row or a column, as the product needs."""
    if not isinstance(left, Matrix):
        return rebuild(right, lambda entry: _scaled(left, entry)) if isinstance(right, Matrix) else Mul((left, right))
    if not isinstance(right, Matrix):
        return _times(right, left, question)
    rows = (left.entries,) if 1 in left.shape else left.rows
    columns = [right.entries] if 1 in right.shape else list(zip(*right.rows, strict=True))
    if len(rows[0]) != len(columns[0]):
        raise wrong_kind(question)
    spend(4 * (len(columns) * len(walk(left)) + len(rows) * len(walk(right))))
    sums = tuple(tuple(Add(tuple(map(_scaled, row, column))) for column in columns) for row in rows)
    return sums[0][0] if len(rows) == len(columns) == 1 else Matrix(sums)


def _scaled(factor: Expr, entry: Expr) -> Expr:
    return ZERO if ZERO in (factor, entry) else factor if entry == ONE else Mul((factor, entry))
