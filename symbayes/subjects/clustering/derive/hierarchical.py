"""Hierarchical clustering of samples, from the table of their distances."""

from itertools import combinations

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table, result_of
from symbayes.formula.affine import NOISE, rational
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Group, Matrix, number, vector
from symbayes.subjects.clustering.figures import draw_dendrogram
from symbayes.subjects.clustering.model import Hierarchy
from symbayes.subjects.common.linkage import Cluster, Join, Linkage, merges
from symbayes.subjects.common.notation import vector_text
from symbayes.subjects.common.samples import SHOWN_SAMPLES, distance, write_samples
from symbayes.wording import maths, phrase

_CONFUSED: tuple[Linkage, ...] = ("single", "complete", "average")


def merge(board: Board, model: Hierarchy) -> None:
    board.section = phrase("clustering.data")
    samples = write_samples(board, model.samples, phrase("clustering.samples"))
    hidden, size = len(samples) > SHOWN_SAMPLES, model.samples.shape[1]
    formula, reason = _distances(samples, model.distance, size), phrase(f"clustering.{model.distance}")
    board.add("distances", r"\mathbf{D}", formula, written=RESULT, reason=reason, hidden=hidden)
    found = as_matrix(board["distances"])
    apart = {(i + 1, j + 1): rational(found.rows[i][j]) for i, j in combinations(range(len(samples)), 2)}
    joins = list(merges(apart, model.linkage))
    board.section = phrase("clustering.merging")
    _levels(board, model, joins, hidden)
    _clusters(board, joins)
    _cut(board, model, joins)
    draw_dendrogram(board, joins)
    if hidden:
        return
    for other in _CONFUSED:
        if other != model.linkage:
            wrong = list(merges(apart, other))
            levels = {f"level_{k}": _level(join, other) for k, join in enumerate(wrong, 1) if k > 1}
            board.mistake("clustering.other-linkage", {**levels, "assignment": _labels(wrong, model.clusters)})
    if size > 1:
        other_metric = "manhattan" if model.distance == "euclidean" else "euclidean"
        board.mistake("clustering.other-distance", {"distances": _distances(samples, other_metric, size)})


def _distances(samples: list[str], metric: str, size: int) -> str:
    rows = (", ".join(distance(metric, a, b, size) if a != b else "0" for b in samples) for a in samples)
    return f"[[{'], ['.join(rows)}]]"


def _level(join: Join, linkage: Linkage) -> str:
    """Return the distance between the two clusters that merge."""
    entries = [f"entry(distances, {i}, {j})" for i in join.first for j in join.second]
    if len(entries) == 1:
        return entries[0]
    if linkage == "centroid":
        first, second = (f"({' + '.join(f'sample_{i}' for i in own)})/{len(own)}" for own in (join.first, join.second))
        return f"norm({first} - {second})"
    if linkage == "average":
        return f"({' + '.join(entries)})/{len(entries)}"
    return f"{'min' if linkage == 'single' else 'max'}({', '.join(entries)})"


def _members(cluster: Cluster) -> Group:
    return Group("{}", tuple(map(number, sorted(cluster))))


def _levels(board: Board, model: Hierarchy, joins: list[Join], hidden: bool) -> None:
    tied = False
    for k, join in enumerate(joins, 1):
        # Under single linkage a tie changes the order of the merges, but none of their levels.
        tied |= join.tied and model.linkage != "single"
        formula = _level(join, model.linkage)
        board.add(f"level_{k}", f"h_{{{k}}}", formula, range="nonnegative", tied=tied, hidden=True)
    rows = tuple(
        (str(k), maths(" + ".join(map(_listed, (join.first, join.second)))), result_of(f"level_{k}"))
        for k, join in enumerate(joins, 1)
    )
    head = (phrase("clustering.merge"), phrase("clustering.merged"), maths("h"))
    levels = vector_text(f"level_{k}" for k in range(1, len(joins) + 1))
    board.add(
        "levels",
        r"\mathbf{h}",
        levels,
        kind="vector" if len(joins) > 1 else "number",
        written=RESULT,
        reason=phrase("clustering.linkage", linkage=phrase(f"clustering.{model.linkage}")),
        table=None if hidden else Table(phrase("clustering.merges"), head, rows, before=True),
        tied=tied,
        boxed=True,
    )


def _clusters(board: Board, joins: list[Join]) -> None:
    """Write the cluster that each merge makes. Two merges at one level could be made in either order."""
    for k, join in enumerate(joins, 1):
        level_tie = any(other is not join and _level_with(join, other) for other in joins)
        tied, members = level_tie or board.steps[f"level_{k}"].tied, _members(join.first + join.second)
        board.given(f"cluster_{k}", f"C_{{{k}}}", members, kind="set", after=("levels",), tied=tied, hidden=True)


def _level_with(join: Join, other: Join) -> bool:
    return abs(other.level - join.level) <= NOISE * join.level


def _listed(cluster: Cluster) -> str:
    return rf"\lbrace {', '.join(map(str, cluster))} \rbrace"


def _labels(joins: list[Join], clusters: int) -> Matrix:
    """Return each sample's cluster when so many are left. Clusters are numbered by their first samples."""
    leader = list(range(1, len(joins) + 2))
    for join in joins[: len(leader) - clusters]:
        for i in join.first + join.second:
            leader[i - 1] = min(join.first + join.second)
    return vector(number(sorted(set(leader)).index(first) + 1) for first in leader)


def _cut(board: Board, model: Hierarchy, joins: list[Join]) -> None:
    made = len(joins) + 1 - model.clusters
    level_tie = 0 < made < len(joins) and _level_with(joins[made], joins[made - 1])
    board.given(
        "assignment",
        r"\mathbf{c}",
        _labels(joins, model.clusters),
        kind="partition",
        after=("levels",),
        reason=phrase("clustering.cut", clusters=model.clusters),
        tied=level_tie or (made > 0 and board.steps[f"level_{made}"].tied),
        boxed=True,
    )
