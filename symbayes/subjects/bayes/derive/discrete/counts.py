"""A count that is Poisson in each class."""

from itertools import combinations, pairwise
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add, is_number, mul, neg, sub
from symbayes.formula.exact import to_sympy
from symbayes.formula.numeric import evaluate, sample
from symbayes.formula.parse import parse
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Integral,
    Name,
    Num,
    Relation,
    children,
    decimal,
    names,
    number,
    sum_of,
)
from symbayes.numerics import Floats
from symbayes.numerics.sampling import choose
from symbayes.subjects.bayes.check.discrete import check_counts, check_linear
from symbayes.subjects.bayes.check.discrete_errors import check_count_errors
from symbayes.subjects.bayes.derive.criteria.ratio import Level, Ratio
from symbayes.subjects.bayes.derive.decisions.boundaries import any_of
from symbayes.subjects.bayes.derive.decisions.classes import (
    boundaries,
    constant_label,
    discriminants,
    prior_mistakes,
    rule_in_logs,
)
from symbayes.subjects.bayes.derive.decisions.weights import general_loss, plus_log, regrets, weights
from symbayes.subjects.bayes.derive.discrete.families import (
    POISSON,
    crossing,
    discriminant,
    factor,
    log_masses,
    log_ratio,
    separated,
    text_of,
    upper_tail,
)
from symbayes.subjects.bayes.derive.discrete.figures import WEIGHTED, draw_bars
from symbayes.subjects.bayes.derive.discrete.outcomes import TOSS, share
from symbayes.subjects.bayes.derive.totals import Chance, Event, events, found, write_chances
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.algebra import worked, write
from symbayes.subjects.common.notation import SHOWN_CLASSES, filled, omega, region
from symbayes.wording import phrase

MAX_COUNT = 100_000
# Past this count a probability is numerical, and past the second a sum of them is.
EXACT_COUNT = 100
EXACT_TERMS = 20
MAX_LEVELS = 600


class Run(NamedTuple):
    """The counts from ``first`` to ``last``, at all of which the rule takes one action."""

    first: int
    last: float
    action: int


def _rates(board: Board, model: Model) -> list[float]:
    return [evaluate(board[f"rate_{i}"]) for i in model.numbers]


def _last_likely(rate: float) -> int:
    """Return a count past which the probability is too small for a double."""
    return int(rate + 40 * sqrt(rate) + 800)


def _term(rate: Expr, count: int) -> Expr:
    """Return a count's probability without the factor that all counts share, with its factorial as a book writes it."""
    rest = separated(POISSON)[1]
    return filled(rest if count > 1 else factor(rest, number(count)), p=rate, x=number(count))


def ratio_of(board: Board, model: Model) -> Ratio:
    if model.symbols:
        return Ratio()
    last = int((top := max(_rates(board, model))) + 10 * sqrt(top) + 25)
    if last > MAX_LEVELS:
        raise InputError(phrase("discrete.many-levels", rule=model.rule), "class")
    rates = board["rate_1"], board["rate_2"]
    return Ratio(levels=[Level(*(filled(factor(POISSON, number(k)), p=rate) for rate in rates)) for k in range(last)])


def _densities(board: Board, model: Model) -> None:
    board.section = phrase("discrete.section")
    for i, pattern in enumerate(model.classes, 1):
        rate, reason = pattern.params["rate"], board.once("discrete.poisson")
        if not names(rate) and evaluate(rate) > MAX_COUNT:
            raise InputError(phrase("discrete.large-rate", limit=MAX_COUNT), f"class[{i}].poisson.rate")
        board.given(f"rate_{i}", rf"\lambda_{{{i}}}", rate, reason=reason, range="positive", hidden=i > SHOWN_CLASSES)
    # Regions rest on this step, which tells the marker that x < 5 and x <= 4 are the same.
    board.given("least_count", r"x_{\min}", ZERO, hidden=True, domain="counts")
    if model.at is None:
        return
    if not (isinstance(model.at, Num) and model.at.value.denominator == 1 and 0 <= model.at.value <= 2 * MAX_COUNT):
        raise InputError(phrase("discrete.not-a-count", limit=2 * MAX_COUNT), "at")
    count = np.array(float(model.at.value))
    board.given("observation", "x", model.at, reason=phrase("gaussians.observation"))
    for i in model.numbers:
        numerical = model.at.value > EXACT_COUNT and not names(board[f"rate_{i}"])
        board.add(
            f"likelihood_{i}",
            rf"P(x \mid {omega(i)})",
            filled(POISSON, p=f"rate_{i}", x="observation"),
            result=Call("exp", (decimal(float(log_masses(POISSON, evaluate(board[f"rate_{i}"]), count))),))
            if numerical
            else None,
            reason=board.once("discrete.likelihoods"),
            range="probability",
            numerical=numerical,
            hidden=i > SHOWN_CLASSES,
        )
    bare = {f"likelihood_{i}": filled(separated(POISSON)[1], p=f"rate_{i}", x="observation") for i in model.numbers}
    board.mistake("discrete.exponential-dropped", bare)


