"""An answer as what a quiz can mark: some numbers, and perhaps a choice. These shapes serve several kinds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from math import isfinite
from typing import NamedTuple

from symbayes.derivation.steps import Derivation
from symbayes.formula.arithmetic import sub
from symbayes.formula.choices import holds
from symbayes.formula.latex import latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import Monomial, assemble, coefficients, degree, in_order
from symbayes.formula.tree import COMPOUND, ONE, Expr, Logic, Name, Relation, decimal, names, substitute, walk
from symbayes.marking.records import Question
from symbayes.wording import Language, Phrase, maths, phrase

# Beside its largest neighbour, a number this small is what arithmetic left of a zero.
NOISE = 1e-13


class Filled(NamedTuple):
    """What someone enters who has a certain answer. ``picks`` are places among the options."""

    numbers: tuple[float, ...] = ()
    picks: frozenset[int] = frozenset()


class Shape(NamedTuple):
    """A quiz's boxes and options. ``labels`` has the LaTeX before each box; ``fill`` gives None for a misfit."""

    fill: Callable[[Expr], Filled | None]
    labels: tuple[str, ...] = ()
    lead: Phrase | None = None
    options: tuple[Phrase, ...] = ()
    many: bool = False


class Quiz(NamedTuple):
    """A part that is to be asked in a quiz."""

    question: Question
    derivation: Derivation
    label: str  # the step's LaTeX
    formula: Expr  # the step's formula
    mistaken: list[Expr]  # the answers that known mistakes give
    letter: str  # the letter that names the boxes
    lang: Language

    @property
    def key(self) -> Expr:
        return self.question.key


def one_box(quiz: Quiz) -> Shape:
    return Shape(lambda tree: filled_with([tree]), (quiz.label,))


def unknowns(letter: str, count: int) -> tuple[str, ...]:
    return tuple(f"{letter}_{{{n}}}" for n in range(1, count + 1))


def filled_with(trees: Sequence[Expr]) -> Filled | None:
    if any(names(tree) or isinstance(tree, COMPOUND) for tree in trees):
        return None
    values = [evaluate(tree) for tree in trees]
    if not all(map(isfinite, values)) or any(not 1e-290 < abs(value) < 1e290 for value in values if value):
        return None
    largest = max(map(abs, values), default=0)
    return Filled(tuple(value if abs(value) > NOISE * largest else 0.0 for value in values))


def _terms(tree: Expr, features: Sequence[str]) -> dict[Monomial, float] | None:
    """Return the coefficients of a polynomial, or of a relation's left side less its right."""
    if isinstance(tree, Relation) and len(tree.sides) == 2:
        tree = sub(*tree.sides)
    found = None if isinstance(tree, COMPOUND) else coefficients(tree, features)
    filled = found and filled_with(list(found.values()))
    return {m: value for m, value in zip(found, filled.numbers, strict=True) if value} if found and filled else None


def coefficient_boxes(quiz: Quiz) -> Shape | None:
    """Ask for the coefficients. An equation or an inequality is divided by its first one.

    Each feature, the constant and each term of a known mistake has a box, so that the form does not give away a zero.
    """
    features, key = quiz.derivation.features, quiz.key
    if not (terms := _terms(key, features)) or not degree(terms):
        return None
    wrong = {m for other in quiz.mistaken for m in _terms(other, features) or ()}
    monomials = in_order({*terms, *wrong, (), *((name,) for name in features)})
    lead = in_order(terms)[0] if isinstance(key, Relation) else None
    asked = [m for m in monomials if m != lead]
    labels = dict(zip(asked, unknowns(quiz.letter, len(asked)), strict=True))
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
        return Shape(fill, tuple(labels.values()), phrase("exports.sided", form=f"f = {form}"), options)
    said = phrase("exports.write-as", form=f"{quiz.label} = {form}" if lead is None else f"{form} = 0")
    return Shape(fill, tuple(labels.values()), said)


def interval_boxes(quiz: Quiz) -> Shape | None:
    """Ask for the points where the region begins or ends, and whether it holds what lies below the first."""
    derivation, key = quiz.derivation, quiz.key
    support = step.result.tree if (step := derivation.domains.get("support")) else None
    [name] = names(key)
    x = latex(Name(name))
    if not (found := _outline(key, support, name)) or not found.numbers:
        return None
    labels = unknowns(quiz.letter, len(found.numbers))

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
    """Return a region's ends, with the pick 0 if it holds what lies below the first, and else 1."""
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
    """Yield where each inequality turns, or None for one that is not linear."""
    for relation in (node for tree in conditions for node in walk(tree) if isinstance(node, Relation)):
        for left, right in pairwise(relation.sides):
            terms = _terms(sub(left, right), [x])
            yield -terms.get((), 0) / terms[x,] + 0.0 if terms and degree(terms) == 1 else None
