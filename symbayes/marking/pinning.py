"""An answer in the shape of its key, so that later steps can be worked from it."""

from symbayes.formula.arithmetic import Undefined, div, mul, neg
from symbayes.formula.numeric import evaluate
from symbayes.formula.polynomial import assemble
from symbayes.formula.tree import ZERO, Expr, Group, Neg, Num, Relation, names
from symbayes.marking.comparing import best, with_feature
from symbayes.marking.effort import TooCostly, budgeted
from symbayes.marking.equations import vanishing
from symbayes.marking.gauge import NOWHERE
from symbayes.marking.logarithms import in_logarithms
from symbayes.marking.points import settings
from symbayes.marking.records import Answer, Question
from symbayes.marking.terms import terms


def value(answer: Answer, question: Question) -> Expr:
    """Of a chain or a working, the last entry; of two readings, the one that earns more."""
    line = answer.lines[-1]
    if len(line) == 1 and question.kind not in ("boundary", "set", "region"):
        return _signed(line[0])
    try:
        return budgeted(_like_key, line, question)
    except (TooCostly, Undefined):
        return line[0]


def _signed(tree: Expr) -> Expr:
    if type(tree) is Neg and type(tree.arg) is Num:
        return Num(-tree.arg.value, tree.arg.text and "-" + tree.arg.text)
    return tree


def _like_key(line: tuple[Expr, ...], question: Question) -> Expr:
    tree = best(line, question, question.key)[1] if len(line) > 1 and question.kind != "working" else line[0]
    if question.kind == "boundary":
        typed = vanishing(in_logarithms(tree, question))
        return Relation((_scaled(typed, vanishing(question.key), question), ZERO), ("=",))
    if question.kind == "region":
        return with_feature(tree, question.key, question)
    if isinstance(tree, Group) and not names(tree) and not any(isinstance(item, Group) for item in tree.items):
        return Group("{}", tuple(sorted(dict.fromkeys(map(_signed, tree.items)), key=evaluate)))
    return _signed(tree)


def _scaled(answer: Expr, key: Expr, question: Question) -> Expr:
    """With the key's largest weight as its own, and its normal pointing the same way."""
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
