"""The pass between lexer and grammar: it pairs brackets and bars, and settles what depends on the pair.

Inside ``[1 -2; 3 4]`` a space parts entries; ``[x + 1]`` and ``{x + 1}`` only group; ``dt`` closes an integral.
"""

from msgspec import Struct

from symbayes.formula.grammar import MAX_NESTING, STARTS
from symbayes.formula.tokens import Token, numeral, unreadable
from symbayes.formula.tree import Name, Num

_CLOSERS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "|": "|", "‖": "‖", "rows": "rows"}
_ENDS = frozenset(("VALUE", "CLOSE", "MARK", "DIFFERENTIAL"))
_INFIXES = frozenset(("TIMES", "_POWER", "COMPARE", "JOIN"))
_OPENING = frozenset(("OPEN", "_FRAC", "_BINOM", "_INTEGRAL"))
_D = Name("d")


class _Level(Struct):
    """An open bracket, and what has been seen directly inside it."""

    opening: Token
    start: int
    commas: int = 0
    rows: int = 0
    gaps: list[int] = []  # Where a space might part two entries.
    clash: Token | None = None  # A number that follows a number.
    owed: int = 0  # Arguments of \frac that are still to come.
    integrals: list[Token] = []


class _Pass:
    def __init__(self, matrices: bool) -> None:
        self.matrices = matrices
        self.out: list[Token] = []
        self.levels = [_Level(Token("OPEN", "", 0), 0)]

    def run(self, tokens: list[Token]) -> list[Token]:
        waiting, out, levels = tokens[::-1], self.out, self.levels
        while waiting:
            token = waiting.pop()
            kind, level = token.type, levels[-1]
            after_operand = out[-1].type in _ENDS if out else False
            if kind in _INFIXES or (kind == "VALUE" and not (after_operand or level.owed or level.integrals)):
                out.append(token)
                continue
            if kind == "BAR":
                kind = token.type = "CLOSE" if after_operand and level.opening.value == token.value else "OPEN"
            if kind == "CLOSE":
                self.close(token)
            elif kind in ("_COMMA", "_ROW"):
                self.separate(token, waiting[-1] if waiting else None, after_operand)
            elif level.integrals and token.value == _D and waiting and isinstance(waiting[-1].value, Name):
                level.integrals.pop()
                out.append(Token("DIFFERENTIAL", token.text, token.column, waiting.pop().value.id))
            else:
                if level.owed and kind in ("VALUE", "OPEN"):
                    self.pay(token, waiting)
                elif after_operand and (kind != "SIGN" or (waiting and not waiting[-1].spaced)):
                    self.note_gap(token)
                out.append(token)
                if kind in _OPENING:
                    self.open(token, waiting)
        if len(levels) > 1:
            raise unreadable("unclosed", column=levels[-1].opening.column)
        self.finish(levels[0], split=False)
        return out

    def pay(self, token: Token, waiting: list[Token]) -> None:
        r"""Count one argument of ``\frac``. With no braces it is one digit, so ``\frac34`` has two."""
        self.levels[-1].owed -= 1
        if token.text.isdecimal() and len(token.text) > 1:
            waiting.append(Token("VALUE", token.text[1:], token.column + 1, numeral(token.text[1:])))
            token.value = numeral(token.text[0])

    def open(self, token: Token, waiting: list[Token]) -> None:
        if token.type == "OPEN":
            self.levels.append(_Level(token, len(self.out)))
            if len(self.levels) > MAX_NESTING:
                raise unreadable("too-deep", limit=MAX_NESTING)
        elif token.type != "_INTEGRAL":
            self.levels[-1].owed = 2
        elif waiting and waiting[-1].type in ("_SUB", "_POWER"):
            self.levels[-1].integrals.append(token)
        else:
            raise unreadable("integral-form", column=token.column)

    def note_gap(self, token: Token) -> None:
        """Note that an operand, or a sign that clings to one, follows another operand."""
        level, out = self.levels[-1], self.out
        if token.spaced and (token.type in STARTS or token.type == "SIGN"):
            level.gaps.append(len(out))
        if (
            token.type == "VALUE"
            and type(out[-1].value) is Num
            and "{" not in (token.text[0], out[-1].text[0])
            and (type(token.value) is Num or token.text.isnumeric())
        ):
            before = {other.type for other in out[-3:-1]}
            raised = "_POWER" in before and (level.integrals or (token.spaced and "." in token.text))
            if not before & {"_FRAC", "_BINOM"} and not raised:
                level.clash = level.clash or token

    def separate(self, token: Token, following: Token | None, after_operand: bool) -> None:
        level = self.levels[-1]
        if token.text == "&" and level.opening.value != "rows":
            if after_operand and following and following.type != "COMPARE":
                self.out.append(Token("JOIN", "&", token.column, "and"))
        elif token.type == "_COMMA":
            if not (following and following.type == "JOIN"):
                level.commas += 1
                self.out.append(token)
        elif after_operand and following and following.type not in ("CLOSE", "JOIN", "_ROW"):
            if level.opening.value in ("[", "(", "|", "rows") and (self.out[-1].value, following.value) != ("]", "["):
                level.rows += 1
            else:
                token.type = "_COMMA"
                level.commas += 1
            self.out.append(token)

    def close(self, token: Token) -> None:
        if len(self.levels) == 1:
            raise unreadable("unopened", column=token.column)
        level = self.levels.pop()
        opening, kind = level.opening, level.opening.value
        if token.value != _CLOSERS[kind] and not (kind + token.value in ("(]", "[)") and level.commas == 1):
            if kind in "|‖":
                raise unreadable("unclosed", column=opening.column)
            raise unreadable("mismatched", opened=opening.column, text=token.text, column=token.column)
        before = self.out[level.start - 2] if level.start > 1 else opening
        spaced = level.rows or (kind == "[" and self.matrices) or (level.clash and (kind == "[" or self.matrices))
        spaced = level.clash if kind == "rows" else spaced
        if spaced or level.clash or level.integrals:
            self.finish(level, bool(spaced) and not level.commas and before.type not in ("CALL", "_POWER", "_ROOT"))
        if kind in "[{" and not level.commas and not level.rows and len(self.out) > level.start:
            inner = self.out[level.start]
            row = kind == "[" and inner.value == "[" and self.out[-1].value == "]"
            if not row and before.value != "in":
                opening.value = "group"
        self.out.append(token)

    def finish(self, level: _Level, split: bool) -> None:
        if level.integrals:
            raise unreadable("integral-form", column=level.integrals[-1].column)
        if split and level.gaps:
            for at in reversed(level.gaps):
                self.out.insert(at, Token("_COMMA", " ", self.out[at].column))
            level.commas += len(level.gaps)
        elif level.clash:
            raise unreadable("no-operator", text=level.clash.text, column=level.clash.column)


def pair_up(tokens: list[Token], matrices: bool) -> list[Token]:
    """Return the tokens ready for the grammar. With ``matrices``, ``[a b]`` is two entries and not a product."""
    return _Pass(matrices).run(tokens)
