"""A coarse-then-fine cascade: what it costs on average, how much faster it is, and the accuracy that it gives up."""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import is_number
from symbayes.formula.tree import Expr
from symbayes.subjects.trees.check.designs import check_cascade
from symbayes.subjects.trees.records import Model
from symbayes.wording import Phrase, phrase


def _notation(model: Model) -> Phrase:
    """Explain only the letters that this cascade uses."""
    keeps = any(tier.keep for tier in model.tiers)
    passes = any(not is_number(tier.passes, 1) for tier in model.tiers[:-1])
    used = {"keeps": keeps, "passes": passes}
    return phrase("cascade.notation", **{key: phrase(f"cascade.{key}") if now else "" for key, now in used.items()})


def _givens(board: Board, model: Model) -> None:
    """Write a line for each thing that a stage does. The last stage decides all that reaches it."""
    board.section = phrase("observation.model")
    board.given("candidates", "N", model.candidates, reason=phrase("cascade.candidates"), range="positive")
    for k, tier in enumerate(model.tiers, 1):
        last = k == len(model.tiers)
        decides = last or not is_number(tier.passes, 1)
        lines: dict[str, tuple[str, Expr | None]] = {
            "cost": ("c", tier.cost),
            "keep": ("n", tier.keep),
            "recall": ("r", None if is_number(tier.recall, 1) else tier.recall),
            "passes": ("p", tier.passes if decides and not last else None),
            "accuracy": ("a", tier.accuracy if decides else None),
        }
        for key, (letter, value) in lines.items():
            if value:
                reason = _notation(model) if (k, key) == (1, "cost") else None
                board.given(f"{key}_{k}", f"{letter}_{{{k}}}", value, reason=reason)


def _before(board: Board, key: str, k: int) -> list[str]:
    return [f"{key}_{m}" for m in range(1, k) if f"{key}_{m}" in board]


def _cascade(board: Board, model: Model) -> None:
    _givens(board, model)
    board.section = phrase("cascade.cost")
    last = len(model.tiers)
    stages = range(1, last + 1)
    for k in stages:
        compared, reason = ["candidates", *_before(board, "keep", k)][-1], phrase("cascade.stage-cost")
        board.add(f"stage_cost_{k}", f"C_{{{k}}}", f"{compared}*cost_{k}", reason=reason if k == 1 else None)
    terms = ["*".join([*_before(board, "passes", k), f"stage_cost_{k}"]) for k in stages]
    board.add(
        "expected_cost",
        r"\bar{C}",
        " + ".join(terms),
        reason=phrase("cascade.expected-cost"),
        range="positive",
        boxed=True,
    )
    board.add("fine_cost", "C_0", f"candidates*cost_{last}", reason=phrase("cascade.fine-cost"), range="positive")
    board.add(
        "speed_up", "S", "fine_cost/expected_cost", reason=phrase("cascade.speed-up"), range="positive", boxed=True
    )
    board.mistake("cascade.coarse-cost-dropped", {"expected_cost": " + ".join(terms[1:])})
    board.mistake("cascade.speed-up-inverted", {"speed_up": "expected_cost/fine_cost"})
    if _before(board, "passes", last):
        board.mistake("cascade.shares-ignored", {"expected_cost": " + ".join(f"stage_cost_{k}" for k in stages)})
    _accuracy(board, last)


def _accuracy(board: Board, last: int) -> None:
    def formula(*keys: str) -> str:
        terms = []
        for k in range(1, last + 1):
            if f"accuracy_{k}" in board:
                arrives = [name for key in keys for name in _before(board, key, k)]
                stops = [f"(1 - passes_{k})"] if k < last else []
                terms.append("*".join([*arrives, *stops, f"accuracy_{k}"]))
        return " + ".join(terms)

    board.section = phrase("cascade.accuracy")
    board.add("accuracy", "A", formula("passes", "recall"), reason=phrase("cascade.right"), range="probability")
    reason = phrase("cascade.given-up")
    board.add("accuracy_loss", r"\Delta A", f"accuracy_{last} - accuracy", reason=reason, boxed=True)
    if _before(board, "recall", last):
        board.mistake("cascade.recall-ignored", {"accuracy": formula("passes")})


CASCADE = Stage(_cascade, check_cascade)
