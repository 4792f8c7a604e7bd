"""The clusters in the plane with the paths of their centres, and the dendrogram."""

from itertools import pairwise

from symbayes.derivation.board import Board
from symbayes.derivation.checking import floats, rows_of
from symbayes.derivation.figures import AnyMark, Arrow, Dots, Line
from symbayes.derivation.rounds import in_round
from symbayes.formula.tree import Num, walk
from symbayes.subjects.clustering.model import KMeans
from symbayes.subjects.common.figures import class_dots, draw_chart, draw_plane, in_plane
from symbayes.subjects.common.linkage import Cluster, Join
from symbayes.subjects.common.samples import SHOWN_SAMPLES


def draw_clusters(board: Board, model: KMeans, rounds: int) -> None:
    if model.samples.shape[1] != 2:
        return
    samples, labels = rows_of(model.samples), floats(board["assignment"])
    marks: list[AnyMark] = []
    for j in range(1, len(model.centres.rows) + 1):
        steps = [f"start_{j}", *(in_round(f"centre_{j}", k) for k in range(1, rounds + 1))]
        path = in_plane([floats(board[step]) for step in steps])
        marks += [Arrow(start, end, "dashed", tone=j) for start, end in pairwise(path) if start != end]
        marks += [class_dots(samples[labels == j], j), Dots(path[-1:], "cross", label=rf"\mathbf{{m}}_{{{j}}}", tone=j)]
    draw_plane(board, "clusters", "clustering.figure", "assignment", marks, samples, rows_of(model.centres))


def draw_dendrogram(board: Board, joins: list[Join]) -> None:
    leaves = [int(node.value) for node in walk(joins[-1].tree) if isinstance(node, Num)]
    if len(leaves) > 2 * SHOWN_SAMPLES:
        return
    tops: dict[Cluster, tuple[float, float]] = {(i,): (place, 0.0) for place, i in enumerate(leaves, 1)}
    marks = []
    for k, join in enumerate(joins, 1):
        left, right, level = tops[join.first], tops[join.second], float(floats(board[f"level_{k}"]))
        marks.append(Line((left, (left[0], level), (right[0], level), right)))
        tops[tuple(sorted(join.first + join.second))] = (left[0] + right[0]) / 2, level
    top = max(level for _, level in tops.values())
    draw_chart(board, "dendrogram", "clustering.dendrogram", "levels", marks, leaves, ("", "h"), top)
