"""A tree that was typed, put into the one shape that its kind has; or the reason why it is not of that kind."""

from collections.abc import Callable
from decimal import Decimal
from math import inf

from symbayes.formula.grammar import membership
from symbayes.formula.matrices import diagonal, transpose
from symbayes.formula.tokens import numeral
from symbayes.formula.tree import (
    EMPTY,
    INF,
    ONE,
    OPERATIONS,
    ZERO,
    Add,
    Call,
    Div,
    Expr,
    Group,
    Integral,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Num,
    Pow,
    Relation,
    children,
    names,
    rebuild,
    vector,
    walk,
)
from symbayes.marking.gauge import Gauge
from symbayes.marking.records import Question, unfit

MAX_INTEGRALS = 4
MAX_INTEGRAND = 120  # nodes
MAX_MEMBERS = 60
MAX_POWER = 4000  # of ten
IDENTITY = Name("I")
_COMPOUND = (Matrix, Group, Relation, Logic)


def shaped(tree: Expr, question: Question) -> Expr:
    return _SHAPERS[question.kind](tree, question)


def scalar(tree: Expr, question: Question) -> Expr:
    """One formula, which must have a real value if it has no names."""
    if type(tree) is Num:
        return tree
    closed, powers, integrals = True, False, 0
    for node in walk(tree):
        sort = type(node)
        if sort is Name:
            closed = False
        elif sort is Pow:
            powers = True
        elif type(node) is Call and node.function == "cases":
            return tree
        elif sort in _COMPOUND or (type(node) is Call and node.function in OPERATIONS):
            raise unfit(f"not-{question.kind}")
        elif type(node) is Integral:
            integrals, inside = integrals + 1, [type(part) for child in children(node) for part in walk(child)]
            if integrals > MAX_INTEGRALS or Integral in inside or len(inside) > MAX_INTEGRAND:
                raise unfit("integrals", limit=MAX_INTEGRALS, size=MAX_INTEGRAND)
    if closed or (integrals and not names(tree)):
        _require_real(tree)
    return _scientific(tree) if powers else tree


def _require_real(tree: Expr) -> None:
    size = abs(Gauge(tree).at()[0])
    if size != size:
        raise unfit("not-real")
    if size == inf and tree not in (INF, Neg(INF)):
        raise unfit("not-real") if INF in walk(tree) else unfit("too-large", limit=MAX_POWER)
    if type(size) is not float and abs(size.context.log10(size)) > MAX_POWER:
        raise unfit("too-large", limit=MAX_POWER)


def _scientific(tree: Expr) -> Expr:
    """``3*10^-14`` is one rounded number, as ``3e-14`` is."""
    match tree:
        case Mul((Num(value, text), Pow(Num(10), Num(power, "") | Neg(Num(power, "")) as exponent))):
            if (
                power.denominator == 1
                and abs(power) <= MAX_POWER
                and "e" not in text
                and value.denominator == 1
                or (power.denominator == 1 and abs(power) <= MAX_POWER and text and "e" not in text.lower())
            ):
                return numeral(f"{text or Decimal(int(value))}e{-power if type(exponent) is Neg else power}")
    return rebuild(tree, _scientific)


def _number(tree: Expr, question: Question) -> Expr:
    if isinstance(tree, Group) and len(tree.items) == 1:
        tree = tree.items[0]
    if isinstance(tree, Group) and not tree.brackets and all(type(item) is Num for item in tree.items[1:]):
        raise unfit("commas")
    return scalar(tree, question)


def _listed(tree: Expr) -> tuple[Expr, ...]:
    """The items of a list, in whatever brackets."""
    match tree:
        case Call("transpose", (Group() | Matrix() as inner,)):
            return _listed(inner)
        case Matrix() if 1 in tree.shape:
            return tree.entries
        case Group("" | "{}" | "()", items):
            return items
        case Logic(_, parts):
            return tuple(item for part in parts for item in _listed(part))
    return (tree,)


