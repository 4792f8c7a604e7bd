"""The path of the observation down a binary tree of tests."""

from collections.abc import Callable, Mapping
from itertools import pairwise

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.choices import holds, order
from symbayes.formula.latex import latex
from symbayes.formula.tree import Call, Expr, Relation, names, number, substitute, vector
from symbayes.subjects.bayes.derive.observation import observe
from symbayes.subjects.trees.check.trees import check_path
from symbayes.subjects.trees.derive.boxes import entries, has_numbers
from symbayes.subjects.trees.derive.given import numbered_leaves, numbered_tests
from symbayes.subjects.trees.records import Model, Split
from symbayes.wording import maths, phrase


def _path(model: Model, answer: Callable[[Split], bool]) -> list[int]:
    """Return the places of the nodes that are visited, the leaf last."""
    path = [0]
    while test := (node := model.nodes[path[-1]]).test:
        path.append(node.children[0 if answer(test) else 1])
    return path


def _outcome(model: Model, path: list[int]) -> dict[str, Expr]:
    tests = numbered_tests(model)
    return {
        "path": vector(number(tests[place]) for place in path[:-1]),
        "path_length": number(len(path) - 1),
        "leaf": number(numbered_leaves(model)[path[-1]]),
        "decision": number(model.nodes[path[-1]].labels[0]),
    }


def _follow(board: Board, model: Model) -> None:
    observe(board, model)
    point = entries(model)
    if not has_numbers(model) or names(board["observation"]):
        cases = _cases(model, point, 0)
        board.add(
            "decision",
            r"\hat\omega",
            cases,
            "kept",
            kind="class",
            reason=phrase("trees.follow"),
            after=("tree",),
            boxed=True,
        )
        return

    def answer(test: Split) -> bool:
        return holds(substitute(test.relation, point))

    def on_threshold(test: Split) -> bool:
        return order(point[test.feature], test.threshold) == 0

    path = _path(model, answer)
    right, after = _outcome(model, path), ("tree", "observation")
    table = _table(model, path, point)
    details = {"kind": "vector", "reason": phrase("trees.follow"), "table": table, "after": after, "hidden": True}
    board.given("path", r"\mathbf{t}", right["path"], **details)
    board.given("path_length", "l", right["path_length"], reason=phrase("trees.path-length"), after=("path",))
    board.given("leaf", "n", right["leaf"], after=("path",), hidden=True)
    reason = phrase("trees.leaf-class", n=latex(right["leaf"]))
    board.given("decision", r"\hat\omega", right["decision"], kind="class", reason=reason, after=("leaf",), boxed=True)
    board.mistake("trees.branches-swapped", _outcome(model, _path(model, lambda test: not answer(test))))
    if (other := _path(model, lambda test: answer(test) != on_threshold(test))) != path:
        board.mistake("trees.on-threshold", _outcome(model, other))


def _cases(model: Model, point: Mapping[str, Expr], here: int) -> Expr:
    node = model.nodes[here]
    if node.test is None:
        return number(node.labels[0])
    return Call("cases", (substitute(node.test.relation, point), *(_cases(model, point, n) for n in node.children)))


def _table(model: Model, path: list[int], point: Mapping[str, Expr]) -> Table:
    tests, rows = numbered_tests(model), []
    for place, following in pairwise(path):
        node = model.nodes[place]
        assert node.test
        value = Relation((node.test.relation.sides[0], point[node.test.feature]), ("=",))
        answer = phrase("trees.yes" if following == node.children[0] else "trees.no")
        rows.append((maths(f"t_{{{tests[place]}}}"), maths(latex(node.test.relation)), maths(latex(value)), answer))
    head = tuple(phrase(f"trees.{word}") for word in ("node", "test", "value", "answer"))
    return Table(phrase("trees.path"), head, tuple(rows), before=True, alone=True)


PATH = Stage(_follow, check_path)
