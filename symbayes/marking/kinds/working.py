"""A working: each line must follow from the one before, and the last must be the key."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from symbayes.formula.nodes import opposite
from symbayes.formula.polynomial import degree
from symbayes.formula.tree import (
    INF,
    Call,
    Div,
    Expr,
    Group,
    Logic,
    Mul,
    Name,
    Neg,
    Num,
    Relation,
    logic_of,
    names,
    number,
    rebuild,
    walk,
)
from symbayes.marking.equations import same_boundary, vanishing
from symbayes.marking.expressions import same_expression, same_item
from symbayes.marking.finished_form import is_solved, require_no_integral
from symbayes.marking.general_rule import meanings
from symbayes.marking.intervals import Gauge, gauge
from symbayes.marking.kinds.base import StatementKind, earned, marked_key, with_sign
from symbayes.marking.kinds.sets import members
from symbayes.marking.labels import Labels
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.polynomials import terms
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.program_syntax import without_program_syntax
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Answer, Grade, Outcome, Question, Readings
from symbayes.marking.regions import same_region
from symbayes.marking.sample_points import kinks
from symbayes.marking.shorthand import with_empty_set, without_root_numbers
from symbayes.marking.statements import is_equation, is_statement, line_of_working
from symbayes.marking.working_lines import read_working
from symbayes.marking.zero_sets import same_zeros
from symbayes.wording import Phrase, phrase

MAX_DOMAIN = 8


class WorkingKind(StatementKind):
    name = "working"
    examples = ("7*x - 3 = 11; 7*x = 14; x = 2",)
    room = 12
    labels = Labels(e=True)

    def read(self, text: str, question: Question) -> Answer:
        answer = read_working(without_program_syntax(text, question), question, self.read_line, self.labels)
        if question.finished:
            require_no_integral(answer.lines[-1][0], question)
        return answer

    def rewrite(self, text: str, question: Question) -> str:
        return without_root_numbers(super().rewrite(with_empty_set(text), question), question)

    def parse_key(self, text: str, question: Question) -> Expr:
        return super().parse_key(with_empty_set(text), question)

    def with_key(self, question: Question) -> Question:
        """The key may be a list of solutions."""
        key = question.key
        if isinstance(key, Group) and key.brackets in ("", "{}") and not any(map(is_statement, key.items)):
            return replace(question, key=members(key, question), variables=question.variables or ("x",))
        return super().with_key(question)

    def shape(self, tree: Expr, question: Question) -> Expr:
        return line_of_working(tree, question)

    def compare(self, answer: Answer, question: Question, key: Expr) -> Outcome:
        found = graded_working(answer, question, key) if marked_key(key, question.variables) else WRONG
        if isinstance(found, Phrase):
            return Outcome("incorrect", found)
        if found and question.finished and not _shows_steps(answer, question):
            return Outcome("imprecise", phrase("marking.steps-missing"))
        return earned(found, question)

    def pin(self, line: Readings, question: Question) -> Expr:
        return with_sign(line[0])


def graded_working(answer: Answer, question: Question, key: Expr) -> Grade | Phrase:
    """Return the last line's grade, lowered by too few digits on the way; or else say what is wrong."""
    question = _with_range(question)
    plainly = replace(question, digits=None, tolerance=None, form=None)
    for n, rule in enumerate(answer.restated, 1):
        if code := _fault_of_rule(rule, plainly):
            return phrase(code, line=n)
    key = marked(_as_statement(key, question) if is_statement(answer.lines[0][0]) else key, KEYED)
    before = [marked(question.start, KEYED)] if question.start else []
    domain = _domain(before[0]) if before else []
    most = RIGHT
    for n, line in zip(answer.numbers, answer.lines, strict=True):
        ways = [_unchained(marked(reading), question) for reading in line]
        grades = [_way(way, before, plainly, domain) for way in ways]
        after, most = [way[-1] for way, grade in zip(ways, grades, strict=True) if grade], min(most, max(grades))
        if not after:
            unequal = [last for last in before if is_statement(last) and not is_equation(last)]
            if unequal and _follows(opposite(ways[0][0]), unequal[0], plainly, domain):
                return phrase("marking.line-reversed", line=n)
            return phrase("marking.start-fails" if n == 1 and question.start else "marking.line-fails", line=n)
        before, domain = after, [*domain, *_domain(after[0])][:MAX_DOMAIN]
    end = max(_is_end(last, key, question) for last in before)
    relaxed = question.digits is not None or question.tolerance is not None
    return (end if relaxed else min(end, most)) or phrase("marking.unfinished")