def _set(tree: Expr, question: Question) -> Expr:
    members: list[Expr] = []
    for listed in _listed(tree):
        for item in _listed(listed) if isinstance(listed, Logic) else (listed,):
            if isinstance(item, Relation) and item.signs == ("=",) and type(item.sides[0]) is Name:
                item = item.sides[1]
            if isinstance(item, Group | Matrix) and len(_listed(item)) > 1 and _holds_points(question):
                members.append(Group("()", tuple(scalar(part, question) for part in _listed(item))))
            else:
                members.append(scalar(item, question))
    if len(members) > MAX_MEMBERS:
        raise unfit("many-members", limit=MAX_MEMBERS)
    if _holds_points(question) and members and not any(isinstance(member, Group) for member in members):
        members = [Group("()", tuple(members))]
    return Group("{}", tuple(members))


def _holds_points(question: Question) -> bool:
    return any(isinstance(item, Group | Matrix) for item in _listed(question.key))


def _discriminants(tree: Expr, question: Question) -> Expr:
    functions = _listed(tree)
    if len(functions) < 2:
        raise unfit("not-discriminants")
    return vector(scalar(function, question) for function in functions)


def _matrix(tree: Expr, question: Question) -> Expr:
    size = question.key.shape if isinstance(question.key, Matrix) else (0, 0)
    grid = _grid(tree, question, size[0])
    if not isinstance(grid, Matrix):
        if size != (1, 1):
            raise unfit(f"not-{question.kind}")
        grid = Matrix(((grid,),))
    if question.kind == "vector":
        if 1 not in grid.shape:
            raise unfit("not-vector")
        grid = vector(grid.entries)
    return rebuild(grid, lambda entry: scalar(entry, question))


def _grid(tree: Expr, question: Question, size: int) -> Expr:
    """Carry out transposes, sums and scalar factors. An inverse or a product is the question asked again."""
    if tree == IDENTITY and IDENTITY.id not in question.variables:
        return diagonal([ONE] * size)
    if type(tree) in (Num, Name, Matrix) or (isinstance(tree, Group) and not tree.items):
        return tree
    parts = [_grid(child, question, size) for child in children(tree)]
    grids = [part for part in parts if isinstance(part, Matrix)]
    match tree:
        case Group("" | "()" | "{}"):
            if len(grids) == len(parts) and len({len(grid.entries) for grid in grids}) == 1:
                return Matrix(tuple(grid.entries for grid in grids))
            return vector(parts)
        case Call("diag"):
            return diagonal([entry for part in parts for entry in _listed(part)][:MAX_MEMBERS])
        case _ if not grids:
            return tree
        case Call("transpose"):
            return transpose(grids[0])
        case Neg():
            return rebuild(grids[0], lambda entry: entry if entry == ZERO else Neg(entry))
        case Mul() | Div() if len(grids) == 1 and (type(tree) is Mul or parts[0] is grids[0]):
            others = tuple(part for part in parts if part is not grids[0])
            return rebuild(grids[0], lambda entry: _scaled(entry, others, type(tree) is Div))
        case Add() if len(grids) == len(parts) and len({grid.shape for grid in grids}) == 1:
            rows = zip(*(grid.rows for grid in grids), strict=True)
            return Matrix(tuple(tuple(map(Add, zip(*row, strict=True))) for row in rows))
    raise unfit("work-it-out" if isinstance(tree, Pow | Mul | Call) else f"not-{question.kind}")


def _scaled(entry: Expr, others: tuple[Expr, ...], divided: bool) -> Expr:
    if entry == ZERO or (entry == ONE and not divided and len(others) == 1):
        return entry if entry == ZERO else others[0]
    return Div(entry, others[0]) if divided else Mul((*others, entry))


def _boundary(tree: Expr, question: Question) -> Expr:
    match tree:
        case Relation(sides, signs) if set(signs) == {"="}:
            return Relation(tuple(_side(side, question) for side in sides), signs)
        case Logic("or", parts) | Group("" | "{}", parts) if parts:
            return _either([_boundary(part, question) for part in parts], question)
        case Logic("and", parts) if len(question.features) == 1:
            return _either([_boundary(part, question) for part in parts], question)
        case _ if type(tree) in _COMPOUND:
            raise unfit("not-boundary")
    if len(question.features) == 1 and question.features[0] not in names(tree):
        return Relation((Name(question.features[0]), scalar(tree, question)), ("=",))
    if isinstance(question.key, Relation | Logic):
        raise unfit("not-boundary")
    return Relation((scalar(tree, question), ZERO), ("=",))


