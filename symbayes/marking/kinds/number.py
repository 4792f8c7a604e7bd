"""A number: a decimal, a fraction, or a formula that has a value."""

import re

from symbayes.formula.notation import blank
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import parse_authored
from symbayes.formula.survey import survey
from symbayes.formula.tokens import numeral
from symbayes.formula.tree import Expr, Group, Neg, Num, names
from symbayes.marking.kinds.base import AnswerKind, is_one_formula
from symbayes.marking.labels import Labels
from symbayes.marking.matrices import function
from symbayes.marking.quantities import with_sample_numbers
from symbayes.marking.quiz import Quiz, Shape, coefficient_boxes, one_box
from symbayes.marking.records import Answer, Question, unfit
from symbayes.marking.shorthand import with_crosses, without_free_sign, without_units

_DECIMAL = re.compile(r" *(-?)([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e[-+]?[0-9]{1,2})?) *")
_THOUSANDS = re.compile(r"\s*-?[1-9]\d{0,2}(?:(?:, {0,2}|\{,\}| {1,2})\d{3})+(?:\.\d+)?\s*")
_GROUPED_DIGITS = re.compile(r"(?<![\d.])\d+\.\d{3}(?: {1,2}\d{3})*(?: {1,2}\d{1,3})(?![\d./])")
_ASIDE = re.compile(r"(.+)\( *(?:[=≈约即]|\\approx)([^()]+)\)\s*")
_PLAIN = r"(-?\d{1,9}(?:\.\d{1,9})?(?:%|/\d{1,9})?)"
_TWO_NUMBERS = re.compile(rf"(?:[^=≈]*[=≈])? *{_PLAIN} *\({_PLAIN}\)\s*")
_BOUND = re.compile(r"^ *[Pp] *\( *e(?:rror)? *\) *(?:≤|<=|\\leq?(?![a-z]))")  # How a bound on the error is given.
_TEST = re.compile(r"^ *x(?:_?\{?[\d₁-₉]\}?)? *(?:[<>]=?|[≤≥]|\\[lg]eq?(?![a-z]))(?= *-?[\d.]+ *$)")  # A threshold's.
_SIGN_NOTED = re.compile(r"(-?) *[\d./]*[1-9][\d./]*( *([<>]) *0 *)$")  # g(x) = -2 < 0


class NumberKind(AnswerKind):
    name = "number"
    examples = ("0.3172", "5/13", "1.27e-5", "Phi(-0.35)")
    room = 4
    labels = Labels(variables=True, e=True)
    among_results = True

    def read(self, text: str, question: Question) -> Answer:
        if found := _DECIMAL.fullmatch(text):
            return Answer(((Neg(numeral(found[2])) if found[1] else numeral(found[2]),),))
        return super().read(text, question)

    def split(self, text: str, question: Question) -> list[str]:
        text = _TEST.sub(blank, text) if question.finished else text
        if ("<" in text or ">" in text) and (found := _SIGN_NOTED.search(text)) and bool(found[1]) == (found[3] == "<"):
            text = text[: found.start(2)]
        return super().split(_restated(_BOUND.sub(blank, text)) if "(" in text else text, question)

    def rewrite(self, text: str, question: Question) -> str:
        text = with_sample_numbers(without_units(without_free_sign(text, question), question), question)
        if " " in text and "." in text:
            text = _GROUPED_DIGITS.sub(lambda found: found[0].replace(" ", "").ljust(len(found[0])), text)
        # Where a small number is asked for, 1,347 is more likely a decimal with a comma.
        if _THOUSANDS.fullmatch(text) and not names(question.key) and abs(evaluate(question.key)) >= 1000:
            return re.sub(r"[\s,{}]", "", text)
        return super().rewrite(with_crosses(text, question), question)

    def claims(self, key: Expr) -> bool:
        return not survey(key).names and is_one_formula(key)

    def shape(self, tree: Expr, question: Question) -> Expr:
        if isinstance(tree, Group) and len(tree.items) == 1:
            tree = tree.items[0]
        if isinstance(tree, Group) and not tree.brackets and all(type(item) is Num for item in tree.items[1:]):
            raise unfit("commas")
        return function(tree, question)

    def quiz(self, quiz: Quiz) -> Shape | None:
        return coefficient_boxes(quiz) if names(quiz.key) else one_box(quiz)


def _restated(text: str) -> str:
    """Read ``9/11 (≈ 0.818)`` as a chain, and also ``0.818 (81.8%)``, which would be an odd product."""
    if found := _ASIDE.fullmatch(text):
        return f"{found[1]}={found[2].rjust(found.end(2) - found.end(1) - 1)}"
    if found := _TWO_NUMBERS.fullmatch(text):
        first, second = (evaluate(parse_authored(part)) for part in found.groups())
        forms = {re.sub(r"[-\d.]", "", part) for part in found.groups()}
        apart = first != second or "%" in text or " (" in text  # 0.5(1/2) is a product.
        if len(forms) > 1 and apart and abs(first - second) < 0.05 * abs(first):
            return f"{text[: found.start(2) - 1]}={found[2]}"
    return text
