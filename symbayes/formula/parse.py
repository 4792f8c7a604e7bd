"""Text to tree: our own formulas, a teacher's and a student's, all through the one grammar."""

import re
from collections.abc import Iterable
from functools import lru_cache

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.grammar import build
from symbayes.formula.tokens import Head, Token, Unreadable, numeral, unreadable
from symbayes.formula.tree import OPERATIONS, Const, Expr, Name

__all__ = ["Unreadable", "parse", "parse_authored"]

_STORED = re.compile(r"((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|([^\W\d]\w*)(\s*\()?|(\*\*|[<>!]=|\S)")
_CALLS = {name: Head(name) for name in (*FUNCTIONS, *OPERATIONS, "integral")}
_CONSTANTS = {"pi": Const("pi"), "e": Const("e"), "inf": Const("inf")}
_CONSTANTS |= {"tie": Const("tie"), "indeterminate": Const("indeterminate")}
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
    """A formula that we wrote or stored. Every identifier is one name, just as it is spelt."""
    tokens = []
    for found in _STORED.finditer(text):
        digits, word, bracket, sign = found.groups()
        column = found.start() + 1
        if digits:
            tokens.append(Token("VALUE", digits, column, numeral(digits)))
        elif sign in _TYPES:
            tokens.append(Token(_TYPES[sign], sign, column, sign))
        elif word in ("and", "or"):
            tokens.append(Token("JOIN", word, column, word))
        elif bracket and word in _CALLS:
            tokens.append(Token("CALL", word, column, _CALLS[word]))
        elif word and not bracket:
            tokens.append(Token("VALUE", word, column, _CONSTANTS.get(word) or Name(word)))
        else:
            raise unreadable("unexpected", text=found[0], column=column)
        if bracket:
            tokens.append(Token("OPEN", "(", found.end(), "("))
    return build(tokens)


def parse_authored(text: str, known: Iterable[str] = ()) -> Expr:
    return parse(text)
