"""What all trees share: their priors, and the depths of their leaves.

A tree is nested round brackets of class numbers, as a student would type it.
"""

from collections.abc import Sequence

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.arithmetic import add, mul
from symbayes.formula.latex import latex, number_latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Group, Num, number
from symbayes.subjects.bayes.check.observation import check_priors
from symbayes.subjects.bayes.derive.observation import write_priors
from symbayes.subjects.common.derive.tree_diagram import leaves
from symbayes.subjects.common.notation import listed, omega
from symbayes.subjects.trees.records import Model, Node
from symbayes.wording import Phrase, maths, phrase

LISTED_CLASSES = 12
WRITTEN_LEAVES = 48


def _priors(board: Board, model: Model) -> None:
    write_priors(board, model)
    board.amend((f"prior_{i}" for i in model.numbers[LISTED_CLASSES:]), hidden=True)
    if (count := len(model.classes) - LISTED_CLASSES) > 0:
        board.remark(f"prior_{LISTED_CLASSES}", phrase("machines.others-alike", count=count))


def nested(nodes: Sequence[Node], here: int = 0) -> Expr:
    below = tuple(nested(nodes, child) for child in nodes[here].children)
    return Group("()", below) if below else number(nodes[here].labels[0])


def class_set(labels: Sequence[int]) -> str:
    """Return the LaTeX of one class, or of a set of classes."""
    return omega(labels[0]) if len(labels) == 1 else rf"\lbrace {', '.join(map(str, labels))} \rbrace"


def brief(value: Expr) -> str:
    """Return a value as LaTeX that fits a cell or a node."""
    short = isinstance(value, Num) and len(plain(value)) <= 7
    return latex(value) if short else number_latex(f"{evaluate(value):.4g}")


def write_tree(board: Board, tree: Expr, reason: Phrase, table: Table | None, after: Sequence[str] = ()) -> None:
    hidden = len(leaves(tree)) > WRITTEN_LEAVES
    board.given("tree", "T", tree, kind="tree", reason=reason, after=tuple(after), table=table, hidden=hidden)


def write_tests(board: Board, model: Model) -> None:
    """Write the depth of each class's one leaf, and the expected number of tests."""
    depths, few = dict(leaves(board["tree"])), len(model.classes) <= LISTED_CLASSES
    for i in model.numbers:
        alone = ", ".join(str(int(i == j)) for j in model.numbers) if few else ""
        board.given(
            f"depth_{i}",
            f"l_{{{i}}}",
            number(depths[i]),
            routes=[f"tests(tree, [{alone}])"] if few else (),
            reason=phrase("trees.depths") if i == 1 else None,
            after=("tree",),
            range="positive",
            hidden=not few,
        )
    result = board.work(add(mul((board[f"prior_{i}"], number(depths[i]))) for i in model.numbers))
    board.add(
        "expected_tests",
        r"\bar{l}",
        listed("prior_{i}*depth_{i}", model, " + ") if few else result,
        result=result,
        routes=[f"tests(tree, [{listed('prior_{i}', model)}])"] if few else (),
        definition=rf"\sum_i P({omega('i')})\,l_i",
        reason=phrase("trees.expected-tests"),
        table=None if few else _by_depth(board, depths),
        range="positive",
        boxed=True,
    )
    if few and len({pattern.prior for pattern in model.classes}) > 1:
        board.mistake(
            "trees.depths-unweighted", {"expected_tests": f"({listed('depth_{i}', model, ' + ')})/{len(depths)}"}
        )


def _by_depth(board: Board, depths: dict[int, int]) -> Table:
    levels: dict[int, list[Expr]] = {depth: [] for depth in sorted(set(depths.values()))}
    for i, depth in depths.items():
        levels[depth].append(board[f"prior_{i}"])
    rows = tuple((str(depth), str(len(priors)), maths(brief(add(priors)))) for depth, priors in levels.items())
    return Table(phrase("trees.by-depth"), tuple(map(phrase, ("trees.tests", "trees.classes", "trees.share"))), rows)


TREE_PRIORS = Stage(_priors, check_priors)
