"""The k nearest samples, their vote, the density that they give, and the boundary of the nearest-neighbour rule."""

from collections.abc import Iterator
from itertools import combinations, pairwise

import numpy as np

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import Floats, rows_of
from symbayes.derivation.steps import Table, result_of
from symbayes.errors import InputError
from symbayes.formula.choices import order
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import ZERO, Expr, Group, children, pair
from symbayes.subjects.common.hyperplane import feature_vector
from symbayes.subjects.common.notation import omega, vector_text
from symbayes.subjects.common.samples import SHOWN_SAMPLES, distance, letter, write_observation
from symbayes.subjects.nonparametric.figures import draw_boundary, draw_neighbours
from symbayes.subjects.nonparametric.model import Metric, Neighbours
from symbayes.wording import Phrase, maths, phrase

MAX_BOUNDARY = 24  # samples, for the boundary in the plane


def _volume(metric: Metric, size: int) -> str:
    """Return the formula for the volume of the points within the radius."""
    ball = {2: "pi", 3: "4/3*pi"}.get(size, f"pi^({size}/2)/Gamma({size}/2 + 1)")
    unit = {"euclidean": ball, "manhattan": f"{2**size}/factorial({size})" if size > 2 else "2", "chebyshev": 2**size}
    return f"{unit[metric]}*radius^{size}" if size > 1 else "2*radius"


def _has_boundary(model: Neighbours) -> bool:
    in_plane = model.dimension == 2 and model.distance == "euclidean" and len(model.labels) <= MAX_BOUNDARY
    return model.k == 1 and len(model.classes) > 1 and (model.dimension == 1 or in_plane)


def derive(board: Board, model: Neighbours) -> None:
    groups = model.members
    if not isinstance(model.at, Expr):
        return
    board.section, size, x = phrase("nonparametric.nearest"), model.dimension, letter("x", model.dimension)
    write_observation(board, model.at, model.dimension, phrase("nonparametric.observation"))
    numbers = range(1, len(model.labels) + 1)
    for k in numbers:
        formula = distance(model.distance, "observation", f"sample_{k}", size)
        board.add(f"distance_{k}", f"d_{{{k}}}", formula, hidden=True, range="nonnegative")
    board.add(
        "distances",
        r"\mathbf{d}",
        vector_text(f"distance_{k}" for k in numbers),
        reason=phrase("nonparametric.each-distance"),
        written=RESULT,
        hidden=True,
    )
    classes: list[tuple[Phrase, ...]] = [(maths(omega(i)),) if len(groups) > 1 else () for i in (0, *model.labels)]
    head = (maths("j"), maths(f"{x}_j"), *(phrase("nonparametric.class") for _ in classes[0]), maths("d_j"))
    rows: tuple[tuple[str | Phrase, ...], ...] = tuple(
        (str(k), result_of(f"sample_{k}"), *classes[k], result_of(f"distance_{k}")) for k in numbers
    )
    listed = ", ".join(f"distance_{k}" for k in numbers)
    chosen = board.add(
        "neighbours",
        "N",
        f"least({model.k}, {listed})",
        "kept",
        written=RESULT,
        kind="set",
        reason=phrase(f"nonparametric.{model.distance if size > 1 else 'line'}", k=model.k),
        table=Table(phrase("nonparametric.distances"), head, rows, before=True)
        if len(rows) <= 2 * SHOWN_SAMPLES
        else None,
        boxed=True,
    )
    inside = [int(evaluate(item)) for item in children(chosen)]
    farthest = max(inside, key=lambda k: evaluate(board[f"distance_{k}"]))
    level = [k for k in numbers if not order(board[f"distance_{k}"], board[f"distance_{farthest}"])]
    if tied := not set(level) <= set(inside):
        board.amend(["neighbours"], tied=True, remark=phrase("nonparametric.equally-near"))
    if len(groups) > 1:
        _vote(board, model, groups, tied and len({model.labels[k - 1] for k in level}) > 1)
    _density(board, model, farthest)
    if size > 1:
        other = "manhattan" if model.distance == "euclidean" else "euclidean"
        wrong = {f"distance_{k}": distance(other, "observation", f"sample_{k}", size) for k in numbers}
        board.mistake(f"nonparametric.{other}-used", wrong)
    if size > 1 and model.distance == "euclidean":
        board.mistake("nonparametric.no-root", {f"distance_{k}": f"distance_{k}^2" for k in numbers})
    draw_neighbours(board, model, inside)


