"""A machine's boundaries H_ij, the regions that they bound, and its decision at the observation."""

from collections.abc import Sequence
from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.affine import Row, function_of, vanishes
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import order
from symbayes.formula.parse import parse
from symbayes.formula.polynomial import degree
from symbayes.formula.tree import EMPTY, TIE, ZERO, Call, Expr, Name, Relation, names
from symbayes.numerics.polyhedra import Arrangement, facets
from symbayes.subjects.bayes.derive.decisions.boundaries import (
    Divide,
    all_of,
    any_of,
    between,
    boundary,
    decision_routes,
    regions,
)
from symbayes.subjects.bayes.derive.observation import observe
from symbayes.subjects.common.derive.adjacency import faces_between_classes, walls
from symbayes.subjects.common.derive.distances import values
from symbayes.subjects.common.derive.linear_functions import (
    SHOWN_PIECES,
    arrangement,
    coefficient_rows,
    indexed,
    minus,
    shown,
)
from symbayes.subjects.common.notation import SHOWN_CLASSES, listed, pair_label, point, region
from symbayes.subjects.machines.check.machines import check_boundaries, check_decision
from symbayes.subjects.machines.model import Model
from symbayes.wording import Phrase, phrase


def positive_side(board: Board, model: Model, row: Row) -> Relation:
    side = board.work(Relation((function_of(row, model.features), ZERO), (">",)), "primitive")
    assert isinstance(side, Relation)
    return side


def intersection(board: Board, model: Model, rows: Sequence[Row]) -> Expr:
    return all_of([positive_side(board, model, row) for row in rows], model)


def _boundaries(board: Board, model: Model) -> None:
    board.section = phrase("machines.boundaries")
    rows, found = coefficient_rows(board, model), arrangement(board, model)
    assert rows
    if model.piecewise:
        _pieces(board, model, rows, found)
    else:
        _planes(board, model)
    for i in model.numbers:
        if board[f"region_{i}"] == EMPTY:
            board.remark(f"region_{i}", phrase("machines.empty-region", i=i))
    if not model.piecewise and not board.steps[last := f"region_{len(model.classes)}"].remark:
        board.remark(last, phrase("machines.convex"))


def _planes(board: Board, model: Model) -> None:
    divides: dict[tuple[int, int], Divide] = {}
    reason: Phrase | None = phrase("machines.equal-discriminants")
    for i, j in combinations(model.numbers, 2):
        terms = {monomial: value for monomial, value in between(board, model, i, j).items() if not vanishes(value)}
        if not degree(terms) and not names(constant := terms.get((), ZERO)):
            side = order(constant, ZERO)
            divides[i, j] = Divide(None, side)
            facts = {"i": i, "j": j, "pair": pair_label(i, j), "winner": i if side > 0 else j}
            board.remark(f"g_{j}", phrase("machines.equal-weights" if side else "machines.equal-functions", **facts))
        else:
            divides[i, j], reason = boundary(board, model, i, j, terms, reason=reason), None
    regions(board, model, divides, walls(board, model))


def _pieces(board: Board, model: Model, rows: list[Row], found: Arrangement | None) -> None:
    suffixes, owners = list(model.suffixes), list(model.suffixes.values())
    rivals = [(a, b) for a, b in combinations(range(len(rows)), 2) if owners[a] != owners[b]]
    for n, (a, b) in enumerate(faces_between_classes(model, found) if found else rivals):
        board.add(
            f"H_{suffixes[a]}_{suffixes[b]}",
            indexed("H", suffixes[a], suffixes[b]),
            f"g_{suffixes[a]} - g_{suffixes[b]} = 0",
            "primitive",
            kind="boundary",
            reason=None if n else phrase("machines.real-pieces" if found else "machines.possible-pieces"),
            hidden=n >= 2 * SHOWN_PIECES,
        )
    for i, j in combinations(model.numbers, 2):
        equation = Relation((sub(board[f"g_{i}"], board[f"g_{j}"]), ZERO), ("=",))
        label = indexed("H", str(i), str(j))
        board.add(f"H_{i}_{j}", label, f"g_{i} - g_{j} = 0", result=equation, kind="boundary", hidden=True)
    hidden = len(model.classes) > SHOWN_CLASSES or len(rows) > SHOWN_PIECES
    for i in model.numbers:
        cells = _cells(board, model, rows, found, i) if found else []
        route = None if hidden or not cells else any_of([_by_equations(board, model, cell) for cell in cells])
        board.add(
            f"region_{i}",
            region(i),
            " and ".join(f"g_{i} > g_{j}" for j in model.numbers if j != i),
            "kept",
            result=any_of([all_of(list(cell.values()), model) for cell in cells]) if found else None,
            routes=[route] if route else (),
            kind="region",
            reason=phrase("machines.unions") if i == 1 else None,
            after=tuple(sorted(name for name in names(route or ZERO) if name in board)),
            hidden=hidden,
            boxed=not hidden,
        )


