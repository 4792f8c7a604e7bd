"""Formulas rewritten for display, with their values unchanged."""

from functools import lru_cache

from symbayes.derivation.steps import Kind
from symbayes.formula.arithmetic import neg
from symbayes.formula.operations import at_point
from symbayes.formula.precedence import as_decimal, unsigned
from symbayes.formula.tree import (
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    number,
    rebuild,
    vector,
    walk,
)

# Past these sizes a matrix, a sum or a list is printed with dots.
MOST_ROWS, MOST_TERMS = 6, 40
# The labels of the names that are brought in here. A class is named "#" and its number.
SIGNS = {"#x": r"\mathbf{x}", "…": r"\cdots", "⋮": r"\vdots", "⋱": r"\ddots"}


def in_kind(tree: Expr, kind: Kind) -> Expr:
    """Write a value as its kind is written: a class by its label, a sequence on one line, a partition as groups."""
    if kind == "class":
        return _as_choices(tree)
    if kind == "sequence" and isinstance(tree, Matrix):
        return Group("()", tree.entries)
    if kind == "partition" and isinstance(tree, Matrix):
        labels = [entry.value for entry in tree.entries if isinstance(entry, Num)]
        if len(labels) == len(tree.entries):
            members = ([number(k) for k, own in enumerate(labels, 1) if own == label] for label in sorted(set(labels)))
            return Group("", tuple(Group("{}", tuple(group)) for group in members))
    return tree


def _as_choices(tree: Expr) -> Expr:
    """Return a decision's numbers as the classes that they stand for."""
    match tree:
        case Num(value):
            return Name(f"#{value}")
        case Call("cases", args):
            last = len(args) - 1
            return Call("cases", tuple(_as_choices(arg) if n % 2 or n == last else arg for n, arg in enumerate(args)))
    return tree


@lru_cache(maxsize=1024)
def in_symbols(tree: Expr, point: Expr) -> Expr:
    """Write the vector of features as x, and the function g at the point p as the name "g@p"."""
    match tree:
        case Call("at", (Name(function), Name(place))):
            return Name(f"{function}@{place}")
        case Matrix() if tree == point:
            return Name("#x")
    return rebuild(tree, lambda child: in_symbols(child, point))


def spelt_out(tree: Expr) -> Expr:
    """Return a formula with its numbers in, as one would write it by hand. Nothing is worked out."""
    if isinstance(tree, Num | Name):
        return tree
    tree = rebuild(tree, spelt_out)
    match tree:
        case Call("at", (function, point)):
            return at_point(function, point)
        case Call("transpose", (arg,)) if entries := _column(arg):
            return Matrix((entries,))
        case Call("det", (Matrix(((a, b), (c, d))),)) if ZERO not in (b, c):
            return Add((Mul((a, d)), Neg(Pow(b, number(2)) if b == c else Mul((b, c)))))
        case Call("inv", (Matrix(((a, b), (c, d))) as matrix,)) if ZERO not in (b, c):
            return Mul((Div(ONE, spelt_out(Call("det", (matrix,)))), Matrix(((d, neg(b)), (neg(c), a)))))
        case Call("norm", (arg,)) if entries := _column(arg):
            return Call("sqrt", (Add(tuple(Pow(entry, number(2)) for entry in entries)),))
        case Pow(Call("sqrt", (Add(terms),)), Num(value)) if value == 2 and all(isinstance(t, Pow) for t in terms):
            return Add(terms)
        case Add() if entries := _column(tree):
            return vector(entries)
        case Div(top, bottom) if _too_tall(top, bottom):
            minus, rest = unsigned(top)
            scaled = Mul((Div(ONE, bottom), rest))
            return Neg(scaled) if minus else scaled
    return tree


def _too_tall(top: Expr, bottom: Expr) -> bool:
    """Return whether a quotient reads better with its divisor in front, as ½ × 5/7."""
    if _has_matrix(top):
        return not _has_matrix(bottom)
    return _is_fraction(unsigned(top)[1]) and isinstance(bottom, Num) and bottom.value > 0 and not _is_fraction(bottom)


def _has_matrix(tree: Expr) -> bool:
    return any(isinstance(node, Matrix) for node in walk(tree))


def _is_fraction(tree: Expr) -> bool:
    return isinstance(tree, Div) or (isinstance(tree, Num) and not (tree.text or as_decimal(tree.value)))


def is_large(tree: Expr) -> bool:
    return isinstance(tree, Matrix) and max(tree.shape) > MOST_ROWS


def _column(tree: Expr) -> tuple[Expr, ...]:
    """Return the entries of a short vector, or of a sum of two; none for anything else."""
    match tree:
        case Matrix() if tree.shape[1] == 1 and 1 < tree.shape[0] <= MOST_ROWS:
            return tree.entries
        case Neg(arg):
            return tuple(map(Neg, _column(arg)))
        case Add((first, second)) if _column(first) and _column(second):
            return tuple(map(Add, zip(_column(first), _column(second), strict=True)))
    return ()


def may_need_dots(latex: str) -> bool:
    """Return whether a formula has enough rows, columns or characters for `abridged` to be worth its time."""
    return max(latex.count("&"), latex.count(r"\\")) >= MOST_ROWS or len(latex) > 4 * MOST_TERMS


def abridged(tree: Expr) -> Expr:
    """Return the tree with dots for the middle of each large matrix, sum and list."""
    match tree:
        case Num() | Name():
            return tree
        case Matrix(rows) if is_large(tree):
            if len(rows[0]) > MOST_ROWS:
                rows = tuple((*row[:2], Name("…"), row[-1]) for row in rows)
            if len(rows) > MOST_ROWS:
                rows = (*rows[:2], tuple(Name("⋱" if entry == Name("…") else "⋮") for entry in rows[0]), rows[-1])
            tree = Matrix(rows)
        case Add(terms) if len(terms) > MOST_TERMS:
            tree = Add((*terms[:6], Name("…"), *terms[-2:]))
        case Call(function, args) if len(args) > MOST_TERMS and function != "cases":
            tree = Call(function, (*args[:3], Name("…"), args[-1]))
    return rebuild(tree, abridged)
