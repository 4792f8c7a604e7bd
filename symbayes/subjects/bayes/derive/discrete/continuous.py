"""A continuous feature among those of naive Bayes. It is taken to be normal in each class."""

from fractions import Fraction

from symbayes.calculus.written_form import fold
from symbayes.derivation.board import RESULT, Board
from symbayes.errors import InputError
from symbayes.formula.latex import latex
from symbayes.formula.tree import Add, Div, Expr, Mul, Name, Neg, Num, Pow, number, substitute, sum_of
from symbayes.models.densities import density_of
from symbayes.subjects.bayes.naive import Naive
from symbayes.subjects.common.cases import Feature
from symbayes.subjects.common.notation import SHOWN_CLASSES, filled, omega
from symbayes.wording import Phrase, phrase

# A sum over more different values than this is not written out.
WRITTEN_TERMS = 6


def write_moments(board: Board, naive: Naive, own: Feature, i: int, reason: Phrase | None) -> None:
    """Write the mean and the variance of one feature in class i."""
    assert naive.cases
    cases, k, tally = naive.cases, own.number, dict[Fraction, int]()
    for row, label, times in zip(cases.rows, cases.labels, cases.repeats, strict=True):
        if label == i and times and (value := row[k - 1]) is not None:
            tally[Fraction(value)] = tally.get(Fraction(value), 0) + times
    if len(tally) < 2:
        raise InputError(phrase("discrete.no-spread", k=k), f"class[{i}].samples")
    size, total = sum(tally.values()), sum(value * times for value, times in tally.items())
    mean, short = Name(f"mean_{i}_{k}"), len(tally) <= WRITTEN_TERMS

    def summed(terms: list[Expr]) -> Expr:
        return sum_of(
            [term if n == 1 else Mul((number(n), term)) for term, n in zip(terms, tally.values(), strict=True)]
        )

    top = summed(list(map(Num, tally))) if short else Num(Fraction(total))
    board.add(mean.id, rf"\hat\mu_{{{i},{k}}}", Div(top, number(size)), reason=reason, hidden=i > SHOWN_CLASSES)
    squares = summed([Pow(Add((Num(value), Neg(mean))), number(2)) for value in tally])
    if not short:  # The same sum, about any mean, in a formula of fixed length.
        raw = Num(Fraction(sum(value**2 * n for value, n in tally.items())))
        squares = filled("a - 2*b*m + n*m^2", a=raw, b=top, n=number(size), m=mean)
    divisor = size - naive.unbiased
    board.add(
        f"variance_{i}_{k}",
        rf"\hat\sigma_{{{i},{k}}}^2",
        Div(squares, number(divisor)),
        definition=rf"\frac{{1}}{{{divisor}}} \sum ({own.label} - \hat\mu_{{{i},{k}}})^2",
        written=None if short else RESULT,
        range="positive",
        hidden=i > SHOWN_CLASSES,
    )


def write_density(board: Board, own: Feature, i: int, value: Fraction, reason: Phrase | None) -> None:
    k, moments = own.number, {stem: Name(f"{stem}_{i}_{own.number}") for stem in ("mean", "variance")}
    formula = substitute(density_of("normal", moments).formula, {"x": Num(value)})
    label = rf"p({own.label} = {latex(Num(value))} \mid {omega(i)})"
    result = fold(substitute(formula, board.results))
    board.add(
        f"factor_{i}_{k}", label, formula, result=result, reason=reason, range="positive", hidden=i > SHOWN_CLASSES
    )
