"""One class against the rest, and pairwise discriminants. Both can leave regions that belong to no class."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.affine import Row, function_of, is_multiple, row_of
from symbayes.formula.arithmetic import neg
from symbayes.formula.tree import EMPTY, INDETERMINATE, TIE, Expr, number
from symbayes.numerics.polyhedra import facets
from symbayes.subjects.bayes.derive.decisions.boundaries import any_of
from symbayes.subjects.bayes.derive.observation import observe
from symbayes.subjects.common.derive.adjacency import adjacent
from symbayes.subjects.common.derive.distances import distance, distance_mistakes, value
from symbayes.subjects.common.derive.linear_functions import are_numbers, indexed, weight_of
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, region
from symbayes.subjects.machines.check.schemes import check_adjacent, check_decision, check_regions
from symbayes.subjects.machines.derive.figures import MAX_FAINT_LINES, Cell, draw_regions, frame_for, rough
from symbayes.subjects.machines.derive.functions import collected
from symbayes.subjects.machines.derive.regions import intersection
from symbayes.subjects.machines.model import Model
from symbayes.wording import Phrase, phrase

# Up to this many classes, the ways in which no class wins all its pairs are listed one by one.
MAX_LISTED = 4
_REMARKS: dict[Expr, Phrase] = {TIE: phrase("machines.on-boundary"), INDETERMINATE: phrase("schemes.undecided")}


class Sign(NamedTuple):
    """The condition that the function g_{suffix} is positive, or that it is negative."""

    suffix: str
    positive: bool

    @property
    def opposite(self) -> "Sign":
        return Sign(self.suffix, not self.positive)


def _given(model: Model) -> dict[str, Expr]:
    own = {str(i): c.params["discriminant"] for i, c in enumerate(model.classes, 1) if c.family}
    return own | {f"{i}_{j}": tree for (i, j), tree in model.pairs.items()}


def _scheme(model: Model) -> str:
    return "pairwise" if model.pairs else "rest" if model.classes[-1].family else "remainder"


def _symbol(letter: str, suffix: str) -> str:
    return indexed(letter, *suffix.split("_"))


def _hidden(suffix: str) -> bool:
    return int(suffix.rpartition("_")[2]) > SHOWN_CLASSES


def _wins(model: Model, i: int) -> list[Sign]:
    """Return the conditions under which class i is chosen."""
    if model.pairs:
        return [Sign(f"{min(i, j)}_{max(i, j)}", i < j) for j in model.numbers if j != i]
    return sorted((Sign(suffix, suffix == str(i)) for suffix in _given(model)), key=lambda sign: not sign.positive)


def _text(signs: Sequence[Sign], stem: str = "g", joint: str = "and", closed: str = "") -> str:
    return f" {joint} ".join(f"{stem}_{suffix} {'>' if positive else '<'}{closed} 0" for suffix, positive in signs)


class _Sides:
    """The half-spaces of the functions on the board."""

    def __init__(self, board: Board, model: Model) -> None:
        self.rows: dict[Sign, Row] = {}
        for suffix in _given(model):
            row = self.rows[Sign(suffix, True)] = row_of(board[f"g_{suffix}"], model.features)
            self.rows[Sign(suffix, False)] = tuple(map(neg, row))
        self.known = are_numbers(list(self.rows.values()))

    def needed(self, signs: Sequence[Sign]) -> list[Sign] | None:
        """Return the conditions that bound the region in which all hold, or None if it is empty.

        With symbols, all are kept.
        """
        kept = facets(self.of(signs)) if self.known else range(len(signs))
        return None if kept is None else [signs[n] for n in kept]

    def of(self, signs: Sequence[Sign]) -> list[Row]:
        return [self.rows[sign] for sign in signs]


def _regions(board: Board, model: Model) -> None:
    scheme, given = _scheme(model), _given(model)
    board.section = phrase("machines.discriminants")
    for n, (suffix, tree) in enumerate(given.items()):
        label, tree = (
            f"{_symbol('g', suffix)}({feature(model)})",
            function_of(collected(board, model, tree), model.features),
        )
        reason = None if n else phrase(f"schemes.{scheme}", count=len(model.classes))
        board.given(f"g_{suffix}", label, tree, kind="expression", reason=reason, hidden=_hidden(suffix))
    board.section = phrase("machines.boundaries")
    for n, suffix in enumerate(given):
        label, reason = _symbol("H", suffix), None if n else phrase("schemes.zeros")
        board.add(
            f"H_{suffix}", label, f"g_{suffix} = 0", "primitive", kind="boundary", reason=reason, hidden=_hidden(suffix)
        )
    sides = _Sides(board, model)
    for i in model.numbers:
        needed = sides.needed(_wins(model, i))
        board.add(
            f"region_{i}",
            region(i),
            _text(_wins(model, i)),
            result=EMPTY if needed is None else intersection(board, model, sides.of(needed)),
            kind="region",
            reason=phrase(f"schemes.{scheme}-regions") if i == 1 else None,
            remark=phrase("machines.empty-region", i=i) if needed is None else None,
            hidden=len(model.classes) > SHOWN_CLASSES,
            boxed=len(model.classes) <= SHOWN_CLASSES,
        )
    _indeterminate(board, model, sides)
    if len(model.classes) <= SHOWN_CLASSES:
        _region_mistakes(board, model)


def _gaps(model: Model) -> Iterator[list[Sign]]:
    """Yield each set of conditions under which no class is chosen."""
    if model.pairs:
        ways: list[set[Sign]] = [set()]
        for i in model.numbers:
            losses = [sign.opposite for sign in _wins(model, i)]
            ways = [way | {loss} for way in ways for loss in losses if loss.opposite not in way]
        yield from map(list, sorted({tuple(sorted(way)) for way in ways}, reverse=True))
        return
    if _scheme(model) == "rest":
        yield [Sign(suffix, False) for suffix in _given(model)]
    yield from ([Sign(first, True), Sign(second, True)] for first, second in combinations(_given(model), 2))


def _indeterminate(board: Board, model: Model, sides: _Sides) -> None:
    result = None
    if model.pairs and len(model.classes) > MAX_LISTED:
        losses = ([sign.opposite for sign in _wins(model, i)] for i in model.numbers)
        formula: str | Expr = " and ".join(f"({_text(signs, joint='or')})" for signs in losses)
    else:
        ways = list(_gaps(model))
        formula = " or ".join(f"({_text(way)})" for way in ways) or EMPTY
        parts = dict.fromkeys(tuple(needed) for way in ways if (needed := sides.needed(way)))
        result = any_of([intersection(board, model, sides.of(part)) for part in parts])
    found = board.add(
        "indeterminate_region",
        r"\mathcal{I}",
        formula,
        "primitive",
        result=result,
        kind="region",
        reason=phrase(f"schemes.{_scheme(model)}-gaps"),
        hidden=len(model.classes) > SHOWN_CLASSES,
        boxed=len(model.classes) <= SHOWN_CLASSES,
    )
    if found == EMPTY:
        board.remark("indeterminate_region", phrase("schemes.no-gaps"))


def _region_mistakes(board: Board, model: Model) -> None:
    wins = {f"region_{i}": _wins(model, i) for i in model.numbers}
    reversed_ = {name: _text([sign.opposite for sign in signs]) for name, signs in wins.items()}
    board.mistake("slips.inequality-reversed", reversed_)
    if model.pairs:
        unturned = {name: [Sign(sign.suffix, True) for sign in signs] for name, signs in wins.items()}
        board.mistake(
            "schemes.pair-not-reversed", {n: _text(signs) for n, signs in unturned.items() if signs != wins[n]}
        )
    elif alone := {name: _text(signs[:1]) for name, signs in wins.items() if signs[0].positive and len(signs) > 1}:
        board.mistake("schemes.rivals-ignored", alone)


def _decision(board: Board, model: Model) -> None:
    observe(board, model)
    rows = {suffix: row_of(board[f"g_{suffix}"], model.features) for suffix in _given(model)}
    for n, (suffix, row) in enumerate(rows.items()):
        value(board, suffix, _symbol("g", suffix), row, None if n else phrase("machines.values"), _hidden(suffix))
    clauses = [f"{_text(_wins(model, i), 'value')}, {i}" for i in model.numbers]
    nearly = [text for i in model.numbers if _holds(board, text := _text(_wins(model, i), "value", closed="="))]
    clauses += [f"{nearly[0]} and {nearly[1]}, tie"] if len(nearly) > 1 else []
    formula = f"cases({', '.join(clauses)}, indeterminate)"
    decision = board.work(formula, "kept")
    board.add(
        "decision",
        r"\hat\omega",
        formula if len(model.classes) <= SHOWN_CLASSES else decision,
        result=decision,
        kind="class",
        reason=phrase("schemes.decision"),
        remark=_REMARKS.get(decision),
        boxed=True,
    )
    for i in model.numbers if decision == INDETERMINATE else ():
        board.mistake("schemes.class-in-indeterminate", {"decision": number(i)})
    _distances(board, rows)


def _holds(board: Board, condition: str) -> bool:
    return board.work(f"cases({condition}, 1, 0)", "kept") == number(1)


def _distances(board: Board, rows: dict[str, Row]) -> None:
    for n, (suffix, row) in enumerate(rows.items()):
        label, kind = (r"\mathbf{w}", "vector") if len(row) > 2 else ("w", "number")
        details = {"reason": None if n else phrase("schemes.normals"), "hidden": _hidden(suffix)}
        board.given(f"normal_{suffix}", _symbol(label, suffix), weight_of(row), kind=kind, **details)
    for n, suffix in enumerate(rows):
        details = {"reason": None if n else phrase("schemes.distances"), "hidden": _hidden(suffix)}
        distance(board, suffix, _symbol(r"\delta", suffix), f"value_{suffix}", **details)
    heights, normals = (
        {f"distance_{s}": f"{stem}_{s}" for s in rows if not _hidden(s)} for stem in ("value", "normal")
    )
    distance_mistakes(board, heights, normals)


def _adjacency(board: Board, model: Model) -> None:
    sides = _Sides(board, model)
    if not sides.known:
        return
    board.section = phrase("machines.adjacency")
    walls = {i: needed for i in model.numbers if (needed := sides.needed(_wins(model, i)))}
    pairs = [(i, j) for i, j in combinations(walls, 2) if _touch(sides, walls[i], walls[j], model, i, j)]
    adjacent(board, model, pairs, phrase("schemes.adjacent"), (f"region_{i}" for i in model.numbers))
    if model.dimension == 2:
        _draw(board, model, sides, walls)


def _touch(sides: _Sides, first: list[Sign], second: list[Sign], model: Model, i: int, j: int) -> bool:
    """Return whether two regions share a face.

    One plane parts them, and their other walls must leave room on both sides of it.
    """
    parting = Sign(f"{i}_{j}" if model.pairs else str(i), True)
    rest = []
    for walls, side in ((first, parting), (second, parting.opposite)):
        same = [wall for wall in walls if wall == side or is_multiple(*sides.of([wall, side]))]
        if not same:
            return False
        rest += [wall for wall in walls if wall not in same]
    return all(sides.needed([*rest, side]) for side in (parting, parting.opposite))


def _draw(board: Board, model: Model, sides: _Sides, walls: dict[int, list[Sign]]) -> None:
    lines = {_symbol("H", suffix): rough(sides.rows[Sign(suffix, True)]) for suffix in _given(model)}
    crosses = [np.cross(a, b) for a, b in combinations(list(lines.values())[:MAX_FAINT_LINES], 2)]
    crosses = [cross for cross in crosses if abs(cross[2]) > 1e-9 * abs(cross).max()]
    frame = frame_for(model, [(float(x / t), float(y / t)) for x, y, t in crosses], list(lines.values()))
    cells = [Cell(i, [rough(row) for row in sides.of(signs)], []) for i, signs in walls.items()]
    draw_regions(board, frame, cells, dict(lines), phrase("schemes.figure"), "indeterminate_region", gaps=True)


REGIONS = Stage(_regions, check_regions, ("adjacent",))
DECISION = Stage(_decision, check_decision)
ADJACENCY = Stage(_adjacency, check_adjacent)