def _cells(board: Board, model: Model, rows: list[Row], found: Arrangement, i: int) -> list[dict[str, Relation]]:
    """Return, for each function of class i, the half-spaces in which it beats its rivals, by their planes' names."""
    suffixes, owners = list(model.suffixes), list(model.suffixes.values())
    own = [a for a in found.walls if owners[a] == i]
    rivals = sorted({b for a in own for b in found.walls[a]}.difference(own))
    cells = []
    for a in own:
        leads = [minus(board, rows[a], rows[b]) for b in rivals]
        planes = [f"H_{suffixes[min(a, b)]}_{suffixes[max(a, b)]}" for b in rivals]
        needed = facets(leads) if leads else None
        cells.append({planes[n]: positive_side(board, model, leads[n]) for n in needed or ()})
    return cells


def _by_equations(board: Board, model: Model, cell: dict[str, Relation]) -> Expr:
    """Return a cell's formula in terms of a student's own pieces of the boundary."""
    x = parse(point(model))
    parts = [
        Relation((Call("at", (Name(plane), x)), ZERO), side.signs) if plane in board else side
        for plane, side in cell.items()
    ]
    return all_of(parts, model)


def _decision(board: Board, model: Model) -> None:
    observe(board, model)
    values(board, model, coefficient_rows(board, model) or [])
    for i in model.numbers if model.piecewise else ():
        own = ", ".join(f"value_{suffix}" for suffix, owner in model.suffixes.items() if owner == i)
        label = f"g_{{{i}}}({board.steps['observation'].label})"
        board.add(f"value_{i}", label, f"max({own})" if "," in own else own, hidden=board.steps[f"g_{i}"].hidden)
    scores, reason = listed("value_{i}", model), phrase("machines.largest")
    decision = board.add(
        "decision", r"\hat\omega", f"argmax({scores})", "kept", kind="class", reason=reason, boxed=True
    )
    if decision == TIE:
        board.remark("decision", phrase("machines.on-boundary"))
    board.mistake("machines.smallest-taken", {"decision": f"argmin({scores})"})
    if not model.piecewise:
        decision_routes(board, model)
    if model.families == {"prototypes"}:
        _nearest(board, model)


def _nearest(board: Board, model: Model) -> None:
    printed = shown(model)
    for n, suffix in enumerate(model.suffixes):
        board.add(
            f"squared_distance_{suffix}",
            rf"\lVert {board.steps['observation'].label} - {board.steps[f'prototype_{suffix}'].label} \rVert^2",
            f"transpose(observation - prototype_{suffix})*(observation - prototype_{suffix})"
            if model.dimension > 1
            else f"(observation - prototype_{suffix})^2",
            reason=None if n else phrase("machines.squared-distances"),
            range="nonnegative",
            hidden=suffix not in printed,
        )
    groups = ([f"squared_distance_{s}" for s, owner in model.suffixes.items() if owner == i] for i in model.numbers)
    nearest = (f"min({', '.join(group)})" if len(group) > 1 else group[0] for group in groups)
    board.route("decision", f"argmin({', '.join(nearest)})")


# The figure of the regions is drawn once their edges are known.
BOUNDARIES = Stage(_boundaries, check_boundaries, ("adjacent",))
DECISION = Stage(_decision, check_decision)
