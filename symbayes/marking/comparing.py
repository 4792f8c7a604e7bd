"""An answer against a key, by kind."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from symbayes.formula.tree import EMPTY, Expr, Group, Logic, Matrix, Relation, children, names
from symbayes.marking.classes import is_pairs, same_tree, unordered
from symbayes.marking.discriminants import same_discriminants
from symbayes.marking.effort import TooCostly, budgeted
from symbayes.marking.equations import same_boundary
from symbayes.marking.expressions import same_expression
from symbayes.marking.gauge import Gauge
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Answer, Grade, Outcome, Question, Readings
from symbayes.marking.regions import opposite, same_region
from symbayes.marking.shapes import is_equation
from symbayes.marking.working import domain_of, follows, is_statement, unchained
from symbayes.wording import Phrase, phrase

CORRECT, INCORRECT = Outcome("correct"), Outcome("incorrect")


def compare(answer: Answer, question: Question, key: Expr | None = None) -> Outcome:
    """``key`` stands in for the question's. One that has no value, or is of another kind, matches nothing."""
    true = question.key if key is None else key
    if question.kind == "class":
        return CORRECT if unordered(answer.lines[0][0]) == unordered(true) else INCORRECT
    try:
        return budgeted(lambda: _outcome(answer, question, true, explain=key is None))
    except TooCostly:
        return Outcome("incorrect", phrase("marking.too-involved"))


def _outcome(answer: Answer, question: Question, key: Expr, explain: bool) -> Outcome:
    if question.kind == "working":
        return _working(answer, question, key)
    grades = [best(line, question, key)[0] for line in answer.lines]
    if not max(grades):
        return Outcome("incorrect", _hint(answer.lines[-1][0], question, key) if explain else None)
    plainly = replace(question, digits=None, tolerance=None, form=None)
    for (before, line), both in zip(pairwise(answer.lines), pairwise(grades), strict=True):
        if not all(both) and not any(grade(a, marked(b), plainly) for a in line for b in before):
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


def best(line: Readings, question: Question, key: Expr) -> tuple[Grade, Expr]:
    """The reading that earns most."""
    key, top = marked(key, KEYED), (WRONG, line[0])
    for reading in line:
        if (found := grade(reading, key, question)) > top[0]:
            top = found, reading
        if found is RIGHT:
            break
    return top


def grade(reading: Expr, key: Expr, question: Question) -> Grade:
    """One reading against a marked key."""
    kind = question.kind
    if kind == "tree":
        return RIGHT if same_tree(reading, key, question) else WRONG
    if kind == "set" and is_pairs(question.key):
        return RIGHT if unordered(reading) == unordered(key) else WRONG
    answer = marked(reading)
    if not {name for name in names(key) if not name.startswith(("#", KEYED))}.issubset(question.variables):
        return WRONG
    match kind:
        case "boundary":
            return same_boundary(answer, key, question) if is_equation(key) else WRONG
        case "region":
            return same_region(answer, key, question) if is_statement(key) else WRONG
        case "discriminants":
            return same_discriminants(children(answer), children(key), question)
        case "set":
            return _same_set(children(answer), children(key) if isinstance(key, Group) else (key,), question)
        case "vector" | "matrix" if isinstance(answer, Matrix):
            grid = key if isinstance(key, Matrix) else Matrix(((key,),))
            fitting = kind == "vector" or answer.shape == grid.shape or {answer.shape[1], grid.shape[0]} == {1}
            return _same_entries(answer.entries, grid.entries, question) if fitting else WRONG
    return _same_item(answer, key, question)


def _same_item(answer: Expr, key: Expr, question: Question) -> Grade:
    listed = [isinstance(tree, Group | Matrix | Relation | Logic) for tree in (answer, key)]
    if any(listed):
        return _same_entries(children(answer), children(key), question) if all(listed) else WRONG
    return same_expression(answer, key, question)


def _same_entries(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    worst = RIGHT if len(answer) == len(key) else WRONG
    for typed, true in zip(answer, key, strict=False):
        worst = worst and min(worst, _same_item(typed, true, question))
    return worst


def _same_set(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    """Each member has its match on the other side, and no rounded number stands for two."""
    answer, key = list(dict.fromkeys(answer)), list(dict.fromkeys(key))
    grades = [[_same_item(typed, true, question) for true in key] for typed in answer]
    if len(answer) < len(key):
        distinct = [a for n, a in enumerate(key) if not any(_same_item(a, b, question) is RIGHT for b in key[:n])]
        if len(answer) < len(distinct):
            return WRONG
    if not answer or not key:
        return RIGHT if len(answer) == len(key) else WRONG
    return min(*map(max, grades), *map(max, zip(*grades, strict=True)))


def _hint(reading: Expr, question: Question, key: Expr) -> Phrase | None:
    """What is wrong with an answer's form, where that can be said without giving the answer."""
    if question.kind == "region" and grade(opposite(reading), marked(key, KEYED), question):
        return phrase("marking.wrong-side")
    if question.kind in ("vector", "matrix", "discriminants") and len(children(reading)) != len(children(key)):
        return phrase("marking.wrong-size")
    return None


def _working(answer: Answer, question: Question, key: Expr) -> Outcome:
    plainly = replace(question, digits=None, tolerance=None, form=None)
    before = None if question.start is None else marked(question.start, KEYED)
    domain: list[Gauge] = domain_of(before) if before else []
    for n, line in zip(answer.numbers, answer.lines, strict=True):
        ways = [unchained(marked(reading)) for reading in line]
        if before is None and len(ways) > 1:  # The first line is read in the way that makes it true.
            ways.sort(key=lambda way: -follows(way[0], marked(key, KEYED), plainly, domain_of(way[0])))
        for way in ways:
            if all(a is None or follows(b, a, plainly, domain) for a, b in pairwise([before, *way]) if b):
                break
        else:
            flipped = before and is_statement(way[0]) and follows(opposite(way[0]), before, plainly, domain)
            code = "line-reversed" if flipped else "line-fails" if n > 1 or question.start is None else "start-fails"
            return Outcome("incorrect", phrase(f"marking.{code}", line=n))
        before = way[-1]
        domain = domain or domain_of(before)
    found = WRONG if before is None else _is_end(before, marked(key, KEYED), question)
    return _earned(found, question) if found else Outcome("incorrect", phrase("marking.unfinished"))


def _is_end(last: Expr, key: Expr, question: Question) -> Grade:
    """The last line is the key: where the key is solved for a variable, so must it be."""
    if is_statement(last) != is_statement(key) or (_is_solved(key, question) and not _is_solved(last, question)):
        return WRONG
    if not is_statement(key):
        return same_expression(last, key, question)
    if is_equation(key):
        return same_boundary(last, key, question) if is_equation(last) else WRONG
    return same_region(last, key, question)


def _is_solved(line: Expr, question: Question) -> bool:
    if isinstance(line, Logic):
        return all(_is_solved(part, question) for part in line.parts)
    if not isinstance(line, Relation):
        return line == EMPTY
    moving = [side for side in line.sides if not names(side).isdisjoint(question.features)]
    return len(moving) == 1 and not children(moving[0])
