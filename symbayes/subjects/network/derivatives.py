"""The definitions of activations and losses, and the derivatives that SymPy takes of them.

z is a layer's net input, y its output and t its target.
"""

from functools import cache
from typing import Any

import sympy

from symbayes.calculus import matrices
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.parse import parse
from symbayes.formula.tree import Expr

ACTIVATIONS = {
    "sigmoid": "sigmoid(z)",
    "tanh": "tanh(z)",
    "relu": "cases(z > 0, z, 0)",
    "linear": "z",
    "step": "heaviside(z)",
    "softmax": "exp(z)/total(exp(z))",
}
# The loss of one unit.
LOSSES = {"squared": "(y - t)^2/2", "cross-entropy": "-t*ln(y) - (1 - t)*ln(1 - y)"}
z, y, t, others = sympy.symbols("z y t others", real=True)


def _of_one_unit(formula: str) -> Any:
    """``others`` stands for the rest of a total over the layer."""
    return to_sympy(parse(formula), ()).replace(sympy.Function("total"), lambda own: own + others)


def _in_output(derivative: Any, activation: str) -> Any:
    """Write a smooth activation's derivative in its own output, which the forward pass has found."""
    function = _of_one_unit(ACTIVATIONS[activation])
    for inner in function.atoms(sympy.exp, sympy.tanh):
        unknown = sympy.Dummy()
        [value] = sympy.solve(function.subs(inner, unknown) - y, unknown)
        return sympy.factor(derivative.subs(inner, value))
    return derivative


@cache
def slope(activation: str) -> Expr:
    """Return dy/dz."""
    return from_sympy(_in_output(_of_one_unit(ACTIVATIONS[activation]).diff(z), activation))


@cache
def loss_slope(loss: str) -> Expr:
    """Return dE/dy."""
    return from_sympy(_of_one_unit(LOSSES[loss]).diff(y))


@cache
def entropy_delta(activation: str) -> Expr:
    """Return dE/dz under cross-entropy, in which the activation's slope cancels.

    Under softmax the other units together have the target 1 − t and the output 1 − y, so the same loss serves.
    """
    error = _of_one_unit(LOSSES["cross-entropy"]).subs(y, _of_one_unit(ACTIVATIONS[activation]))
    return from_sympy(sympy.expand(_in_output(error.diff(z), activation)))


@cache
def chain_rule() -> tuple[Expr, Expr]:
    """Return the gradients of the loss by a layer's input a and by its weights W, given that by z = Wa, delta."""
    units = sympy.Symbol("n", integer=True, positive=True)
    a, weights = matrices.column("a"), sympy.MatrixSymbol("W", units, matrices.DIMENSION)
    change = matrices.scalar(matrices.column("delta", units).T * weights * a)
    return matrices.formula(matrices.gradient(change, a)), matrices.formula(matrices.gradient(change, weights))
