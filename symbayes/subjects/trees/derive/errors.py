"""With densities: the chance of reaching each leaf, the tree's error, and the Bayes error beside it."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np
from msgspec.structs import replace

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.formula.arithmetic import add, mul, neg, sub
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.stored import Formula
from symbayes.formula.tree import INF, ONE, ZERO, Add, Call, Div, Expr, Mul, Name, Neg, names, number, product_of
from symbayes.numerics.boxes import box_chance
from symbayes.subjects.bayes.derive.line.errors import mass
from symbayes.subjects.bayes.derive.line.layout import END, START, Layout
from symbayes.subjects.bayes.derive.totals import Chance, Event, found, write_chances
from symbayes.subjects.bayes.model import for_least_error
from symbayes.subjects.common.algebra import COV, MEAN, worked
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, omega
from symbayes.subjects.solving import derive
from symbayes.subjects.trees.check.errors import check_comparison, check_errors
from symbayes.subjects.trees.derive.boxes import SHOWN_LEAVES, Side, has_boxes, leaves_of
from symbayes.subjects.trees.derive.shape import brief
from symbayes.subjects.trees.records import Model
from symbayes.wording import Phrase, maths, phrase

Box = dict[str, Side]
SHOWN_CHANCES = 16


def _on_line(layout: Layout, i: int, box: Box) -> Chance:
    low, high = (
        layout.cut(split.threshold) if split else end for split, end in zip(box["x"], (START, END), strict=True)
    )
    return Chance(mass(layout, i, [(low, high)]).formula)


def _of_normal(board: Board, i: int, box: Box) -> Chance | None:
    """Return a box's chance: a product of differences of Φ if its features are uncorrelated, and else a decimal."""
    places = [board.features.index(name) for name in box]
    mean, cov = as_matrix(board[f"mean_{i}"]).entries, as_matrix(board[f"cov_{i}"]).rows
    lows, highs = (
        [
            split and _standard(board, split.threshold, mean[k], cov[k][k])
            for k, split in zip(places, splits, strict=True)
        ]
        for splits in zip(*box.values(), strict=True)
    )
    if all(cov[k][m] == ZERO for k, m in combinations(places, 2)):
        factors = list(map(_between, lows, highs))
        return Chance(product_of(factors))
    if names(board[f"cov_{i}"]) or any(names(z) for z in lows + highs if z):
        return None
    low, high = (np.array([evaluate(z or far) for z in zs]) for zs, far in ((lows, Neg(INF)), (highs, INF)))
    block = rows_of(board[f"cov_{i}"])[np.ix_(places, places)]
    spread = np.sqrt(block.diagonal())
    return found(*box_chance(low, high, block / np.outer(spread, spread)))


def _standard(board: Board, limit: Expr, mean: Expr, variance: Expr) -> Expr:
    gap, spread = limit if mean == ZERO else Add((limit, neg(mean))), worked(board, Call("sqrt", (variance,)))
    return gap if spread == ONE else Div(gap, spread)


def _between(low: Expr | None, high: Expr | None) -> Expr:
    """Return the chance that a standard normal lies between the limits, from its smaller tails."""
    if low and (not high or (not names(low) and evaluate(low) > 0)):
        return sub(Call("Phi", (neg(low),)), Call("Phi", (neg(high),)) if high else ZERO)
    upper, lower = (Call("Phi", (z,)) if z else ZERO for z in (high, low))
    return sub(upper, lower)


