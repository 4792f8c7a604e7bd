"""The one grammar, over tokens, read by recursive descent.

items     logic (COMMA logic)* COMMA?
logic     relation (JOIN relation)*
relation  NOT relation | sum (COMPARE sum)*
sum       term (SIGN term)*
term      SIGN term | run (TIMES SIGN* run)*
run       (factor | FUNCTION)+
factor    atom MARK* (POWER exponent)?
exponent  factor | SIGN exponent | FUNCTION exponent
atom      VALUE | OPEN (items (ROW items)*)? CLOSE | CALL OPEN items CLOSE | (FRAC | ROOT | BINOM) atom atom
          | INTEGRAL SUB limit POWER limit sum? DIFFERENTIAL, with the limits in either order
          | SUM term, which is written out
          | OVER term, which ends with its last factor that holds a sample
"""

from collections.abc import Sequence
from typing import Any

from symbayes.formula.nodes import (
    AMBIGUOUS,
    COMMANDS,
    applied,
    bracketed,
    denied,
    factors_of,
    marked,
    product,
    related,
    signed,
)
from symbayes.formula.samples import has_free_sample
from symbayes.formula.tokens import Token, Unreadable, unreadable
from symbayes.formula.tree import (
    ONE,
    Add,
    Call,
    Const,
    Div,
    Expr,
    Group,
    Integral,
    Name,
    Num,
    Pow,
    logic_of,
    number,
    substitute,
    sum_of,
    walk,
)

MAX_NESTING = 40
MAX_SUMMED = 1000  # Nodes, in all the sums together once they are written out.
# The tokens that can begin an operand.
STARTS = frozenset(("VALUE", "OPEN", "CALL", "FUNCTION", "_INTEGRAL", "_SUM", "_OVER", *COMMANDS))
_AFTER_TERM = frozenset(("SIGN", "COMPARE", "JOIN", "CLOSE", "_COMMA", "_ROW", "END"))
_END = Token("END", "", 0)
_TRANSPOSE = Name("T")


