"""Mistakes in one dimension that come to misreading a parameter, a prior or the losses, wherever it is used."""

from collections.abc import Iterable, Mapping

from symbayes.derivation.board import Board
from symbayes.formula.arithmetic import add, div
from symbayes.formula.parse import parse
from symbayes.formula.tree import ONE, ZERO, Expr, Group, names, number, substitute
from symbayes.models.densities import components
from symbayes.subjects.bayes.derive.criteria.losses import misread
from symbayes.subjects.bayes.derive.line.decision_intervals import by_losses, winners
from symbayes.subjects.bayes.derive.line.layout import END, START, Cut, Layout
from symbayes.subjects.bayes.derive.line.pieces import kind, own
from symbayes.subjects.bayes.derive.line.thresholds import Partition, changes
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES

_RULE_STEPS = ("g_", "threshold_", "quadratic_", "linear_", "constant_")


def _own(text: str, i: int) -> Expr:
    tree = parse(text)
    return own(tree, frozenset(names(tree)), i)


def _normals(model: Model) -> list[int]:
    return [i for i, pattern in enumerate(model.classes, 1) if kind(pattern) == "normal"]


def _misread(board: Board, code: str, steps: tuple[str, ...], classes: Iterable[int], wrong: Mapping[str, str]) -> None:
    """In the steps whose names start like ``steps``, put the ``wrong`` formulas for those parameters."""
    swaps = {f"{key}_{i}": _own(text, i) for i in classes for key, text in wrong.items()}
    touched = (s for s in board.steps.values() if s.name.startswith(steps) and not s.formula.names.isdisjoint(swaps))
    if formulas := {step.name: substitute(step.formula.tree, swaps) for step in touched}:
        board.mistake(code, formulas)


def spread_slips(board: Board, model: Model) -> None:
    """Note the mistakes that confuse σ and σ², in some places or in all."""
    classes = [i for i in _normals(model) if board[f"variance_{i}"] != ONE]
    for code, wrong in (
        ("slips.sigma-for-variance", {"variance": "sd", "sd": "sd"}),
        ("slips.sigma-for-variance", {"variance": "sqrt(variance)"}),
        ("line.variance-for-sigma", {"sd": "variance"}),
        ("line.variance-for-sigma", {"variance": "variance^2"}),
    ):
        if classes:
            board.mistake(code, {f"{key}_{i}": _own(text, i) for i in classes for key, text in wrong.items()})


def density_slips(board: Board, model: Model) -> None:
    _misread(board, "slips.half-lost", ("density_", "likelihood_"), _normals(model), {"variance": "variance/2"})


def loss_slips(layout: Layout) -> None:
    """Note the regions that each misread loss matrix gives."""
    model = layout.model
    if model.symbols or len(model.classes) > SHOWN_CLASSES:
        return
    for code, loss in misread(model).items():
        cuts, actions = changes(layout, winners(layout, by_losses(layout, loss), layout.support, closed=False))
        partition = Partition([START, *(Cut(cut.value, cut.value) for cut in cuts), END], actions)
        formulas = {f"region_{i}": partition.region(i) for i in model.actions}
        layout.board.mistake(code, {"thresholds": Group("{}", tuple(cut.value for cut in cuts)), **formulas})


def rule_slips(board: Board, model: Model, logs: bool) -> None:
    """Note the mistakes in the discriminants and thresholds. ``logs`` says whether the g_i are logarithms."""
    normals = _normals(model)
    uneven = model.least_error and len({board[f"prior_{i}"] for i in model.numbers}) > 1
    spreads = len(normals) < len(model.classes) or len({board[f"variance_{i}"] for i in normals}) > 1
    if uneven:
        _misread(board, "observation.priors-ignored", _RULE_STEPS, model.numbers, {"prior": "1"})
    if not logs:
        return
    if uneven:
        _misread(board, "slips.prior-term-sign", _RULE_STEPS, model.numbers, {"prior": "1/prior"})
        _misread(board, "slips.prior-for-log-prior", _RULE_STEPS, model.numbers, {"prior": "exp(prior)"})
    if len(normals) == len(model.classes) and (uneven or spreads):
        in_tens = {"prior": "exp(log10(prior))", "sd": "exp(log10(sd))"}
        _misread(board, "slips.log10-for-ln", _RULE_STEPS, normals, in_tens)
    if spreads and not model.symbols:
        _misread(board, "slips.log-det-dropped", _RULE_STEPS, normals, {"sd": "1"})
        _misread(board, "slips.log-det-sign", _RULE_STEPS, normals, {"sd": "1/sd"})
    if uneven or spreads:
        _misread(board, "slips.half-lost", _RULE_STEPS, normals, {"variance": "variance/2"})
    if model.least_error and any(board[f"mean_{i}"] != ZERO for i in normals):
        _misread(board, "slips.mean-term-dropped", _RULE_STEPS, normals, {"prior": "prior*exp(mean^2/(2*variance))"})


def mixture_slips(layout: Layout) -> None:
    """Note anew, for the steps so far, the mistakes of adding a mixture's components with no weights or equal ones."""
    board, model = layout.board, layout.model
    board.mistakes = [mistake for mistake in board.mistakes if not mistake.code.startswith("weights-")]
    parts = {i: components(pattern) for i, pattern in enumerate(model.classes, 1) if len(components(pattern)) > 1}
    for code, weighted in (("line.weights-dropped", False), ("line.weights-equal", True)):
        formulas: dict[str, str | Expr] = {}
        for i, rows in parts.items():
            if weighted and len({weight for weight, _ in rows}) == 1:
                continue
            total = div(add(formula for _, formula in rows), number(len(rows) if weighted else 1))
            formulas[f"density_{i}"] = layout.definitions[i]._replace(formula=total).everywhere
            formulas |= {f"likelihood_{i}": f"at(density_{i}, observation)"} if "observation" in board else {}
            if "error" in board and (integrals := board.steps[f"error_{i}"].integrals):
                formulas[f"error_{i}"] = integrals.tree
        if formulas:
            board.mistake(code, formulas)
