"""Naive Bayes: categorical features that are independent within each class, with tables that are given or learnt."""

from collections import Counter, defaultdict
from collections.abc import Callable
from fractions import Fraction
from itertools import product

from symbayes.calculus.written_form import fold
from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.derivation.steps import Table
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add
from symbayes.formula.latex import latex
from symbayes.formula.stored import Formula
from symbayes.formula.tree import ZERO, Add, Div, Expr, Mul, Name, Num, number, substitute
from symbayes.subjects.bayes.check.discrete_errors import check_naive_errors
from symbayes.subjects.bayes.check.naive import check_tables
from symbayes.subjects.bayes.derive.criteria.ratio import Ratio
from symbayes.subjects.bayes.derive.discrete.cells import Factors, ratio_over, write_sums
from symbayes.subjects.bayes.derive.discrete.continuous import write_density, write_moments
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.bayes.naive import Naive
from symbayes.subjects.common.cases import Feature
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, omega
from symbayes.wording import Phrase, maths, phrase

SHOWN_ROWS = 40


def _naive(model: Model) -> Naive:
    assert model.naive
    return model.naive


def _chance(own: Feature, m: int, i: int) -> str:
    return rf"P({own.label} = {own.value_label(m)} \mid {omega(i)})"


def _smooth_priors(board: Board, model: Model) -> None:
    added, total = _naive(model).prior_smoothing, sum(pattern.count or 0 for pattern in model.classes)
    for i, pattern in enumerate(model.classes, 1):
        bottom = Add((number(total), Mul((number(len(model.classes)), added))))
        formula = Formula(Div(Add((number(pattern.count or 0), added)), bottom))
        reason = board.once("discrete.smoothed-priors", added=latex(added))
        board.amend([f"prior_{i}"], formula=formula, reason=reason)
    unsmoothed = {f"prior_{i}": f"{pattern.count}/{total}" for i, pattern in enumerate(model.classes, 1)}
    if len({pattern.count for pattern in model.classes}) > 1:
        board.mistake("discrete.priors-unsmoothed", unsmoothed)


def _counts(naive: Naive) -> Counter[tuple[int, int, int]]:
    """Count the cases by their class, a feature's number and the place of its value."""
    counts, cases = Counter[tuple[int, int, int]](), naive.cases
    for row, i, times in zip(cases.rows, cases.labels, cases.repeats, strict=True) if cases else ():
        for k, value in enumerate(row, 1):
            if value is not None and naive.features[k - 1].values:
                counts[i, k, int(value)] += times
    return counts


def _tables(board: Board, model: Model) -> None:
    naive = _naive(model)
    if naive.prior_smoothing != ZERO:
        _smooth_priors(board, model)
    board.section = phrase("discrete.section")
    if naive.cases:
        _learn(board, model)
    for i, own in product(model.numbers, naive.features) if not naive.cases else ():
        for m in range(len(own.values)):
            mass = model.classes[i - 1].params[f"{own.number}_{m + 1}"]
            board.given(f"mass_{i}_{own.number}_{m + 1}", _chance(own, m, i), mass, hidden=True, range="probability")
    table = _table(model, phrase("discrete.table"), lambda i, k, m: maths(latex(board[f"mass_{i}_{k}_{m + 1}"])))
    free = number(len(model.classes) * sum(len(own.values) - 1 if own.values else 2 for own in naive.features))
    reason, after = phrase("discrete.shares" if naive.cases else "discrete.tables"), ("smoothing", "feature_count")
    board.given(
        "parameter_count",
        "N",
        free,
        reason=reason,
        table=table,
        hidden=True,
        after=tuple(filter(board.__contains__, after)),
    )
    for n, (i, own) in enumerate(product(model.numbers, naive.continuous)):
        write_moments(board, naive, own, i, None if n else phrase("discrete.continuous"))
    if naive.case:
        seen = zip(naive.features, naive.case, strict=True)
        _likelihoods(board, model, [(own, Fraction(m)) for own, m in seen if m is not None])


def _learn(board: Board, model: Model) -> None:
    naive, counts, smoothed = _naive(model), _counts(_naive(model)), _naive(model).smoothing != ZERO
    table = _table(model, phrase("discrete.counts"), lambda *place: str(counts[place]))
    board.given(
        "feature_count", "d", number(model.dimension), reason=phrase("discrete.counted"), table=table, hidden=True
    )
    if smoothed:
        board.given("smoothing", "s", naive.smoothing, reason=phrase("discrete.smoothing"))
    slips: dict[str, dict[str, str | Expr]] = defaultdict(dict)
    for i, own in product(model.numbers, naive.features):
        k, places = own.number, range(len(own.values))
        size, everyone = (sum(counts[j, k, m] for j in among for m in places) for among in ([i], model.numbers))
        for m in places:
            name, count = f"mass_{i}_{k}_{m + 1}", f"count_{i}_{k}_{m + 1}"
            label = rf"n({own.label} = {own.value_label(m)}, {omega(i)})"
            board.given(count, label, number(counts[i, k, m]), hidden=True, after=("feature_count",))
            formula, wrong = f"{count}/{size}", {"share-of-all-cases": f"{count}/{everyone}"}
            if smoothed:
                top = f"({count} + smoothing)"
                wrong = {"smoothing-left-out": formula, "denominator-unsmoothed": f"{top}/{size}"}
                wrong["values-not-counted"] = f"{top}/({size} + smoothing)"
                formula = f"{top}/({size} + {len(places)}*smoothing)"
            board.add(name, _chance(own, m, i), formula, hidden=True, range="probability")
            for code, text in wrong.items() if size else ():
                slips[f"discrete.{code}"][name] = text
    for code, formulas in slips.items():
        board.mistake(code, formulas)


