"""The tree with the fewest tests on average, by Huffman's merging of the priors."""

from collections import Counter, defaultdict, deque
from fractions import Fraction
from math import fsum, log2
from operator import le, lt
from typing import NamedTuple

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.errors import InputError
from symbayes.formula.affine import rational
from symbayes.formula.arithmetic import add, mul, neg
from symbayes.formula.tree import Add, Call, Expr, Group, Name, Num, decimal, number, walk
from symbayes.subjects.common.derive.tree_diagram import DRAWN_LEAVES, draw_tree, leaves
from symbayes.subjects.common.notation import listed, omega
from symbayes.subjects.trees.check.designs import check_huffman
from symbayes.subjects.trees.derive.shape import LISTED_CLASSES, brief, class_set, write_tests, write_tree
from symbayes.subjects.trees.records import Model
from symbayes.wording import maths, phrase

# Only priors that span 25 powers of ten or more make a tree this deep.
MAX_DEPTH = 120


class Branch(NamedTuple):
    weight: Fraction
    step: str  # that holds its probability
    tree: Expr
    depth: int = 0


Merge = tuple[Branch, Branch, Branch]  # the likelier, the less likely, and the two as one


def _join(first: Branch, second: Branch, level: int) -> Merge:
    tree, depth = Group("()", (first.tree, second.tree)), max(first.depth, second.depth) + 1
    if depth > MAX_DEPTH:
        raise InputError(phrase("models.deep-tree", limit=MAX_DEPTH), "class.prior")
    return first, second, Branch(first.weight + second.weight, f"merge_{level}", tree, depth)


def _merges(rising: list[Branch], older_first: bool = True) -> list[Merge]:
    """Merge the two least likely nodes until one is left.

    Merged nodes come out in rising order too, so two queues do the sorting. ``older_first`` settles their ties.
    """
    classes, merged, found = deque(rising), deque[Branch](), list[Merge]()
    precedes = le if older_first else lt

    def least() -> Branch:
        take_class = classes and (not merged or precedes(classes[0].weight, merged[0].weight))
        return (classes if take_class else merged).popleft()

    for level in range(1, len(rising)):
        second = least()
        found.append(_join(least(), second, level))
        merged.append(found[-1][2])
    return found


def _mark_ties(board: Board, rising: list[Branch]) -> None:
    """Mark the depths that differ between equally good trees. The two ways of settling ties give the extremes."""
    weights = {int(rational(branch.tree)): branch.weight for branch in rising}
    depths = defaultdict(set)
    for tree in (board["tree"], _merges(rising, older_first=False)[-1][2].tree):
        for i, depth in leaves(tree):
            depths[weights[i]].add(depth)
    board.amend((f"depth_{i}" for i, weight in weights.items() if len(depths[weight]) > 1), tied=True)


def _huffman(board: Board, model: Model) -> None:
    board.section = phrase("trees.merging")
    classes = (Branch(rational(board[f"prior_{i}"]), f"prior_{i}", number(i)) for i in reversed(model.numbers))
    rising = sorted(classes, key=lambda branch: branch.weight)
    merges, few = _merges(rising), len(model.classes) <= LISTED_CLASSES
    for level, (first, second, both) in enumerate(merges, 1):
        total = add((board[first.step], board[second.step]))
        board.add(
            both.step,
            f"q_{{{level}}}",
            Add((Name(first.step), Name(second.step))),
            result=total if isinstance(total, Num) else None,
            reason=phrase("trees.huffman") if level == 1 else None,
            range="probability",
            hidden=not few,
        )
    steps = [both.step for _, _, both in merges]
    table = _levels(board, rising, merges) if few else None
    write_tree(board, merges[-1][2].tree, phrase("trees.huffman-tree"), table, steps)
    board.amend(["tree"], priors=tuple(board.steps[f"prior_{i}"].result for i in model.numbers))
    board.section = phrase("trees.speed")
    write_tests(board, model)
    _bounds(board, model)
    if not few:
        board.remark("expected_tests", phrase("trees.large-huffman", count=len(rising), depth=merges[-1][2].depth))
    else:
        board.route("expected_tests", " + ".join(steps))
        _mistakes(board, rising)
        _mark_ties(board, rising)
    if len(model.classes) <= DRAWN_LEAVES:
        weights = {both.tree: brief(board[both.step]) for _, _, both in merges}
        labels = [weights.get(node) or omega(leaves(node)[0][0]) for node in walk(board["tree"])]
        draw_tree(board, labels, phrase("trees.huffman-figure"))


