"""The grown tree: its leaves, its error on the cases, and its decision at the observation."""

from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table
from symbayes.errors import InputError
from symbayes.formula.tree import Call, Div, Expr, Group, Name, Relation, number
from symbayes.subjects.common.derive.tree_diagram import DRAWN_LEAVES, draw_tree, leaves
from symbayes.subjects.common.notation import omega
from symbayes.subjects.growing.derive.gains import PRINTED_NODES, branch_label, path_label
from symbayes.subjects.growing.derive.growth import Node, Test, grow
from symbayes.subjects.growing.model import Model
from symbayes.wording import maths, phrase

LISTED_LEAVES = 40
# The tree is grown from each of the other roots too, for follow-through, while cases × features² is at most this.
MAX_FOLLOWED = 1500


def _nested(node: Node) -> Expr:
    return Group("()", tuple(map(_nested, node.children))) if node.children else number(node.label)


def _visited(model: Model, root: Node) -> tuple[list[Node], list[tuple[Test, int]]]:
    """Return the nodes that the observation passes through, and the branches that it takes."""
    nodes, path = [root], []
    while model.case and (test := nodes[-1].test):
        path.append((test, test.branch(model.case)))
        nodes.append(nodes[-1].children[path[-1][1]])
    return nodes, path


def _results(model: Model, root: Node) -> dict[str, Expr]:
    tree = _nested(root)
    wrong = sum(sum(node.counts) - max(node.counts) for node, _ in root.walk() if not node.test)
    return {
        "tree": tree,
        "leaf_count": number(len(leaves(tree))),
        "height": number(max(depth for _, depth in leaves(tree))),
        "training_error": Div(number(wrong), number(sum(root.counts))),
        "decision": number(_visited(model, root)[0][-1].label),
    }


def _from_other_roots(model: Model, root: Node) -> dict[int, dict[str, Expr]]:
    others = {}
    for offer in root.offers if len(model.cases.rows) * len(root.offers) ** 2 <= MAX_FOLLOWED else ():
        try:
            others[offer.best.feature.number] = _results(model, grow(model, offer.best.feature.number))
        except InputError:
            continue  # That tree is too deep, or tests a feature that the observation lacks.
    return {k: found for k, found in others.items() if len(leaves(found["tree"])) <= DRAWN_LEAVES}


def write_tree(board: Board, model: Model, root: Node, choices: tuple[str, ...]) -> None:
    board.section = phrase("trees.the-tree")
    results, others, nodes = _results(model, root), _from_other_roots(model, root), list(root.walk())
    ends = [(node, path) for node, path in nodes if not node.test]

    def add(name: str, label: str, tied: bool, **details: Any) -> None:
        """Each result is a formula in the root's feature, so that a student's own root is followed."""
        ways = [
            part
            for k, found in others.items()
            if found[name] != results[name]
            for part in (Relation((Name("root"), number(k)), ("=",)), found[name])
        ]
        formula = Call("cases", (*ways, results[name])) if ways else results[name]
        written = results[name] if name == "training_error" else RESULT
        board.add(name, label, formula, "kept", written=written, tied=tied, **{"after": ("tree",), **details})

    rows = tuple(
        (maths(path_label(path)), ", ".join(map(str, node.counts)), maths(omega(node.label))) for node, path in ends
    )
    head = tuple(phrase(f"growing.{word}") for word in ("path", "cases", "class"))
    short, shape_tied = len(ends) <= LISTED_LEAVES, any(node.test_tied for node, _ in nodes)
    notes = [
        phrase("growing.later-nodes") if len(nodes) - len(ends) > PRINTED_NODES else "",
        phrase("growing.depth-reached", depth=model.depth) if model.depth else "",
        phrase("growing.empty-branch") if not all(sum(node.counts) for node, _ in ends) else "",
        phrase("growing.leaf-tie") if any(node.label_tied for node, _ in ends) else "",
    ]
    reason = phrase("growing.leaves", **dict(zip("abcd", notes, strict=True)))
    table = Table(phrase("growing.rules"), head, rows, before=True) if short else None
    tied = any(node.is_arbitrary for node, _ in nodes)
    add("tree", "T", tied, kind="tree", reason=reason, table=table, after=choices, boxed=True, hidden=not short)
    add("leaf_count", "L", shape_tied, reason=phrase("trees.size" if short else "growing.large"), boxed=not short)
    add("height", "h", shape_tied, boxed=not short)
    cut_short = shape_tied and model.depth is not None
    add("training_error", r"\hat{P}(e)", cut_short, reason=phrase("growing.training-error"), range="probability")
    labels = [node.test.feature.label if node.test else omega(node.label) for node, _ in nodes]
    branches = [branch_label(*path[-1], whole=False) if path else "" for _, path in nodes]
    draw_tree(board, labels, phrase("growing.figure"), branches)
    if model.case:
        visited, path = _visited(model, root)
        board.section, reason = phrase("observation.decision"), phrase("growing.walk", where=path_label(path))
        tied = any(node.is_arbitrary for node in visited)
        add("decision", r"\hat\omega", tied, kind="class", reason=reason, boxed=True)
