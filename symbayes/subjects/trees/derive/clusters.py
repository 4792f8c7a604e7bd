"""The tree that parts the least alike classes nearest the root, by hierarchical clustering."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.affine import NOISE, rational
from symbayes.formula.arithmetic import add, div
from symbayes.formula.tree import Call, Div, Expr, Group, Name, Num, number, walk
from symbayes.subjects.common.derive.tree_diagram import draw_tree, leaves
from symbayes.subjects.common.linkage import Cluster, Join, Linkage, merges
from symbayes.subjects.common.notation import omega
from symbayes.subjects.trees.check.designs import check_clusters
from symbayes.subjects.trees.derive.separations import SHOWN_CENTRES, length, separation, write_separations
from symbayes.subjects.trees.derive.shape import brief, class_set, write_tests, write_tree
from symbayes.subjects.trees.records import Model
from symbayes.wording import maths, phrase

# Those that a student may take for the one that is asked for.
_LINKAGES: tuple[Linkage, ...] = ("single", "complete", "average")


def _level(board: Board, join: Join, linkage: Linkage, hidden: bool) -> tuple[str | Expr, Expr]:
    """Return the formula of the distance between two clusters, and its value."""
    steps = [separation(i, j) for i in join.first for j in join.second]
    if len(steps) == 1:
        return steps[0], board[steps[0]]
    if linkage == "centroid":
        gap = f"{_centre(join.first)} - {_centre(join.second)}"
        return f"norm({gap})", length(board, f"norm({gap})", hidden)
    if linkage == "average":
        mean = div(add(board[step] for step in steps), number(len(steps)))
        return Div(add(map(Name, steps)), number(len(steps))), mean if hidden else board.work(mean)
    pick = min if linkage == "single" else max
    return Call(pick.__name__, tuple(map(Name, steps))), pick((board[step] for step in steps), key=rational)


def _centre(cluster: Cluster) -> str:
    total = " + ".join(f"centre_{i}" for i in cluster)
    return f"({total})/{len(cluster)}" if len(cluster) > 1 else total


def _clusters(board: Board, model: Model) -> None:
    write_separations(board, model)
    board.section = phrase("trees.clustering")
    separations = {pair: rational(board[separation(*pair)]) for pair in combinations(model.numbers, 2)}
    joins, hidden = list(merges(separations, model.linkage)), len(model.classes) > SHOWN_CENTRES
    for k, join in enumerate(joins, 1):
        formula, result = _level(board, join, model.linkage, hidden)
        reason = phrase("trees.cluster", linkage=phrase(f"trees.{model.linkage}")) if k == 1 else None
        between = f"D({class_set(join.first)}, {class_set(join.second)})" if len(join.first + join.second) > 2 else ""
        details: dict[str, Any] = {"definition": "" if hidden else between, "reason": reason, "hidden": hidden}
        board.add(f"level_{k}", f"h_{{{k}}}", formula, result=result, range="nonnegative", **details)
        members = Group("{}", tuple(map(number, sorted(join.first + join.second))))
        board.given(f"cluster_{k}", f"C_{{{k}}}", members, kind="set", after=(f"level_{k}",), hidden=True)
    for k, (join, following) in enumerate(pairwise(joins), 1):
        if abs(following.level - join.level) <= NOISE * join.level:  # The two could be merged in either order.
            board.amend((f"cluster_{k}", f"cluster_{k + 1}"), tied=True)
    steps = [f"level_{k}" for k in range(1, len(joins) + 1)]
    write_tree(board, joins[-1].tree, phrase("trees.cluster-tree"), _table(board, joins), steps)
    if board.given("tied_merges", "t", number(sum(join.tied for join in joins)), hidden=True) != number(0):
        board.remark("tree", phrase("trees.tied-merges"))
        board.amend(["tree"], tied=True)
    levels = {join.tree: brief(board[step]) for join, step in zip(joins, steps, strict=True)}
    labels = [omega(int(node.value)) if isinstance(node, Num) else levels[node] for node in walk(board["tree"])]
    draw_tree(board, labels, phrase("trees.cluster-figure"))
    board.section = phrase("trees.speed")
    write_tests(board, model)
    if not hidden:
        for linkage in _LINKAGES:
            if linkage != model.linkage:
                _other_linkage(board, linkage, list(merges(separations, linkage)), joins)


def _table(board: Board, joins: Sequence[Join]) -> Table:
    def named(cluster: Cluster) -> str:
        if len(cluster) <= SHOWN_CENTRES:
            return class_set(cluster)
        return rf"\lbrace {cluster[0]}, {cluster[1]}, \ldots \rbrace"

    rows = tuple(
        (str(k), maths(f"{named(join.first)} + {named(join.second)}"), maths(brief(board[f"level_{k}"])))
        for k, join in enumerate(joins, 1)
    )
    head = tuple(phrase(f"trees.{word}") for word in ("level", "merged", "distance"))
    return Table(phrase("trees.levels"), head, rows, before=True)


def _other_linkage(board: Board, linkage: Linkage, joins: Sequence[Join], right: Sequence[Join]) -> None:
    """Add the mistake of using this linkage, wherever it gives something else."""
    formulas: dict[str, str | Expr] = {}
    for k, join in enumerate(joins, 1):
        formula, result = _level(board, join, linkage, hidden=False)
        if result != board[f"level_{k}"]:
            formulas[f"level_{k}"] = formula
    if {join.tree for join in joins} != {join.tree for join in right}:
        formulas |= {"tree": joins[-1].tree} | {f"depth_{i}": number(n) for i, n in leaves(joins[-1].tree)}
    if formulas:
        board.mistake("trees.other-linkage", formulas)


CLUSTERS = Stage(_clusters, check_clusters)
