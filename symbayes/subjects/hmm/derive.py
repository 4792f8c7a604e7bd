"""The forward and backward recursions, the states' posteriors, and one round of Baum–Welch."""

from collections.abc import Iterable
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.matrices import as_matrix, transpose
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO
from symbayes.subjects.common.notation import vector_text
from symbayes.subjects.hmm.check import check
from symbayes.subjects.hmm.model import HMM
from symbayes.subjects.hmm.trellis import (
    emitted,
    first,
    is_small,
    swaps,
    table,
    write_givens,
    write_trellis,
    write_whole,
)
from symbayes.subjects.hmm.viterbi import decode, follow
from symbayes.wording import phrase


def stages(model: HMM) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, model: HMM) -> None:
    write_givens(board, model)
    _forward(board, model)
    _backward(board, model)
    _posteriors(board, model)
    _predict(board, model)
    decode(board, model)
    if len(model.times) > 1 and model.transition != transpose(model.transition):
        board.mistake("hmm.transposed", {"transition": "transpose(transition)"})
    if model.hidden:
        follow(board, model)
    if model.reestimate:
        _reestimate(board, model)


def _total(terms: Iterable[str]) -> str:
    return f"({' + '.join(terms)})"


def _forward(board: Board, model: HMM) -> None:
    board.section = phrase("hmm.forward")

    def arrivals(t: int, j: int) -> list[str]:
        return [f"forward_{t - 1}_{i}*transition_{i}_{j}" for i in model.states] if t > 1 else [first(model, j)]

    def cell(t: int, j: int) -> str:
        return f"{_total(arrivals(t, j))}*{emitted(model, t, j)}"

    write_trellis(board, model, "forward", model.times, cell, ("hmm.forward-start", "hmm.forward-on"))
    for t in model.times:
        if all(entry == ZERO for entry in as_matrix(board[f"forward_{t}"]).entries):
            raise InputError(phrase("hmm.impossible"), f"observed[{t}]")
    write_whole(board, model, "forward", "forward")
    last = [f"forward_{model.times[-1]}_{i}" for i in model.states]
    board.add(
        "likelihood",
        "P(O)",
        _total(last),
        reason=phrase("hmm.likelihood"),
        table=None if is_small(model) else table(board, model, phrase("hmm.forward-table"), "forward"),
        range="probability",
        boxed=True,
    )
    board.mistake(
        "hmm.first-symbol-lost",
        {f"{name}_1_{j}": first(model, j) for name in ("forward", "viterbi") for j in model.states},
    )
    board.mistake("hmm.max-for-sum", {"likelihood": f"max({', '.join(last)})"})
    if later := model.times[1:]:
        board.mistake("hmm.max-for-sum", swaps(model, "forward", later, lambda t, j: f"viterbi_{t}_{j}"))


def _backward(board: Board, model: HMM) -> None:
    board.section, end = phrase("hmm.backward"), model.times[-1]

    def cell(t: int, i: int) -> str:
        if t == end:
            return "1"
        return _total(f"transition_{i}_{j}*{emitted(model, t + 1, j)}*backward_{t + 1}_{j}" for j in model.states)

    def too_early(t: int, i: int) -> str:
        return _total(f"transition_{i}_{j}*{emitted(model, t, j)}*backward_{t + 1}_{j}" for j in model.states)

    write_trellis(board, model, "backward", model.times[::-1], cell, ("hmm.backward-start", "hmm.backward-on"))
    write_whole(board, model, "backward", "backward")
    board.add(
        "likelihood_backward",
        "P(O)",
        _total(f"{first(model, i)}*{emitted(model, 1, i)}*backward_1_{i}" for i in model.states),
        reason=phrase("hmm.likelihood-again"),
        table=None if is_small(model) else table(board, model, phrase("hmm.backward-table"), "backward"),
        range="probability",
    )
    if len(set(model.observed)) > 1:
        board.mistake("hmm.symbol-too-early", swaps(model, "backward", model.times[:-1], too_early))
    board.mistake(
        "hmm.first-symbol-lost",
        {"likelihood_backward": _total(f"{first(model, i)}*backward_1_{i}" for i in model.states)},
    )


