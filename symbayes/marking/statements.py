"""Equations and regions, however they were typed."""

from symbayes.formula.nodes import membership
from symbayes.formula.tree import COMPOUND, EMPTY, Expr, Group, Logic, Matrix, Name, Relation, logic_of, names, walk
from symbayes.marking.matrices import POINT, few, function
from symbayes.marking.precision import KEYED, marked
from symbayes.marking.records import Question, unfit
from symbayes.marking.regions import same_region
from symbayes.marking.scalars import scalar


def is_statement(tree: Expr) -> bool:
    return type(tree) in (Relation, Logic) or tree == EMPTY


def is_equation(tree: Expr) -> bool:
    if isinstance(tree, Logic):
        return tree.op == "or" and all(map(is_equation, tree.parts))
    return isinstance(tree, Relation) and set(tree.signs) == {"="}


def boundary(tree: Expr, question: Question) -> Expr:
    """Return an equation, or several joined by ``or``. On a line, a number alone is the point that it names."""
    on_line = len(question.features) == 1
    match tree:
        case Relation() if is_equation(tree):
            return _condition(tree, question)
        case Logic(_, parts) | Group("" | "{}", parts) if parts and (on_line or getattr(tree, "op", "or") == "or"):
            found = [boundary(part, question) for part in parts]
            flat = few([item for part in found for item in (part.parts if isinstance(part, Logic) else (part,))])
            return logic_of("or", flat)
        case _ if type(tree) in COMPOUND:
            raise unfit("not-boundary")
    if on_line and question.features[0] not in names(tree):
        return Relation((Name(question.features[0]), scalar(tree, question)), ("=",))
    raise unfit("not-boundary")


def region(tree: Expr, question: Question) -> Expr:
    """Return relations joined by ``and`` and ``or``. Among several features, an interval is one of ``x``."""
    found = _condition(tree, question)
    if _signs(found) == {"="} and "=" not in _signs(question.key) and not (question.counts or question.outcomes):
        raise unfit("not-region")
    return found


def _signs(tree: Expr) -> set[str]:
    if isinstance(tree, Logic):
        return set().union(*map(_signs, tree.parts))
    return set(tree.signs) if isinstance(tree, Relation) else set()


def _condition(tree: Expr, question: Question) -> Expr:
    match tree:
        case Relation(sides, signs):
            return Relation(tuple([function(side, question) for side in sides]), signs)
        case Logic(op, parts):
            return Logic(op, few([_condition(part, question) for part in parts]))
        case Group("{}", ()):
            return tree
        case Group(_, items) if all(isinstance(item, Relation | Logic) for item in items):
            parts = few([_condition(item, question) for item in items])
            return Logic("or" if _are_apart(parts, question) else "and", parts)
        case Group("", items) if all(isinstance(item, Group | Matrix) for item in items):
            return _condition(Logic("or", items), question)
    feature = Name(question.features[0]) if len(question.features) == 1 else POINT
    inside = membership(feature, tree)
    if inside is None:
        raise unfit("not-region")
    for relation in walk(inside):
        for side in relation.sides if isinstance(relation, Relation) else ():
            scalar(side, question)
    return inside


def _are_apart(parts: tuple[Expr, ...], question: Question) -> bool:
    """A comma means "or" between stretches of a line that share no point, as in ``x < 1, x > 3``."""
    both = Logic("and", parts)
    on_line = len(names(both) & set(question.features)) == 1 and names(both).issubset(question.variables)
    return on_line and bool(same_region(marked(both, KEYED), EMPTY, question))


def line_of_working(tree: Expr, question: Question) -> Expr:
    if isinstance(tree, Group) and tree.items and all(map(is_equation, tree.items)):
        return boundary(tree, question)
    return _condition(tree, question) if type(tree) in COMPOUND else function(tree, question)
