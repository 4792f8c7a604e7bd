"""Answers as a student would type them: the key, or what a known mistake gives."""

from collections.abc import Collection
from decimal import ROUND_HALF_UP, Context
from fractions import Fraction
from math import isfinite

from symbayes.course.records import Part, Problem
from symbayes.derivation.steps import LETTERS
from symbayes.formula.arithmetic import sub
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import assemble, coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    COMPOUND,
    PI,
    ZERO,
    Const,
    E,
    Expr,
    Name,
    Neg,
    Num,
    Relation,
    names,
    rebuild,
    substitute,
)
from symbayes.marking.kinds.working import model_working

# A closed form longer than this is given as a decimal, where the part allows one.
LONGEST = 200


def typed(problem: Problem, part: Part, value: Expr | None = None, digits: int | None = None) -> str:
    """Return the key, or ``value``, as a student would type it: in the part's form, else exactly or to ``digits``."""
    step = problem.derivation[part.name]
    key = step.result if value is None else Formula(value)
    if part.kind == "class" and problem.derivation.has_options:
        return LETTERS[int(evaluate(key.tree)) - 1]
    text = key.text
    rounded = part.form == "decimal" or part.digits is not None or step.numerical or len(text) > LONGEST
    if (rounded or digits) and part.form != "exact" and part.kind not in ("class", "tree"):
        enough = 15 if part.digits is not None or part.tolerance else digits or 8
        text = plain(in_decimals(key.tree, enough, problem.derivation.features))
    return with_working(problem, part, key.tree, text) if part.kind == "working" else text


def with_working(problem: Problem, part: Part, value: Expr, last_line: str) -> str:
    """Return the answer, after the shortest working that leads to its value if the part asks for one."""
    if part.kind != "working":
        return last_line
    *lines, _ = model_working(part.start.tree if part.start else None, value, problem.derivation.features)
    return "\n".join([*map(plain, lines), last_line])


def right_answers(problem: Problem) -> dict[str, str]:
    return {problem.part_id(part): typed(problem, part) for part in problem.parts}


def mistaken_answers(problem: Problem, mistake: int, digits: int | None = None) -> dict[str, str]:
    """Return the answers of someone who makes this one mistake, and carries it through."""
    answers = {}
    for part in problem.parts:
        wrong = next((wrong.answer.tree for wrong in part.mistaken if wrong.mistake == mistake), None)
        answers[problem.part_id(part)] = typed(problem, part, wrong, digits)
    return answers


def in_decimals(tree: Expr, digits: int, variables: Collection[str] = ()) -> Expr:
    """Return the tree as someone would write it who works out every number in it to ``digits`` significant digits."""

    def again(node: Expr) -> Expr:
        return in_decimals(node, digits, variables)

    if isinstance(tree, Name | Const) and tree not in (PI, E):
        return tree
    if isinstance(tree, Relation) and len(tree.sides) == 2 and not any(isinstance(s, Name) for s in tree.sides):
        return Relation((again(sub(*tree.sides)), ZERO), tree.signs)
    if isinstance(tree, COMPOUND):
        return rebuild(tree, again)
    if not names(tree):
        value = evaluate(tree)
        if not isfinite(value) or abs(value) < 1e-300:
            return tree
        rounded = Context(digits, ROUND_HALF_UP).create_decimal(f"{value:.14e}")
        exact = Fraction(rounded)
        if isinstance(tree, Num) and tree.value == exact:
            return Num(exact)
        return Num(exact, f"{rounded:g}" if rounded.as_tuple().exponent != 0 else str(rounded))
    terms = coefficients(tree, variables) if not names(tree).isdisjoint(variables) else None
    if not terms:
        return rebuild(tree, again)
    # A decimal goes in under a name, since arithmetic would forget its last zeros.
    sizes: dict[str, Expr] = {}
    for monomial, weight in terms.items():
        terms[monomial] = weight = again(weight)
        if isinstance(weight, Num) and weight.text:
            name = Name(f"#{len(sizes)}")
            sizes[name.id] = Num(abs(weight.value), weight.text.removeprefix("-"))
            terms[monomial] = name if weight.value > 0 else Neg(name)
    return substitute(assemble(terms), sizes)
