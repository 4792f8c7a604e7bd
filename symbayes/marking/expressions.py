"""Formulas against formulas: one at a time, entry by entry, or as sets."""

from collections.abc import Sequence

from msgspec.structs import replace

from symbayes.formula.tree import COMPOUND, Call, Expr, Group, Matrix, Name, Num, Relation, children, substitute
from symbayes.marking.intervals import gauge
from symbayes.marking.numbers import same_number
from symbayes.marking.piecewise import same_pieces
from symbayes.marking.polynomials import same_terms, terms
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.records import RIGHT, WRONG, Grade, Question

FAR = 0.03  # No exercise accepts a number that is off by more than this share.


def _masses(key: Expr) -> list[tuple[dict[str, Expr], Expr]]:
    """Return each point and its value, if the key is a table such as cases(x = 0, 1/3, x = 1, 2/3, 0)."""
    if not (type(key) is Call and key.function == "cases" and isinstance(last := key.args[-1], Num) and not last.value):
        return []
    found: list[tuple[dict[str, Expr], Expr]] = []
    for condition, value in zip(key.args[::2], key.args[1::2], strict=False):
        match condition:
            case Relation((Name(name), Num() as point), ("=",)):
                found.append(({name: point}, value))
            case _:
                return []
    return found


def same_expression(answer: Expr, key: Expr, question: Question) -> Grade:
    if masses := _masses(key):  # A discrete distribution is compared at its outcomes, and nowhere between them.
        return min(same_expression(substitute(answer, at), substitute(mass, at), question) for at, mass in masses)
    typed, true = gauge(answer), gauge(key)
    if not (typed.variables or true.variables):
        return same_number(typed, true, question)
    if (second := terms(key, question.variables)) and (first := terms(answer, question.variables)):
        return same_terms(first, second, question)
    return same_pieces([(typed, true)], question)


def same_item(answer: Expr, key: Expr, question: Question) -> Grade:
    if type(answer) in COMPOUND or type(key) in COMPOUND:
        points = isinstance(answer, Group) and isinstance(key, Group | Matrix)
        return same_entries(children(answer), children(key), question) if points else WRONG
    return same_expression(answer, key, question)


def same_entries(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    worst = RIGHT if len(answer) == len(key) else WRONG
    for typed, true in zip(answer, key, strict=False):
        worst = worst and min(worst, same_item(typed, true, question))
    return worst


def same_set(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    """Grade a set. Each member needs its match on the other side, and no rounded number may stand for two."""
    if len(answer) < len(key):
        exactly = replace(question, form="exact")
        if len(answer) < sum(not any(same_item(a, b, exactly) is RIGHT for b in key[:n]) for n, a in enumerate(key)):
            return WRONG
    if not answer or not key:
        return RIGHT if len(answer) == len(key) else WRONG
    grades = [[same_item(typed, true, question) for true in key] for typed in answer]
    grade = min(*map(max, grades), *map(max, zip(*grades, strict=True)))
    if grade or not len(answer) == len(key) == 2 or not all(map(_is_formula, (*answer, *key))):
        return grade
    # Which of a ± |b| is a + b depends on the symbols, so the larger is held against the larger.
    return min(same_expression(Call(end, tuple(answer)), Call(end, tuple(key)), question) for end in ("min", "max"))


def _is_formula(member: Expr) -> bool:
    return type(member) not in COMPOUND and bool(gauge(member).variables)


def is_far(answer: Expr, key: Expr, question: Question) -> bool:
    """Tell whether no rounding on the way could explain the difference. Only such an entry may be called wrong."""
    return same_item(marked(answer), marked(key, KEYED), replace(question, tolerance=FAR, form=None)) is WRONG


def first_wrong(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> int | None:
    """Return the place, from 0, of the first entry that is far from the key's."""
    return next((n for n, pair in enumerate(zip(answer, key, strict=False)) if is_far(*pair, question)), None)