def _fault_of_rule(line: str, question: Question) -> str:
    """Return the code of what is wrong with an opening line in general notation, or "" if it holds."""
    start = question.start if question.start and is_statement(question.start) else _as_statement(question.key, question)
    rules, start = list(map(marked, meanings(line, question))), marked(start, KEYED)

    def holds(rule: Expr) -> bool:
        if isinstance(rule, Relation) and is_equation(rule) and same_item(rule.sides[0], rule.sides[-1], question):
            return True  # It is an identity, such as Bayes' formula.
        if is_equation(rule) == is_equation(start):
            return bool(_follows(rule, start, question, ()))
        return bool(_follows(_edges(rule), _edges(start), question, ()))

    if not rules or not is_statement(start) or any(map(holds, rules)):
        return ""
    return "marking.rule-reversed" if any(holds(opposite(rule)) for rule in rules) else "marking.start-fails"


def _edges(statement: Expr) -> Expr:
    """Return the equations of a region's edges."""
    links = (pairwise(node.sides) for node in walk(statement) if isinstance(node, Relation))
    found = tuple(Relation(sides, ("=",)) for link in links for sides in link if {INF, Neg(INF)}.isdisjoint(sides))
    return logic_of("or", found)


def _with_range(question: Question) -> Question:
    """In "solve sin x = 1/2 and 0 < x < π" the range holds on every line, though it is not written again."""
    parts = question.start.parts if isinstance(question.start, Logic) and question.start.op == "and" else ()
    equations = list(filter(is_equation, parts))
    if len(equations) != 1:
        return question
    limits = (part for part in parts if part not in equations)
    return replace(question, start=equations[0], assumptions=(*question.assumptions, *limits))


def _way(way: list[Expr], before: list[Expr], question: Question, domain: list[Gauge]) -> Grade:
    """Grade how one reading of a line follows from the line before, link by link."""
    links = [_step(b, a, question, domain + _domain(a)) for a, b in pairwise(way)]
    return min([*links, max((_step(way[0], last, question, domain) for last in before), default=RIGHT)])


def _step(line: Expr, before: Expr, question: Question, domain: Sequence[Gauge]) -> Grade:
    """Rough rounding explains a step only if the step brings a new rounded number: 1.5x > 8 is not 1.5^x > 8."""
    grade = _follows(line, before, question, domain)
    numbers = gauge(line).numbers.keys()
    return WRONG if grade is LOOSE and numbers and numbers == gauge(before).numbers.keys() else grade


def _as_statement(key: Expr, question: Question) -> Expr:
    """Return a number, or a set of them, that is reached by solving for it."""
    if is_statement(key) or not question.features:
        return key
    points = [
        Relation((Name(question.features[0]), end), ("=",)) for end in (key.items if isinstance(key, Group) else (key,))
    ]
    return logic_of("or", points)


def _domain(line: Expr) -> list[Gauge]:
    """Return what must be real wherever a line holds. Later lines need agree only there.

    That is its logarithms and roots; and, since it may be squared next, that its two sides have the same sign.
    """
    parts = kinks([side for node in walk(line) if isinstance(node, Relation) for side in node.sides])
    if parts and isinstance(line, Relation) and line.signs == ("=",):
        parts = [Call("sqrt", (Mul(line.sides),)), *parts]
    return [gauge(part) for part in parts[:MAX_DOMAIN]] if not isinstance(line, Logic) or line.op == "and" else []


