"""The forward pass, the backward pass and one step of gradient descent."""

from collections.abc import Mapping
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.stage import Stage
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.plain import plain
from symbayes.formula.tree import ZERO, Call, Expr, Matrix, Mul, Name, number, vector
from symbayes.subjects.common.algebra import write
from symbayes.subjects.common.notation import filled, vector_text
from symbayes.subjects.network import derivatives
from symbayes.subjects.network.check import check
from symbayes.subjects.network.figures import draw
from symbayes.subjects.network.model import Layer, Network
from symbayes.wording import phrase

_SMOOTH = ("sigmoid", "tanh", "softmax")


def stages(model: Network) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, model: Network) -> None:
    board.section = phrase("network.given")
    for k, layer in enumerate(model.layers, 1):
        reason = phrase("network.layer", k=k, activation=phrase(f"network.a-{layer.activation}"))
        write(board, f"start_weights_{k}", _label("W", k), _squeezed(layer.weights), reason=reason)
        if layer.bias:
            write(board, f"start_bias_{k}", _label("b", k), _squeezed(layer.bias))
    count = sum(len(part.entries) for layer in model.layers for part in (layer.weights, layer.bias) if part)
    board.given("parameters", "N", number(count), reason=phrase("network.parameters"), hidden=model.at is not None)
    if model.at:
        _forward(board, model, model.at)
    if model.at and model.target:
        _backward(board, model, model.target)
    if model.at and model.rate:
        _update(board, model, model.rate)
    draw(board, model)


def _label(letter: str, k: int) -> str:
    return rf"\{'mathbf' if len(letter) == 1 else 'boldsymbol'}{{{letter}}}^{{({k})}}"


def _squeezed(matrix: Matrix) -> Expr:
    return matrix.entries[0] if len(matrix.entries) == 1 else matrix


def _write_output(board: Board, name: str, label: str, layer: Layer, net: str, **details: Any) -> None:
    """From the first smooth activation on, results are decimals.

    That activation itself is not worked out, so that 1 − y keeps its digits where a unit is saturated.
    """
    units = len(layer.weights.rows) if layer.activation == "relu" else 1  # Cases cannot be applied to a whole vector.
    formula = _by_unit(derivatives.ACTIVATIONS[layer.activation], {"z": net}, units)
    if layer.activation in _SMOOTH:
        board.add(name, label, formula, result=board.work(formula, "kept"), numerical=True, **details)
    else:
        write(board, name, label, formula, **details)


def _by_unit(formula: str | Expr, parts: Mapping[str, str], units: int) -> Expr:
    """Return one unit's formula for every unit of a layer. ``parts`` has the vector that each letter stands for."""
    if units == 1:
        return filled(formula, **parts)
    return vector(
        filled(formula, **{key: f"entry({part}, {j})" for key, part in parts.items()}) for j in range(1, units + 1)
    )


def _input(k: int) -> str:
    return f"output_{k - 1}" if k > 1 else "observation"


def _net(layer: Layer, weights: str, given: str, bias: str) -> str:
    return f"{weights}*{given} + {bias}" if layer.bias else f"{weights}*{given}"


def _forward(board: Board, model: Network, point: Matrix) -> None:
    board.section = phrase("network.forward")
    write(board, "observation", r"\mathbf{x}", _squeezed(point), reason=phrase("network.input"))
    for k, layer in enumerate(model.layers, 1):
        net, last = _net(layer, f"start_weights_{k}", _input(k), f"start_bias_{k}"), k == len(model.layers)
        write(board, f"net_{k}", _label("z", k), net, reason=phrase("network.net" if k == 1 else "network.next"))
        _write_output(
            board,
            "output" if last else f"output_{k}",
            r"\mathbf{y}" if last else _label("a", k),
            layer,
            f"net_{k}",
            written=RESULT if layer.activation == "relu" else None,
            definition=rf"\max(0, {_label('z', k)})" if layer.activation == "relu" else "",
            boxed=last,
            range="probability" if layer.activation in ("sigmoid", "softmax") else "any",
        )
    if biased := [k for k, layer in enumerate(model.layers, 1) if layer.bias]:
        board.mistake("network.bias-left-out", {f"net_{k}": f"start_weights_{k}*{_input(k)}" for k in biased})
    if bent := [k for k, layer in enumerate(model.layers[:-1], 1) if layer.activation != "linear"]:
        board.mistake("network.activation-left-out", {f"output_{k}": f"net_{k}" for k in bent})


def _loss(model: Network, output: str) -> str | Expr:
    """Return the loss of one unit, or the sum over several as a product of vectors."""
    units = len(model.layers[-1].weights.rows)
    if model.layers[-1].activation == "softmax":
        return f"-transpose(target)*ln({output})"
    if units == 1:
        return filled(derivatives.LOSSES[model.loss], y=output, t="target")
    if model.loss == "squared":
        return f"transpose({output} - target)*({output} - target)/2"
    ones = vector_text("1" * units)
    return f"-transpose(target)*ln({output}) - transpose({ones} - target)*ln({ones} - {output})"


