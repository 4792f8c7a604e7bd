"""An answer of any kind as what a quiz can mark: some numbers, and perhaps a choice."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, pairwise
from math import isfinite
from typing import NamedTuple

from symbayes.course.questions import question
from symbayes.course.records import Part, Problem
from symbayes.derivation.steps import Derivation
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import holds
from symbayes.formula.latex import latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import Monomial, assemble, coefficients, degree, in_order
from symbayes.formula.tree import (
    COMPOUND,
    INDETERMINATE,
    ONE,
    TIE,
    Expr,
    Group,
    Logic,
    Matrix,
    Name,
    Num,
    Relation,
    decimal,
    names,
    number,
    substitute,
    walk,
)
from symbayes.wording import Language, Phrase, maths, phrase

MAX_NUMBERS = 16
# Beside its largest neighbour, a number this small is what arithmetic left of a zero.
NOISE = 1e-13


class Filled(NamedTuple):
    """What someone enters who has a certain answer. ``picks`` are places among the options."""

    numbers: tuple[float, ...] = ()
    picks: frozenset[int] = frozenset()


class Shape(NamedTuple):
    """``labels`` has the LaTeX before each box. ``fill`` gives None for an answer that does not fit them."""

    fill: Callable[[Expr], Filled | None]
    labels: tuple[str, ...] = ()
    lead: Phrase | None = None
    options: tuple[Phrase, ...] = ()
    many: bool = False
    divided: bool = False  # the numbers are an equation's coefficients over its first


def shape_of(problem: Problem, part: Part, lang: Language) -> Shape | None:
    """None where the part cannot be asked."""
    derivation, step = problem.derivation, problem.derivation[part.name]
    key, others = step.result.tree, [slip.answer.tree for slip in part.slips]
    if not step.result.names <= set(derivation.features):
        return None
    letter = _free_letter(problem)
    shape: Shape | None
    match step.kind, key:
        case "class", _:
            extra = [INDETERMINATE] if INDETERMINATE in (*walk(step.formula.tree), *others) else []
            shape = _class(derivation, [*extra, TIE] if key == TIE else extra, lang)
        case "set", Group(items=[Group(), *_]):
            shape = _pairs(derivation)
        case "set", Group(items=members):
            shape = _members(len(members), letter)
        case "vector" | "matrix", Matrix():
            shape = _entries(step.label, key, letter)
        case "number" | "expression", _ if not names(key):
            shape = Shape(lambda tree: _numbers([tree]), (step.label,))
        case "region", _ if question(problem, part).counts:  # among whole numbers, many ends give one region
            return None
        case "region", _ if len(names(key)) == 1:
            shape = _intervals(derivation, key, letter)
        case "expression" | "boundary" | "region", _:
            shape = _polynomial(derivation.features, step.label, key, others, letter)
        case _:
            return None
    filled = shape and shape.fill(key)
    return shape if filled and any(filled) and len(filled.numbers) <= MAX_NUMBERS else None


def _free_letter(problem: Problem) -> str:
    """A letter for the boxes, which the problem does not already use with a subscript."""
    words = repr((problem.statement, [part.prompt for part in problem.parts]))
    return next((letter for letter in "ckuq" if f"{letter}_" not in words), "c")


def _unknowns(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}_{{{n}}}" for n in range(1, count + 1))


def _numbers(trees: Sequence[Expr]) -> Filled | None:
    if any(names(tree) or isinstance(tree, COMPOUND) for tree in trees):
        return None
    values = [evaluate(tree) for tree in trees]
    if not all(map(isfinite, values)) or any(not 1e-290 < abs(value) < 1e290 for value in values if value):
        return None
    largest = max(map(abs, values), default=0)
    return Filled(tuple(value if abs(value) > NOISE * largest else 0.0 for value in values))


def _class(derivation: Derivation, extra: Sequence[Expr], lang: Language) -> Shape:
    named = [(choice.label, getattr(choice, lang) or choice.en) for choice in derivation.choices]
    options = [phrase("documents.named", label=label, name=name) if name else maths(label) for label, name in named]
    options += [phrase("exports.tie" if other == TIE else "exports.indeterminate") for other in extra]
    answers = [*(number(n + 1) for n in range(len(derivation.choices))), *extra]

    def fill(tree: Expr) -> Filled | None:
        tree = number(tree.value) if isinstance(tree, Num) else tree
        return Filled(picks=frozenset([answers.index(tree)])) if tree in answers else None

    return Shape(fill, options=tuple(options))


def _pairs(derivation: Derivation) -> Shape:
    labels = [choice.label for choice in derivation.choices]
    pairs = list(combinations(range(len(labels)), 2))

    def fill(tree: Expr) -> Filled | None:
        members = tree.items if isinstance(tree, Group) else ()
        given = [tuple(sorted(evaluate(n) - 1 for n in pair.items)) for pair in members if isinstance(pair, Group)]
        picks = frozenset(n for n, pair in enumerate(pairs) if pair in given)
        return Filled(picks=picks) if len(picks) == len(members) else None

    options = tuple(maths(f"({labels[i]}, {labels[j]})") for i, j in pairs)
    return Shape(fill, (), phrase("exports.tick"), options, many=True)


def _members(count: int, letter: str) -> Shape:
    def fill(tree: Expr) -> Filled | None:
        filled = _numbers(tree.items if isinstance(tree, Group) else [tree])
        return Filled(tuple(sorted(filled.numbers))) if filled and len(filled.numbers) == count else None

    if count <= 1:
        return Shape(fill, ("",))
    labels = _unknowns(letter, count)
    return Shape(fill, labels, phrase("exports.ascending", form=" < ".join(labels)))


def _entries(label: str, key: Matrix, letter: str) -> Shape:
    height, width = key.shape
    rows = [[f"{letter}_{{{i + 1}{j + 1 if width > 1 else ''}}}" for j in range(width)] for i in range(height)]
    form = label + r" = \begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"
    return Shape(
        lambda tree: _numbers(tree.entries) if isinstance(tree, Matrix) and tree.shape == key.shape else None,
        tuple(entry for row in rows for entry in row),
        phrase("exports.write-as", form=form),
    )


def _terms(tree: Expr, features: Sequence[str]) -> dict[Monomial, float] | None:
    """The coefficients of a polynomial, or of a relation's left side less its right."""
    if isinstance(tree, Relation) and len(tree.sides) == 2:
        tree = sub(*tree.sides)
    found = None if isinstance(tree, COMPOUND) else coefficients(tree, features)
    filled = found and _numbers(list(found.values()))
    return {m: value for m, value in zip(found, filled.numbers, strict=True) if value} if found and filled else None