def _vote(board: Board, model: Neighbours, groups: list[range], tied: bool) -> None:
    board.section = phrase("nonparametric.decision")
    for i, own in enumerate(groups, 1):
        formula, reason = " + ".join(f"member({k}, neighbours)" for k in own), board.once("nonparametric.votes")
        board.add(f"votes_{i}", f"k_{{{i}}}", formula, written=RESULT, reason=reason, tied=tied)
    votes = ", ".join(f"votes_{i}" for i in model.numbers)
    board.add("decision", r"\hat\omega", f"argmax({votes})", "kept", kind="class", boxed=True, tied=tied)
    for i in model.numbers:
        label = rf"\hat P({omega(i)} \mid {letter('x', model.dimension)}_0)"
        reason = board.once("nonparametric.vote-share")
        board.add(f"posterior_{i}", label, f"votes_{i}/{model.k}", reason=reason, range="probability", tied=tied)


def _density(board: Board, model: Neighbours, farthest: int) -> None:
    board.section, count = phrase("nonparametric.estimate"), len(model.labels)
    reach = ", ".join(f"member({k}, neighbours)*distance_{k}" for k in range(1, count + 1))
    reason = phrase("nonparametric.grown")
    radius = board.add(
        "radius", "r", f"max({reach})", written=f"distance_{farthest}", reason=reason, range="nonnegative"
    )
    if radius == ZERO:
        if len(model.classes) == 1:
            raise InputError(phrase("nonparametric.on-sample", k=model.k), "at")
        return
    board.add("volume", "V", _volume(model.distance, model.dimension), range="positive")
    label, formula = rf"\hat p({letter('x', model.dimension)}_0)", f"{model.k}/({count}*volume)"
    board.add(
        "density_at", label, formula, definition=r"\frac{k}{n V}", range="positive", boxed=len(model.classes) == 1
    )
    board.mistake("nonparametric.radius-for-volume", {"volume": f"radius^{model.dimension}"})
    board.mistake("nonparametric.no-count", {"density_at": f"density_at*{count}"})


def boundary(board: Board, model: Neighbours) -> None:
    """Between samples of different classes whose cells touch, the boundary is their perpendicular bisector."""
    if not _has_boundary(model):
        return
    board.section, rows = phrase("nonparametric.boundary"), np.vstack([rows_of(group) for group in model.groups])
    labels, boxed = model.labels, model.at is None
    if len(np.unique(rows, axis=0)) < len(np.unique(np.column_stack([rows, labels]), axis=0)):
        board.remark(f"sample_{len(labels)}", phrase("nonparametric.shared-sample"))
        return
    first = sorted(map(int, np.unique(rows, axis=0, return_index=True)[1]))
    touching = pairwise(sorted(first, key=lambda n: rows[n, 0])) if model.dimension == 1 else _touching(rows, first)
    pairs = [(a + 1, b + 1) for a, b in touching if labels[a] != labels[b]]
    if model.dimension == 1:
        for n, (a, b) in enumerate(pairs, 1):
            reason = board.once("nonparametric.midpoints")
            board.add(f"threshold_{n}", f"t_{{{n}}}", f"(sample_{a} + sample_{b})/2", reason=reason)
        listed = ", ".join(f"threshold_{n}" for n in range(1, len(pairs) + 1))
        board.add("thresholds", "T", f"{{{listed}}}", kind="set", boxed=boxed)
        return
    found, x = Group("{}", tuple(pair(*both) for both in pairs)), feature_vector(board)
    samples = tuple(f"sample_{k}" for k in range(1, len(labels) + 1))
    board.given("touching", "B", found, kind="points", reason=phrase("nonparametric.touching"), after=samples)
    for a, b in pairs:
        formula = f"transpose(sample_{a} - sample_{b})*({x} - (sample_{a} + sample_{b})/2) = 0"
        board.add(
            f"bisector_{a}_{b}",
            f"H_{{{a},{b}}}",
            formula,
            "primitive",
            kind="boundary",
            after=("touching",),
            boxed=boxed,
        )
    draw_boundary(board, model, f"bisector_{pairs[-1][0]}_{pairs[-1][1]}")


def _touching(rows: Floats, distinct: list[int]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of samples with a stretch of their bisector on which no third sample is nearer."""
    for a, b in combinations(distinct, 2):
        others, (across, up) = rows[[n for n in distinct if n not in (a, b)]], rows[b] - rows[a]
        # At the point midway + t·(up, −across), each other sample is farther where slope·t < room.
        slopes, rooms = 2 * (others - rows[a]) @ [up, -across], ((others - rows[a]) * (others - rows[b])).sum(axis=1)
        level = abs(slopes) <= 1e-12 * (across**2 + up**2)
        limits = rooms[~level] / slopes[~level]
        low, high = limits[slopes[~level] < 0].max(initial=-np.inf), limits[slopes[~level] > 0].min(initial=np.inf)
        if high - low > 1e-9 and (rooms[level] > 0).all():
            yield a, b
