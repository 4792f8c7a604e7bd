"""The one grammar, over tokens, and the tree that each of its rules builds."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import cache
from typing import Any

from lark import Lark, Transformer, UnexpectedToken

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.tokens import Head, Token, Unreadable, unreadable
from symbayes.formula.tree import (
    EMPTY,
    INF,
    ONE,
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
    number,
    vector,
)

GRAMMAR = """
start: items
items: logic (_COMMA logic)* _COMMA?
?logic: relation (JOIN relation)*
?relation: sum (COMPARE sum)*
?sum: term (SIGN term)*
?term: run (TIMES operand)* | SIGN term -> signed
?operand: run | SIGN operand -> signed
?run: (factor | FUNCTION)+
?factor: atom | marked | (atom | marked) _POWER exponent -> power
marked: (atom | marked) MARK
?exponent: factor | SIGN exponent -> signed | FUNCTION exponent -> run
?atom: VALUE -> value
     | OPEN (items (_ROW items)*)? CLOSE -> bracket
     | CALL OPEN items CLOSE -> call
     | _FRAC atom atom -> fraction
     | _ROOT atom atom -> root
     | _BINOM atom atom -> binomial
     | _INTEGRAL _SUB limit _POWER limit sum? DIFFERENTIAL -> integral
     | _INTEGRAL _POWER limit _SUB limit sum? DIFFERENTIAL -> integral_top_first
