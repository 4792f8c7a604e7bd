"""Text to tree: our own formulas, a teacher's and a student's, all through the one grammar."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

from symbayes.formula.brackets import pair_up
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.grammar import MAX_NESTING, build
from symbayes.formula.lexer import tokenise
from symbayes.formula.nodes import AMBIGUOUS, PLUS_MINUS
from symbayes.formula.notation import GREEK, normalise
from symbayes.formula.operations import OPERATIONS
from symbayes.formula.samples import OVER_SAMPLES
from symbayes.formula.survey import survey
from symbayes.formula.tokens import Head, Token, Unreadable, numeral, unreadable
from symbayes.formula.tree import (
    INDETERMINATE,
    INF,
    PI,
    TIE,
    Call,
    Div,
    E,
    Expr,
    Group,
    Logic,
    Matrix,
    Mul,
    Name,
    Neg,
    Relation,
    children,
    rebuild,
    walk,
)

__all__ = ["Unreadable", "authored", "check_length", "parse", "parse_authored", "readings"]

MAX_LENGTH = 3000
MAX_TOKENS = 1000
MAX_DEPTH = 60
MAX_MIXED = 3  # Up to this many ambiguous divisors are read each in its own way; more are read all alike.

_STORED = re.compile(r"(\s*)(?:((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([^\W\d]\w*)(\s*\()?|(\*\*|[<>!]=|\S))")
_BRACKETED = re.compile(r"\s*(?:(\[)[^\[\]]*\]|\\?\{[^{}]*\})\s*")
_CALLS = {name: Head(name) for name in (*FUNCTIONS, *OPERATIONS, *OVER_SAMPLES, "integral")}
_CONSTANTS = {constant.id: constant for constant in (PI, E, INF, TIE, INDETERMINATE)}
_TYPES = {
    sign: kind
    for kind, signs in {
        "SIGN": "+ -",
        "TIMES": "* /",
        "_POWER": "^ **",
        "COMPARE": "= != < <= > >=",
        "OPEN": "( [ {",
        "CLOSE": ") ] }",
        "_COMMA": ",",
        "MARK": "!",
    }.items()
    for sign in signs.split()
}


@lru_cache(maxsize=8192)
def parse(text: str) -> Expr:
    """Parse a formula that we wrote or stored. Every identifier is one name, just as it is spelt."""
    tokens, column = [], 1
    for space, digits, word, bracket, sign in _STORED.findall(text.rstrip()):
        column += len(space)
        if sign in _TYPES:
            tokens.append(Token(_TYPES[sign], sign, column, sign))
        elif digits:
            tokens.append(Token("VALUE", digits, column, numeral(digits)))
        elif word in ("and", "or"):
            tokens.append(Token("JOIN", word, column, word))
        elif bracket and word in _CALLS:
            tokens.append(Token("CALL", word, column, _CALLS[word]))
        elif word and not bracket:
            tokens.append(Token("VALUE", word, column, _CONSTANTS.get(word) or Name(word)))
        else:
            raise unreadable("unexpected", text=sign or word + bracket, column=column)
        column += len(sign or digits or word + bracket)
        if bracket:
            tokens.append(Token("OPEN", "(", column - 1, "("))
    return build(tokens)


def parse_authored(text: str, known: Iterable[str] = ()) -> Expr:
    """Parse what a teacher types, in any notation. The names in ``known`` stay whole and as they are spelt."""
    return _authored(text, tuple(known))


@lru_cache(maxsize=4096)
def _authored(text: str, known: tuple[str, ...]) -> Expr:
    check_length(text)
    return authored(normalise(text), known)


def authored(text: str, known: tuple[str, ...]) -> Expr:
    """Parse a teacher's text that is already normalised."""
    tree, *others = readings(text, known, teacher=True)
    if others:
        raise unreadable("ambiguous")
    # Brackets around the whole of a teacher's formula make a vector or a set, even of one item.
    alone = _BRACKETED.fullmatch(text)
    if alone and not isinstance(tree, Matrix | Relation | Logic) and not (isinstance(tree, Group) and "," not in text):
        if alone[1]:
            return Matrix(((tree,),))
        return tree if isinstance(tree, Group) and tree.brackets == "{}" else Group("{}", (tree,))
    return tree


