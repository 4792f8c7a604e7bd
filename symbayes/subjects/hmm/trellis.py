"""What the three recursions share: the model's entries as steps, and a quantity for each time and state."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table, result_of
from symbayes.formula.tree import Matrix, Name, number, vector
from symbayes.subjects.hmm.model import HMM
from symbayes.wording import Phrase, maths, phrase

Cell = Callable[[int, int], str]  # the formula at a time and a state
LETTERS = {"forward": r"\alpha", "backward": r"\beta", "posterior": r"\gamma", "viterbi": r"\delta", "pointer": r"\psi"}
MOST_LINES = 12  # In a larger trellis only two times are worked, and a table has the rest.
MOST_ROWS = 20


def write_givens(board: Board, model: HMM) -> None:
    board.section = phrase("hmm.model")
    details: dict[str, Any] = {"range": "probability", "hidden": True, "written": RESULT}
    reason: Phrase | None = phrase("hmm.givens")
    board.given("initial", r"\boldsymbol{\pi}", model.initial, reason=reason, range="probability")
    board.given("transition", r"\mathbf{A}", model.transition, range="probability")
    board.given("emission", r"\mathbf{B}", model.emission, range="probability")
    names = ", ".join(f"{k} ({name})" for k, name in enumerate(model.alphabet, 1))
    reason = phrase("hmm.alphabet", names=names) if names else None
    board.given("observed", "O", vector(map(number, model.observed)), kind="sequence", reason=reason)
    for i in model.states:
        board.add(f"initial_{i}", rf"\pi_{{{i}}}", f"entry(initial, {i})", **details)
        for j in model.states:
            board.add(f"transition_{i}_{j}", f"a_{{{i}{j}}}", f"entry(transition, {i}, {j})", **details)
        for k in sorted(set(model.observed)):
            board.add(
                f"emission_{i}_{k}", f"b_{{{i}}}({k})", f"entry(emission, {i}, {k})", after=("observed",), **details
            )
    for j in model.states if model.initial_time == 0 else ():
        formula = " + ".join(f"initial_{i}*transition_{i}_{j}" for i in model.states)
        reason = board.once("hmm.first-move")
        board.add(f"first_{j}", f"P(q_1 = S_{{{j}}})", formula, reason=reason, range="probability")


def first(model: HMM, i: int) -> str:
    """Return the step that holds the probability of state i when the first symbol is emitted."""
    return f"initial_{i}" if model.initial_time else f"first_{i}"


def emitted(model: HMM, t: int, i: int) -> str:
    return f"emission_{i}_{model.observed[t - 1]}"


def is_small(model: HMM) -> bool:
    return len(model.times) * len(model.states) <= MOST_LINES


def write_trellis(
    board: Board, model: HMM, name: str, times: Sequence[int], cell: Cell, reasons: Sequence[str], shown: int = 2
) -> None:
    """Write NAME_t_i at these times, and the vectors NAME_t. The first two times have the ``reasons``."""
    letter = LETTERS[name]
    for n, t in enumerate(times):
        for i in model.states:
            board.add(
                f"{name}_{t}_{i}",
                f"{letter}_{{{t}}}({i})",
                cell(t, i),
                reason=board.once(reasons[n]) if n < len(reasons) else None,
                hidden=n >= shown and not is_small(model),
                range="probability",
            )
        entries = vector(Name(f"{name}_{t}_{i}") for i in model.states)
        details: dict[str, Any] = {"written": RESULT, "hidden": True, "range": "probability"}
        board.add(f"{name}_{t}", rf"\boldsymbol{{{letter}}}_{{{t}}}", entries, **details)


def write_whole(board: Board, model: HMM, name: str, step: str) -> None:
    """Write the whole trellis as one matrix, with a row for each time."""
    rows = Matrix(tuple(tuple(Name(f"{name}_{t}_{i}") for i in model.states) for t in model.times))
    label = rf"\left[{LETTERS[name]}_t(i)\right]"
    board.add(step, label, rows, written=RESULT, hidden=True, range="probability")


def swaps(model: HMM, name: str, times: Sequence[int], cell: Cell) -> Mapping[str, str]:
    return {f"{name}_{t}_{i}": cell(t, i) for t in times for i in model.states}


def table(board: Board, model: HMM, caption: Phrase, *names: str) -> Table:
    """Return a table with a row for each time, and a column for each of these quantities at each state."""
    columns = [(name, i) for name in names for i in model.states]
    head = ("t", "o_t", *(f"{LETTERS[name]}_t({i})" for name, i in columns))
    rows = [
        (str(t), str(symbol), *(result_of(step) if (step := f"{name}_{t}_{i}") in board else "" for name, i in columns))
        for t, symbol in enumerate(model.observed, 1)
    ]
    if len(rows) > MOST_ROWS:
        rows[MOST_ROWS // 2 : -MOST_ROWS // 2] = [(maths(r"\vdots"),) * len(head)]
    return Table(caption, tuple(map(maths, head)), tuple(rows), before=True)