def _posteriors(board: Board, model: HMM) -> None:
    board.section = phrase("hmm.posteriors")

    def joint(t: int, i: int) -> str:
        return f"forward_{t}_{i}*backward_{t}_{i}"

    def filtered(t: int, i: int) -> str:
        return f"forward_{t}_{i}/{_total(f'forward_{t}_{j}' for j in model.states)}"

    write_trellis(
        board, model, "posterior", model.times, lambda t, i: f"{joint(t, i)}/likelihood", ["hmm.posterior"], 1
    )
    write_whole(board, model, "posterior", "posteriors")
    for t in model.times:
        for i in model.states:
            board.route(f"posterior_{t}_{i}", f"{joint(t, i)}/{_total(joint(t, j) for j in model.states)}")
            label = rf"P(q_{{{t}}} = S_{{{i}}} \mid o_{{1:{t}}})"
            board.add(f"filtered_{t}_{i}", label, filtered(t, i), range="probability", hidden=True)
    board.mistake("hmm.not-normalized", swaps(model, "posterior", model.times, joint))
    board.mistake("hmm.not-normalized", swaps(model, "filtered", model.times, lambda t, i: f"forward_{t}_{i}"))
    board.mistake("hmm.future-ignored", swaps(model, "posterior", model.times[:-1], filtered))


def _predict(board: Board, model: HMM) -> None:
    board.section, end = phrase("hmm.prediction"), model.times[-1]
    for j in model.states:
        formula = _total(f"forward_{end}_{i}*transition_{i}_{j}" for i in model.states) + "/likelihood"
        label, reason = rf"P(q_{{{end + 1}}} = S_{{{j}}} \mid O)", board.once("hmm.next-state")
        route = _total(f"filtered_{end}_{i}*transition_{i}_{j}" for i in model.states)
        board.add(f"next_state_{j}", label, formula, routes=[route], reason=reason, range="probability")
    for k in range(1, model.emission.shape[1] + 1):
        entries = (f"next_state_{j}*entry(emission, {j}, {k})" for j in model.states)
        written = _total(f"next_state_{j}*{Formula(model.emission.rows[j - 1][k - 1]).text}" for j in model.states)
        label = rf"P(o_{{{end + 1}}} = {k} \mid O)"
        board.add(f"next_symbol_{k}", label, _total(entries), written=written, range="probability")


def _reestimate(board: Board, model: HMM) -> None:
    board.section, states, moves = phrase("hmm.baum-welch"), model.states, model.times[:-1]
    details: dict[str, Any] = {"range": "probability", "written": RESULT}
    for t in moves:
        pair = "forward_{t}_{i}*transition_{i}_{j}*{b}*backward_{u}_{j}/likelihood"
        rows = (
            vector_text(pair.format(t=t, u=t + 1, i=i, j=j, b=emitted(model, t + 1, j)) for j in states) for i in states
        )
        definition = rf"\left[\alpha_{{{t}}}(i)\, a_{{ij}}\, b_j(o_{{{t + 1}}})\, \beta_{{{t + 1}}}(j)/P(O)\right]"
        label, reason, hidden = rf"\boldsymbol{{\xi}}_{{{t}}}", board.once("hmm.pairs"), t > 1 and not is_small(model)
        board.add(
            f"pairs_{t}", label, vector_text(rows), definition=definition, reason=reason, hidden=hidden, **details
        )

    def visits(i: int, times: Iterable[int]) -> str:
        return _total([f"posterior_{t}_{i}" for t in times] or ["0"])

    def passages(i: int, j: int) -> str:
        return _total(f"entry(pairs_{t}, {i}, {j})" for t in moves)

    def transitions(times: range) -> str:
        return vector_text(vector_text(f"{passages(i, j)}/{visits(i, times)}" for j in states) for i in states)

    for i in states:
        if board.work(visits(i, moves)) == ZERO:
            raise InputError(phrase("hmm.never-left", i=i), "reestimate")
    details["boxed"] = True
    formula, reason = vector_text(f"posterior_1_{i}" for i in states), phrase("hmm.counts")
    board.add("new_initial", r"\hat{\boldsymbol{\pi}}", formula, reason=reason, range="probability", boxed=True)
    definition = r"\left[\frac{\sum_{t<T}\xi_t(i,j)}{\sum_{t<T}\gamma_t(i)}\right]"
    board.add("new_transition", r"\hat{\mathbf{A}}", transitions(moves), definition=definition, **details)
    seen = [[t for t in model.times if model.observed[t - 1] == k] for k in range(1, model.emission.shape[1] + 1)]
    rows = (vector_text(f"{visits(i, times)}/{visits(i, model.times)}" for times in seen) for i in states)
    definition = r"\left[\frac{\sum_{o_t = k}\gamma_t(i)}{\sum_t\gamma_t(i)}\right]"
    board.add("new_emission", r"\hat{\mathbf{B}}", vector_text(rows), definition=definition, **details)
    board.mistake("hmm.last-time-counted", {"new_transition": transitions(model.times)})