def check_length(text: str) -> None:
    if len(text) > MAX_LENGTH:
        raise unreadable("too-long", limit=MAX_LENGTH)


def readings(text: str, known: tuple[str, ...], *, teacher: bool = False, matrices: bool = False) -> list[Expr]:
    """Return the trees that normalised text can mean: ``1/2x`` has two.

    A student may use only the names in ``known``.
    """
    tokens = tokenise(text, known, teacher)
    if len(tokens) > MAX_TOKENS:
        raise unreadable("too-many", limit=MAX_TOKENS)
    try:
        tree = build(pair_up(tokens, matrices))
    except Unreadable:
        _refuse_prose([] if teacher else _strangers(tokens, known))
        raise
    if len(tokens) > MAX_DEPTH and _depth(tree) > MAX_DEPTH:
        raise unreadable("too-deep", limit=MAX_NESTING)
    held = survey(tree)
    if not teacher and (unknown := held.names.difference(known)):
        strangers = _strangers(tokens, known)
        _refuse_prose(strangers)
        token = next(token for token in strangers if token.value.id in unknown)
        code = "unknown-name" if known else "no-names"
        raise unreadable(code, text=token.text, column=token.column, names=", ".join(known))
    trees = _divisions(tree) if AMBIGUOUS in held.functions else [tree]
    return [_both_signs(tree) for tree in trees] if PLUS_MINUS in held.functions else trees


def _strangers(tokens: list[Token], known: tuple[str, ...]) -> list[Token]:
    """Return the names that are not known. A logarithm's base or a function's power may be one."""
    found = []
    for token in tokens:
        inner = (token.value.base, token.value.power) if type(token.value) is Head else ()
        own = [Token("VALUE", name.id, token.column, name) for name in inner if type(name) is Name] or [token]
        found += [token for token in own if type(token.value) is Name and token.value.id not in known]
    return found


def _refuse_prose(strangers: list[Token]) -> None:
    for token in strangers:
        if len(token.text) > 3 and token.text.isalpha() and token.text not in GREEK.values():
            raise unreadable("prose", text=token.text, column=token.column)


def _depth(tree: Expr) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in children(node)]
    return depth


def _divisions(tree: Expr) -> list[Expr]:
    """Read ``a/bc`` as (a/b)c and as a/(bc). The first tree reads all the first way, and the last all the second."""
    sites = [id(node) for node in walk(tree) if type(node) is Call and node.function == AMBIGUOUS]

    def settle(node: Expr, under: dict[int, bool]) -> Expr:
        site, node = id(node), rebuild(node, lambda child: settle(child, under))
        if site not in under:
            return node
        top, first, *rest = children(node)
        return Div(top, Mul((first, *rest))) if under[site] else Mul((Div(top, first), *rest))

    count = len(sites)
    ways = product((False, True), repeat=count) if count <= MAX_MIXED else ((False,) * count, (True,) * count)
    return [settle(tree, dict(zip(sites, way, strict=True))) for way in ways] if sites else [tree]


def _both_signs(tree: Expr) -> Expr:
    def signed(node: Expr, minus: bool) -> Expr:
        node = rebuild(node, lambda child: signed(child, minus))
        if isinstance(node, Call) and node.function == PLUS_MINUS:
            return Neg(node.args[0]) if minus else node.args[0]
        return node

    if isinstance(tree, Group) and tree.brackets in ("", "{}"):
        both = (dict.fromkeys((signed(item, True), signed(item, False))) for item in tree.items)
        return Group(tree.brackets, tuple(item for pair in both for item in pair))
    pair = signed(tree, True), signed(tree, False)
    return Logic("or", pair) if isinstance(tree, Relation | Logic) else Group("", pair)
