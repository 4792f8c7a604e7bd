"""The most probable path of states, and the probability of a given one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.formula.choices import first_best
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Name, number, vector
from symbayes.subjects.common.notation import vector_text
from symbayes.subjects.hmm.figures import draw
from symbayes.subjects.hmm.model import HMM
from symbayes.subjects.hmm.trellis import emitted, first, swaps, table, write_trellis, write_whole
from symbayes.wording import phrase


def _arrivals(model: HMM, t: int, j: int) -> list[str]:
    return [f"viterbi_{t - 1}_{i}*transition_{i}_{j}" for i in model.states]


def _leader(board: Board, scores: Sequence[str]) -> tuple[int, bool]:
    return first_best(as_matrix(board.work(vector_text(scores))).entries, 1)


def _first_largest(scores: Sequence[str]) -> str:
    """Return an argmax in which the first state wins a tie, so that any student's scores give a path."""
    leads = [" and ".join(f"{score} >= {later}" for later in scores[n:]) for n, score in enumerate(scores[:-1], 1)]
    return f"cases({''.join(f'{lead}, {n}, ' for n, lead in enumerate(leads, 1))}{len(scores)})"


def decode(board: Board, model: HMM) -> None:
    board.section, later = phrase("hmm.viterbi"), model.times[1:]

    def cell(t: int, j: int) -> str:
        return (
            f"{first(model, j) if t == 1 else 'max(' + ', '.join(_arrivals(model, t, j)) + ')'}*{emitted(model, t, j)}"
        )

    write_trellis(board, model, "viterbi", model.times, cell, ("hmm.viterbi-start", "hmm.viterbi-on"))
    write_whole(board, model, "viterbi", "viterbi")
    for t in later:
        for j in model.states:
            (best, tied), label = _leader(board, _arrivals(model, t, j)), rf"\psi_{{{t}}}({j})"
            formula = f"argmax({', '.join(_arrivals(model, t, j))})"
            board.add(f"pointer_{t}_{j}", label, formula, result=number(best), kind="class", tied=tied, hidden=True)
    path = _trace_back(board, model)
    last = [f"viterbi_{model.times[-1]}_{i}" for i in model.states]
    along = [f"entry([{', '.join(first(model, i) for i in model.states)}], state_1)"]
    along += [f"entry(transition, state_{t - 1}, state_{t})" for t in later]
    along += [f"entry(emission, state_{t}, {symbol})" for t, symbol in enumerate(model.observed, 1)]
    board.add(
        "path_probability",
        "P(O, Q^*)",
        f"max({', '.join(last)})",
        routes=["*".join(along)],
        reason=phrase("hmm.path-probability"),
        range="probability",
        boxed=True,
    )
    board.add("path_posterior", r"P(Q^* \mid O)", "path_probability/likelihood", range="probability")
    if later:
        board.mistake("hmm.sum-for-max", swaps(model, "viterbi", later, lambda t, j: f"forward_{t}_{j}"))
    board.mistake("hmm.conditional-for-joint", {"path_probability": "path_posterior"})
    board.mistake("hmm.joint-for-conditional", {"path_posterior": "path_probability"})
    draw(board, model, path)


def _trace_back(board: Board, model: HMM) -> list[int]:
    path: list[int] = []
    tied, greedy = False, {}
    for t in reversed(model.times):
        scores = [f"viterbi_{t}_{i}" for i in model.states]
        greedy[f"state_{t}"] = _first_largest(scores)
        if path:
            scores = [f"{score}*entry(transition, {i}, state_{t + 1})" for i, score in enumerate(scores, 1)]
        best, shared = _leader(board, scores)
        tied |= shared
        pointers = ", ".join(f"pointer_{t + 1}_{j}" for j in model.states)
        details: dict[str, Any] = {"routes": [f"entry([{pointers}], state_{t + 1})"] * bool(path), "tied": tied}
        details["definition"] = rf"\psi_{{{t + 1}}}(q_{{{t + 1}}}^*)" if path else rf"\arg\max_i \delta_{{{t}}}(i)"
        formula, details["written"] = _first_largest(scores), RESULT
        board.add(f"state_{t}", f"q_{{{t}}}^*", formula, result=number(best), kind="class", hidden=True, **details)
        path.insert(0, best)
    board.add(
        "path",
        "Q^*",
        vector(Name(f"state_{t}") for t in model.times),
        kind="sequence",
        reason=phrase("hmm.trace-back"),
        table=table(board, model, phrase("hmm.viterbi-table"), "viterbi", *["pointer"] * (len(path) > 1)),
        remark=phrase("hmm.tie") if tied else None,
        tied=tied,
        boxed=True,
    )
    if len(path) > 1:
        board.mistake("hmm.greedy", greedy)
    return path


def follow(board: Board, model: HMM) -> None:
    """Write the probabilities of the path that the model gives under ``hidden``."""
    board.section, path = phrase("hmm.given-path"), model.hidden
    details: dict[str, Any] = {"range": "probability", "after": ("hidden",)}
    board.given("hidden", "Q", vector(map(number, path)), kind="sequence")
    moves = [first(model, path[0]), *(f"transition_{i}_{j}" for i, j in pairwise(path))]
    board.add("hidden_prior", "P(Q)", "*".join(moves), reason=phrase("hmm.given-factors"), **details)
    symbols = [emitted(model, t, i) for t, i in enumerate(path, 1)]
    board.add("hidden_likelihood", r"P(O \mid Q)", "*".join(symbols), **details)
    board.add("hidden_joint", "P(O, Q)", "hidden_prior*hidden_likelihood", boxed=True, **details)
    board.add("hidden_posterior", r"P(Q \mid O)", "hidden_joint/likelihood", boxed=True, **details)
    board.mistake("hmm.start-lost", {"hidden_prior": "*".join(moves[1:]) or "1"})
    board.mistake("hmm.joint-for-conditional", {"hidden_posterior": "hidden_joint"})
