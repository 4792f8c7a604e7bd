"""The diagram of a tree, which is nested round brackets of class numbers, as a student would type it."""

from collections.abc import Sequence

from symbayes.derivation.board import Board
from symbayes.derivation.figures import AnyMark, Figure, Line, Point, Text
from symbayes.formula.tree import Expr, Num, children
from symbayes.wording import Phrase

DRAWN_LEAVES = 16


def leaves(tree: Expr) -> list[tuple[int, int]]:
    """Return the class and the depth of each leaf, from left to right."""
    found, stack = [], [(tree, 0)]
    while stack:
        node, depth = stack.pop()
        if isinstance(node, Num):
            found.append((int(node.value), depth))
        else:
            stack += [(child, depth + 1) for child in reversed(children(node))]
    return found


def draw_tree(board: Board, labels: Sequence[str], caption: Phrase, branches: Sequence[str] = ()) -> None:
    """Draw the step ``tree``, with its leaves evenly spaced.

    ``labels`` are those of the nodes, each before its children. ``branches`` has, in the same order, the label of the
    branch that leads to each node.
    """
    found = leaves(board["tree"])
    if len(found) > DRAWN_LEAVES:
        return
    names, answers, places = iter(labels), iter(branches), iter(range(len(found)))
    strokes: list[AnyMark] = []
    nodes: list[AnyMark] = []

    def place(node: Expr, depth: int) -> tuple[Point, str]:
        label, answer = next(names), next(answers, "")
        below = [place(child, depth + 1) for child in children(node)]
        at = ((below[0][0][0] + below[-1][0][0]) / 2 if below else float(next(places)), float(-depth))
        for child, branch in below:
            # A branch with a label is broken where the label stands.
            start, middle, end = (_along(at, child, share) for share in (0.42, 0.56, 0.7))
            strokes.extend(
                (Line((at, start)), Line((end, child)), Text(middle, label=branch)) if branch else [Line((at, child))]
            )
        nodes.append(Text(at, framed=True, label=label, tone=int(node.value) if isinstance(node, Num) else 0))
        return at, answer

    place(board["tree"], 0)
    height = max(depth for _, depth in found)
    board.figures.append(
        Figure("tree", caption, "tree", (*strokes, *nodes), (-0.6, len(found) - 0.4), (-height - 0.4, 0.4))
    )


def _along(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])