class _Parser:
    """A pass over the tokens, in which ``next`` is the type of the token at ``at``."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens = [*tokens, _END]
        self.at = self.depth = self.summed = 0
        self.next = self.tokens[0].type

    def take(self) -> Token:
        at = self.at = self.at + 1
        self.next = self.tokens[at].type
        return self.tokens[at - 1]

    def expect(self, kind: str) -> Token:
        if self.next != kind:
            raise self.misplaced()
        return self.take()

    def misplaced(self) -> Unreadable:
        token, before = self.tokens[self.at], self.tokens[self.at - 1]
        if before.type in ("SIGN", "TIMES", "_POWER", "COMPARE", "JOIN", "_FRAC"):
            return unreadable("nothing-after", text=before.text, column=before.column)
        if token is not _END:
            return unreadable("unexpected", text=token.text, column=token.column)
        return unreadable("unfinished" if self.at else "empty")

    def descend(self) -> None:
        """A bracket may bring a sign and a power with it, so there are more levels than brackets."""
        self.depth += 1
        if self.depth > 2 * MAX_NESTING:
            raise unreadable("too-deep", limit=MAX_NESTING)

    def items(self) -> list[Expr]:
        found = [self.logic()]
        while self.next == "_COMMA":
            self.take()
            if self.next not in STARTS and self.next not in ("SIGN", "_NOT"):
                break
            found.append(self.logic())
        return found

    def logic(self) -> Expr:
        first = self.relation()
        if self.next != "JOIN":
            return first
        choices = [[first]]
        while self.next == "JOIN":
            if self.take().value == "or":
                choices.append([])
            choices[-1].append(self.relation())
        either = [logic_of("and", both) for both in choices]
        return logic_of("or", either)

    def relation(self) -> Expr:
        if self.next == "_NOT":
            self.descend()
            tree = denied(self.take(), self.relation())
            self.depth -= 1
            return tree
        first = self.sum()
        if self.next != "COMPARE":
            return first
        sides, signs = [first], []
        while self.next == "COMPARE":
            signs.append(self.take())
            sides.append(self.sum())
        return related(sides, signs)

    def sum(self) -> Expr:
        first = self.term()
        if self.next != "SIGN":
            return first
        terms = [first]
        while self.next == "SIGN":
            terms.append(signed(self.take().value, self.term()))
        return Add(tuple(terms))

    def term(self) -> Expr:
        if self.next == "VALUE" and self.tokens[self.at + 1].type in _AFTER_TERM:
            return self.take().value  # type: ignore[no-any-return]
        if self.next == "SIGN":
            self.descend()
            tree = signed(self.take().value, self.term())
            self.depth -= 1
            return tree
        factors = self.run()
        while self.next == "TIMES":
            factors = _joined(factors, self.take().value, self.operand())
        return product(factors)

    def over_samples(self, token: Token) -> Expr:
        """In ``Σ 1/x_k`` the division is inside the sum, and in ``Σ x_k/n`` it is outside."""
        factors = body = self.operand()
        end = self.at
        while self.next == "TIMES":
            sign, operand = self.take().value, self.operand()
            factors = _joined(factors, sign, operand)
            if any(map(has_free_sample, operand)):
                body, end = factors, self.at
        self.at, self.next = end, self.tokens[end].type
        return Call(token.value, (product(body),))

    def operand(self) -> list[Expr]:
        if self.next != "SIGN":
            return self.run()
        self.descend()
        tree = signed(self.take().value, product(self.operand()))
        self.depth -= 1
        return [tree]

    def run(self) -> list[Expr]:
        """Return the factors of a product with no sign written."""
        found: list[Any] = []
        depth = self.depth
        while not found or self.next in STARTS:
            found.append(self.function() if self.next == "FUNCTION" else self.factor())
        if self.depth == depth:
            return found
        self.depth = depth
        return factors_of(found)

    def function(self) -> Token:
        """Read a function that has no bracket after it. The caller restores the depth."""
        self.descend()
        token = self.take()
        if self.next not in STARTS:
            raise unreadable("no-argument", text=token.text, column=token.column)
        return token

    def factor(self) -> Expr:
        tree = self.take().value if self.next == "VALUE" else self.atom()
        while self.next == "MARK":
            tree = marked(tree, self.take().value)
        if self.next != "_POWER":
            return tree
        self.take()
        exponent = self.exponent()
        transposed = exponent == _TRANSPOSE and type(tree) not in (Num, Const)
        return Call("transpose", (tree,)) if transposed else Pow(tree, exponent)

    def exponent(self) -> Expr:
        depth = self.depth
        self.descend()
        if self.next == "SIGN":
            tree = signed(self.take().value, self.exponent())
        elif self.next == "FUNCTION":
            tree = applied(self.function(), [self.exponent()])
        else:
            tree = self.factor()
        self.depth = depth
        return tree

    def atom(self) -> Expr:
        if self.next not in STARTS or self.next == "FUNCTION":
            raise self.misplaced()
        token = self.take()
        if token.type == "VALUE":
            return token.value  # type: ignore[no-any-return]
        self.descend()
        if token.type == "OPEN":
            rows = [] if self.next == "CLOSE" else [self.items()]
            while self.next == "_ROW":
                self.take()
                rows.append(self.items())
            tree = bracketed(token, rows, self.expect("CLOSE"))
        elif token.type == "CALL":
            self.expect("OPEN")
            args = self.items()
            self.expect("CLOSE")
            tree = applied(token, args)
        elif token.type == "_SUM":
            tree = self.written_out(token)
        elif token.type == "_OVER":
            tree = self.over_samples(token)
        else:
            tree = self.integral() if token.type == "_INTEGRAL" else COMMANDS[token.type](self.atom(), self.atom())
        self.depth -= 1
        return tree

    def written_out(self, token: Token) -> Expr:
        (index, counts), term = token.value, self.term()
        self.summed += len(counts) * len(walk(term))
        if not counts or self.summed > MAX_SUMMED:
            raise unreadable("sum-form", column=token.column)
        return sum_of([substitute(term, {index: number(count)}) for count in counts])

    def integral(self) -> Expr:
        limits = {}
        for kind in ("_POWER", "_SUB") if self.next == "_POWER" else ("_SUB", "_POWER"):
            self.expect(kind)
            limits[kind] = signed(self.take().value if self.next == "SIGN" else "+", self.atom())
        body = ONE if self.next == "DIFFERENTIAL" else self.sum()
        return Integral(body, self.expect("DIFFERENTIAL").value, limits["_SUB"], limits["_POWER"])


def _joined(factors: list[Expr], sign: str, operand: list[Expr]) -> list[Expr]:
    if sign == "*":
        return factors + operand
    top = product(factors)
    return [Call(AMBIGUOUS, (top, *operand)) if len(operand) > 1 else Div(top, operand[0])]


def build(tokens: Sequence[Token]) -> Expr:
    parser = _Parser(tokens)
    items = parser.items()
    if parser.next != "END":
        raise parser.misplaced()
    return items[0] if len(items) == 1 else Group("", tuple(items))
