"""Independent binary features, such as the words that a message holds, and their linear discriminants."""

from collections import Counter
from math import comb
from typing import Any

import numpy as np
from msgspec.structs import replace

from symbayes.derivation.board import Board
from symbayes.derivation.checking import rows_of
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Mistake
from symbayes.errors import InputError
from symbayes.formula.arithmetic import is_number, mul, power
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.stored import Formula
from symbayes.formula.tree import INF, ONE, ZERO, Expr, number, vector
from symbayes.numerics import Floats, binary
from symbayes.subjects.bayes.check.discrete import check_binary, check_linear
from symbayes.subjects.bayes.check.discrete_errors import check_binary_errors
from symbayes.subjects.bayes.derive.criteria.ratio import Ratio
from symbayes.subjects.bayes.derive.decisions.boundaries import turned
from symbayes.subjects.bayes.derive.decisions.classes import (
    boundaries,
    constant_label,
    discriminants,
    prior_mistakes,
    rule_in_logs,
)
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, plus_log, regrets, weights
from symbayes.subjects.bayes.derive.discrete.cells import Factors, ratio_over, write_sums
from symbayes.subjects.bayes.derive.discrete.families import BERNOULLI, discriminant, factor, log_ratio, text_of
from symbayes.subjects.bayes.derive.discrete.figures import draw_bars
from symbayes.subjects.bayes.derive.totals import Chance, Event, by_action, found, write_chances, write_sampled
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import write
from symbayes.subjects.common.derive.adjacency import ADJACENCY, DISTANCES
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, filled, omega, point, vector_text
from symbayes.wording import phrase

# Normals, distances and adjacency are found while all the normals together have at most so many logarithms.
MAX_NORMAL_TERMS = 200


def _chances(board: Board, model: Model, i: int) -> list[Expr]:
    return [board[f"p_{i}_{k}"] for k in range(1, model.dimension + 1)]


def _groups(board: Board, model: Model) -> dict[int, int]:
    """Group the features that every class treats alike, and return each group's first feature and its size."""
    columns = list(zip(*(_chances(board, model, i) for i in model.numbers), strict=True))
    return {columns.index(column) + 1: size for column, size in Counter(columns).items()}


def _factors(board: Board, model: Model) -> Factors:
    """Return each group's probability of each number of ones."""

    def mass(p: str, size: int, ones: int) -> Expr:
        powers = ((filled(factor(BERNOULLI, x), p=p), n) for x, n in ((ONE, ones), (ZERO, size - ones)) if n)
        return mul((number(comb(size, ones)), *(power(base, number(n)) for base, n in powers)))

    groups = _groups(board, model).items()
    return [[[mass(f"p_{i}_{k}", size, m) for m in range(size + 1)] for k, size in groups] for i in model.numbers]


def ratio_of(board: Board, model: Model) -> Ratio:
    return ratio_over(board, model, _factors(board, model))


def _listed(entries: list[str]) -> str:
    return vector_text(entries) if len(entries) > 1 else entries[0]


def _densities(board: Board, model: Model) -> None:
    board.section = phrase("discrete.section")
    for i, pattern in enumerate(model.classes, 1):
        chances, reason = as_matrix(pattern.params["p"]).entries, board.once("discrete.binary")
        value = vector(chances) if model.dimension > 1 else chances[0]
        board.given(f"p_{i}", rf"\mathbf{{p}}_{{{i}}}", value, reason=reason, hidden=i > SHOWN_CLASSES)
        for k, chance in enumerate(chances, 1):
            board.given(f"p_{i}_{k}", f"p_{{{i},{k}}}", chance, hidden=True, range="probability", after=(f"p_{i}",))
    board.amend(["p_1_1"], domain="binary")
    if model.is_observed:
        _likelihoods(board, model)


def _likelihoods(board: Board, model: Model) -> None:
    values = model.observed or model.at
    assert isinstance(values, Expr)
    seen = dict(zip((k + 1 for k in model.seen or range(model.dimension)), as_matrix(values).entries, strict=True))
    if not all(is_number(value, 0) or is_number(value, 1) for value in seen.values()):
        raise InputError(phrase("discrete.not-binary"), "at")
    missing = [k for k in range(1, model.dimension + 1) if k not in seen]
    if missing:
        reason = phrase(
            "discrete.some-products",
            observed=phrase(
                "discrete.observed-values", values=r",\ ".join(f"x_{{{k}}} = {latex(x)}" for k, x in seen.items())
            ),
            missing=phrase("discrete.summed-out", missing=r",\ ".join(f"x_{{{k}}}" for k in missing)),
        )
    else:
        reason = phrase("discrete.products")
        board.given("observation", feature(model), values, reason=phrase("gaussians.observation"))

    def products(outcomes: dict[int, Expr]) -> dict[str, str]:
        factors = [(k, factor(BERNOULLI, x)) for k, x in outcomes.items()]
        texts = ("*".join(f"({text_of(each, p=f'p_{i}_{k}')})" for k, each in factors) for i in model.numbers)
        return {f"likelihood_{i}": text or "1" for i, text in enumerate(texts, 1)}

    for i, (name, formula) in enumerate(products(seen).items(), 1):
        details: dict[str, Any] = {"after": () if missing else ("observation",), "hidden": i > SHOWN_CLASSES}
        label = rf"P({feature(model)} \mid {omega(i)})"
        write(board, name, label, formula, reason=reason if i == 1 else None, range="probability", **details)
    if len(present := {k: x for k, x in seen.items() if is_number(x, 1)}) < len(seen):
        board.mistake("discrete.absent-features-ignored", products(present))
    if missing:
        board.mistake("discrete.missing-as-absent", products(seen | dict.fromkeys(missing, ZERO)))


