"""A tree that was typed, put into the one shape that its kind has; or the reason why it is not of that kind."""

from collections.abc import Callable

from symbayes.formula.tree import Expr, Group, Logic, Matrix, Name, Num, Relation, vector
from symbayes.marking.matrices import few, function, listed, matrix
from symbayes.marking.records import Question, unfit
from symbayes.marking.scalars import scalar
from symbayes.marking.statements import boundary, line_of_working, region


def shaped(tree: Expr, question: Question) -> Expr:
    return _SHAPERS[question.kind](tree, question)


def _number(tree: Expr, question: Question) -> Expr:
    if isinstance(tree, Group) and len(tree.items) == 1:
        tree = tree.items[0]
    if isinstance(tree, Group) and not tree.brackets and all(type(item) is Num for item in tree.items[1:]):
        raise unfit("commas")
    return function(tree, question)


def _set(tree: Expr, question: Question) -> Expr:
    """Members are numbers; or points, if the key's are."""
    points = any(isinstance(item, Group | Matrix) for item in listed(question.key))
    members: list[Expr] = []
    for item in few([item for part in listed(tree) for item in (listed(part) if isinstance(part, Logic) else (part,))]):
        if isinstance(item, Relation) and item.signs == ("=",) and type(item.sides[0]) is Name:
            item = item.sides[1]
        if points and len(listed(item)) > 1:
            members.append(Group("()", tuple(scalar(part, question) for part in listed(item))))
        else:
            members.append(scalar(item, question))
    if points and members and not any(isinstance(member, Group) for member in members):
        members = [Group("()", tuple(members))]
    return Group("{}", tuple(members))


def _discriminants(tree: Expr, question: Question) -> Expr:
    functions = few(listed(tree))
    if len(functions) < 2:
        raise unfit("not-discriminants")
    return vector(function(g, question) for g in functions)


_SHAPERS: dict[str, Callable[[Expr, Question], Expr]] = {
    "number": _number,
    "expression": function,
    "boundary": boundary,
    "discriminants": _discriminants,
    "region": region,
    "set": _set,
    "vector": matrix,
    "matrix": matrix,
    "working": line_of_working,
}
