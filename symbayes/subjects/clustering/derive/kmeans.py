"""k-means: each round assigns every sample to its nearest centre, and then moves the centres."""

from functools import cache

import sympy

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.rounds import Rounds
from symbayes.errors import InputError
from symbayes.formula.choices import first_best
from symbayes.formula.exact import from_sympy
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Expr, number, sum_of, vector
from symbayes.subjects.clustering.figures import draw_clusters
from symbayes.subjects.clustering.model import MAX_ROUNDS, KMeans
from symbayes.subjects.common.notation import filled, vector_text
from symbayes.subjects.common.samples import SHOWN_SAMPLES, letter, point_of, write_samples
from symbayes.wording import maths, phrase


@cache
def best_centre() -> Expr:
    """Return the coordinate m that makes Σ(x − m)² least, in terms of the cluster's ``total`` and ``count``."""
    x, m, total, count = sympy.symbols("x m total count")
    constant, slope = sympy.Poly(sympy.diff((x - m) ** 2, m), x).all_coeffs()[::-1]
    return from_sympy(sympy.solve(slope * total + constant * count, m)[0])


def iterate(board: Board, model: KMeans) -> None:
    board.section = phrase("clustering.data")
    size, samples = model.samples.shape[1], write_samples(board, model.samples, phrase("clustering.samples"))
    centres = {f"centre_{j}": f"{letter('m', size)}_{{{j}}}" for j in range(1, len(model.centres.rows) + 1)}
    for j, (label, row) in enumerate(zip(centres.values(), model.centres.rows, strict=True), 1):
        reason = board.once("clustering.start")
        board.given(f"start_{j}", f"{label}^{{(0)}}", point_of(row), reason=reason)
    start = {centre: f"start_{j}" for j, centre in enumerate(centres, 1)}
    rounds, tied = Rounds(board, start, MAX_ROUNDS, shown=2 if len(samples) <= SHOWN_SAMPLES else 0), False
    for k in rounds:
        board.section, before = phrase("clustering.round", k=k), [rounds[centre] for centre in centres]
        labels, tie = _assign(rounds, samples, centres, size)
        tied |= tie
        _move(rounds, samples, centres, labels, size)
        board.amend(rounds.latest.values(), tied=tied)
        if k == model.iterations or (not model.iterations and before == [rounds[centre] for centre in centres]):
            break
    board.section = phrase("clustering.result")
    results = {"assignment": r"\mathbf{c}", **centres, "criterion": "J_e"}
    table = rounds.table(phrase("clustering.rounds"), {name: maths(label) for name, label in results.items()})
    reason = phrase("clustering.stopped" if model.iterations else "clustering.settled", k=rounds.count)
    rounds.finish(results, reason, table)
    nearest = (f"min({', '.join(_square(sample, centre) for centre in centres)})" for sample in samples)
    if not model.iterations:  # Once nothing moves, each sample belongs to its nearest centre.
        board.route("criterion", " + ".join(nearest))
        if rounds.count > 2:
            board.mistake("clustering.stopped-early", {name: f"{name}_round_1" for name in results})
    board.given("rounds", "T", number(rounds.count), hidden=True)
    draw_clusters(board, model, rounds.count)


def _square(sample: str, centre: str) -> str:
    return f"transpose({sample} - {centre})*({sample} - {centre})"


def _assign(rounds: Rounds, samples: list[str], centres: dict[str, str], size: int) -> tuple[list[int], bool]:
    """Write and return each sample's cluster, and return whether any was a tie, which the first centre wins."""
    k, x, m = rounds.count, letter("x", size), letter("m", size)
    squares = vector_text(vector_text(_square(s, c) for s in samples) for c in centres)
    found = rounds.add(
        "distances",
        rf"\mathbf{{D}}^{{({k})}}",
        squares,
        definition=rf"\left[\lVert {x}_i - {m}_j \rVert^2\right]",
        written=RESULT,
        reason=phrase("clustering.distances" if k == 1 else "clustering.distances-again"),
    )
    labels, ties = zip(*(first_best(column, -1) for column in zip(*as_matrix(found).rows, strict=True)), strict=True)
    nearest = (f"argmin(column(distances, {i}))" for i in range(1, len(samples) + 1))
    rounds.add(
        "assignment",
        rf"\mathbf{{c}}^{{({k})}}",
        vector_text(nearest),
        result=vector(map(number, labels)),
        kind="partition",
        written=RESULT,
        reason=rounds.board.once("clustering.assign"),
        remark=phrase("clustering.tie") if any(ties) else None,
    )
    return list(labels), any(ties)


def _move(rounds: Rounds, samples: list[str], centres: dict[str, str], labels: list[int], size: int) -> None:
    k, errors = rounds.count, []
    for j, (centre, label) in enumerate(centres.items(), 1):
        own = [sample for sample, cluster in zip(samples, labels, strict=True) if cluster == j]
        if not own:
            raise InputError(phrase("clustering.empty", j=j, k=k), "centres")
        inside = [f"cases(entry(assignment, {i}) = {j}, 1, 0)" for i in range(1, len(samples) + 1)]
        total = " + ".join(f"{weight}*{sample}" for weight, sample in zip(inside, samples, strict=True))
        count, written = " + ".join(inside), _mean(" + ".join(own), str(len(own))) if len(own) > 1 else own[0]
        rounds.add(
            centre,
            f"{label}^{{({k})}}",
            _mean(total, count),
            mistakes={"clustering.old-centre-counted": _mean(f"{total} + {centre}", f"{count} + 1")},
            written=written,
            result=rounds.board.work(written),
            reason=rounds.board.once("clustering.move"),
        )
        errors += [(weight, _square(sample, centre)) for weight, sample in zip(inside, samples, strict=True)]
    squares = " + ".join(f"{weight}*{square}" for weight, square in errors)
    own_squares = (_square(x, rounds.latest[f"centre_{j}"]) for x, j in zip(samples, labels, strict=True))
    terms = sum_of(list(map(rounds.board.work, own_squares)))
    rounds.add(
        "criterion",
        f"J_e^{{({k})}}",
        squares,
        mistakes={
            "clustering.not-squared": " + ".join(f"{weight}*sqrt({square})" for weight, square in errors),
            "clustering.averaged": f"({squares})/{len(samples)}",
        },
        definition=rf"\sum_i \lVert {letter('x', size)}_i - {letter('m', size)}_{{c_i}} \rVert^2",
        written=terms,
        result=rounds.board.work(terms),
        reason=rounds.board.once("clustering.criterion"),
        range="nonnegative",
    )


def _mean(total: str, count: str) -> Expr:
    return filled(best_centre(), total=total, count=count)
