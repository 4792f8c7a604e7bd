"""A binary tree of tests on single features: the box of each leaf, and the partition that the boxes make."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from math import prod
from typing import NamedTuple

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Area, Dots, Figure, Line
from symbayes.derivation.stage import Stage
from symbayes.formula.choices import holds, order
from symbayes.formula.latex import latex, name_latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import EMPTY, Expr, Name, Relation, names, natural
from symbayes.subjects.bayes.derive.decisions.boundaries import all_of, any_of
from symbayes.subjects.common.notation import omega, region
from symbayes.subjects.trees.check.trees import check_boxes
from symbayes.subjects.trees.records import Model, Split
from symbayes.wording import phrase

SHOWN_LEAVES = 16
MAX_SLICES = 4


class Side(NamedTuple):
    """The tightest tests that bound one feature from below and from above."""

    low: Split | None = None
    high: Split | None = None


class Leaf(NamedTuple):
    label: int
    path: tuple[Split, ...]  # what holds on the way to it

    @property
    def box(self) -> dict[str, Side] | None:
        """Return the limits on each feature, or None if the tests contradict each other. See ``has_boxes``."""
        sides: dict[str, Side] = {}
        for split in sorted(self.path, key=lambda split: natural(split.feature)):
            low, high = sides.get(split.feature, Side())
            below = split.sign[0] == ">"
            sides[split.feature] = Side(_tighter(low, split), high) if below else Side(low, _tighter(high, split))
        for low, high in sides.values():
            if low and high and not holds(Relation((low.threshold, high.threshold), (_sign_between(low, high),))):
                return None
        return sides


def _tighter(old: Split | None, new: Split) -> Split:
    lead = order(new.threshold, old.threshold) * (1 if new.sign[0] == ">" else -1) if old else 1
    return old if old and (lead < 0 or (lead == 0 and "=" in new.sign)) else new


def _sign_between(low: Split, high: Split) -> str:
    return "<=" if "=" in low.sign and "=" in high.sign else "<"


def leaves_of(model: Model, here: int = 0, path: tuple[Split, ...] = ()) -> Iterator[Leaf]:
    """Give the leaves from left to right, with yes on the left."""
    node = model.nodes[here]
    if node.test is None:
        yield Leaf(node.labels[0], path)
        return
    for child, split in zip(node.children, (node.test, node.test.opposite), strict=True):
        yield from leaves_of(model, child, (*path, split))


def has_numbers(model: Model) -> bool:
    return not any(names(node.test.threshold) for node in model.nodes if node.test)


def has_boxes(model: Model) -> bool:
    """Return whether each leaf's limits can be told. With symbols, no path may test a feature twice."""
    return has_numbers(model) or all(len({s.feature for s in leaf.path}) == len(leaf.path) for leaf in leaves_of(model))


def inequality(side: Side) -> Relation:
    low, high = side
    if low and high:
        return Relation((low.threshold, Name(low.feature), high.threshold), (low.sign.replace(">", "<"), high.sign))
    return next(split.relation for split in side if split)


def _region(model: Model, leaf: Leaf) -> Expr:
    if not has_numbers(model):
        return all_of([split.relation for split in leaf.path], model)
    return EMPTY if (box := leaf.box) is None else all_of(list(map(inequality, box.values())), model)


def _boxes(board: Board, model: Model) -> None:
    board.section = phrase("trees.partition")
    found = dict(enumerate(leaves_of(model), 1))
    many = len(found) > SHOWN_LEAVES
    for n, leaf in found.items():
        box = _region(model, leaf)
        board.given(
            f"box_{n}",
            f"B_{{{n}}}",
            box,
            kind="region",
            reason=phrase("trees.boxes") if n == 1 else None,
            remark=phrase("trees.unreachable", n=n) if box == EMPTY else None,
            after=("tree",),
            hidden=n > SHOWN_LEAVES,
        )
    owned = {i: [n for n in found if found[n].label == i and board[f"box_{n}"] != EMPTY] for i in model.numbers}
    for i, own in owned.items():
        formula, reason = any_of([Name(f"box_{n}") for n in own]), phrase("trees.regions") if i == 1 else None
        board.add(f"region_{i}", region(i), formula, "kept", kind="region", reason=reason, hidden=many)
    if not many:
        if last := {f"box_{n}": leaf.path[-1].relation for n, leaf in found.items() if len(leaf.path) > 1}:
            board.mistake("trees.last-test-only", last)
        for i, own in owned.items():
            for n in own if len(own) > 1 else ():
                board.mistake("trees.leaf-missed", {f"region_{i}": any_of([Name(f"box_{m}") for m in own if m != n])})
    if has_numbers(model):
        _draw(board, model, list(found.values()))


