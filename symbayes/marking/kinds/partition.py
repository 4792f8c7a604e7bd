"""A partition of the samples 1 … n into clusters, whose own labels do not matter.

It is written as groups, ``{{1, 2}, {3}}``, or as each sample's label, ``[1, 1, 2]``.
"""

import re
from collections.abc import Iterable
from itertools import count, product

from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import Expr, Group, Matrix, children, number, with_children
from symbayes.marking.class_names import folded
from symbayes.marking.kinds.base import LabelKind
from symbayes.marking.matrices import MAX_MEMBERS, listed
from symbayes.marking.numbers import whole_number
from symbayes.marking.quantities import with_samples_named
from symbayes.marking.quiz import Filled, Quiz, Shape, unknowns
from symbayes.marking.records import RIGHT, WRONG, Answer, Grade, Question, Readings, require_each_once, unfit
from symbayes.marking.shorthand import TRANSPOSED
from symbayes.wording import Phrase, phrase

Clusters = dict[Expr, frozenset[int]]  # The samples under each label.

_STACK = re.compile(r"\\(begin|end)\{\w*matrix\}")
_GROUP_LABEL = re.compile(r"[^\s,;|=:(){}\[\]]+(?:\{\w+\}|\(\d\))?(?: +\d+)? *[=:]|\bvs\b\.?|[为是]?一[类组簇],?")
_REST = re.compile(r"[,;]? *(?:and )?(?:the )?(?:rest|others|其[余他它]的?);? *$")
_SAMPLE = re.compile(r"(?<![a-z])(?:x|samples?|样本) *_? *(?:\{(\d+)\}|(\d+))")
_BETWEEN_GROUPS = re.compile(r"[(){}\[\];|/\n]")
_BETWEEN_MEMBERS = re.compile(r"[\s,&和与∅]+|\band\b|\\emptyset")


class PartitionKind(LabelKind):
    name = "partition"
    examples = ("{1, 4}, {2, 3, 5}", "[1, 2, 2, 1, 2]")

    def read(self, text: str, question: Question) -> Answer:
        """The problem says how many samples there are, so leaving one out is a slip of the pen, and free."""
        size = sum(map(len, _clusters(question.key).values()))
        try:
            groups = _read_groups(text, size)
        except Unreadable:
            groups = _read_groups(with_samples_named(text, question), size)
        return Answer(((_as_groups(groups),),))

    def parse_key(self, text: str, question: Question) -> Expr:
        return _as_groups(_read_groups(text, None))

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return RIGHT if _groups(reading) == _groups(key) else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        typed, true = _groups(reading), _groups(key)
        strangers = [group for group in typed if group not in true]
        if not strangers:
            return None
        return phrase("marking.wrong-cluster", members=", ".join(map(str, sorted(strangers[0]))))

    def pin(self, line: Readings, question: Question) -> Expr:
        """Give each cluster the label of the key's cluster with which it shares most samples."""
        left, true = _groups(line[0]), _clusters(question.key)
        named: Clusters = {}
        for label, group in sorted(product(true, left), key=lambda pair: -len(true[pair[0]] & pair[1])):
            if label not in named and group in left:
                named[label] = group
                left.remove(group)
        unused = (number(n) for n in count(1) if number(n) not in true)
        clusters = {label: named.get(label, frozenset()) for label in true} | dict(zip(unused, left, strict=False))
        if _is_grouped(question.key):
            return _as_groups(clusters.values())
        labels = {sample: label for label, group in clusters.items() for sample in group}
        return with_children(question.key, (labels[sample] for sample in sorted(labels)))

    def quiz(self, quiz: Quiz) -> Shape | None:
        """Ask for each sample's cluster, with the clusters numbered in the order of their first samples."""
        size = sum(map(len, _groups(quiz.key)))

        def fill(tree: Expr) -> Filled | None:
            labels = {sample: float(n) for n, group in enumerate(_groups(tree), 1) for sample in group}
            return Filled(tuple(labels[sample] for sample in sorted(labels))) if len(labels) == size else None

        return Shape(fill, unknowns(quiz.letter, size), phrase("marking.clusters-in-order", letter=quiz.letter))


def _is_grouped(tree: Expr) -> bool:
    return any(isinstance(item, Group | Matrix) for item in children(tree))


def _clusters(tree: Expr) -> Clusters:
    if _is_grouped(tree):
        groups = (frozenset(whole_number(sample) or 0 for sample in listed(group)) for group in children(tree))
        return {number(n): group for n, group in enumerate(groups, 1)}
    labels = children(tree)
    return {label: frozenset(n for n, own in enumerate(labels, 1) if own == label) for label in labels}


def _groups(tree: Expr) -> list[frozenset[int]]:
    return sorted(filter(None, _clusters(tree).values()), key=min)


def _as_groups(groups: Iterable[Iterable[int]]) -> Expr:
    return Group("{}", tuple(Group("{}", tuple(map(number, sorted(group)))) for group in groups))


def _read_groups(text: str, size: int | None) -> list[list[int]]:
    """Return the groups of sample numbers. ``size`` is the number of samples, if it is known."""
    text = _STACK.sub(lambda found: "[" if found[1] == "begin" else "]", folded(text)).replace("\\\\", ";")
    text = _GROUP_LABEL.sub(";", TRANSPOSED.sub("", text))
    text, rest = _REST.subn("", text)
    text, samples_named = _SAMPLE.subn(lambda found: found[1] or found[2], text)
    rows = [list(filter(None, _BETWEEN_MEMBERS.split(part))) for part in _BETWEEN_GROUPS.split(text)]
    rows = [row for row in rows if row]
    words = [word for row in rows for word in row]
    if len(words) == 1 and size != 1 and not rest:
        words = list(words[0])
    if len(words) > MAX_MEMBERS:
        raise unfit("many-members", limit=MAX_MEMBERS)
    if not words or not all(re.fullmatch(r"\w{1,20}", word) for word in words):
        raise unfit("not-partition")
    if len(rows) in (1, len(words)) and not (samples_named or rest) and "{" not in text:
        if len(words) != (size or len(words)):
            raise unfit("label-count", count=size, given=len(words))
        return [[n for n, own in enumerate(words, 1) if own == label] for label in dict.fromkeys(words)]
    if not all(word.isdecimal() for word in words):
        raise unfit("not-partition")
    groups = [list(map(int, row)) for row in rows]
    groups += [[n for n in range(1, (size or 0) + 1) if str(n) not in words]] * rest
    require_each_once([sample for group in groups for sample in group], size or len(words), "sample")
    return groups