def _levels(board: Board, rising: list[Branch], merges: list[Merge]) -> Table:
    rows, left = [], rising[::-1]
    for level, (first, second, both) in enumerate(merges, 1):
        joined = (class_set(sorted(i for i, _ in leaves(branch.tree))) for branch in (first, second))
        values = r",\ ".join(brief(board[branch.step]) for branch in left)
        rows.append((str(level), maths(values), maths(" + ".join(joined)), maths(brief(board[both.step]))))
        left = sorted([both, *left[:-2]], key=lambda branch: -branch.weight)
    head = tuple(phrase(f"trees.{word}") for word in ("level", "sorted", "merged", "sum"))
    return Table(phrase("trees.levels"), head, tuple(rows), before=True)


def _bounds(board: Board, model: Model) -> None:
    """Write the entropy, which no tree can beat, and the number of tests in a balanced tree."""
    count, alike = len(model.classes), Counter(pattern.prior for pattern in model.classes)
    if numerical := len(alike) > LISTED_CLASSES:
        shares = [float(rational(prior)) for prior in alike.elements()]
        entropy: Expr = decimal(-fsum(share * log2(share) for share in shares))
    else:
        entropy = add(neg(mul((number(times), prior, _log2(prior)))) for prior, times in alike.items())
    board.add(
        "entropy",
        "H",
        f"-({listed('prior_{i}*log2(prior_{i})', model, ' + ')})" if count <= LISTED_CLASSES else entropy,
        result=entropy,
        definition=rf"-\sum_i P({omega('i')})\log_2 P({omega('i')})",
        reason=phrase("trees.entropy"),
        range="positive",
        numerical=numerical,
    )
    tests, reason = number((count - 1).bit_length()), phrase("trees.balanced", count=count)
    board.add("balanced_tests", r"l_{\max}", f"ceil(log2({count}))", result=tests, reason=reason, range="positive")


def _log2(prior: Expr) -> Expr:
    if isinstance(prior, Num) and prior.value.numerator == 1 and prior.value.denominator.bit_count() == 1:
        return number(1 - prior.value.denominator.bit_length())
    return Call("log2", (prior,))


def _mistakes(board: Board, rising: list[Branch]) -> None:
    count = len(rising)
    board.mistake("trees.entropy-in-nats", {"entropy": "entropy*ln(2)"})
    board.mistake("trees.entropy-for-tests", {"expected_tests": "entropy"})
    if count.bit_count() > 1:
        for formula in (f"log2({count})", f"floor(log2({count}))"):
            board.mistake("trees.not-rounded-up", {"balanced_tests": formula})
    if count > 3:
        # Left at the end of the list, the merged node is merged again at once.
        chain, formulas = rising[0], dict[str, str | Expr]()
        for level, branch in enumerate(rising[1:], 1):
            formulas[f"merge_{level}"] = f"{branch.step} + {chain.step}"
            chain = _join(branch, chain, level)[2]
        formulas |= {f"depth_{i}": number(depth) for i, depth in leaves(chain.tree)}
        del formulas["merge_1"], formulas[chain.step]
        board.mistake("trees.not-resorted", formulas | {"tree": chain.tree})


HUFFMAN = Stage(_huffman, check_huffman)
