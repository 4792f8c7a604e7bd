"""A network in NumPy. Gradients come from the loss alone, by complex steps, with no backpropagation."""

from collections.abc import Callable
from typing import Any

import numpy as np

from symbayes.derivation.checking import Checks, Claims, check_values, floats, rows_of
from symbayes.subjects.network.model import Network

METHOD = "network.by-steps"
# f(x + ih) has h·f′(x) for its imaginary part, with no subtraction to lose digits in.
STEP = 1e-30
_ACTIVATIONS: dict[str, Callable[[Any], Any]] = {
    "sigmoid": lambda z: np.exp(np.where(z.real < 0, z, 0)) / (1 + np.exp(np.where(z.real < 0, z, -z))),
    "tanh": np.tanh,
    "relu": lambda z: np.where(z.real > 1e-13, z, 0),
    "linear": lambda z: z,
    "step": lambda z: 1.0 * (z.real > -1e-13),
    "softmax": lambda z: np.exp(z - z.real.max()) / np.exp(z - z.real.max()).sum(),
}


def _pass(model: Network, weights: list[Any], biases: list[Any]) -> tuple[list[Any], list[Any], Any]:
    """Return the net inputs and the outputs of every layer, and the loss."""
    assert model.at
    nets, outputs = [], [floats(model.at)]
    for layer, matrix, bias in zip(model.layers, weights, biases, strict=True):
        nets.append(matrix @ outputs[-1] + bias)
        outputs.append(_ACTIVATIONS[layer.activation](nets[-1]))
    y, t = outputs[-1], floats(model.target) if model.target else 0
    if model.loss == "squared":
        return nets, outputs, ((y - t) ** 2).sum() / 2
    rest = 0 if model.layers[-1].activation == "softmax" else (1 - t) * np.log(_ACTIVATIONS["sigmoid"](-nets[-1]))
    return nets, outputs, -(t * np.log(y) + rest).sum()


def _gradient(loss: Callable[[list[Any]], Any], arrays: list[Any], k: int) -> Any:
    gradient = np.zeros(arrays[k].shape)
    for place in np.ndindex(gradient.shape):
        moved = arrays[k].astype(complex)
        moved[place] += STEP * 1j
        gradient[place] = loss([*arrays[:k], moved, *arrays[k + 1 :]]).imag / STEP
    return gradient


def check(model: Network, claims: Claims) -> Checks:
    weights = [rows_of(layer.weights) for layer in model.layers]
    biases = [floats(layer.bias) if layer.bias else np.zeros(len(layer.weights.rows)) for layer in model.layers]
    count = sum(w.size + b.size * bool(layer.bias) for layer, w, b in zip(model.layers, weights, biases, strict=True))
    found: dict[str, Any] = (
        {"parameters": count} | _numbered("start_weights", weights) | _numbered("start_bias", biases)
    )
    if model.at:
        nets, outputs, found["loss"] = _pass(model, weights, biases)
        found |= _numbered("net", nets) | _numbered("output", outputs[1:])
        found |= {"observation": outputs[0], "output": outputs[-1]}
    if model.at and model.target:
        layers = range(len(weights))
        by_weight = [_gradient(lambda moved: _pass(model, moved, biases)[2], weights, k) for k in layers]
        by_bias = [_gradient(lambda moved: _pass(model, weights, moved)[2], biases, k) for k in layers]
        slopes = [_ACTIVATIONS[model.layers[k].activation](nets[k] + STEP * 1j).imag / STEP for k in layers]
        found |= _numbered("gradient", by_weight) | _numbered("bias_gradient", by_bias) | _numbered("delta", by_bias)
        found |= _numbered("slope", slopes) | {"target": floats(model.target)}
    if model.at and model.rate:
        found["rate"] = rate = floats(model.rate)
        weights, biases = [*weights], [*biases]
        for k, layer in enumerate(model.layers):
            weights[k], biases[k] = weights[k] - rate * by_weight[k], biases[k] - rate * by_bias[k] * bool(layer.bias)
        _, outputs, found["new_loss"] = _pass(model, weights, biases)
        found |= _numbered("weights", weights) | _numbered("bias", biases) | _numbered("new_output", outputs[1:])
        found["new_output"] = outputs[-1]
    yield from check_values(METHOD, claims, found, 1e-4)


def _numbered(stem: str, values: list[Any]) -> dict[str, Any]:
    return {f"{stem}_{k}": value for k, value in enumerate(values, 1)}
