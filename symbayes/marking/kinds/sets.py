"""A set of numbers: right if it has the key's members, in any order."""

import re
from collections.abc import Set

from msgspec.structs import replace

from symbayes.formula.notation import SUBSCRIPTS
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Group, Logic, Matrix, Name, Relation, children, names
from symbayes.marking.expressions import is_far, same_set
from symbayes.marking.kinds.base import AnswerKind, with_sign
from symbayes.marking.kinds.pairs import PairsKind, is_pairs, read_pairs
from symbayes.marking.labels import Labels, with_items_parted, without_braces
from symbayes.marking.matrices import POINT, few, listed
from symbayes.marking.numbers import whole_number
from symbayes.marking.quantities import with_sample_numbers
from symbayes.marking.quiz import Filled, Quiz, Shape, filled_with, unknowns
from symbayes.marking.records import Grade, Question, Readings, unfit
from symbayes.marking.scalars import scalar
from symbayes.marking.shorthand import with_empty_set, without_units
from symbayes.wording import Phrase, brief, phrase

_DECIMAL_COMMA = re.compile(r"\s*-?\d+,(?:(0\d+)|\d+)\s*")
_CLASS = re.compile(r"(?:(?<![A-Za-z])w|ω|\\?omega)_?(\{\d+\}|[\d₀-₉]+)")
_SPACED = re.compile(r"\s*-?[\d.][\d./]*(?: +-?[\d.][\d./]*)+\s*")
_WRITTEN_AS_PAIRS = re.compile(
    r"\s*(?:\d+-\d+(?:[\s,]+\d+-\d+)+|\( *[1-9]\d? *, *[1-9]\d? *\)|H_?\d\d(?:[\s,]+H_?\d\d)*)\s*"
)
_PAIRS = PairsKind()


class MembersKind(AnswerKind):
    """What a set of numbers and a set of points have in common."""

    labels = Labels(variables=True)

    def split(self, text: str, question: Question) -> list[str]:
        return super().split(without_braces(with_items_parted(text)), question)

    def rewrite(self, text: str, question: Question) -> str:
        text = with_sample_numbers(without_units(text, question), question).replace("+-", " ±")
        if not any(name.startswith(("w", "omega")) for name in question.variables):
            text = _CLASS.sub(lambda found: found[1].translate(SUBSCRIPTS).rjust(len(found[0])), text)
        if (found := _DECIMAL_COMMA.fullmatch(text)) and (found[1] or _is_one_decimal(question.key)):
            raise unfit("decimal-comma")
        text = re.sub(r"(?<=\d) (?= *[-\d.])", ",", text) if _SPACED.fullmatch(text) else text
        return super().rewrite(with_empty_set(text), question)

    def extra_names(self, text: str, question: Question) -> tuple[str, ...]:
        """The x of ``x ∈ {1, 2}`` is only a label."""
        member = POINT.id not in question.variables and re.search(r"∈|\\?in\b", text)
        return (POINT.id,) if member else super().extra_names(text, question)

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        """Whole numbers and points are picked from a few, so a stray one is not named."""
        true = [Group("()", m.entries) if isinstance(m, Matrix) else m for m in listed(key)]
        strays = [m for m in children(reading) if all(is_far(m, own, question) for own in true)]
        if len(children(reading)) == len(true) == 1:
            strays = list(children(reading))
        if not strays:
            return phrase(
                "marking.member-missing" if len(set(children(reading))) < len(true) else "marking.slightly-off"
            )
        picked = all(isinstance(own, Group) or whole_number(own) is not None for own in true)
        if picked and len(children(reading)) > 1:
            return phrase("marking.some-stray")
        return phrase("marking.stray", member=brief(plain(strays[0])))

    def pin(self, line: Readings, question: Question) -> Expr:
        tree = super().pin(line, question)
        if isinstance(tree, Group) and not names(tree) and not any(isinstance(item, Group) for item in tree.items):
            return Group("{}", tuple(sorted(dict.fromkeys(map(with_sign, tree.items)), key=evaluate)))
        return tree


class SetKind(MembersKind):
    name = "set"
    examples = ("17.5", "{-7, 19}", "{(1, 2), (2, 3)}")

    def variant(self, question: Question) -> AnswerKind:
        return _PAIRS if question.pairs or is_pairs(question.key) else self

    def shape(self, tree: Expr, question: Question) -> Expr:
        return members(tree, question)

    def claims(self, key: Expr) -> bool:
        return isinstance(key, Group) and key.brackets in ("", "{}")

    def parse_key(self, text: str, question: Question) -> Expr:
        if _WRITTEN_AS_PAIRS.fullmatch(text):
            return read_pairs(text, question.choices)
        return super().parse_key(with_empty_set(text), question)

    def names_in_key(self, question: Question) -> Set[str]:
        return names(members(question.key, question))

    def with_key(self, question: Question) -> Question:
        if is_pairs(question.key):
            return replace(question, key=read_pairs(plain(question.key), question.choices))
        return super().with_key(question)

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return same_set(children(reading), children(key) if isinstance(key, Group) else (key,), question)

    def quiz(self, quiz: Quiz) -> Shape | None:
        return _ascending(len(quiz.key.items), quiz.letter) if isinstance(quiz.key, Group) else None


def _is_one_decimal(key: Expr) -> bool:
    return len(listed(key)) == 1 and whole_number(listed(key)[0]) is None


def members(tree: Expr, question: Question) -> Expr:
    """Return the set of a list's members, which are numbers, or points if the key's are."""
    points = any(isinstance(item, Group | Matrix) for item in listed(question.key))
    found: list[Expr] = []
    for item in few([item for part in listed(tree) for item in (listed(part) if isinstance(part, Logic) else (part,))]):
        if isinstance(item, Relation) and item.signs == ("=",) and type(item.sides[0]) is Name:
            item = item.sides[1]
        if points and len(listed(item)) > 1:
            found.append(Group("()", tuple(scalar(part, question) for part in listed(item))))
        else:
            found.append(scalar(item, question))
    if points and found and not any(isinstance(member, Group) for member in found):
        found = [Group("()", tuple(found))]
    return Group("{}", tuple(found))


def _ascending(count: int, letter: str) -> Shape:
    def fill(tree: Expr) -> Filled | None:
        filled = filled_with(tree.items if isinstance(tree, Group) else [tree])
        return Filled(tuple(sorted(filled.numbers))) if filled and len(filled.numbers) == count else None

    if count <= 1:
        return Shape(fill, ("",))
    labels = unknowns(letter, count)
    return Shape(fill, labels, phrase("exports.ascending", form=" < ".join(labels)))
