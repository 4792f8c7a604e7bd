"""In the plane: the vertices of a machine's regions, and the part of each H_ij that is really boundary."""

from collections import defaultdict
from fractions import Fraction
from itertools import combinations
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.steps import Table
from symbayes.formula.affine import NOISE, Row, function_of, is_multiple, rational, row_of
from symbayes.formula.arithmetic import div, neg, sub
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import (
    INF,
    ZERO,
    Call,
    Expr,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Relation,
    children,
    logic_of,
    substitute,
    vector,
)
from symbayes.models.model import ClassModel
from symbayes.numerics.plane import Edge, End, edge
from symbayes.numerics.polyhedra import Arrangement
from symbayes.subjects.common.derive.distances import coefficients_of
from symbayes.subjects.common.derive.linear_functions import SHOWN_PIECES, indexed, layout_of, minus, shown
from symbayes.wording import Phrase, maths, phrase

Pair = tuple[int, int]


def edges(board: Board, model: ClassModel, rows: list[Row], found: Arrangement, faces: list[Pair]) -> Table:
    """Write the vertices and the edges of the ``faces``, which are pairs of linear functions, and tabulate them."""
    suffixes, printed = list(model.suffixes), shown(model)
    layout = layout_of(board, model) or rows
    noise = Fraction(0) if all(isinstance(entry, Num) for row in layout for entry in row) else NOISE
    exact = [tuple(map(rational, row)) for row in layout]

    def lead(a: int, b: int) -> tuple[Fraction, ...]:
        return tuple(
            p - q if abs(p - q) > noise * abs(p) else Fraction(0) for p, q in zip(exact[a], exact[b], strict=True)
        )

    segments = {(a, b): edge(lead(a, b), {k: lead(a, k) for k in found.walls[a] if k != b}, noise) for a, b in faces}
    corners = _vertices(board, model, rows, segments, noise)
    lines = {}
    for (a, b), segment in segments.items():
        ends = [corners[end.at] if end else "" for end in segment]
        axis, rivals = 0 if lead(a, b)[1] else 1, [end.wall for end in segment if end]
        brief = board.steps["g_1"].numerical or not rivals or suffixes[b] not in printed
        working = {} if brief else _along_line(board, suffixes, rows, (a, b), rivals, axis)
        lines[a, b] = _edge(board, suffixes[a], suffixes[b], ends, axis, working)
    pairs = faces[: 2 * SHOWN_PIECES] if model.piecewise else combinations(range(len(printed)), 2)
    cells = tuple(
        (maths(board.steps[name].label), *lines.get((a, b), (phrase("machines.no-edge"), "")))
        for a, b in pairs
        if (name := f"H_{suffixes[a]}_{suffixes[b]}") in board
    )
    head = (phrase("machines.line"), phrase("machines.part"), phrase("machines.where"))
    return Table(phrase("machines.edges"), head, cells)


def _vertices(
    board: Board, model: ClassModel, rows: list[Row], segments: dict[Pair, Edge], noise: Fraction
) -> dict[tuple[Fraction, Fraction], str]:
    """Write the vertices, and return the name of the one at each end of an edge."""
    suffixes = list(model.suffixes)
    ends = [(pair, end) for pair, segment in segments.items() for end in segment if end]
    grain = noise * (max((abs(value) for _, end in ends for value in end.at), default=0) + 1)
    alike: dict[object, list[tuple[Pair, End]]] = defaultdict(list)
    for pair, end in ends:
        alike[tuple(round(value / grain) for value in end.at) if grain else end.at].append((pair, end))
    groups = [(sorted({k for pair, end in group for k in (*pair, end.wall)}), group) for group in alike.values()]
    names: dict[tuple[Fraction, Fraction], str] = {}
    printed = 0
    for n, (members, group) in enumerate(sorted(groups), 1):
        met = [suffixes[k] for k in members]
        lowest = [str(n)] if model.piecewise else met[:3]
        name, comma = f"vertex_{'_'.join(lowest)}", "," if len(lowest[-1]) > 1 else ""
        (a, b), end = group[0]
        hidden = printed == SHOWN_PIECES or not (model.piecewise or set(met[:3]) <= set(shown(model)))
        lines = {f"H_{suffixes[i]}_{suffixes[j]}": minus(board, rows[i], rows[j]) for (i, j), _ in group}
        lines = {line: row for line, row in lines.items() if line in board}
        # Where four or more regions meet, two pairs of them may have the same line.
        crossing = [(p, q) for p, q in combinations(list(lines)[:4], 2) if not is_multiple(lines[p][:2], lines[q][:2])]
        equations = [minus(board, rows[a], rows[k]) for k in (b, end.wall)]
        if crossing and not hidden:
            equations = [row_of(sub(*children(board[line])), model.features) for line in crossing[0]]
        first, second = (
            latex(Relation((function_of((p, q, ZERO), model.features), board.work(neg(r))), ("=",)))
            for p, q, r in equations
        )
        numerical = board.steps["g_1"].numerical
        board.add(
            name,
            rf"\mathbf{{v}}_{{{comma.join(lowest)}}}",
            _crossing(board, equations),
            kind="vector",
            definition=r" \cap ".join(board.steps[line].label for line in crossing[0]) if crossing else "",
            routes=() if hidden else [_solved(model, *two) for two in crossing[:3]],
            reason=None
            if hidden
            else phrase("machines.vertices")
            if numerical
            else phrase("machines.vertex", first=first, second=second),
            remark=phrase("machines.crowded", count=len(met)) if len(met) > 3 else None,
            after=tuple(lines),
            numerical=numerical,
            hidden=hidden,
        )
        printed += not hidden
        names |= {end.at: name for _, end in group}
    return names


