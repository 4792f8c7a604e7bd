"""What follows from any linear discriminants g_i: normals, signed distances, and which regions share a face.

Both stages do nothing on a board whose g_i are missing or not linear.
"""

from collections.abc import Iterable
from itertools import combinations

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.affine import Row, rational, vanishes
from symbayes.formula.arithmetic import div, neg
from symbayes.formula.tree import Group, number, pair
from symbayes.models.model import ClassModel
from symbayes.numerics.polyhedra import Arrangement
from symbayes.subjects.common.check.faces import check_adjacency, check_distances
from symbayes.subjects.common.derive.distances import distances
from symbayes.subjects.common.derive.edges import edges
from symbayes.subjects.common.derive.linear_functions import arrangement, coefficient_rows, minus
from symbayes.subjects.common.notation import SHOWN_CLASSES
from symbayes.wording import Phrase, phrase

SHOWN_PAIRS = 45


def walls(board: Board, model: ClassModel) -> dict[int, list[int]] | None:
    """Map each class that has a region to the classes that bound it. Return None where that cannot be told."""
    found = arrangement(board, model)
    return found and {a + 1: [b + 1 for b in others] for a, others in found.walls.items()}


def faces_between_classes(model: ClassModel, found: Arrangement) -> list[tuple[int, int]]:
    owners = list(model.suffixes.values())
    return sorted((a, b) for a, b in found.pairs if owners[a] != owners[b])


def pair_set(pairs: Iterable[tuple[int, int]]) -> Group:
    return Group("{}", tuple(pair(i, j) for i, j in pairs))


def adjacency_mistake(board: Board, model: ClassModel) -> None:
    if 2 < len(model.actions) <= SHOWN_CLASSES:
        board.mistake("machines.every-pair-adjacent", {"adjacent": pair_set(combinations(model.actions, 2))})


def adjacent(
    board: Board,
    model: ClassModel,
    pairs: Iterable[tuple[int, int]],
    reason: Phrase,
    after: Iterable[str],
    table: Table | None = None,
) -> None:
    found, every = sorted(set(pairs)), list(combinations(model.numbers, 2))
    count = phrase("machines.adjacent-count", count=len(found), total=len(every))
    count = phrase("machines.all-adjacent") if found == every else count
    board.given(
        "adjacent",
        r"\mathcal{A}",
        pair_set(found),
        domain="pairs",
        kind="set",
        reason=reason,
        remark=count if len(model.classes) > 2 else None,
        after=tuple(name for name in after if name in board),
        table=table,
        hidden=len(found) > SHOWN_PAIRS or (found == every == [(1, 2)] and not table),
    )
    if len(found) > SHOWN_PAIRS:
        many = phrase("machines.many-adjacent", total=len(every))
        board.given("adjacent_count", r"\lvert \mathcal{A} \rvert", number(len(found)), reason=many)
    adjacency_mistake(board, model)


def _adjacency(board: Board, model: ClassModel) -> None:
    rows, found = coefficient_rows(board, model), arrangement(board, model)
    if not found and len(model.classes) == 2 and "normal_1_2" in board:  # A hyperplane has two sides, wherever it is.
        adjacent(board, model, [(1, 2)], phrase("machines.adjacent"), ["H_1_2"])
    if not rows or not found:
        return
    board.section = phrase("machines.adjacency")
    suffixes, owners, faces = list(model.suffixes), list(model.suffixes.values()), faces_between_classes(model, found)
    table = edges(board, model, rows, found, faces) if model.dimension == 2 else None
    if model.dimension == 1 and "thresholds" not in board:
        _thresholds(board, model, rows, found)
    after = [f"{stem}_{suffixes[a]}_{suffixes[b]}" for a, b in faces for stem in ("H", "edge")]
    if model.piecewise:
        board.given("piece_count", "N", number(len(faces)), reason=phrase("machines.pieces"), after=tuple(after[::2]))
    telling = table and table.rows and len(suffixes) > 2
    pairs = ((owners[a], owners[b]) for a, b in faces)
    adjacent(board, model, pairs, phrase("machines.adjacent"), after, table=table if telling else None)


def _thresholds(board: Board, model: ClassModel, rows: list[Row], found: Arrangement) -> None:
    owners, suffixes = list(model.suffixes.values()), list(model.suffixes)
    leaders = found.walls | found.ties
    sharers = {a: {owners[a]} for a in leaders}
    for a in found.ties:
        sharers[a] = {owners[b] for b, row in enumerate(rows) if all(map(vanishes, minus(board, rows[a], row)))}
    changes = [(a, b) for a, others in leaders.items() for b in others if a < b and sharers[a] != sharers[b]]
    lines = [minus(board, rows[a], rows[b]) for a, b in changes]
    roots = sorted((board.work(div(neg(constant), slope)) for slope, constant in lines), key=rational)
    after = tuple(name for a, b in changes if (name := f"H_{suffixes[a]}_{suffixes[b]}") in board)
    board.given(
        "thresholds", "T", Group("{}", tuple(roots)), kind="set", reason=phrase("machines.thresholds"), after=after
    )


DISTANCES = Stage(distances, check_distances)
ADJACENCY = Stage(_adjacency, check_adjacency)
