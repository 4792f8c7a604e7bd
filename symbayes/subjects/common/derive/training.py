"""The steps that every trained linear discriminant has: its samples, and later its boundary and decision."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import Floats, floats, rows_of
from symbayes.derivation.figures import AnyMark, Contour, Curve, Dots, Winners
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, names
from symbayes.subjects.common.figures import class_dots, draw_graph, draw_plane, in_plane, observation_star
from symbayes.subjects.common.hyperplane import feature_vector, write_hyperplane
from symbayes.subjects.common.notation import omega
from symbayes.subjects.common.samples import (
    SHOWN_SAMPLES,
    letter,
    point_of,
    write_class_samples,
    write_observation,
    write_samples,
)
from symbayes.subjects.common.training import Training
from symbayes.wording import Phrase, phrase

A, Y = r"\mathbf{a}", r"\mathbf{y}"


def write_points(board: Board, model: Training) -> list[str]:
    """Write the samples, and their images if there is a mapping. Return the names of those that are trained on."""
    board.section = phrase("training.data")
    points = [name for own in write_class_samples(board, model.classes, "training.samples") for name in own]
    points = points or write_samples(board, model.samples, phrase("training.inputs"))
    if not model.mapping:
        return points
    label, mapping = rf"\varphi({letter('x', model.dimension)}", point_of(model.mapping.entries)
    board.given("mapping", f"{label})", mapping, reason=phrase("training.mapping"))
    for k, point in enumerate(points, 1):
        hidden = model.count > SHOWN_SAMPLES
        board.add(f"mapped_{k}", f"{label}_{{{k}}})", f"at(mapping, {point})", written=RESULT, hidden=hidden)
    return [f"mapped_{k}" for k in range(1, model.count + 1)]


def write_augmented(board: Board, model: Training, hidden: bool) -> list[str]:
    """Write y_k, which has a last entry 1 for the bias, and is negated in the second of two classes."""
    points, steps = write_points(board, model), [f"augmented_{k}" for k in range(1, model.count + 1)]
    negated = [(step, point) for step, point, sign in zip(steps, points, model.signs, strict=True) if sign < 0]
    for k, (step, point, sign) in enumerate(zip(steps, points, model.signs, strict=True), 1):
        board.add(
            step,
            f"{Y}_{{{k}}}",
            "-" * (sign < 0) + _augmented(point, model),
            written=RESULT,
            reason=augmenting(model) if k == 1 and not hidden else None,
            hidden=hidden,
        )
    if negated:
        board.mistake("training.not-negated", {step: _augmented(point, model) for step, point in negated})
    if negated and model.bias:
        board.mistake("training.one-not-negated", {step: f"stack(-{point}, 1)" for step, point in negated})
    return steps


def augmenting(model: Training) -> Phrase:
    """Say how the vectors y are made."""
    first = phrase("training.augmented" if model.bias else "training.unaugmented")
    return phrase("training.negated", first=first) if len(model.classes) == 2 else first


def _augmented(point: str, model: Training) -> str:
    return f"stack({point}, 1)" if model.bias else point


def mapped_features(board: Board, model: Training) -> str:
    return "mapping" if model.mapping else feature_vector(board)


def function_label(model: Training, index: str = "") -> str:
    return f"g{index}({letter('x', model.dimension)})"


def write_classifier(board: Board, model: Training) -> None:
    """Write the discriminants, their boundaries and the decision, all from the step ``weights``."""
    board.section, y = phrase("training.classifier"), _augmented(mapped_features(board, model), model)
    if model.bias and not model.mapping:
        y = f"[{', '.join(board.features)}, 1]"
    if not model.multiclass:
        reason = phrase("training.function" if model.classes else "training.fitted")
        formula = f"transpose(weights)*{y}"
        details: dict[str, Any] = {"kind": "expression", "reason": reason, "boxed": not model.classes}
        board.add("g", function_label(model), formula, "collected", **details)
    for i in model.numbers if model.multiclass else ():
        said = board.once("training.functions")
        row, label = f"transpose(row(weights, {i}))", function_label(model, f"_{i}")
        board.add(f"weights_{i}", f"{A}_{i}", row, hidden=True)
        board.add(f"g_{i}", label, f"transpose(weights_{i})*{y}", "collected", kind="expression", reason=said)
    write_boundaries(board, model)
    write_decision(board, model)


def write_boundaries(board: Board, model: Training) -> None:
    """Write H_i_j for each pair of classes whose discriminants differ by more than a constant."""
    reason: Phrase | None = phrase("training.boundaries" if model.multiclass else "training.boundary")
    for i, j in combinations(model.numbers, 2):
        function = f"g_{i} - g_{j}" if model.multiclass else "g"
        if names(board.work(function, "collected")):
            write_hyperplane(board, function, i, j, reason=reason)
            reason = None
        elif not model.multiclass:
            board.amend(["g"], boxed=True, remark=phrase("training.no-boundary"))


def write_decision(board: Board, model: Training) -> None:
    if not isinstance(model.at, Expr):
        return
    x = f"{letter('x', model.dimension)}_0"
    write_observation(board, model.at, model.dimension, phrase("training.observation"))
    if model.multiclass:
        for i in model.numbers:
            board.add(f"score_{i}", f"g_{i}({x})", f"at(g_{i}, observation)")
        formula = f"argmax({', '.join(f'score_{i}' for i in model.numbers)})"
    else:
        board.add("score", f"g({x})", "at(g, observation)", boxed=not model.classes)
        formula = "cases(score > 0, 1, score < 0, 2, tie)"
    if model.classes:
        reason = phrase("training.largest" if model.multiclass else "training.by-sign")
        board.add("decision", r"\hat\omega", formula, "kept", written=RESULT, kind="class", reason=reason, boxed=True)


def draw_classifier(
    board: Board, model: Training, caption: str, ringed: Sequence[int] = (), levels: tuple[float, ...] = ()
) -> None:
    """Draw the samples with the boundary, or on a line with the graph of g.

    ``caption`` is a wording code, to which "-line" is added on a line. ``levels`` of g are dashed.
    """
    if model.dimension > 2:
        return
    steps = [f"g_{i}" for i in model.numbers] if model.multiclass else ["g"]
    functions, flat = tuple(Formula(board[step]) for step in steps), model.dimension == 1
    points = _placed(rows_of(model.samples), flat)
    marks: list[AnyMark] = []
    after = "w_0" if "w_0" in board else steps[-1]
    if flat:
        marks += [Curve(f, label=board.steps[step].label) for f, step in zip(functions, steps, strict=True)]
    elif model.multiclass:
        marks.append(Winners(functions, tuple(map(omega, model.numbers))))
    elif functions[0].names:
        marks.append(Contour(functions[0], label="H_{12}"))
        marks += [Contour(functions[0], levels, "dashed")] if levels else []
    for i in model.numbers:
        marks.append(
            class_dots(points[np.array(model.labels) == i], i, "" if model.multiclass and not flat else omega(i))
        )
    if ringed:
        marks.append(Dots(in_plane(points[list(ringed)]), "ring"))
    if isinstance(model.at, Expr):
        points = np.vstack([points, _placed(floats(model.at).reshape(1, -1), flat)])
        marks.append(observation_star(points[-1], model.dimension))
    if flat:
        draw_graph(board, "boundary", f"{caption}-line", after, marks, points[:, 0], ("x", "g"), room=None)
    else:
        draw_plane(board, "boundary", caption, after, marks, points)


def _placed(rows: Floats, flat: bool) -> Floats:
    """Return points of the plane. Those of a line lie on its first axis."""
    return np.column_stack([rows, np.zeros(len(rows))]) if flat else rows