def _table(model: Model, caption: Phrase, cell: Callable[[int, int, int], str | Phrase]) -> Table | None:
    """``cell`` takes a class, a feature's number and the place of a value."""
    shown = model.numbers[:SHOWN_CLASSES]
    rows = [
        (own.heading if m == 0 else "", own.value_heading(m), *(cell(i, own.number, m) for i in shown))
        for own in _naive(model).features
        for m in range(len(own.values))
    ]
    if len(rows) > SHOWN_ROWS or len(shown) < len(model.classes):
        caption = phrase("discrete.start-of", caption=caption)
    head = (phrase("cases.feature"), phrase("cases.value"), *(maths(omega(i)) for i in shown))
    return Table(caption, head, tuple(rows[:SHOWN_ROWS]), alone=True) if rows else None


def _likelihoods(board: Board, model: Model, seen: list[tuple[Feature, Fraction]]) -> None:
    naive = _naive(model)
    values = r",\ ".join(f"{own.label} = {own.value_label(int(m)) if own.values else latex(Num(m))}" for own, m in seen)
    missing = r",\ ".join(own.label for own in naive.features if own not in dict(seen))
    observed = phrase("discrete.observed-values", values=values)
    for i, (own, m) in product(model.numbers, seen):
        first = i == 1 and own is seen[0][0] and (naive.cases or model.dimension == 1)
        reason = phrase("discrete.estimates", observed=observed) if first else None
        if not own.values:
            write_density(board, own, i, m, reason)
            continue
        mass = board.steps[f"mass_{i}_{own.number}_{m + 1}"]
        counts = {name: board[name] for name in mass.formula.names if name in board}
        board.add(
            f"factor_{i}_{own.number}",
            mass.label,
            Name(mass.name),
            result=mass.result.tree,
            written=substitute(mass.formula.tree, counts),
            reason=reason,
            range="probability",
            hidden=not naive.cases or model.dimension == 1 or i > SHOWN_CLASSES,
            after=() if naive.cases else ("parameter_count",),
        )
    dropped = phrase("discrete.summed-out", missing=missing) if missing else ""
    reason = phrase("discrete.independent", observed="" if naive.cases else observed, missing=dropped)
    for i in model.numbers:
        factors = [f"factor_{i}_{own.number}" for own, _ in seen]
        board.add(
            f"likelihood_{i}",
            rf"{'p' if naive.continuous else 'P'}({feature(model)} \mid {omega(i)})",
            "*".join(factors),
            result=fold(substitute(Formula("*".join(factors)).tree, board.results)),
            written=alone.tree if model.dimension == 1 and (alone := board.steps[factors[0]].written) else None,
            reason=reason if i == 1 and model.dimension > 1 else None,
            range="nonnegative" if naive.continuous else "probability",
            hidden=i > SHOWN_CLASSES,
        )
    if len(seen) > 1:
        sums = {f"likelihood_{i}": add(Name(f"factor_{i}_{own.number}") for own, _ in seen) for i in model.numbers}
        board.mistake("discrete.factors-added", sums)
    if naive.cases and all(board[f"likelihood_{i}"] == ZERO for i in model.numbers):
        raise InputError(phrase("discrete.needs-smoothing"), "at")


def _factors(model: Model) -> Factors:
    sizes = {own.number: len(own.values) for own in _naive(model).features}
    return [[[Name(f"mass_{i}_{k}_{m + 1}") for m in range(sizes[k])] for k in sizes] for i in model.numbers]


def ratio_of(board: Board, model: Model) -> Ratio:
    return ratio_over(board, model, None if _naive(model).continuous else _factors(model))


def _rule(board: Board, model: Model) -> None:
    if _naive(model).continuous:
        return
    if write_sums(board, model, _factors(model)):
        board.amend(["error_1", "chance_1_1"], after=("parameter_count",))
    else:
        board.amend(["parameter_count"], remark=phrase("discrete.no-error"))


DENSITIES = Stage(_tables, check_tables)
RULE = [Stage(_rule, check_naive_errors)]