def _side(tree: Expr, question: Question) -> Expr:
    """A side of a relation, in which a row times a column may stand, as in ``[1, 2]*(x - [3, 4])``."""
    if type(tree) is not Num and any(isinstance(node, Matrix | Group) for node in walk(tree)):
        tree = _contracted(tree, question)
    return scalar(tree, question)


def _contracted(tree: Expr, question: Question) -> Expr:
    if type(tree) is not Mul:
        return rebuild(tree, lambda child: _contracted(child, question)) if type(tree) in (Add, Neg, Div) else tree
    parts = [_grid(factor, question, 0) for factor in tree.factors]
    grids = [part for part in parts if isinstance(part, Matrix)]
    if len(grids) != 2 or any(1 not in grid.shape for grid in grids) or len(grids[0].entries) != len(grids[1].entries):
        return tree
    products = Add(tuple(map(Mul, zip(grids[0].entries, grids[1].entries, strict=True))))
    others = tuple(part for part in parts if not isinstance(part, Matrix))
    return Mul((*others, products)) if others else products


def _either(parts: list[Expr], question: Question) -> Expr:
    flat = tuple(item for part in parts for item in (part.parts if isinstance(part, Logic) else (part,)))
    if len(flat) > MAX_MEMBERS:
        raise unfit("many-members", limit=MAX_MEMBERS)
    return flat[0] if len(flat) == 1 else Logic("or", flat)


def _region(tree: Expr, question: Question) -> Expr:
    region = _condition(tree, question)
    if region != EMPTY and {sign for node in walk(region) if isinstance(node, Relation) for sign in node.signs} == {
        "="
    }:
        if any(set(node.signs) != {"="} for node in walk(question.key) if isinstance(node, Relation)):
            raise unfit("not-region")
    return region


def _condition(tree: Expr, question: Question) -> Expr:
    match tree:
        case Relation(sides, signs):
            return Relation(tuple(_side(side, question) for side in sides), signs)
        case Logic(op, parts):
            return Logic(op, tuple(_condition(part, question) for part in parts))
        case Group("{}", ()):
            return tree
        case Group(_, items) if all(isinstance(item, Relation | Logic) for item in items):
            parts = tuple(_condition(item, question) for item in items)
            return Logic("or" if _are_apart(parts, question) else "and", parts)
        case Group("", items) if all(isinstance(item, Group | Matrix) for item in items):
            return Logic("or", tuple(_condition(item, question) for item in items))
    inside = membership(Name(question.features[0]), tree) if len(question.features) == 1 else None
    if inside is None:
        raise unfit("not-region")
    return _condition(inside, question)


def _are_apart(parts: tuple[Expr, ...], question: Question) -> bool:
    """A comma means "or" between stretches of a line that share no point, as in ``x < 1, x > 3``."""
    from symbayes.marking.precision import marked
    from symbayes.marking.regions import same_region

    return len(question.features) == 1 and bool(same_region(marked(Logic("and", parts), "~"), EMPTY, question))


def line_of_working(tree: Expr, question: Question) -> Expr:
    if isinstance(tree, Group) and not tree.brackets and all(is_equation(item) for item in tree.items):
        return _boundary(tree, question)
    return _condition(tree, question) if type(tree) in _COMPOUND else scalar(tree, question)


def is_equation(tree: Expr) -> bool:
    if isinstance(tree, Logic):
        return tree.op == "or" and all(map(is_equation, tree.parts))
    return isinstance(tree, Relation) and set(tree.signs) == {"="}


_SHAPERS: dict[str, Callable[[Expr, Question], Expr]] = {
    "number": _number,
    "expression": scalar,
    "boundary": _boundary,
    "discriminants": _discriminants,
    "region": _region,
    "set": _set,
    "vector": _matrix,
    "matrix": _matrix,
    "working": line_of_working,
}
