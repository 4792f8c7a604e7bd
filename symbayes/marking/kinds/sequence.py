"""A sequence of numbers, states or labels: right if every entry is, in the key's order."""

import re

from msgspec.structs import replace

from symbayes.formula.latex import latex
from symbayes.formula.parse import parse_authored
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import ZERO, Expr, Group, Matrix, children, vector
from symbayes.marking.class_names import Choices, class_numbers, folded, mentions
from symbayes.marking.expressions import first_wrong, same_entries, same_set
from symbayes.marking.kinds.base import with_sign
from symbayes.marking.kinds.matrix import VectorKind, with_commas
from symbayes.marking.matrices import few, listed
from symbayes.marking.numbers import whole_number
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.quiz import Quiz, Shape, filled_with, unknowns
from symbayes.marking.records import Answer, Grade, Question, Readings, wrong_kind
from symbayes.marking.scalars import scalar
from symbayes.marking.shorthand import respelt
from symbayes.wording import Phrase, phrase

_DESCENDING = re.compile(r">=?|≥|\\geq?(?![A-Za-z])")
_STATE = re.compile(r"(?<![a-z])(?:state|sample|状态|样本|[sqxy])(?= *_? *\{?\d)")
_TURN = re.compile(r"[a-z]_?\{?(\d{1,3})\}?\*? *=")
_BETWEEN_LABELS = re.compile(r"[\s,;()\[\]{}]|(?<=#)-(?=#)|(?<=# )-(?= #)|第|类")
_ONE_ENTRY = Matrix(((ZERO,),))  # As a key, this lets a lone number be read as a list.
_UNKNOWN_WORD = ("reading.unknown-name", "reading.no-names", "reading.prose")
MIN_LOCATED = 4  # In a shorter sequence of labels, saying where it goes wrong would give the right one.


class SequenceKind(VectorKind):
    name = "sequence"
    examples = ("7, 19, 3",)
    among_results = False

    def read(self, text: str, question: Question) -> Answer:
        """``122`` is one number or three labels, so it has both readings."""
        text = respelt(_DESCENDING, ",", with_commas(text))
        labels = _labels(text, question.choices)
        try:
            answer = super().read(text, replace(question, key=_ONE_ENTRY))
        except Unreadable as error:
            if not labels:
                raise (
                    wrong_kind(question) if question.choices and error.cause.code in _UNKNOWN_WORD else error
                ) from None
            answer = Answer(((labels,),))
        *sides, last = answer.lines
        if labels and not sides and labels not in last:
            last = (*last, labels) if len(listed(question.key)) == 1 else (labels, *last)
        return Answer((*sides, last), shown=r"\quad\big|\quad ".join(latex(Group("()", children(v))) for v in last))

    def parse_key(self, text: str, question: Question) -> Expr:
        try:
            return self.read(text, replace(question, key=_ONE_ENTRY)).lines[-1][0]
        except Unreadable:
            return vector(scalar(entry, question) for entry in listed(parse_authored(text, question.variables)))

    def with_key(self, question: Question) -> Question:
        return question

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return same_entries(children(reading), listed(key), question)

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        typed, true = children(reading), listed(key)
        if len(typed) != len(true):
            return phrase("marking.wrong-size")
        first = first_wrong(typed, true, question)
        if first is None:
            return phrase("marking.slightly-off")
        if any(whole_number(entry) is None for entry in true) or (len(set(true)) == len(true) and not question.choices):
            disordered = same_set(children(marked(reading)), listed(marked(key, KEYED)), question)
            return phrase("marking.wrong-order") if disordered else phrase("marking.wrong-entry", place=first + 1)
        if len(true) < MIN_LOCATED:
            return phrase("marking.wrong-somewhere")
        half = len(true) // 2
        low, high = (1, half) if first < half else (half + 1, len(true))
        return phrase("marking.wrong-among", low=low, high=high)

    def pin(self, line: Readings, question: Question) -> Expr:
        fitting = tuple(reading for reading in line if len(children(reading)) == len(listed(question.key)))
        entries = tuple(map(with_sign, children(super().pin(fitting or line, question))))
        return Group(question.key.brackets, entries) if isinstance(question.key, Group) else vector(entries)

    def quiz(self, quiz: Quiz) -> Shape | None:
        labels = unknowns(quiz.letter, len(listed(quiz.key)))
        form = "{} = ({})".format(quiz.label, r",\ ".join(labels))
        return Shape(
            lambda tree: filled_with(listed(tree)) if len(listed(tree)) == len(labels) else None,
            labels,
            phrase("exports.write-as", form=form),
        )


def _in_turn(text: str) -> str:
    """Drop the labels of ``q1 = S3, q2 = S1``, if they count up from 1."""
    turns = list(map(int, _TURN.findall(text)))
    return _TURN.sub("", text) if turns == list(range(1, len(turns) + 1)) else text


def _labels(text: str, choices: Choices) -> Expr | None:
    """Read ``S1 S2 S2``, ``ω1, ω2``, ``1-2-2``, ``122``, ``HCC`` or names as the numbers that they stand for."""
    text = folded(text)
    text = re.split("[=:]", text)[1] if len(re.findall("[=:]", text)) == 1 else _in_turn(text)
    letters = {folded(name) for own in choices for name in own if len(name) == 1}
    if set(text.strip()) <= letters or set(text.strip()) <= set("123456789"):
        text = " ".join(text)
    try:
        named, rest = mentions(_STATE.sub("w", text), choices)
    except Unreadable:
        return None
    return vector(few(named)) if class_numbers(named) and not _BETWEEN_LABELS.sub("", rest).strip("#") else None