def _crossing(board: Board, equations: list[Row]) -> Expr:
    """Return the formula of the solution of two linear equations."""
    weights = Matrix(tuple(row[:2] for row in equations))
    return Mul((Call("inv", (weights,)), vector(board.work(neg(row[2])) for row in equations)))


def _along_line(
    board: Board, suffixes: list[str], rows: list[Row], face: Pair, rivals: list[int], axis: int
) -> dict[str, Any]:
    """Return an edge's working, which solves its line for one coordinate and compares the functions along the other."""
    (a, b), (free, other) = face, (f"x{axis + 1}", f"x{2 - axis}")
    line = minus(board, rows[a], rows[b])
    solved = board.work(neg(div(function_of((line[axis], line[2]), [free]), line[1 - axis])), "collected")

    def along(k: int) -> Expr:
        return board.work(substitute(board[f"g_{suffixes[k]}"], {other: solved}), "collected")

    leads = tuple(Relation((along(a), along(k)), (">=",)) for k in rivals)
    own, others = indexed("g", suffixes[a]), r",\ ".join(indexed("g", suffixes[k]) for k in rivals)
    equation = latex(Relation((Name(other), solved), ("=",)))
    return {
        "formula": logic_of("and", leads),
        "definition": rf"{own} \ge {others}",
        "reason": phrase("machines.edge", line=indexed("H", suffixes[a], suffixes[b]), solved=equation),
    }


def _solved(model: ClassModel, first: str, second: str) -> str:
    """Return the formula of the point where two of a student's own lines cross."""
    (a, b, c), (p, q, r) = coefficients_of(model, first), coefficients_of(model, second)
    return f"-inv([[{a}, {b}], [{p}, {q}]])*[{c}, {r}]"


def _edge(
    board: Board, first: str, second: str, ends: list[str], axis: int, working: dict[str, Any]
) -> tuple[Phrase, Phrase | str]:
    """Write the range of one coordinate along the edge, and describe it. An end is a vertex's name, or empty."""
    x, unit = Name(f"x{axis + 1}"), ("[1, 0]", "[0, 1]")[axis]
    start, stop = (as_matrix(board[end]).entries[axis] if end else None for end in ends)
    if start and stop:
        result = Relation((start, x, stop), ("<=", "<="))
    elif bound := start or stop:
        result = Relation((x, bound), (">=" if start else "<=",))
    else:
        result = Relation((Neg(INF), x, INF), ("<", "<"))
    low, high = (f"transpose({unit})*{end}" if end else "" for end in ends)
    real, equation = [end for end in ends if end], f"H_{first}_{second}"
    board.add(
        f"edge_{first}_{second}",
        indexed("E", first, second),
        working.pop("formula", result),
        result=result,
        **working,
        kind="region",
        routes=[" <= ".join(filter(None, (low, x.id, high)))] if real else (),
        after=(equation, *real),
        numerical=board.steps["g_1"].numerical,
        hidden=True,
    )
    labels = dict(zip(("a", "b"), (board.steps[end].label for end in real), strict=False))
    shape = phrase(f"machines.{('whole-line', 'ray', 'segment')[len(real)]}", **labels)
    return shape, maths(latex(result)) if real and not board.steps["g_1"].numerical else ""
