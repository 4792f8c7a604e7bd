"""Inference by enumeration: the joint probability is a product along the net, summed over what is not known."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.tree import ZERO, Expr, Name, number, product_of, substitute, sum_of, vector
from symbayes.subjects.bayesnet.check import check
from symbayes.subjects.bayesnet.figures import draw
from symbayes.subjects.bayesnet.model import Net
from symbayes.wording import phrase

Known = Mapping[int, int]  # a state for some of the nodes
MOST_TERMS = 8  # A longer sum is not written out.


def stages(model: Net) -> list[Stage]:
    return [Stage(_derive, check)]


def _derive(board: Board, net: Net) -> None:
    board.section = phrase("bayesnet.tables")
    _write_tables(board, net)
    free = sum(len(node.table.rows) * (node.size - 1) for node in net.nodes)
    board.given("parameters", "N", number(free), hidden=True)
    board.section = phrase("bayesnet.inference")
    if net.query is None:
        _write_probability(board, net, "evidence", net.evidence, reason=phrase("bayesnet.summed"), boxed=True)
        _slips(board, net, {"evidence": net.evidence})
    else:
        _answer(board, net, net.query)
    draw(board, net, "evidence" if net.evidence else "prior_1")


def _event(net: Net, known: Known) -> str:
    return ", ".join(net.nodes[k].being(state) for k, state in known.items())


def _chance(event: str, given: str) -> str:
    return rf"P({event} \mid {given})" if given else f"P({event})"


def _write_tables(board: Board, net: Net) -> None:
    for k, node in enumerate(net.nodes):
        ways = product(*(range(net.nodes[parent].size) for parent in node.parents))
        for r, (states, row) in enumerate(zip(ways, node.table.rows, strict=True), 1):
            given, stem = _event(net, dict(zip(node.parents, states, strict=True))), f"table_{k + 1}_{r}"
            for s, value in enumerate(row):
                label = _chance(node.being(s), given)
                if s and not node.states:
                    board.add(f"{stem}_2", label, f"1 - {stem}_1", result=value, range="probability", hidden=True)
                else:
                    board.given(f"{stem}_{s + 1}", label, value, range="probability")


def _bearing(net: Net, known: Known) -> list[int]:
    """Return the known nodes and their ancestors, parents first. Any other node sums to 1."""
    found = set(known)
    for k in reversed(net.order):
        found.update(net.nodes[k].parents if k in found else ())
    return [k for k in net.order if k in found]


def _factor(net: Net, k: int, known: Known) -> Name:
    row = 0
    for parent in net.nodes[k].parents:
        row = row * net.nodes[parent].size + known[parent]
    return Name(f"table_{k + 1}_{row + 1}_{known[k] + 1}")


def _summed(net: Net, nodes: Sequence[int], known: Known, weighted: bool = True) -> list[Expr]:
    """Return the factors of the nested sum over these nodes. A factor stands outside each sum that it does not need."""
    if not nodes:
        return []
    k, *rest = nodes
    if k in known:
        return [_factor(net, k, known), *_summed(net, rest, known, weighted)]
    ways = [{**known, k: state} for state in range(net.nodes[k].size)]
    terms = ([_factor(net, k, way)] * weighted + _summed(net, rest, way, weighted) for way in ways)
    return [sum_of(list(map(product_of, terms)))]


def _arranged(net: Net, known: Known) -> list[int]:
    """Return the nodes that bear on the event, with each known one as early as its parents allow."""
    waiting, done = _bearing(net, known), []
    while waiting:
        ready = [k for k in waiting if set(net.nodes[k].parents).isdisjoint(waiting)]
        done.append(next((k for k in ready if k in known), ready[0]))
        waiting.remove(done[-1])
    return done


def _write_probability(board: Board, net: Net, name: str, known: Known, **details: Any) -> Expr:
    nodes = _arranged(net, known)
    unknown = [k for k in nodes if k not in known]

    def said(k: int) -> str:
        """A node that is summed over is primed, since its bare name says that it is true."""
        return net.nodes[k].being(known[k]) if k in known else f"{net.nodes[k].symbol}'"

    factors = [
        rf"\sum_{{{said(k)}}} " * (k in unknown) + _chance(said(k), ", ".join(map(said, net.nodes[k].parents)))
        for k in nodes
    ]
    formula, long = product_of(_summed(net, nodes, known)), prod(net.nodes[k].size for k in unknown) > MOST_TERMS
    return board.add(
        name,
        f"P({_event(net, known)})",
        formula,
        "factored",
        definition=r"\, ".join(factors) if unknown else "",
        written=RESULT if long else substitute(formula, board.results) if unknown else None,
        range="probability",
        **details,
    )


def _slips(board: Board, net: Net, events: Mapping[str, Known]) -> None:
    arranged = {name: _arranged(net, known) for name, known in events.items()}
    if any(len(arranged[name]) > len(known) for name, known in events.items()):
        unweighted = {name: product_of(_summed(net, arranged[name], known, False)) for name, known in events.items()}
        board.mistake("bayesnet.not-weighted", unweighted)
        assumed = {name: dict.fromkeys(arranged[name], 0) | dict(known) for name, known in events.items()}
        board.mistake(
            "bayesnet.one-term", {name: product_of(_summed(net, arranged[name], assumed[name])) for name in events}
        )


def _answer(board: Board, net: Net, query: int) -> None:
    node, seen = net.nodes[query], _event(net, net.evidence)
    states = range(1, node.size + 1)
    for s in states:
        reason = board.once("bayesnet.summed")
        _write_probability(board, net, f"prior_{s}", {query: s - 1}, reason=reason, boxed=not net.evidence)
    if net.evidence:
        events = {f"joint_{s}": {query: s - 1, **net.evidence} for s in states}
        for name, known in events.items():
            _write_probability(board, net, name, known)
        total, reason = " + ".join(events), phrase("bayesnet.evidence")
        if board.add("evidence", f"P({seen})", total, "factored", reason=reason, range="probability") == ZERO:
            raise InputError(phrase("bayesnet.impossible"), "evidence")
        for s in states:
            details: dict[str, Any] = {"reason": board.once("bayesnet.posterior"), "range": "probability"}
            details |= {"routes": ["1 - posterior_1"] * (s == node.size == 2), "boxed": bool(node.states) or s == 1}
            board.add(f"posterior_{s}", _chance(node.being(s - 1), seen), f"joint_{s}/evidence", "factored", **details)
        board.mistake("bayesnet.evidence-ignored", {f"posterior_{s}": f"prior_{s}" for s in states})
        _slips(board, net, events)
        for code, wrong in {"not-normalized": "joint_{0}", "reversed": "joint_{0}/prior_{0}"}.items():
            board.mistake(f"bayesnet.{code}", {f"posterior_{s}": wrong.format(s) for s in states})
        board.mistake("bayesnet.prior-lost", {f"joint_{s}": f"joint_{s}/prior_{s}" for s in states})
    else:
        _slips(board, net, {f"prior_{s}": {query: s - 1} for s in states})
    chances = [f"{'posterior' if net.evidence else 'prior'}_{s}" for s in states]
    details = {"range": "probability", "hidden": True}
    board.add("posterior", _chance(f"{node.symbol}'", seen), vector(map(Name, chances)), "kept", **details)
    if not net.symbols:
        rivals = [f"cases({chances[0]} > 1/2, 1, 2)"] * (node.size == 2)
        formula, reason = f"argmax({', '.join(chances)})", phrase("bayesnet.decision")
        board.add("decision", rf"\hat{{{node.symbol}}}", formula, "kept", routes=rivals, kind="class", reason=reason)
