"""A set of pairs of classes, such as those that are adjacent. Neither the pairs nor their classes have an order."""

import re
from itertools import combinations

from symbayes.derivation.steps import Derivation
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import EMPTY, Expr, Group, Matrix, Num, children, pair
from symbayes.marking.class_names import Choices, class_numbers, mentions, unlabelled, unordered
from symbayes.marking.kinds.base import AnswerKind
from symbayes.marking.quiz import Filled, Quiz, Shape
from symbayes.marking.records import RIGHT, WRONG, Answer, Grade, Question, unfit
from symbayes.wording import Phrase, maths, phrase

_PAIR = re.compile(r"[(\[{] *#[ ,]+# *[)\]}]|# *(?:-|~|<->|↔|&|/|and|与|和) *#")


class PairsKind(AnswerKind):
    def read(self, text: str, question: Question) -> Answer:
        return Answer(((read_pairs(text, question.choices),),))

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return RIGHT if unordered(reading) == unordered(key) else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        return phrase("marking.try-pairs")

    def quiz(self, quiz: Quiz) -> Shape | None:
        return _ticks(quiz.derivation) if children(quiz.key) else None


def is_pairs(key: Expr) -> bool:
    return (
        isinstance(key, Group)
        and bool(key.items)
        and all(isinstance(item, Group | Matrix) and len(children(item)) == 2 for item in key.items)
        and all(
            type(n) is Num and n.value.denominator == 1 and n.value > 0 for item in key.items for n in children(item)
        )
    )


def read_pairs(text: str, choices: Choices) -> Expr:
    text = unlabelled(text)
    if re.fullmatch(r"\s*(\{\s*\}|∅|\\emptyset|none|无|没有)\s*", text):
        return EMPTY
    text = re.sub(r"h *_? *(?:\{ *(\d+) *,? *(\d+) *\}|(\d+)[_,](\d+)|(\d)(\d))", _as_pair, text)
    if len(choices) < 10 and not re.search(r"(?<!\d)\d(?!\d)", text):
        text = re.sub(r"(?<!\d)(\d)(\d)(?!\d)", _as_pair, text)
    named, rest = mentions(text, choices)
    rest = re.sub(r"第|类", "", rest)
    rest = _PAIR.sub("", rest) if _PAIR.search(rest) else re.sub(r"# *,? *#(?= *(?:;|\n|$))", "", rest)
    classes = class_numbers(named)
    if not classes or len(classes) % 2 or re.sub(r"and|[\s,;.(){}\[\]和]", "", rest):
        raise unfit("not-pairs")
    pairs = {(min(both), max(both)) for both in zip(classes[::2], classes[1::2], strict=True)}
    return Group("{}", tuple(pair(i, j) for i, j in sorted(pairs)))


def _as_pair(found: re.Match[str]) -> str:
    return "({},{})".format(*filter(None, found.groups()))


def _ticks(derivation: Derivation) -> Shape:
    labels = [choice.label for choice in derivation.choices]
    pairs = list(combinations(range(len(labels)), 2))

    def fill(tree: Expr) -> Filled | None:
        members = tree.items if isinstance(tree, Group) else ()
        given = [tuple(sorted(evaluate(n) - 1 for n in pair.items)) for pair in members if isinstance(pair, Group)]
        picks = frozenset(n for n, pair in enumerate(pairs) if pair in given)
        return Filled(picks=picks) if len(picks) == len(members) else None

    options = tuple(maths(f"({labels[i]}, {labels[j]})") for i, j in pairs)
    return Shape(fill, (), phrase("exports.tick"), options, many=True)
