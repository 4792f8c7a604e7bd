"""A tree that the model gives: its size, and, where its nodes are sets of labels, its splits and overlaps."""

from collections import Counter

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.latex import latex
from symbayes.formula.tree import Group, number
from symbayes.subjects.common.derive.tree_diagram import draw_tree, leaves
from symbayes.subjects.trees.check.trees import check_shape
from symbayes.subjects.trees.derive.shape import class_set, nested, write_tests, write_tree
from symbayes.subjects.trees.records import Model
from symbayes.wording import Phrase, maths, phrase

SHOWN_NODES = 40
# Past this many leaves, the diagram has no room for the tests or the label sets, which are in the table.
MAX_FULL_LABELS = 8


def has_depths(model: Model) -> bool:
    """Return whether the priors alone give the number of tests: each class has one leaf, and no density."""
    return sum(not node.children for node in model.nodes) == len(model.classes) and model.families == {""}


def numbered_tests(model: Model) -> dict[int, int]:
    """Return the number of each test, by its node's place. They count from the root, each before those below it."""
    places = [place for place, node in enumerate(model.nodes) if node.test]
    return {place: n for n, place in enumerate(places, 1)}


def numbered_leaves(model: Model) -> dict[int, int]:
    """Return the number of each leaf, from left to right, by its node's place."""
    places = [place for place, node in enumerate(model.nodes) if not node.children]
    return {place: n for n, place in enumerate(places, 1)}


def _shape(board: Board, model: Model) -> None:
    board.section = phrase("trees.the-tree")
    tree, tests = nested(model.nodes), numbered_tests(model)
    found, labels = leaves(tree), _labels(model)
    write_tree(board, tree, phrase("trees.of-tests" if tests else "trees.of-labels"), table=_table(model, labels))
    sizes = {"leaf_count": ("L", len(found)), "height": ("h", max(depth for _, depth in found))}
    for name, (label, size) in sizes.items():
        reason = phrase("trees.size") if name == "leaf_count" else None
        board.given(name, label, number(size), reason=reason, after=("tree",))
    several = sorted(i for i, count in Counter(i for i, _ in found).items() if count > 1)
    board.given(
        "overlap",
        r"\mathcal{O}",
        Group("{}", tuple(map(number, several))),
        kind="set",
        reason=phrase("trees.overlap"),
        remark=phrase("trees.overlapping" if several else "trees.one-leaf-each") if not tests else None,
        after=("tree",),
        hidden=bool(tests) and not several,
    )
    if len(found) > MAX_FULL_LABELS:
        labels = [
            label.partition(r"\colon")[0] if tests or not node.children else r"\bullet"
            for label, node in zip(labels, model.nodes, strict=True)
        ]
    draw_tree(board, labels, phrase("trees.tests-figure" if tests else "trees.labels-figure"))
    if several:
        board.mistake("trees.one-leaf-per-class", {"leaf_count": number(len(model.classes))})
    if has_depths(model):
        board.section = phrase("trees.speed")
        write_tests(board, model)


def _labels(model: Model) -> list[str]:
    tests = numbered_tests(model)
    return [
        rf"t_{{{tests[place]}}}\colon {latex(node.test.relation)}" if node.test else class_set(node.labels)
        for place, node in enumerate(model.nodes)
    ]


def _table(model: Model, labels: list[str]) -> Table | None:
    tests, ends = numbered_tests(model), numbered_leaves(model)
    inner = [place for place, node in enumerate(model.nodes) if node.children]
    if len(inner) > SHOWN_NODES:
        return None
    if not tests:
        rows = [(labels[place], r",\ ".join(labels[child] for child in model.nodes[place].children)) for place in inner]
        head: tuple[Phrase, ...] = (phrase("trees.node"), phrase("trees.subsets"))
        return Table(phrase("trees.nodes"), head, tuple(tuple(map(maths, row)) for row in rows), before=True)
    branches = {place: maths(f"t_{{{n}}}") for place, n in tests.items()}
    branches |= {place: phrase("trees.leaf-of", n=n, label=labels[place]) for place, n in ends.items()}
    cells = ((maths(labels[place]), *(branches[child] for child in model.nodes[place].children)) for place in inner)
    head = tuple(phrase(f"trees.{word}") for word in ("test", "yes", "no"))
    return Table(phrase("trees.nodes"), head, tuple(cells), before=True)


SHAPE = Stage(_shape, check_shape)