def _discriminants(board: Board, model: Model) -> None:
    ends = [p for i in model.numbers for p in _chances(board, model, i) if is_number(p, 0) or is_number(p, 1)]
    if ends:
        board.remark(f"p_{min(len(model.classes), SHOWN_CLASSES)}", phrase("discrete.no-logarithms"))
    if ends or board.results.get("ratio_threshold") in (ZERO, INF):
        return
    board.section, linear, known = phrase("gaussians.discriminants"), discriminant(BERNOULLI), len(board.mistakes)

    def each(formula: Expr, i: int) -> list[str]:
        return [text_of(formula, p=f"p_{i}_{k}") for k in range(1, model.dimension + 1)]

    rests = [" + ".join(each(linear.constant, i)) for i in model.numbers]
    bare: dict[str, str] = {}
    for i, weight in enumerate(weights(board, model), 1):
        reason = board.once("discrete.binary-form", rule=rule_in_logs(board, model))
        odds, hidden = _listed(each(linear.slope, i)), i > SHOWN_CLASSES
        write(board, f"w_{i}", rf"\mathbf{{w}}_{{{i}}}", odds, reason=reason, hidden=hidden)
        write(board, f"w_{i}_0", constant_label(i), rests[i - 1] + plus_log(weight), hidden=hidden)
        bare |= {f"w_{i}": _listed(each(Formula("ln(p)").tree, i)), f"w_{i}_0": f"ln({weight})"}
    discriminants(board, model)
    prior_mistakes(board, model, rests)
    board.mistake("discrete.absent-features-ignored", bare)
    board.mistake(
        "slips.log10-for-ln", {name: board.steps[name].formula.text.replace("ln(", "log10(") for name in bare}
    )
    if len(model.classes) == 2 and not general_loss(board, model):
        _one_discriminant(board, model)
        board.mistakes[known:] = map(_with_differences, board.mistakes[known:])
    boundaries(board, model)
    if "w_1_2" in board and "H_1_2" in board:
        sign = "-" if turned(board, 1, 2) else ""
        board.route("H_1_2", f"{sign}(transpose(w_1_2)*{point(model)} + w_1_2_0) = 0")
    if "w_1_2" in board and "observation" in board and "decision" in board and "tie_share" not in board:
        board.route("decision", "argmax(transpose(w_1_2)*observation + w_1_2_0, 0)")


def _one_discriminant(board: Board, model: Model) -> None:
    """Write g_1 − g_2 straight from the log likelihood ratio."""
    slopes, constants = (
        [text_of(part, p=f"p_1_{k}", q=f"p_2_{k}") for k in range(1, model.dimension + 1)]
        for part in log_ratio(BERNOULLI)
    )
    by_ratio = "ratio_threshold" in board
    reason = phrase("discrete.log-ratio", level=r"\ln\theta" if by_ratio else r"\ln[P(\omega_2)/P(\omega_1)]")
    write(board, "w_1_2", r"\mathbf{w}", _listed(slopes), reason=reason, routes=["w_1 - w_2"])
    formula = " + ".join(constants) + (" - ln(ratio_threshold)" if by_ratio else " + ln(prior_1/prior_2)")
    write(board, "w_1_2_0", "w_0", formula, routes=["w_1_0 - w_2_0"])


def _with_differences(mistake: Mistake) -> Mistake:
    """Return the mistake, made in g_1 − g_2 as it is in g_1 and g_2."""
    wrong = mistake.formulas
    ends = (end for end in ("", "_0") if f"w_1{end}" in wrong)
    gaps = {f"w_1_2{end}": Formula(f"{wrong[f'w_1{end}'].text} - ({wrong[f'w_2{end}'].text})") for end in ends}
    return replace(mistake, formulas=wrong | gaps)


def _rule(board: Board, model: Model) -> None:
    summed = write_sums(board, model, _factors(board, model))
    if model.symbols:
        return
    p = np.array([rows_of(board[f"p_{i}"]).ravel() for i in model.numbers])
    if not summed:
        _numerically(board, model, p, _groups(board, model))
    caption, axes = phrase("discrete.feature-bars"), ("k", r"P(x_k = 1 \mid \omega_i)")
    draw_bars(board, caption, "p_1", range(1, model.dimension + 1), p.tolist(), axes)


def _numerically(board: Board, model: Model, p: Floats, groups: dict[int, int]) -> None:
    rule, grouped, sizes = regrets(board, model), p[:, [k - 1 for k in groups]], list(groups.values())
    chances = binary.enumerated(grouped, sizes, rule)
    if chances is None and len(p) == 2 and not by_action(board, model):
        chances = binary.by_halves(grouped, sizes, rule)
    if chances is None:
        write_sampled(board, model, binary.sample_binary(p, rule), discrete=True)
        return

    def chance(event: Event) -> Chance:
        return found(sum(chances[a - 1, event.truth - 1] for a in event.actions), 12)

    write_chances(board, model, chance, phrase("discrete.sums-numerical"), discrete=True)


def _unprinted(stage: Stage) -> Stage:
    """Hide a stage's steps. The geometry of the hyperplanes can be asked for, but is of no use on this page."""

    def derive(board: Board, model: Model) -> None:
        known = set(board.steps)
        if not general_loss(board, model) and comb(len(model.classes), 2) * model.dimension <= MAX_NORMAL_TERMS:
            stage.derive(board, model)
        board.amend(board.steps.keys() - known, hidden=True)

    return stage._replace(derive=derive)


DENSITIES = Stage(_densities, check_binary)
RULE = [
    Stage(_discriminants, check_linear),
    Stage(_rule, check_binary_errors),
    *map(_unprinted, (DISTANCES, ADJACENCY)),
]