def _draw(board: Board, model: Model, found: Sequence[Leaf]) -> None:
    """Draw the plane of the two features that are tested most, with a slice for each cell of the other features."""
    tests = [node.test for node in model.nodes if node.test]
    on = {name: [test for test in tests if test.feature == name] for name in model.features}
    ranked = sorted(on, key=lambda name: -len(on[name]))
    axes, cells = sorted(ranked[:2], key=natural), [_cells(on[name]) for name in ranked[2:] if on[name]]
    if prod(map(len, cells)) > MAX_SLICES:
        return
    seen = _observed(model)
    shown = {name: [point[k] for point in model.in_view] for k, name in enumerate(model.features)}
    spans = {name: _span([*(evaluate(test.threshold) for test in on[name]), *shown[name]] or [0.0]) for name in axes}
    for n, sides in enumerate(product(*cells), 1):
        fixed = [split for side in sides for split in side if split]
        marks = [
            mark for k, leaf in enumerate(found, 1) for mark in _tile(k, Leaf(leaf.label, (*leaf.path, *fixed)), spans)
        ]
        if seen and all(holds(Relation((entries(model)[s.feature], s.threshold), (s.sign,))) for s in fixed):
            marks.append(Dots(((seen[axes[0]], seen[axes[1]] if axes[1:] else 0.5),), "star", label=r"\mathbf{x}_0"))
        where = r",\ ".join(latex(inequality(side)) for side in sides)
        caption = phrase("trees.slice-figure", where=where) if where else phrase("trees.partition-figure")
        across, up, *_ = *spans.values(), (0.0, 1.0)
        labels = name_latex(axes[0]), name_latex(axes[1]) if axes[1:] else ""
        name = f"partition_{n}" if n > 1 else "partition"
        board.figures.append(Figure(name, caption, f"region_{len(model.classes)}", tuple(marks), across, up, labels))


def entries(model: Model) -> dict[str, Expr]:
    return dict(zip(model.features, as_matrix(model.at).entries, strict=True)) if isinstance(model.at, Expr) else {}


def _observed(model: Model) -> dict[str, float]:
    point = entries(model)
    return {} if any(map(names, point.values())) else {name: evaluate(tree) for name, tree in point.items()}


def _cells(tests: list[Split]) -> list[Side]:
    """Return the intervals into which some tests cut their feature."""
    caps = {test if test.sign[0] == "<" else test.opposite for test in tests}
    ordered = [None, *sorted(caps, key=lambda cap: (evaluate(cap.threshold), cap.sign)), None]
    return [Side(below and below.opposite, above) for below, above in pairwise(ordered)]


def _span(places: list[float]) -> tuple[float, float]:
    room = 0.6 * (max(places) - min(places)) or abs(places[0]) or 1.0
    return min(places) - room, max(places) + room


def _tile(n: int, leaf: Leaf, spans: dict[str, tuple[float, float]]) -> list[AnyMark]:
    if (box := leaf.box) is None:
        return []
    ends = [
        [evaluate(split.threshold) if split else edge for split, edge in zip(box.get(name, Side()), span, strict=True)]
        for name, span in spans.items()
    ]
    (left, right), (bottom, top), *_ = *ends, (0.0, 1.0)
    corners = (left, bottom), (right, bottom), (right, top), (left, top)
    return [Area(corners, tone=leaf.label, label=rf"B_{{{n}}}\colon {omega(leaf.label)}"), Line((*corners, corners[0]))]


BOXES = Stage(_boxes, check_boxes)