def _backward(board: Board, model: Network, target: Matrix) -> None:
    write(
        board,
        "target",
        r"\mathbf{t}" if len(target.rows) > 1 else "t",
        _squeezed(target),
        reason=phrase("network.target"),
    )
    reason = phrase(f"network.{model.loss}")
    write(board, "loss", "E", _loss(model, "output"), reason=reason, range="nonnegative", boxed=True)
    if model.loss == "squared":
        board.mistake("network.half-left-out", {"loss": "2*loss"})
    board.section = phrase("network.backward")
    without_slopes, tied = {}, False
    for k, layer in reversed(list(enumerate(model.layers, 1))):
        units, last = len(layer.weights.rows), k == len(model.layers)
        letters = {"z": f"net_{k}", "y": "output" if last else f"output_{k}", "t": "target"}
        label, definition = _label(r"\delta", k), rf"\frac{{\partial E}}{{\partial {_label('z', k)}}}"
        if last and model.loss == "cross-entropy":
            delta, reason = filled(derivatives.entropy_delta(layer.activation), **letters), phrase("network.cancels")
        else:
            arriving = filled(derivatives.chain_rule()[0], W=f"start_weights_{k + 1}", delta=f"delta_{k + 1}")
            delta = filled(derivatives.loss_slope(model.loss), **letters) if last else arriving
            reason = phrase("network.output-delta" if last else "network.hidden-delta")
            if layer.activation != "linear":
                tied |= _slope(board, k, layer, letters)
                without_slopes[f"delta_{k}"] = delta
                pair = (Name(f"slope_{k}"), delta)
                delta = Call("hadamard", pair) if units > 1 else Mul(pair)
        write(board, f"delta_{k}", label, delta, definition=definition, reason=reason, tied=tied)
        _gradients(board, k, layer, tied)
        board.route(f"delta_{k}", f"gradient_{k}*{_input(k)}/norm({_input(k)})^2")  # The δ in a student's own gradient.
    if without_slopes:
        board.mistake("network.slope-left-out", without_slopes)
    board.mistake("network.sign-of-error", {f"delta_{len(model.layers)}": f"-delta_{len(model.layers)}"})


def _slope(board: Board, k: int, layer: Layer, letters: Mapping[str, str]) -> bool:
    """Write f′ at each unit, and return whether a ReLU stands at its corner, where taking 0 is only a convention."""
    slope, units = derivatives.slope(layer.activation), len(layer.weights.rows)
    corner = layer.activation == "relu" and ZERO in as_matrix(board[f"net_{k}"]).entries
    write(
        board,
        f"slope_{k}",
        rf"f'({_label('z', k)})",
        _by_unit(slope, letters, units),
        written=RESULT if units > 1 or layer.activation == "relu" else None,
        reason=phrase("network.relu-slope")
        if layer.activation == "relu"
        else phrase("network.slope", formula=latex(slope, {"y": "f"})),
        tied=corner,
    )
    return corner


def _gradients(board: Board, k: int, layer: Layer, tied: bool) -> None:
    def derivative(letter: str) -> str:
        return rf"\frac{{\partial E}}{{\partial {_label(letter, k)}}}"

    formula = plain(filled(derivatives.chain_rule()[1], delta=f"delta_{k}", a=_input(k)))
    formula = formula if layer.weights.shape[1] > 1 else formula.replace(f"transpose({_input(k)})", _input(k))
    reason = board.once("network.gradient")
    write(board, f"gradient_{k}", derivative("W"), formula, reason=reason, tied=tied, boxed=True)
    if layer.bias:
        write(board, f"bias_gradient_{k}", derivative("b"), f"delta_{k}", tied=tied, boxed=True)


def _update(board: Board, model: Network, rate: Expr) -> None:
    board.section = phrase("network.update")
    board.given("rate", r"\eta", rate, reason=phrase("network.descent"))
    uphill, unscaled, output = {}, {}, "observation"
    for k, layer in enumerate(model.layers, 1):
        moved = [("weights", "gradient", "W"), *([("bias", "bias_gradient", "b")] if layer.bias else [])]
        for stem, gradient, letter in moved:
            name, tied = f"{stem}_{k}", board.steps[f"gradient_{k}"].tied
            step = f"start_{name} - rate*{gradient}_{k}"
            write(board, name, f"{_label(letter, k)}_{{\\mathrm{{new}}}}", step, tied=tied, boxed=True)
            uphill[name], unscaled[name] = step.replace(" - ", " + "), step.replace("rate*", "")
        net, last = _net(layer, f"weights_{k}", output, f"bias_{k}"), k == len(model.layers)
        output = "new_output" if last else f"new_output_{k}"
        label, tied = (r"\mathbf{y}" if last else _label("a", k)) + r"_{\mathrm{new}}", board.steps["gradient_1"].tied
        _write_output(board, output, label, layer, net, written=RESULT, reason=board.once("network.again"), tied=tied)
    write(board, "new_loss", r"E_{\mathrm{new}}", _loss(model, output), tied=board.steps[output].tied)
    board.mistake("network.uphill", uphill)
    board.mistake("network.rate-left-out", unscaled)
