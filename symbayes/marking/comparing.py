"""An answer against a key, by kind."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from symbayes.formula.nodes import opposite
from symbayes.formula.survey import survey
from symbayes.formula.tree import COMPOUND, Call, Expr, Group, Matrix, Name, Num, children, substitute
from symbayes.marking.classes import asks_pairs, same_tree, unordered
from symbayes.marking.discriminants import same_discriminants
from symbayes.marking.effort import TOO_INVOLVED, TooCostly, budgeted
from symbayes.marking.equations import same_boundary
from symbayes.marking.expressions import same_expression
from symbayes.marking.gauge import gauge
from symbayes.marking.matrices import POINT
from symbayes.marking.precision import KEYED, given_bases, marked
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Answer, Grade, Outcome, Question, Readings
from symbayes.marking.regions import same_region
from symbayes.marking.statements import is_equation, is_statement
from symbayes.marking.working import graded_working
from symbayes.wording import Phrase, phrase

CORRECT, INCORRECT = Outcome("correct"), Outcome("incorrect")


def compare(answer: Answer, question: Question, key: Expr | None = None) -> Outcome:
    """``key`` stands in for the question's. One that has no value, or is of another kind, matches nothing."""
    true = question.key if key is None else key
    if question.kind == "class":
        return CORRECT if unordered(answer.lines[0][0]) == unordered(true) else INCORRECT
    try:
        return budgeted(_outcome, answer, question, true, key is None)
    except TooCostly:
        return Outcome("incorrect", TOO_INVOLVED)


def _outcome(answer: Answer, question: Question, key: Expr, explain: bool) -> Outcome:
    if question.kind == "working":
        found = graded_working(answer, question, key) if _prepared(key, question.variables) else WRONG
        return Outcome("incorrect", found) if isinstance(found, Phrase) else _earned(found, question)
    grades = [best(line, question, key)[0] for line in answer.lines]
    if not max(grades):
        return Outcome("incorrect", _hint(answer.lines[-1][0], question, key) if explain else None)
    for n in range(1, len(grades)):
        plainly = replace(question, digits=None, tolerance=None, form=None)
        agree = (_grade(a, marked(b, KEYED), plainly) for a in answer.lines[n] for b in answer.lines[n - 1])
        if not (grades[n] and grades[n - 1]) and not any(agree):
            return Outcome("incorrect", phrase("marking.sides-differ"))
    return _earned(grades[-1] if question.form == "decimal" else max(grades), question)


def _earned(found: Grade, question: Question) -> Outcome:
    if found is not LOOSE:
        return CORRECT if found else INCORRECT
    if question.form == "exact":
        return Outcome("imprecise", phrase("marking.not-exact"))
    if question.digits is not None:
        return Outcome("imprecise", phrase("marking.few-places", digits=question.digits))
    return Outcome("imprecise", phrase("marking.few-digits" if question.tolerance is None else "marking.not-close"))


@lru_cache(maxsize=2048)
def _prepared_formula(key: Expr, variables: tuple[str, ...]) -> Expr | None:
    return marked(key, KEYED) if survey(key).names.issubset(variables) else None


def _prepared(key: Expr, variables: tuple[str, ...]) -> Expr | None:
    return marked(key, KEYED) if type(key) is Num else _prepared_formula(key, variables)


def best(line: Readings, question: Question, key: Expr) -> tuple[Grade, Expr]:
    """The reading that earns most."""
    true, top = _prepared(key, question.variables), (WRONG, line[0])
    for reading in line:
        if true and top[0] is not RIGHT and (found := _grade(reading, true, question)) > top[0]:
            top = found, reading
    return top


def _grade(reading: Expr, key: Expr, question: Question) -> Grade:
    """One reading against a marked key."""
    kind = question.kind
    if kind == "tree":
        return RIGHT if same_tree(reading, key, question) else WRONG
    if asks_pairs(question):
        return RIGHT if unordered(reading) == unordered(key) else WRONG
    answer = marked(reading, exact=given_bases(reading, key))
    match kind:
        case "boundary":
            return same_boundary(answer, key, question) if is_equation(key) else WRONG
        case "region":
            return same_region(with_feature(answer, key, question), key, question) if is_statement(key) else WRONG
        case "discriminants":
            return same_discriminants(children(answer), children(key), question) if type(key) in COMPOUND else WRONG
        case "set":
            return _same_set(children(answer), children(key) if isinstance(key, Group) else (key,), question)
        case "vector" | "matrix" if isinstance(answer, Matrix):
            grid = key if isinstance(key, Matrix) else Matrix(((key,),))
            fitting = kind == "vector" or answer.shape == grid.shape or {answer.shape[1], grid.shape[0]} == {1}
            return _same_entries(answer.entries, grid.entries, question) if fitting else WRONG
    return _same_item(answer, key, question)


def with_feature(region: Expr, key: Expr, question: Question) -> Expr:
    """Among several features, an interval is one of the feature that the key is about, if there is just one."""
    if POINT.id in question.variables or POINT.id not in survey(region).names:
        return region
    used = [name for name in question.features if name in survey(key).names] or question.features
    return substitute(region, {POINT.id: Name(used[0])})


def _same_item(answer: Expr, key: Expr, question: Question) -> Grade:
    if type(answer) in COMPOUND or type(key) in COMPOUND:
        points = isinstance(answer, Group) and isinstance(key, Group | Matrix)
        return _same_entries(children(answer), children(key), question) if points else WRONG
    return same_expression(answer, key, question)


def _same_entries(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    worst = RIGHT if len(answer) == len(key) else WRONG
    for typed, true in zip(answer, key, strict=False):
        worst = worst and min(worst, _same_item(typed, true, question))
    return worst


def _same_set(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    """Each member has its match on the other side, and no rounded number stands for two."""
    if len(answer) < len(key):
        exactly = replace(question, form="exact")
        if len(answer) < sum(not any(_same_item(a, b, exactly) is RIGHT for b in key[:n]) for n, a in enumerate(key)):
            return WRONG
    if not answer or not key:
        return RIGHT if len(answer) == len(key) else WRONG
    grades = [[_same_item(typed, true, question) for true in key] for typed in answer]
    grade = min(*map(max, grades), *map(max, zip(*grades, strict=True)))
    if grade or not len(answer) == len(key) == 2 or not all(map(_is_formula, (*answer, *key))):
        return grade
    # Which of a ± |b| is a + b depends on the symbols, so the larger is held against the larger.
    return min(same_expression(Call(end, tuple(answer)), Call(end, tuple(key)), question) for end in ("min", "max"))


def _is_formula(member: Expr) -> bool:
    return type(member) not in COMPOUND and bool(gauge(member).variables)


def _hint(reading: Expr, question: Question, key: Expr) -> Phrase | None:
    """What is wrong with an answer, where that can be said without giving the right one."""
    if question.kind == "region" and is_statement(reading) and best((opposite(reading),), question, key)[0]:
        return phrase("marking.wrong-side") if children(reading) and children(key) else None
    if question.kind in ("vector", "matrix", "discriminants") and len(children(reading)) != len(children(key)):
        return phrase("marking.wrong-size")
    return None
