"""A decision tree over classes: right if it is the key's in any order or, given priors, needs as few tests."""

import re

from symbayes.errors import InputError
from symbayes.formula.numeric import evaluate
from symbayes.formula.parse import readings
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Call, Expr, Group, Num, children, names, vector, walk
from symbayes.marking.class_names import Choices, class_numbers, mentions, unlabelled, unordered
from symbayes.marking.intervals import identical
from symbayes.marking.kinds.base import LabelKind
from symbayes.marking.records import RIGHT, WRONG, Answer, Grade, Question, require_each_once, unfit
from symbayes.wording import Phrase, phrase


class TreeKind(LabelKind):
    name = "tree"
    examples = ("(1, (2, 3))",)
    room = 8

    def read(self, text: str, question: Question) -> Answer:
        tree, classes = read_tree(text, question.choices), _leaves(question.key)
        if sorted(classes) == list(range(1, len(classes) + 1)):  # In other trees, a class may own several leaves.
            require_each_once(_leaves(tree), len(classes), "class")
        return Answer(((tree,),))

    def claims_text(self, key: str, question: Question) -> bool:
        return bool(question.priors)

    def claims(self, key: Expr) -> bool:
        return isinstance(key, Group)

    def parse_key(self, text: str, question: Question) -> Expr:
        key = read_tree(text, question.choices)
        if question.priors and sorted(_leaves(key)) != list(range(1, len(question.priors) + 1)):
            raise InputError(phrase("marking.bad-leaves", count=len(question.priors)))
        return key

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return RIGHT if same_tree(reading, key, question) else WRONG

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        nodes = [node for node in walk(reading) if isinstance(node, Group)]
        if any(len(node.items) != 2 for node in nodes) and all(len(children(node)) in (0, 2) for node in walk(key)):
            return phrase("marking.not-binary")
        if question.priors:
            ours, theirs = (_tests(tree, question) for tree in (reading, key))
            if not names(ours) and evaluate(ours) > evaluate(theirs):
                return phrase("marking.more-tests", tests=f"{evaluate(ours):.6g}")
        groups = {frozenset(_leaves(node)) for node in walk(key)}
        strays = sorted((sorted(own) for node in nodes if (own := frozenset(_leaves(node))) not in groups), key=len)
        if strays and not question.priors:
            return phrase("marking.wrong-branch", members=", ".join(map(str, strays[0])))
        return phrase("marking.try-splits")


def _leaves(tree: Expr) -> list[int]:
    return [int(node.value) for node in walk(tree) if isinstance(node, Num)]


def _tests(tree: Expr, question: Question) -> Expr:
    return reduce(Call("tests", (tree, vector(question.priors))))


def read_tree(text: str, choices: Choices) -> Expr:
    named, rest = mentions(unlabelled(text), choices)
    if not class_numbers(named) or re.search(r"[^#\s,()\[\]{}]", rest):
        raise unfit("not-tree")
    rest = re.sub(r"(?<=[#)])\s*(?=[#(])", ",", re.sub(r"[\[{]", "(", re.sub(r"[\]}]", ")", rest)))
    leaves = iter(class_numbers(named))
    tree = readings(re.sub("#", lambda _: str(next(leaves)), rest), ())[0]
    if not isinstance(tree, Group):
        raise unfit("not-tree")
    return Group("()", tree.items)


def same_tree(answer: Expr, key: Expr, question: Question) -> bool:
    if unordered(answer) == unordered(key):
        return True
    classes = list(range(1, len(question.priors) + 1))
    for tree in (answer, key):
        nodes = walk(tree)
        if sorted(_leaves(tree)) != classes:
            return False
        if not all(isinstance(node, Num) or (isinstance(node, Group) and len(node.items) == 2) for node in nodes):
            return False
    return identical(_tests(answer, question), _tests(key, question))