def _polynomial(features: Sequence[str], label: str, key: Expr, others: list[Expr], letter: str) -> Shape | None:
    """An equation or an inequality is divided by its first coefficient.

    Each feature, the constant and each term of a known mistake has a box, so that the form does not give away a zero.
    """
    if not (terms := _terms(key, features)) or not degree(terms):
        return None
    wrong = {m for other in others for m in _terms(other, features) or ()}
    monomials = in_order({*terms, *wrong, (), *((name,) for name in features)})
    lead = in_order(terms)[0] if isinstance(key, Relation) else None
    asked = [m for m in monomials if m != lead]
    labels = dict(zip(asked, _unknowns(letter, len(asked)), strict=True))
    form = " + ".join(rf"{labels.get(m, '')} {latex(assemble({m: ONE})) if m else ''}".strip() for m in monomials)
    sided = isinstance(key, Relation) and key.signs != ("=",)

    def fill(tree: Expr) -> Filled | None:
        found = _terms(tree, features)
        if not found or not found.keys() <= set(monomials) or (lead is not None and lead not in found):
            return None
        scale = 1 if lead is None else found[lead]
        picks = [int((">" in tree.signs[0]) != (scale > 0))] if sided and isinstance(tree, Relation) else []
        return Filled(tuple(found.get(m, 0) / scale + 0.0 for m in asked), frozenset(picks))

    if sided:
        options = (maths("f > 0"), maths("f < 0"))
        return Shape(fill, tuple(labels.values()), phrase("exports.sided", form=f"f = {form}"), options, divided=True)
    said = phrase("exports.write-as", form=f"{label} = {form}" if lead is None else f"{form} = 0")
    return Shape(fill, tuple(labels.values()), said, divided=lead is not None)


def _intervals(derivation: Derivation, key: Expr, letter: str) -> Shape | None:
    """The points where the region begins or ends, and whether it holds what lies below the first."""
    support = derivation["support"].result.tree if "support" in derivation else None
    [name] = names(key)
    x = latex(Name(name))
    if not (found := _outline(key, support, name)) or not found.numbers:
        return None
    labels = _unknowns(letter, len(found.numbers))

    def fill(tree: Expr) -> Filled | None:
        filled = _outline(tree, support, name)
        return filled if filled and len(filled.numbers) == len(labels) else None

    stretches = [" < ".join(filter(None, (low, x, high))) for low, high in pairwise(("", *labels))]
    stretches.append(f"{x} > {labels[-1]}")
    options = tuple(_either(stretches[first::2]) for first in (0, 1))
    lead = phrase("exports.ends" if support is None else "exports.ends-within", form=" < ".join(labels))
    return Shape(fill, labels, lead, options)


def _either(stretches: list[str]) -> Phrase:
    first, *rest = stretches
    return phrase("exports.or", one=maths(first), other=_either(rest)) if rest else maths(first)


def _outline(region: Expr, support: Expr | None, x: str) -> Filled | None:
    """A region's ends, with the pick 0 if it holds what lies below the first, and else 1."""
    conditions = [region] if support is None else [region, support]
    cuts = set(_cuts(conditions, x))
    if None in cuts or not cuts or not all(isinstance(tree, Relation | Logic) for tree in conditions):
        return None
    points = sorted(cut for cut in cuts if cut is not None)
    edges = [points[0] - 1 - abs(points[0]), *points, points[-1] + 1 + abs(points[-1])]
    # Each stretch in which a class can occur: where it starts, and whether the region holds it.
    stretches = []
    for low, high in pairwise(edges):
        middle = {x: decimal((low + high) / 2)}
        if high - low > 1e-10 * abs(high) and (support is None or holds(substitute(support, middle))):
            stretches.append((low, holds(substitute(region, middle))))
    ends = tuple(low for (_, before), (low, inside) in pairwise(stretches) if before != inside)
    return Filled(ends, frozenset([int(not stretches[0][1])])) if stretches else None


def _cuts(conditions: Iterable[Expr], x: str) -> Iterator[float | None]:
    """Where each inequality turns; None for one that is not linear."""
    for relation in (node for tree in conditions for node in walk(tree) if isinstance(node, Relation)):
        for left, right in pairwise(relation.sides):
            terms = _terms(sub(left, right), [x])
            yield -terms.get((), 0) / terms[x,] + 0.0 if terms and degree(terms) == 1 else None