def _unchained(line: Expr, question: Question) -> list[Expr]:
    """Split a chain into lines: ``x < 4/2 = 2`` is two, and so is ``x^2 - 1 = (x - 1)(x + 1) > 0``."""
    if not isinstance(line, Relation) or len(line.sides) < 3:
        return [line]
    (first, *middle, last), signs = line.sides, line.signs
    if set(signs[1:]) == {"="} and names(middle[0]).isdisjoint(question.features):
        return [Relation((first, side), signs[:1]) for side in (*middle, last)]
    if set(signs[:-1]) == {"="}:
        return [Relation((side, last), signs[-1:]) for side in (first, *middle)]
    return [line]


def _follows(line: Expr, before: Expr, question: Question, domain: Sequence[Gauge]) -> Grade:
    """Grade whether a line says what the one before it says. Either may have rounded numbers."""
    if is_statement(line) != is_statement(before):
        return WRONG
    if not is_statement(line):
        return same_expression(line, before, question) or same_expression(before, line, question)
    if not (is_equation(line) and is_equation(before)):
        return same_region(line, before, question, domain)
    line, before = in_logarithms(line, question), in_logarithms(before, question)
    grade = same_boundary(line, before, question)
    gaps = vanishing(line), vanishing(before)
    first, second = (terms(gap, question.features) for gap in gaps)
    if grade or (first and second and degree(first.of) == degree(second.of)):
        return grade  # A wrong factor of a polynomial is wrong even if its root lies outside the domain.
    return same_zeros(gauge(gaps[0]), gauge(gaps[1]), question, domain)


def _is_end(last: Expr, key: Expr, question: Question) -> Grade:
    """Grade the last line against the key. Where the key is solved for a variable, the line must be too."""
    if is_statement(last) != is_statement(key) or (is_solved(key, question) and not is_solved(last, question)):
        return WRONG
    if not is_statement(key):
        return same_expression(last, key, question)
    if is_equation(key):
        return same_boundary(last, key, question) if is_equation(last) else WRONG
    return same_region(last, key, question)


def _shows_steps(answer: Answer, question: Question) -> bool:
    """Tell whether a working starts from the problem, and has a line between that and its result."""
    *before, last = (line[0] for line in answer.lines)
    steps = list(dict.fromkeys(line for line in before if line != last and not _is_result(line, question)))
    if question.start is None or answer.restated:
        return bool(steps)
    # The problem has the variable on both sides, as a rule; "2x < 12" is only the result over again.
    return len(steps) > 1 and _uses(steps[0], question) >= min(_uses(question.start, question), 2)


def _is_result(line: Expr, question: Question) -> bool:
    """Tell whether the line only gives numbers, or the variable's place beside numbers."""
    plain = all(type(node) in (Num, Name, Neg, Relation, Logic) for node in walk(line))
    return plain and (is_solved(line, question) or not is_statement(line))


def _uses(line: Expr, question: Question) -> int:
    return sum(type(node) is Name and node.id in question.features for node in walk(line))


def model_working(start: Expr | None, result: Expr, features: tuple[str, ...]) -> list[Expr]:
    """Return the lines of a shortest working that earns full marks, for a simulated student."""
    if start and is_statement(start):
        result = _as_statement(result, Question("working", result, features))
    return [start, _rearranged(start), result] if start else [_rearranged(result), result]


def _rearranged(line: Expr) -> Expr:
    if isinstance(line, Logic):
        return rebuild(line, _rearranged)
    if isinstance(line, Relation):
        return rebuild(line, lambda side: side if side in (INF, Neg(INF)) else Mul((number(2), side)))
    return Div(Mul((number(2), line)), number(2))