def _discriminants(board: Board, model: Model) -> None:
    board.section = phrase("gaussians.discriminants")
    slopes, rests = ([text_of(part, p=f"rate_{i}") for i in model.numbers] for part in discriminant(POISSON))
    for i, weight in enumerate(weights(board, model), 1):
        reason = board.once("discrete.poisson-form", rule=rule_in_logs(board, model))
        write(board, f"w_{i}", f"w_{{{i}}}", slopes[i - 1], reason=reason, hidden=i > SHOWN_CLASSES)
        write(board, f"w_{i}_0", constant_label(i), rests[i - 1] + plus_log(weight), hidden=i > SHOWN_CLASSES)
    discriminants(board, model)
    prior_mistakes(board, model, rests)
    bare = {f"w_{i}_0": f"ln({weight})" for i, weight in enumerate(weights(board, model), 1)}
    board.mistake("discrete.exponential-dropped", bare)
    if model.symbols:
        boundaries(board, model)
        if len(model.classes) == 2 and "H_1_2" in board and not general_loss(board, model):
            _thresholds(board, model, [(1, 2)])
            _threshold_mistakes(board, model, [(1, 2)], {})
    elif not general_loss(board, model):
        boundaries(board, model, walls=None)


def _crossing(i: int, j: int, level: str) -> Expr:
    """Return the x at which the log likelihood ratio of class j to class i equals the ``level``."""
    return filled(crossing(POISSON), p=f"rate_{j}", q=f"rate_{i}", level=level)


def _thresholds(board: Board, model: Model, changes: list[tuple[int, int]]) -> None:
    weight, listed = weights(board, model), [f"threshold_{k}" for k in range(1, len(changes) + 1)]
    for k, (name, (i, j)) in enumerate(zip(listed, changes, strict=True), 1):
        formula = _crossing(i, j, f"ln({weight[i - 1]}/{weight[j - 1]})")
        reason = phrase("discrete.thresholds" if "ratio_threshold" in board else "discrete.equal-posteriors")
        after = (f"H_{min(i, j)}_{max(i, j)}",) if "ratio_threshold" in board else ()
        whole = None if "tie_share" in board else fold(Div(*(worked(board, side) for side in children(formula))))
        write(board, name, f"t_{{{k}}}", formula, whole, reason=reason if k == 1 else None, after=after)
    result = Group("{}", tuple(board[name] for name in listed))
    board.add("thresholds", "T", Group("{}", tuple(map(Name, listed))), result=result, kind="set", hidden=bool(listed))


def _threshold_mistakes(board: Board, model: Model, changes: list[tuple[int, int]], errors: dict[str, Expr]) -> None:
    listed = [f"threshold_{k}" for k in range(1, len(changes) + 1)]
    if model.least_error and any(board[f"prior_{i}"] != board[f"prior_{j}"] for i, j in changes):
        for code, term in (("observation.priors-ignored", "0"), ("slips.prior-term-sign", "ln(prior_{j}/prior_{i})")):
            wrong = (_crossing(i, j, term.format(i=i, j=j)) for i, j in changes)
            board.mistake(code, {**dict(zip(listed, wrong, strict=True)), **errors})


