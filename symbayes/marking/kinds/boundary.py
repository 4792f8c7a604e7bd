"""A decision boundary: right if it is the key's equation, however scaled or arranged."""

import re

from msgspec.structs import replace

from symbayes.formula.arithmetic import div, mul, neg
from symbayes.formula.lexer import tokenise
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import COMPOUND, ZERO, Add, Expr, Group, Name, Neg, Num, Relation, names
from symbayes.marking.counterexamples import on_boundary_only, shown
from symbayes.marking.equations import same_boundary, vanishing
from symbayes.marking.finished_form import require_no_densities
from symbayes.marking.intervals import NOWHERE
from symbayes.marking.kinds.base import StatementKind
from symbayes.marking.labels import STATEMENT, is_foreign
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.polynomials import terms
from symbayes.marking.quiz import Quiz, Shape, coefficient_boxes
from symbayes.marking.records import WRONG, Grade, Question, Readings
from symbayes.marking.sample_points import settings
from symbayes.marking.shorthand import without_root_numbers
from symbayes.marking.statements import boundary, is_equation
from symbayes.wording import Phrase, phrase

_THRESHOLD = re.compile(r" *([tTθ]|\\?theta|x(?:_?\{?[0₀tB]\}?|\^?\{?\*\}?)) *(?:=|≈|:|\\approx)(?=[^x]*$)")
_DISCRIMINANT = re.compile(r"\s*[gdf][\w{}]* *\( *x[^()]*\) *=")
_LETTERS, _INDEXED = re.compile(r"[^\W\d²³⁴]+"), re.compile(r"[^\W\d]\d")
_MISSPELT = ("lamda", "lamba", "lam")


class BoundaryKind(StatementKind):
    name = "boundary"
    examples = ("7*x1 - 3*x2 = 19",)

    def split(self, text: str, question: Question) -> list[str]:
        """A discriminant that is named as one stands for its zeros, and so does a polynomial in some other unknown."""
        (stated,) = super().split(text, question)
        found = _THRESHOLD.match(stated)
        if found and question.features == ("x",) and found[1] not in question.variables:
            return [stated[found.end() :].rjust(len(stated))]
        unknown = len(question.variables) == 1 and not question.has_features
        stated = _with_unknown(stated, question) if unknown else stated
        if (unknown or _DISCRIMINANT.match(text)) and not STATEMENT.search(stated) and _has_variable(stated, question):
            return [f"{stated} = 0"]
        return [stated]

    def rewrite(self, text: str, question: Question) -> str:
        text = without_root_numbers(super().rewrite(text, question), question)
        return (text.replace("||", "or") if text.count("==") > 1 else text).replace("和", ",")

    def shape(self, tree: Expr, question: Question) -> Expr:
        return boundary(tree, question)

    def claims(self, key: Expr) -> bool:
        return is_equation(key) or (type(key) is Group and bool(key.items) and all(map(is_equation, key.items)))

    def with_key(self, question: Question) -> Question:
        key = question.key
        if type(key) not in COMPOUND and not names(key).isdisjoint(question.features):
            question = replace(question, key=Relation((key, ZERO), ("=",)))
        return super().with_key(question)

    def require_finished(self, reading: Expr, question: Question) -> None:
        super().require_finished(reading, question)
        require_no_densities(reading, question)

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return same_boundary(reading, key, question) if is_equation(key) else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        typed, true = (vanishing(in_logarithms(tree, question)) for tree in (reading, key))
        point = on_boundary_only(typed, true, question) if is_equation(key) else None
        if not question.has_features:  # It is an equation for some other unknown, such as an eigenvalue.
            return phrase("marking.not-root", point=shown(point, question)) if point else phrase("marking.try-values")
        if point is None:
            return phrase("marking.try-boundary")
        labels = question.labels
        match question.formula:
            case Relation((Add((Name(a), Neg(Name(b)))), Num(value))) if not value and {a, b} <= labels.keys():
                return phrase("marking.not-tied", point=shown(point, question), first=labels[a], second=labels[b])
        return phrase("marking.off-boundary", point=shown(point, question))

    def pin(self, line: Readings, question: Question) -> Expr:
        typed = vanishing(in_logarithms(super().pin(line, question), question))
        return Relation((_scaled(typed, vanishing(question.key), question), ZERO), ("=",))

    def quiz(self, quiz: Quiz) -> Shape | None:
        return coefficient_boxes(quiz)


def _has_variable(text: str, question: Question) -> bool:
    return any(type(token.value) is Name for token in tokenise(text, question.variables, teacher=False))


def _with_unknown(text: str, question: Question) -> str:
    """An equation in one unknown, such as λ, may be written with any one letter for it."""
    used = set(_LETTERS.findall(text))
    other = len(used) == 1 and (word := used.pop()) not in ("e", "π") and (len(word) == 1 or word in _MISSPELT)
    return (
        _LETTERS.sub(f"({question.variables[0]})", text)
        if other and is_foreign(text, question) and not _INDEXED.search(text)
        else text
    )


def _scaled(answer: Expr, key: Expr, question: Question) -> Expr:
    """Scale the answer so that its largest weight is the key's, and its normal points the same way."""
    typed, true = terms(answer, question.features), terms(key, question.features)
    if not (typed and true):
        return answer
    point = next(settings(question, (answer, key)), None) or NOWHERE
    if not names(answer).union(names(key)).issubset({*point, *question.features}):
        return answer
    weights = {m: (true.of[m].at(point)[0], typed.of[m].at(point)[0]) for m in true.of if m and m in typed.of}
    weights = {m: pair for m, pair in weights.items() if abs(pair[0] * pair[1]) > 0}
    if not weights:
        return answer
    lead = max(weights, key=lambda m: abs(weights[m][0]))
    factor = div(true.of[lead].tree, typed.of[lead].tree)
    if weights[lead][0] * weights[lead][1] * sum(a * b for a, b in weights.values()) < 0:
        factor = neg(factor)
    return assemble({m: mul((factor, weight.tree)) for m, weight in typed.of.items()})
