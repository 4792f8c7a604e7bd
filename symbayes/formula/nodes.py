"""The tree that each rule of the grammar builds."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.tokens import Head, Token, unreadable
from symbayes.formula.tree import (
    EMPTY,
    INF,
    ONE,
    PI,
    Add,
    Call,
    Const,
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
    logic_of,
    number,
    product_of,
    vector,
)

# Calls that stand for two trees until `parse` parts them: a/bc as (a, b, c), and ±a.
AMBIGUOUS, PLUS_MINUS = "/", "±"
REALS = Group("()", (Neg(INF), INF))
_PARTS_OF = {"%": 2, "‰": 3}  # Powers of ten.
_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}
_FENCES = {"|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}
_REWRITTEN: dict[str, Callable[[Expr], Expr]] = {
    "cbrt": lambda x: Pow(x, Div(ONE, number(3))),
    "acoth": lambda x: Call("atanh", (Div(ONE, x),)),
    "asech": lambda x: Call("acosh", (Div(ONE, x),)),
    "acsch": lambda x: Call("asinh", (Div(ONE, x),)),
    "Qinv": lambda p: Neg(Call("Phiinv", (p,))),
    "normpdf": lambda z: Div(
        Call("exp", (Neg(Div(Pow(z, number(2)), number(2))),)), Call("sqrt", (Mul((number(2), PI)),))
    ),
}


def product(factors: Sequence[Expr]) -> Expr:
    return product_of(factors)


def applied(token: Token, args: Sequence[Expr]) -> Expr:
    head: Head = token.value
    function, base = head.function, head.base
    if function == "integral":
        if len(args) != 4 or not isinstance(args[1], Name):
            raise unreadable("integral-form", column=token.column)
        return Integral(args[0], args[1].id, args[2], args[3])
    if function in _BINARY:
        if len(args) != 2 or head.power is not None:
            raise unreadable("two-arguments", text=token.text, column=token.column)
        return _BINARY[function](*args)
    if len(args) == 3 and token.text in ("normcdf", "pnorm", "normpdf", "dnorm"):
        x, mean, sigma = args
        standard = applied(token, [Div(Add((x, Neg(mean))), sigma)])
        return Div(standard, sigma) if function == "normpdf" else standard
    if len(args) == 2 and token.text == "log" and function == "ln":
        *args, base = args
    arity = FUNCTIONS[function].arity if function in FUNCTIONS else 1 if function in _REWRITTEN else None
    if arity not in (None, len(args)):
        raise unreadable("one-argument" if arity == 1 else "two-arguments", text=token.text, column=token.column)
    tree = _REWRITTEN[function](args[0]) if function in _REWRITTEN else Call(function, tuple(args))
    if base is not None:
        tree = Div(tree, Call("ln", (base,)))
    return tree if head.power is None else Pow(tree, head.power)


def _is_letter(item: Expr | Token) -> bool:
    return isinstance(item.base if isinstance(item, Pow) else item, Name | Const)


def _next_factor(items: list[Any]) -> Expr:
    """Take the next factor of a reversed run.

    A bare function takes ``2x`` from ``sin 2x cos x``; a root takes ``2``.
    """
    item = items.pop()
    if not isinstance(item, Token):
        return item  # type: ignore[no-any-return]
    if not items:
        raise unreadable("no-argument", text=item.text, column=item.column)
    argument = [_next_factor(items)]
    if item.value.function not in ("sqrt", "cbrt") and (isinstance(argument[0], Num) or _is_letter(argument[0])):
        while items and _is_letter(items[-1]):
            argument.append(items.pop())
    return applied(item, [product(argument)])


def membership(element: Expr, collection: Expr) -> Expr | None:
    """Return ``element ∈ collection`` as relations, if the collection is made of intervals and finite sets."""
    match collection:
        case Name("R"):
            return membership(element, REALS)
        case Group("{}", ()):
            return EMPTY
        case Group("{}", items):
            return Logic("or", tuple(Relation((element, item), ("=",)) for item in items))
        case Group("()" | "(]" | "[)" as ends, (low, high)):
            return Relation((low, element, high), tuple("<" if end in "()" else "<=" for end in ends))
        case Matrix(((low,), (high,))):
            return Relation((low, element, high), ("<=", "<="))
        case Logic(op, parts):
            members = [member for part in parts if (member := membership(element, part))]
            return Logic(op, tuple(members)) if len(members) == len(parts) else None
    return None


def opposite(region: Expr) -> Expr:
    """Return all that is not in the region."""
    if isinstance(region, Logic):
        return Logic("or" if region.op == "and" else "and", tuple(map(opposite, region.parts)))
    if not isinstance(region, Relation):
        return Relation((Neg(INF), INF), ("<",))
    links = zip(pairwise(region.sides), region.signs, strict=True)
    denials = tuple(Relation(sides, (_OPPOSITES[sign],)) for sides, sign in links)
    return logic_of("or", denials)


def denied(token: Token, statement: Expr) -> Expr:
    if not _is_stated(statement):
        raise unreadable("unexpected", text=token.text, column=token.column)
    return opposite(statement)


def _is_stated(tree: Expr) -> bool:
    return all(map(_is_stated, tree.parts)) if isinstance(tree, Logic) else isinstance(tree, Relation)


def _matrix(rows: Sequence[Sequence[Expr]], opening: Token) -> Matrix:
    if len({len(row) for row in rows}) > 1:
        raise unreadable("ragged", column=opening.column)
    return Matrix(tuple(map(tuple, rows)))


def _listed(items: list[Expr], opening: Token) -> Matrix:
    """``[a, b]`` is a column, and a list of lists has them as its rows."""
    rows = [item.entries for item in items if isinstance(item, Matrix) and item.shape[1] == 1]
    return _matrix(rows, opening) if len(rows) == len(items) else vector(items)


def factors_of(run: list[Any]) -> list[Expr]:
    """Return a run of operands and bare functions, with each function applied."""
    items, factors = run[::-1], []
    while items:
        factors.append(_next_factor(items))
    return factors


def signed(sign: str, tree: Expr) -> Expr:
    if sign in "±∓":
        tree = Call(PLUS_MINUS, (tree,))
    return Neg(tree) if sign in "-∓" else tree


def marked(tree: Expr, mark: str) -> Expr:
    if (places := _PARTS_OF.get(mark)) and isinstance(tree, Num):
        sign, digits, exponent = Decimal(tree.text or int(tree.value)).as_tuple()
        return Num(tree.value / 10**places, str(Decimal((sign, digits, int(exponent) - places))).lower())
    if places:
        return Div(tree, number(10**places))
    if mark == "°":
        return Div(Mul((tree, PI)), number(180))
    return Call("factorial" if mark == "!" else "transpose", (tree,))


def related(sides: list[Expr], signs: list[Token]) -> Expr:
    for sign in signs:
        if sign.value in ("in", "notin"):
            member = membership(*sides) if len(sides) == 2 else None
            if member is None:
                raise unreadable("membership", column=sign.column)
            return member if sign.value == "in" else opposite(member)
    return Relation(tuple(sides), tuple(sign.value for sign in signs))


def bracketed(opening: Token, rows: list[list[Expr]], closing: Token) -> Expr:
    """The opening token's value is its bracket, or "rows" for a LaTeX matrix, or "group" if it only groups."""
    kind = opening.value
    if kind in ("(", "group") and len(rows) == 1 == len(rows[0]):
        return rows[0][0]
    if not rows:
        if kind != "{":
            raise unreadable("empty-brackets", column=opening.column)
        return EMPTY
    if kind == "rows" or (len(rows) > 1 and kind in "[(|"):
        matrix = _matrix(rows, opening)
        return Call("det", (matrix,)) if kind == "|" else matrix
    items = rows[0] if len(rows) == 1 else [item for row in rows for item in row]
    if kind in _FENCES:
        if len(items) > 1:
            raise unreadable("one-argument", text=opening.text, column=opening.column)
        return Call("det" if kind == "|" and isinstance(items[0], Matrix) else _FENCES[kind], (items[0],))
    ends = kind + closing.value
    return _listed(items, opening) if ends == "[]" else Group(ends, tuple(items))


def _binomial(n: Expr, k: Expr) -> Expr:
    whole, chosen, rest = (Call("factorial", (part,)) for part in (n, k, Add((n, Neg(k)))))
    return Div(whole, Mul((chosen, rest)))


# LaTeX's commands of two arguments.
COMMANDS: dict[str, Callable[[Expr, Expr], Expr]] = {
    "_FRAC": Div,
    "_ROOT": lambda index, base: Pow(base, Div(ONE, index)),
    "_BINOM": _binomial,
}
_BINARY: dict[str, Callable[[Expr, Expr], Expr]] = {
    "pow": Pow,
    "nthroot": lambda base, index: COMMANDS["_ROOT"](index, base),
    "binomial": _binomial,
    "quotient": Div,
    "equation": lambda left, right: Relation((left, right), ("=",)),
}
