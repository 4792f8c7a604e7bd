"""Discriminant functions, which may differ from the key's by a common term, a positive factor or a logarithm."""

import re
from collections.abc import Sequence

from symbayes.formula.polynomial import Monomial
from symbayes.formula.tree import COMPOUND, Add, Call, Div, Expr, Logic, Neg, Num, Relation, children, vector
from symbayes.marking.counterexamples import in_one_region_only, shown
from symbayes.marking.intervals import Band, Gauge, Point
from symbayes.marking.kinds.base import AnswerKind
from symbayes.marking.labels import with_items_parted, without_braces
from symbayes.marking.matrices import few, function, listed
from symbayes.marking.numbers import NEAR_LOOSE, NEAR_RIGHT, answer_band, capped, hull, whole_number
from symbayes.marking.piecewise import same_pieces
from symbayes.marking.polynomials import (
    NOTHING,
    Pair,
    Terms,
    are_finite,
    coefficient_band,
    is_entangled,
    proportion,
    terms,
)
from symbayes.marking.records import RIGHT, WRONG, Grade, Question, unfit
from symbayes.marking.sample_points import settings
from symbayes.wording import Phrase, phrase

MAX_EXPLAINED = 4  # Help looks at the regions of only so many classes.
_BULLET = re.compile(r"[①-⑳]|^ *[-*](?= +[gd]_?\{?[\d₁-₉]\}?(?:\([^()]*\))? *=)", re.M)
_LABELLED = re.compile(r"\s*[gd][_{]*[1₁]\}?(?:\([^()]*\))?\s*=.*[,;\n]\s*[gd][_{]*[2₂].*", re.S)


class DiscriminantsKind(AnswerKind):
    name = "discriminants"
    examples = ("7*x1 - 19; 3*x2 + 13",)

    def split(self, text: str, question: Question) -> list[str]:
        return super().split(without_braces(with_items_parted(_BULLET.sub(" ", text))), question)

    def claims_text(self, key: str, question: Question) -> bool:
        return bool(_LABELLED.fullmatch(key))

    def shape(self, tree: Expr, question: Question) -> Expr:
        functions = few(listed(tree))
        if len(functions) < 2:
            raise unfit("not-discriminants")
        return vector(function(g, question) for g in functions)

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return same_discriminants(children(reading), children(key), question) if type(key) in COMPOUND else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if len(children(reading)) != len(children(key)):
            return phrase("marking.wrong-size")
        for n in range(min(len(children(key)), MAX_EXPLAINED)):
            found = in_one_region_only(_wins(children(reading), n), _wins(children(key), n), question)
            if found:
                code = "marking.wrongly-wins" if found[1] else "marking.wrongly-loses"
                return phrase(code, point=shown(found[0], question), number=n + 1)
        return phrase("marking.try-differences")


def _wins(functions: Sequence[Expr], n: int) -> Expr:
    others = (g for k, g in enumerate(functions) if k != n)
    return Logic("and", tuple(Relation((functions[n], g), (">",)) for g in others))


def same_discriminants(answer: Sequence[Expr], key: Sequence[Expr], question: Question) -> Grade:
    if len(answer) != len(key):
        return WRONG
    places = list(settings(question, (*answer, *key), 4))
    typed, true = ([found for g in side if (found := terms(g, question.features))] for side in (answer, key))
    if len(typed) == len(true) == len(key):
        grade = min((_polynomials(typed, true, question, fixed) for fixed in places), default=WRONG)
        if not grade or not any(map(is_entangled, typed)) or question.tolerance or question.digits is not None:
            return grade
    best = WRONG
    for ours, theirs in ((False, False), (True, False), (False, True), (True, True)):
        pairs = list(zip(_leads(answer, ours), _leads(key, theirs), strict=True))
        grade = min((same_pieces(pairs, question, fixed, (1,)) for fixed in places), default=WRONG)
        if grade and ours and theirs:  # The logarithms say nothing of where the functions are negative.
            signs = [(Gauge(Call("sign", (a,))), Gauge(Call("sign", (k,)))) for a, k in zip(answer, key, strict=True)]
            grade = min(grade, same_pieces(signs, question))
        best = max(best, grade)
        if best is RIGHT:
            break
    return best


def _leads(functions: Sequence[Expr], logarithm: bool) -> list[Gauge]:
    """Return by how much each function is ahead of the first."""
    first, *others = functions
    if logarithm:
        positive = Call("sqrt", (first,))  # Real only where the first function, and so each of them, is positive.
        return [Gauge(Call("ln", (Div(Div(g, positive), positive),))) for g in others]
    return [Gauge(Add((g, Neg(first)))) for g in others]


def _polynomials(answer: list[Terms], key: list[Terms], question: Question, fixed: Point) -> Grade:
    monomials = dict.fromkeys(monomial for g in (*key, *answer) for monomial in g.of)
    pairs = [
        Pair(monomial, _typed_lead(answer, key, n, monomial, question, fixed), _lead(key, n, monomial).band(fixed))
        for n in range(1, len(key))
        for monomial in monomials
    ]
    match = proportion(pairs) if are_finite(pairs) else None
    return match.grade if match and match.sign > 0 else WRONG


def _lead(functions: list[Terms], n: int, monomial: Monomial) -> Gauge:
    own, first = (functions[k].of.get(monomial, NOTHING).tree for k in (n, 0))
    return NOTHING if own == first else Gauge(Add((own, Neg(first))))


def _typed_lead(
    answer: list[Terms], key: list[Terms], n: int, term: Monomial, question: Question, fixed: Point
) -> Band:
    """Return the band of a difference of two coefficients, whose roundings add up.

    Whole numbers are exact where the key's are whole too, and beside an exact fraction.
    """
    lead = answer_band(_lead(answer, n, term), question, fixed)
    if not lead.value or all(whole_number(key[k].of.get(term, NOTHING).tree) is not None for k in (n, 0)):
        return lead
    if any(type(typed := answer[k].of.get(term, NOTHING).tree) is Num and typed.value.denominator > 1 for k in (n, 0)):
        return lead
    own, first = (coefficient_band(answer[k], term, question, fixed) for k in (n, 0))
    tight, loose = (
        capped(hull(c, (a[0] - b[1], a[1] - b[0])), lead.value, share)
        for a, b, c, share in (
            (own.tight, first.tight, lead.tight, NEAR_RIGHT),
            (own.loose, first.loose, lead.loose, NEAR_LOOSE),
        )
    )
    return Band(lead.value, tight, loose, lead.nil)
