"""A working: each line must follow from the one before."""

from collections.abc import Sequence

from symbayes.formula.tree import Expr, Group, Logic, Relation, walk
from symbayes.marking.equations import same_boundary, same_zeros, vanishing
from symbayes.marking.expressions import same_expression
from symbayes.marking.gauge import Gauge, gauge
from symbayes.marking.points import kinks
from symbayes.marking.records import RIGHT, WRONG, Grade, Question
from symbayes.marking.regions import same_region
from symbayes.marking.shapes import is_equation


def is_statement(tree: Expr) -> bool:
    return isinstance(tree, Relation | Logic | Group)


def domain_of(line: Expr) -> list[Gauge]:
    """The logarithms and roots of a line. Later lines need agree with it only where these are real."""
    sides = [side for node in walk(line) if isinstance(node, Relation) for side in node.sides]
    return [gauge(part) for part in kinks(sides)][:8]


def unchained(line: Expr) -> list[Expr]:
    """``x = 4/2 = 2`` is two lines."""
    if isinstance(line, Relation) and len(line.sides) > 2 and set(line.signs[1:]) == {"="}:
        return [Relation((line.sides[0], side), line.signs[:1]) for side in line.sides[1:]]
    return [line]


def follows(line: Expr, before: Expr, question: Question, domain: Sequence[Gauge] = ()) -> Grade:
    """Whether a line says what the one before it says. Either may have rounded numbers."""
    if is_statement(line) != is_statement(before):
        return WRONG
    if not is_statement(line):
        grade = same_expression(line, before, question)
        return grade if grade is RIGHT else max(grade, same_expression(before, line, question))
    if not (is_equation(line) and is_equation(before)):
        return same_region(line, before, question, domain)
    grade = same_boundary(line, before, question)
    return grade or same_zeros(gauge(vanishing(line)), gauge(vanishing(before)), question, domain)