?limit: atom | SIGN atom -> signed
%declare VALUE OPEN CLOSE CALL FUNCTION SIGN TIMES MARK COMPARE JOIN DIFFERENTIAL
%declare _COMMA _ROW _POWER _SUB _FRAC _ROOT _BINOM _INTEGRAL
"""

MAX_NESTING = 40
# Calls that stand for two trees until `parse` parts them: a/bc as (a, b, c), and ±a.
AMBIGUOUS, PLUS_MINUS = "/", "±"
REALS = Group("()", (Neg(INF), INF))
# The tokens that can begin an operand.
STARTS = frozenset(("VALUE", "OPEN", "CALL", "FUNCTION", "_FRAC", "_ROOT", "_BINOM", "_INTEGRAL"))
_FENCES = {"|": "abs", "‖": "norm", "⌊": "floor", "⌈": "ceil"}
_REWRITTEN: dict[str, Callable[[Expr], Expr]] = {
    "cbrt": lambda x: Pow(x, Div(ONE, number(3))),
    "Qinv": lambda p: Neg(Call("Phiinv", (p,))),
}


class _Implied(Mul, frozen=True):
    """A product with no sign written. It lasts only until the rule above has seen it."""


def _plain(tree: Expr) -> Expr:
    return Mul(tree.factors) if type(tree) is _Implied else tree


def _product(factors: Sequence[Expr]) -> Expr:
    return factors[0] if len(factors) == 1 else Mul(tuple(factors))


def _apply(token: Token, args: Sequence[Expr]) -> Expr:
    head: Head = token.value
    function, base = head.function, head.base
    if function == "integral":
        if len(args) != 4 or not isinstance(args[1], Name):
            raise unreadable("integral-form", column=token.column)
        return Integral(args[0], args[1].id, args[2], args[3])
    if len(args) == 2 and token.text == "log" and function == "ln":
        *args, base = args
    if len(args) != 1 and (function in _REWRITTEN or (function in FUNCTIONS and not FUNCTIONS[function].variadic)):
        raise unreadable("one-argument", text=token.text, column=token.column)
    tree = _REWRITTEN[function](args[0]) if function in _REWRITTEN else Call(function, tuple(args))
    if base is not None:
        tree = Div(tree, Call("ln", (base,)))
    return tree if head.power is None else Pow(tree, head.power)


def _is_letter(item: Expr | Token) -> bool:
    return isinstance(item.base if isinstance(item, Pow) else item, Name | Const)


def _take(items: list[Any]) -> Expr:
    """The next factor of a reversed run. A bare function takes ``2x`` from ``sin 2x cos x``; a root takes ``2``."""
    item = items.pop()
    if not isinstance(item, Token):
        return item  # type: ignore[no-any-return]
    if not items:
        raise unreadable("no-argument", text=item.text, column=item.column)
    argument = [_take(items)]
    if item.value.function not in ("sqrt", "cbrt") and (isinstance(argument[0], Num) or _is_letter(argument[0])):
        while items and _is_letter(items[-1]):
            argument.append(items.pop())
    return _apply(item, [_product(argument)])


def membership(element: Expr, collection: Expr) -> Expr | None:
    """``element ∈ collection`` as relations, if the collection is made of intervals and finite sets."""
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


def _matrix(rows: Sequence[Sequence[Expr]], opening: Token) -> Matrix:
    if len({len(row) for row in rows}) > 1:
        raise unreadable("ragged", column=opening.column)
    return Matrix(tuple(map(tuple, rows)))


def _listed(items: list[Expr], opening: Token) -> Matrix:
    """``[a, b]`` is a column, and a list of lists has them as its rows."""
    rows = [item.entries for item in items if isinstance(item, Matrix) and item.shape[1] == 1]
    return _matrix(rows, opening) if len(rows) == len(items) else vector(items)


class _Builder(Transformer[Any, Expr]):
    def start(self, parts: list[Any]) -> Expr:
        items: list[Expr] = parts[0]
        return items[0] if len(items) == 1 else Group("", tuple(items))

    def items(self, parts: list[Expr]) -> list[Expr]:
        return [_plain(part) for part in parts]

    def logic(self, parts: list[Any]) -> Expr:
        choices = [[_plain(parts[0])]]
        for join, part in zip(parts[1::2], parts[2::2], strict=True):
            if join.value == "or":
                choices.append([])
            choices[-1].append(_plain(part))
        either = [both[0] if len(both) == 1 else Logic("and", tuple(both)) for both in choices]
        return either[0] if len(either) == 1 else Logic("or", tuple(either))

    def relation(self, parts: list[Any]) -> Expr:
        sides, signs = tuple(map(_plain, parts[::2])), tuple(token.value for token in parts[1::2])
        if "in" not in signs:
            return Relation(sides, signs)
        member = membership(*sides) if len(sides) == 2 else None
        if member is None:
            raise unreadable("membership", column=parts[2 * signs.index("in") + 1].column)
        return member

    def sum(self, parts: list[Any]) -> Expr:
        return Add((_plain(parts[0]), *(self.signed(parts[n : n + 2]) for n in range(1, len(parts), 2))))

    def signed(self, parts: list[Any]) -> Expr:
        sign, tree = parts[0].value, _plain(parts[1])
        if sign in "±∓":
            tree = Call(PLUS_MINUS, (tree,))
        return Neg(tree) if sign in "-∓" else tree

    def term(self, parts: list[Any]) -> Expr:
        factors = list(parts[0].factors) if type(parts[0]) is _Implied else [parts[0]]
        for sign, part in zip(parts[1::2], parts[2::2], strict=True):
            implied = type(part) is _Implied
            if sign.value == "*":
                factors += part.factors if implied else [part]
            else:
                top = _product(factors)
                factors = [Call(AMBIGUOUS, (top, *part.factors)) if implied else Div(top, part)]
        return _product(factors)

    def run(self, parts: list[Any]) -> Expr:
        items, factors = parts[::-1], []
        if len(items) > MAX_NESTING and sum(isinstance(item, Token) for item in items) > MAX_NESTING:
            raise unreadable("too-deep", limit=MAX_NESTING)
        while items:
            factors.append(_take(items))
        return factors[0] if len(factors) == 1 else _Implied(tuple(factors))

    def power(self, parts: list[Expr]) -> Expr:
        return Call("transpose", (parts[0],)) if parts[1] == Name("T") else Pow(*parts)

    def marked(self, parts: list[Any]) -> Expr:
        tree, mark = parts
        if mark.value == "%" and isinstance(tree, Num):
            sign, digits, exponent = Decimal(tree.text or int(tree.value)).as_tuple()
            return Num(tree.value / 100, str(Decimal((sign, digits, int(exponent) - 2))).lower())
        if mark.value == "%":
            return Div(tree, number(100))
        if mark.value == "°":
            return Div(Mul((tree, Const("pi"))), number(180))
        return Call("factorial" if mark.value == "!" else "transpose", (tree,))

    def value(self, parts: list[Token]) -> Any:
        return parts[0].value

    def bracket(self, parts: list[Any]) -> Expr:
        """The opening token's value is its bracket, or "rows" for a LaTeX matrix, or "group" if it only groups."""
        opening, *rows, closing = parts
        kind = opening.value
        if not rows:
            if kind != "{":
                raise unreadable("empty-brackets", column=opening.column)
            return EMPTY
        if kind == "rows" or (len(rows) > 1 and kind in "[(|"):
            matrix = _matrix(rows, opening)
            return Call("det", (matrix,)) if kind == "|" else matrix
        items: list[Expr] = [item for row in rows for item in row]
        if kind in _FENCES:
            if len(items) > 1:
                raise unreadable("one-argument", text=opening.text, column=opening.column)
            return Call("det" if kind == "|" and isinstance(items[0], Matrix) else _FENCES[kind], (items[0],))
        if len(items) == 1 and kind in ("(", "group"):
            return items[0]
        ends = kind + closing.value
        return _listed(items, opening) if ends == "[]" else Group(ends, tuple(items))

    def call(self, parts: list[Any]) -> Expr:
        return _apply(parts[0], parts[2])

    def fraction(self, parts: list[Expr]) -> Expr:
        return Div(*parts)

    def root(self, parts: list[Expr]) -> Expr:
        return Pow(parts[1], Div(ONE, parts[0]))

    def binomial(self, parts: list[Expr]) -> Expr:
        n, k, rest = (Call("factorial", (part,)) for part in (*parts, Add((parts[0], Neg(parts[1])))))
        return Div(n, Mul((k, rest)))

    def integral(self, parts: list[Any]) -> Expr:
        low, high, *body, differential = parts
        return Integral(_plain(body[0]) if body else ONE, differential.value, low, high)

    def integral_top_first(self, parts: list[Any]) -> Expr:
        return self.integral([parts[1], parts[0], *parts[2:]])


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", lexer="basic", transformer=_Builder(), maybe_placeholders=False)


def _misplaced(tokens: Sequence[Token], at: int) -> Unreadable:
    if at and tokens[at - 1].type in ("SIGN", "TIMES", "_POWER", "COMPARE", "JOIN", "_FRAC"):
        return unreadable("nothing-after", text=tokens[at - 1].text, column=tokens[at - 1].column)
    if at < len(tokens):
        return unreadable("unexpected", text=tokens[at].text, column=tokens[at].column)
    return unreadable("unfinished" if tokens else "empty")


def build(tokens: Sequence[Token]) -> Expr:
    if len(tokens) == 1 and tokens[0].type == "VALUE":
        return tokens[0].value  # type: ignore[no-any-return]
    feed: Any = _parser().parse_interactive("").feed_token
    for at, token in enumerate((*tokens, Token("$END", "", 0))):
        if token.type == "FUNCTION" and (at + 1 == len(tokens) or tokens[at + 1].type not in STARTS):
            raise unreadable("no-argument", text=token.text, column=token.column)
        try:
            tree: Expr = feed(token)
        except UnexpectedToken:
            raise _misplaced(tokens, at) from None
    return tree
