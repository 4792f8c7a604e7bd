"""The one table of operations: calls that work on whole vectors, matrices, sets and decisions.

Each takes reduced trees and needs no SymPy, so follow-through can work it again. Rows, columns and choices count from
1. A decision that still holds symbols stays as it is written.
"""

from collections.abc import Callable, Sequence
from functools import cmp_to_key

from symbayes.formula import matrices
from symbayes.formula.arithmetic import Undefined, add, as_difference, mul, power
from symbayes.formula.choices import best, order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.roots import findroot
from symbayes.formula.samples import written_out
from symbayes.formula.separation import weight_of
from symbayes.formula.spectra import eigenpairs, real_roots
from symbayes.formula.tree import Call, Expr, Group, Matrix, Name, Num, features, names, number, substitute, vector


def entries_of(*args: Expr) -> list[Expr]:
    """Return the numbers, and the entries of the vectors, matrices and lists, one after another."""
    return [item for arg in args for item in (arg.items if isinstance(arg, Group) else as_matrix(arg).entries)]


def at_point(formula: Expr, point: Expr) -> Expr:
    """Put the point's entries in for the features. An equation gives its left side minus its right."""
    entries = entries_of(point)
    if "x_k" in names(formula):  # The entries are samples.
        return written_out(formula, {"x_k": entries})
    formula = as_difference(formula)
    return substitute(formula, dict(zip(features(len(entries)), entries, strict=True)))


def _place(index: Expr, count: int) -> int:
    if not (isinstance(index, Num) and index.value.denominator == 1 and 1 <= index.value <= count):
        raise Undefined("no entry has that number")
    return int(index.value) - 1


def _entry(whole: Expr, index: Expr, column: Expr | None = None) -> Expr:
    if names(index) or (column and names(column)):
        return Call("entry", (whole, index, column) if column else (whole, index))
    entries = entries_of(whole if column is None else _row(whole, index))
    return entries[_place(column or index, len(entries))]


def _row(matrix: Expr, index: Expr) -> Expr:
    rows = as_matrix(matrix).rows
    row = rows[_place(index, len(rows))]
    return Matrix((row,)) if len(row) > 1 else row[0]


def _rows(*vectors: Expr) -> Expr:
    rows = tuple(tuple(entries_of(item)) for item in vectors)
    if len({len(row) for row in rows}) != 1:
        raise Undefined("the sizes differ")
    return Matrix(rows)


def _hadamard(left: Expr, right: Expr) -> Expr:
    if not isinstance(left, Matrix) and not isinstance(right, Matrix):
        return mul((left, right))
    first, second = as_matrix(left), as_matrix(right)
    if first.shape != second.shape:
        raise Undefined("the sizes differ")
    rows = zip(first.rows, second.rows, strict=True)
    return Matrix(tuple(tuple(map(mul, zip(*row, strict=True))) for row in rows))


def _choice(function: str, direction: int) -> Callable[..., Expr]:
    def choose(*args: Expr) -> Expr:
        values = entries_of(*args)
        return Call(function, tuple(values)) if any(map(names, values)) else best(values, direction)

    return choose


def _member(item: Expr, collection: Expr) -> Expr:
    if not isinstance(collection, Group):
        raise Undefined("not a set")
    return number(any(not order(item, other) for other in collection.items))


def _least(count: Expr, *args: Expr) -> Expr:
    values = entries_of(*args)
    if any(map(names, values)):
        raise Undefined("symbols have no order")
    sizes = list(map(cmp_to_key(order), values))
    ranked = sorted(range(len(values)), key=sizes.__getitem__)
    return Group("{}", tuple(number(n + 1) for n in sorted(ranked[: _place(count, len(values)) + 1])))


def _expected_tests(tree: Expr, priors: Expr) -> Expr:
    chances: Sequence[Expr] = as_matrix(priors).entries
    terms, stack = [], [(tree, 0)]
    while stack:
        node, depth = stack.pop()
        if isinstance(node, Group):
            stack += [(item, depth + 1) for item in node.items]
        else:
            terms.append(mul((number(depth), chances[_place(node, len(chances))])))
    return add(terms)


OPERATIONS: dict[str, Callable[..., Expr]] = {
    "transpose": matrices.transpose,  # `A^T` is read as this
    "inv": lambda matrix: matrices.inverse(as_matrix(matrix)),
    "linsolve": lambda matrix, side: matrices.product(matrices.inverse(as_matrix(matrix)), side),  # no inverse is noted
    "det": lambda matrix: matrices.determinant_and_adjugate(as_matrix(matrix))[0],
    "trace": lambda matrix: matrices.trace(as_matrix(matrix)),
    "norm": lambda whole: Call("sqrt", (add(power(entry, number(2)) for entry in entries_of(whole)),)),
    "diag": lambda *args: matrices.diagonal(entries_of(*args)),
    "eigval": lambda matrix, k: _entry(vector(eigenpairs(matrix)[0]), k),  # the k-th largest
    "eigvec": lambda matrix, k: (found := eigenpairs(matrix)[1])[_place(k, len(found))],
    "polyroots": real_roots,
    "findroot": findroot,  # findroot(equation, start) is the root that is nearest to the start
    "entry": _entry,  # entry(v, i) of a vector or a list, and entry(A, i, j)
    "row": _row,
    "column": lambda matrix, index: matrices.transpose(_row(matrices.transpose(matrix), index)),
    "rows": _rows,  # the matrix whose rows are these vectors
    "columns": lambda *vectors: matrices.transpose(_rows(*vectors)),
    "stack": lambda *args: vector(entries_of(*args)),  # stack(x, 1) is the augmented vector
    "total": lambda *args: add(entries_of(*args)),
    "hadamard": _hadamard,  # the product entry by entry
    "argmax": _choice("argmax", 1),  # the number of the largest, or `tie`
    "argmin": _choice("argmin", -1),
    "least": _least,  # least(k, v) is the set of the numbers of the k smallest; of equal ones, the first
    "member": _member,  # member(k, set) is 1 if k is in the set, and else 0
    "tests": _expected_tests,  # tests(tree, priors) is the expected number of tests in a tree of class numbers
    "vec": lambda symbol: Call("vec", (symbol,)) if isinstance(symbol, Name) else symbol,  # see matrix_symbols
    "mat": lambda symbol: Call("mat", (symbol,)) if isinstance(symbol, Name) else symbol,
    "weight_of": weight_of,  # weight_of(f, theta, ln(theta)) is the coefficient of ln θ in f
    "at": at_point,
    "cases": lambda *args: Call("cases", args),  # cases(if, then, …, else); `reduce` takes only the branch that holds
}
