"""An expression: right if it is the same function as the key, wherever both are real."""

import re

from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Expr, names
from symbayes.marking.counterexamples import shown, where_unequal
from symbayes.marking.kinds.base import AnswerKind, is_one_formula
from symbayes.marking.labels import Labels
from symbayes.marking.quiz import Quiz, Shape, coefficient_boxes, one_box
from symbayes.marking.records import Answer, Question, unfit
from symbayes.marking.shorthand import STACK, unstacked
from symbayes.wording import Phrase, phrase

_OTHERWISE = re.compile(r"\s*(?:otherwise|else|elsewhere|其[他它余])\s*")
_ARGUMENT = r"((?:[^(),]|\([^(),]*\)){1,80})"
_NORMAL = re.compile(rf"(?:^[^~=]*(?:~|\\sim) *)?(?<![A-Za-z])N(?:ormal)? *\((?: *x *[|;])?{_ARGUMENT},{_ARGUMENT}\)")


class ExpressionKind(AnswerKind):
    name = "expression"
    examples = ("a*x^2 - ln(b)/2", "exp(-x)/sqrt(c)")
    labels = Labels(recased=True)

    def unstacked(self, text: str) -> str:
        return STACK.sub(_piecewise, text) if "\\begin" in text else text

    def rewrite(self, text: str, question: Question) -> str:
        """Read N(mean, variance) as the normal density of the one feature."""
        if "N" in text and "N" not in question.variables and len(question.features) == 1:
            text = _NORMAL.sub(rf"normpdf({question.features[0]}, \1, sqrt(\2))", text)
        return super().rewrite(text, question)

    def claims(self, key: Expr) -> bool:
        return is_one_formula(key)

    def read(self, text: str, question: Question) -> Answer:
        answer = super().read(text, question)
        if len(answer.lines) > 1 and len({bool(names(line[0])) for line in answer.lines}) > 1:
            raise unfit("not-expression")
        return answer

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if not names(reading) | names(key):
            return None
        point = where_unequal(reading, key, question)
        if point is None:
            return phrase("marking.try-values")
        point = {name: x for name, x in point.items() if name in names(reading) | names(key)}
        return phrase("marking.fails-at", point=shown(point, question), value=f"{evaluate(reading, point):.4g}")

    def quiz(self, quiz: Quiz) -> Shape | None:
        return coefficient_boxes(quiz) if names(quiz.key) else one_box(quiz)


def _piecewise(found: re.Match[str]) -> str:
    """Turn the rows of a function in pieces into ``cases(…)``."""
    if "aligned" in found[0]:
        return unstacked(found[0])
    args, otherwise = [], "0"
    for row in filter(str.strip, found[1].split("\\\\")):
        value, _, condition = (part.strip(" ,.\n") for part in row.partition("&"))
        if _OTHERWISE.fullmatch(condition):
            otherwise = value
        else:
            args += [re.sub(r"^(?:if|for|当) *", "", condition), value]
    return f"cases({', '.join((*args, otherwise))})"