def _trial_counts(slopes: Floats, heights: Floats, scanned: int) -> Floats:
    """Return the first counts, and those on either side of each crossing of two lines height + slope·x."""
    pairs = [(i, j) for i, j in combinations(range(len(slopes)), 2) if slopes[i] != slopes[j]]
    crossings = np.array([(heights[i] - heights[j]) // (slopes[j] - slopes[i]) for i, j in pairs]).clip(0, 1e15)
    return np.unique(np.concatenate([np.arange(scanned), (crossings[:, None] + np.arange(-1, 3)).ravel().clip(0)]))


def _runs(board: Board, model: Model) -> list[Run]:
    """A rule of weights changes only where two discriminants cross. Any other is tried at every likely count."""
    rates, rule = np.array(_rates(board, model)), regrets(board, model)
    slopes, constants = (sample(part, {"p": rates, "q": rates[0]}) for part in log_ratio(POISSON))
    scanned = _last_likely(rates.max()) if general_loss(board, model) else 1
    counts = _trial_counts(slopes, np.log(rule.max(axis=0) + 1e-300) + constants, scanned)
    logs = np.outer(slopes, counts) + constants[:, None]
    actions = choose(rule, logs) + 1
    if "tie_share" in board:
        actions[abs(logs[1] + np.log(evaluate(board["ratio_threshold"]))) < 1e-9 * (1 + abs(logs[1]))] = TOSS
    starts = [0, *(np.flatnonzero(np.diff(actions)) + 1)]
    lasts = [*(counts[start] - 1 for start in starts[1:]), inf]
    return [
        Run(int(counts[start]), float(last), int(actions[start])) for start, last in zip(starts, lasts, strict=True)
    ]


def _changes(runs: list[Run]) -> list[tuple[int, int]]:
    """Return the classes on either side of each threshold. A coin tossed at the count 0 is a change too."""
    actions = [run.action for run in runs if run.action != TOSS]
    return list(pairwise([3 - actions[0], *actions] if runs[0].action == TOSS and actions else actions))


def _region(runs: list[Run]) -> Expr:
    def part(run: Run) -> Expr:
        x, first = Name("x"), number(run.first)
        if run.last == inf:
            return Relation((x, first), (">=",))
        last = number(int(run.last))
        return Relation((first, x, last), ("<=", "<=")) if run.first else Relation((x, last), ("<=",))

    return any_of([part(run) for run in runs])


def _rule(board: Board, model: Model) -> None:
    if not model.symbols:
        _in_numbers(board, model)
    elif "threshold_1" in board and "tie_share" not in board:
        _in_symbols(board, model)


def _in_symbols(board: Board, model: Model) -> None:
    """Write the errors of two classes. The one with the lower rate errs above the threshold, and the other below it."""
    rising = to_sympy(board.work("rate_2 - rate_1"), board.positive).is_positive
    board.add("least_above", "m", "floor(threshold_1) + 1", "kept", reason=phrase("discrete.least-above"))
    for i in model.numbers:
        tail = filled(
            "cases(least_above > 0, tail, 1)", tail=filled(upper_tail(POISSON), p=f"rate_{i}", m="least_above")
        )
        board.add(f"above_{i}", rf"P(x \ge m \mid {omega(i)})", tail, "kept", reason=board.once("discrete.tails"))

    def chance(event: Event) -> Chance:
        ways = [f"above_{event.truth}", f"1 - above_{event.truth}"][:: 1 if event.truth == 1 else -1]
        formula = f"cases(rate_1 < rate_2, {', '.join(ways)})" if rising is None else ways[not rising]
        return Chance(formula, board.work(formula, "kept"))

    write_chances(board, model, chance, phrase("discrete.sums"), discrete=True)
    for name in filter(board.__contains__, ("above_1", "above_2", "error_1", "error_2", "error", "risk")):
        # Written out in the symbols, these are too long to read.
        board.amend([name], display=board.steps[name].formula, written=board.steps[name].formula)


def _in_numbers(board: Board, model: Model) -> None:
    runs, loss = _runs(board, model), general_loss(board, model)
    board.section = phrase("gaussians.boundaries")
    if not loss:
        _thresholds(board, model, _changes(runs))
    ties = phrase("discrete.tossed") if any(run.action == TOSS for run in runs) else ""
    for a in model.actions:
        reason = board.once("discrete.count-risks" if loss else "discrete.count-regions", ties=ties)
        details = {"kind": "region", "after": ("least_count", "thresholds"), "hidden": a > SHOWN_CLASSES}
        counts = _region([run for run in runs if run.action == a])
        board.given(f"region_{a}", region(a), counts, reason=reason, **details)
    exact = runs[-1].first <= EXACT_TERMS
    reason = phrase("discrete.sums" if exact else "discrete.sums-numerical")
    write_chances(board, model, lambda e: _series(e, runs) if exact else _summed(board, e, runs), reason, discrete=True)
    # SymPy evaluates a sum to print it. It hangs on a long one, and stops too soon if exp(−rate) is inside.
    for event in events(board, model) if exact else ():
        scale, term = (filled(part, p=f"rate_{event.truth}") for part in separated(POISSON))
        parts = (mul((share(event, run.action), scale, Integral(term, "x", *_limits(run)))) for run in runs)
        board.amend([event.name], integrals=Formula(add(parts)))
    if not loss:
        errors = _by_thresholds(runs) if exact and "tie_share" not in board else {}
        for name, route in errors.items():
            board.route(name, route)
        _threshold_mistakes(board, model, _changes(runs), errors)
    _draw(board, model, runs)


def _limits(run: Run) -> tuple[Expr, Expr]:
    return number(run.first), INF if run.last == inf else number(int(run.last))


def _series(event: Event, runs: list[Run]) -> Chance:
    """Return a finite sum, or one minus a finite sum."""
    rate, endless, terms = Name(f"rate_{event.truth}"), share(event, runs[-1].action), []
    if runs[-1].action == TOSS:
        return Chance(endless)
    for run in runs[:-1]:
        part = sub(ONE, share(event, run.action)) if endless == ONE else share(event, run.action)
        terms += [mul((part, _term(rate, k))) for k in range(run.first, int(run.last) + 1) if not is_number(part, 0)]
    if not terms:
        return Chance(endless)
    total = mul((filled(separated(POISSON)[0], p=rate), sum_of(terms)))
    return Chance(Add((ONE, neg(total))) if endless == ONE else total)


def _by_thresholds(runs: list[Run]) -> dict[str, Expr]:
    """Return the errors for a student whose thresholds lie between other counts."""
    errors, counts = {}, range(2 * runs[-1].first + 12)
    for n, run in enumerate(runs if len(runs) > 1 else ()):
        low, high, rate = f"threshold_{n} < " * (n > 0), f" <= threshold_{n + 1}", Name(f"rate_{run.action}")
        chosen = f"{{k}} <= threshold_{n}" if run.last == inf else f"{low}{{k}}{high}"
        terms = [Call("cases", (parse(chosen.format(k=k)), _term(rate, k), ZERO)) for k in counts]
        total = mul((filled(separated(POISSON)[0], p=rate), sum_of(terms)))
        errors[f"error_{run.action}"] = Add((ONE, neg(total))) if run.last < inf else total
    return errors


def _summed(board: Board, event: Event, runs: list[Run]) -> Chance:
    rate, total = evaluate(board[f"rate_{event.truth}"]), 0.0
    for first, last, action in runs:
        if part := evaluate(board.work(share(event, action), "kept")):
            total += (
                part * np.exp(log_masses(POISSON, rate, np.arange(first, min(last, _last_likely(rate)) + 1.0))).sum()
            )
    return found(min(total, 1), 12)


def _draw(board: Board, model: Model, runs: list[Run]) -> None:
    rates = _rates(board, model)
    low, high = max(0, int(min(rate - 4 * sqrt(rate) for rate in rates))), int(max(rates) + 3 * sqrt(max(rates)) + 2)
    counts = range(low, high + 1, 1 + (high - low) // 600)
    priors = [evaluate(board[f"prior_{i}"]) for i in model.numbers]
    heights = [
        (prior * np.exp(log_masses(POISSON, rate, np.array(counts, float)))).tolist()
        for prior, rate in zip(priors, rates, strict=True)
    ]
    cuts = [run.first - 0.5 for run in runs[1:]]
    draw_bars(board, phrase("discrete.count-bars"), "region_1", counts, heights, ("x", WEIGHTED), cuts=cuts)


DENSITIES = Stage(_densities, check_counts)
RULE = [Stage(_discriminants, check_linear), Stage(_rule, check_count_errors)]
