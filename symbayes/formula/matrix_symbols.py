"""Symbols that stand for vectors and matrices of any size.

``vec(mu)`` is a column, and ``mat(Sigma)`` is a symmetric positive definite matrix; ``mat(I)`` is the unit matrix.
Their products do not commute, so a formula that holds one is kept as it is written until they have numbers.
"""

from symbayes.formula.tree import Call, Expr, Name, walk

SHAPES = ("vec", "mat")
DIMENSION, UNIT = "d", "I"


def matrix_symbols(tree: Expr) -> dict[str, str]:
    """Return the name of each such symbol in the tree, with its shape."""
    marked = (node for node in walk(tree) if type(node) is Call and node.function in SHAPES)
    return {symbol.id: node.function for node in marked for symbol in node.args if isinstance(symbol, Name)}