def _normals(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.densities")
    for i, pattern in enumerate(model.classes, 1):
        hidden, reason = i > SHOWN_CLASSES, phrase("gaussians.normal") if i == 1 else None
        board.given(f"mean_{i}", f"{MEAN}_{{{i}}}", pattern.params["mean"], kind="vector", reason=reason, hidden=hidden)
        board.given(f"cov_{i}", f"{COV}_{{{i}}}", pattern.params["cov"], kind="matrix", hidden=hidden)


def _errors(board: Board, model: Model) -> None:
    if model.dimension > 1:
        _normals(board, model)
    if not has_boxes(model):
        return
    decision = for_least_error(model)
    chance: Callable[[int, Box], Chance | None]
    chance = partial(_of_normal, board) if model.dimension > 1 else partial(_on_line, Layout(board, decision))
    leaves = dict(enumerate(leaves_of(model), 1))
    boxes = {n: leaf.box for n, leaf in leaves.items()}
    chances = {(n, i): chance(i, box) if box else Chance(ZERO) for i in model.numbers for n, box in boxes.items()}
    if not all(chances.values()):
        return
    _write_leaves(board, model, {key: value for key, value in chances.items() if value})

    def error(event: Event) -> Chance:
        formula = add(Name(f"inside_{n}_{event.truth}") for n, leaf in leaves.items() if leaf.label != event.truth)
        return Chance(formula, _total(board, formula))

    write_chances(board, decision, error, phrase("trees.class-errors"))
    fits = len(leaves) <= SHOWN_LEAVES and len(model.classes) <= SHOWN_CLASSES
    if len(chances) > SHOWN_CHANCES and fits and not model.symbols:
        board.amend([f"error_{len(model.classes)}"], table=_table(board, model, len(leaves)))
    _expected_tests(board, model, {n: len(leaf.path) for n, leaf in leaves.items()})


def _expected_tests(board: Board, model: Model, depths: dict[int, int]) -> None:
    board.section = phrase("trees.speed")
    least = min(depths.values())

    def more(i: int) -> Expr:
        return add(mul((number(depth - least), Name(f"inside_{n}_{i}"))) for n, depth in depths.items())

    terms = [Mul((Name(f"prior_{i}"), more(i))) for i in model.numbers if max(depths.values()) > least]
    formula, reason = Add((number(least), *terms)) if terms else number(least), phrase("trees.deeper", least=least)
    board.add("expected_tests", r"\bar{l}", formula, result=_total(board, formula), reason=reason, range="positive")


def _total(board: Board, formula: Expr) -> Expr:
    """Work out a sum, as one decimal if it rests on decimals."""
    result = board.work(formula, "kept")
    if board.rests_on_decimal(Formula(formula)) and not names(result):
        return found(evaluate(result), 10).result or result
    return result


def _write_leaves(board: Board, model: Model, chances: dict[tuple[int, int], Chance]) -> None:
    board.section = phrase("trees.leaf-chances")
    givens = ("mean", "cov") if model.dimension > 1 else ("density",)
    x, exact = feature(model), not any(chance.numerical for chance in chances.values())
    reason = phrase(
        "trees.inside" if model.dimension == 1 else "trees.inside-product" if exact else "trees.inside-normal"
    )
    for (n, i), (formula, result, numerical) in chances.items():
        board.add(
            f"inside_{n}_{i}",
            rf"P(B_{{{n}}} \mid {omega(i)})",
            formula,
            result=result,
            definition=rf"\int_{{B_{{{n}}}}} p({x} \mid {omega(i)})\,d{x}",
            reason=reason if n == i == 1 else None,
            after=(f"box_{n}", *(f"{stem}_{i}" for stem in givens)),
            range="probability",
            numerical=numerical,
            hidden=len(chances) > SHOWN_CHANCES,
        )


def _table(board: Board, model: Model, count: int) -> Table:
    head: tuple[str | Phrase, ...] = ("", *(maths(omega(i)) for i in model.numbers))
    rows = tuple(
        (maths(f"B_{{{n}}}"), *(maths(brief(board[f"inside_{n}_{i}"])) for i in model.numbers))
        for n in range(1, count + 1)
    )
    return Table(phrase("trees.chances"), head, rows)


def _comparison(board: Board, model: Model) -> None:
    """Write the Bayes error beside the tree's. It comes, with its check, from a derivation of its own."""
    if "error" not in board or model.symbols:
        return
    best = derive(replace(for_least_error(model), at=None), ["error"])["error"]
    board.section = phrase("trees.beside-bayes")
    details = {"numerical": best.numerical, "remark": best.remark, "check": best.check}
    board.given("bayes_error", "P^*(e)", best.result.tree, reason=phrase("trees.bayes"), range="probability", **details)
    formula = Add((Name("error"), Neg(Name("bayes_error"))))
    board.add("excess_error", r"\Delta P(e)", formula, result=_total(board, formula), reason=phrase("trees.excess"))
    board.mistake("trees.bayes-for-tree", {"error": "bayes_error"})


ERRORS = Stage(_errors, check_errors)
COMPARISON = Stage(_comparison, check_comparison)
