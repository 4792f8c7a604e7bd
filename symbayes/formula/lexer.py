"""Typed text to tokens. Letters that run together are parted into the names and functions that they spell."""

import re
from functools import lru_cache

from symbayes.formula import notation, numerals
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.notation import CALLS, GREEK, LOWERED, RAISED, SIGNS, SUBSCRIPTS, SUPERSCRIPTS, WORDS
from symbayes.formula.tokens import Head, Token, numeral, unreadable
from symbayes.formula.tree import OPERATIONS, Const, Expr, Name, Neg

MAX_EXPONENT = 4000
MAX_WORD = 40

_LONG_SIGNS = [
    sign for sign in (*SIGNS, *notation.FUNCTION_SIGNS) if len(sign) > 1 and not re.fullmatch(r"\\[A-Za-z]+", sign)
]
# Signs that begin no longer one need no pattern.
_ALONE = {sign: row for sign, row in SIGNS.items() if len(sign) == 1 and all(long[0] != sign for long in _LONG_SIGNS)}
_TOKEN = re.compile(
    r"([^\S\n]*)(?:(?P<number>(?:[0-9]+\.[0-9]+ (?=[eE][-+][0-9])|[0-9]+\.?[0-9]*|\.[0-9]+)"
    r"(?:[eE](?P<exponent>[-+]?[0-9]+))?)"
    r"|(?P<begin>\\begin\{(?:array\}\s*\{[lcr| ]*|\w*matrix)\})|(?P<end>\\end\{(?:array|\w*matrix)\})"
    rf"|(?P<long>{'|'.join(map(re.escape, sorted(_LONG_SIGNS, key=len, reverse=True)))})"
    rf"|(?P<word>\\?[A-Za-z]+|[{''.join(GREEK)}])|(?P<raised>{RAISED})|(?P<lowered>{LOWERED})|(?P<sign>\S|\n))"
)
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+")
_INDEX = re.compile(
    rf"([0-9]+)(?!\.?[0-9])|({LOWERED})| *_ *(?:\{{([A-Za-z0-9, ]+)\}}|([0-9]+(?:_[0-9]+)*|[A-Za-z][A-Za-z0-9_]*))"
)
_BASE = re.compile(
    rf"(10(?= *[^\W\d]| *[(\[{{\\]| +\d)|2(?= *[(\[{{]| +[\w\\]))|({LOWERED})| *_ *(10|\w|[{{(].*?[}})])"
)
_HEAD_POWER = re.compile(rf"({RAISED})| *\^ *(-?[0-9]|\{{ *-?[0-9] *\}}|\( *-?[0-9] *\))")
_BRACED = re.compile(r"\{([0-9]{1,9})\}")  # The commonest argument in LaTeX is one token, not three.
_LIMITS = re.compile(r" *_ *\{ *([A-Za-z]) *= *(\d{1,6}) *\} *\^ *(\{ *\d{1,6} *\}|\d{1,6})")
_BRACKET = re.compile(r" *([(\[{]|\\\{)")
_OPENING = re.compile(r" *[(\[][^()\[\]]*(?:\([^()]*\)[^()\[\]]*)*,| *\\?\{")
_DIFFERENTIAL = re.compile(r"d *([A-Za-z])(?![A-Za-z])|, *([A-Za-z]) *,")
_BEFORE_TERM = ("SIGN", "COMPARE", "JOIN", "OPEN", "_COMMA", "_ROW")
_ON_THE_LINE = SUBSCRIPTS | SUPERSCRIPTS | dict.fromkeys(map(ord, " ,{}()"))
_STUDENT_CALLS = {"phi": "Phi", "cases": "cases"} | notation.BINARY_CALLS
_GREEK_NAMES = frozenset(GREEK.values())


def _squashed(name: str) -> str:
    return name.replace("_", "")


class Vocabulary:
    """The names that a text may use. A teacher may also make up new ones."""

    def __init__(self, known: tuple[str, ...], teacher: bool) -> None:
        self.teacher = teacher
        self.spelt = {_squashed(name): name for name in known}
        if not teacher:
            # X1 will do for x1; but Q, e and T keep their own meanings beside q, E and t.
            folded = {name.swapcase(): spelt for name, spelt in self.spelt.items() if len(name) < 4}
            self.spelt = {n: spelt for n, spelt in folded.items() if n not in (*CALLS, *WORDS, "T")} | self.spelt
        self.stems = {re.split(r"[\d_]", name)[0] for name in (*known, *self.spelt)}
        self.calls = (
            CALLS | notation.MATRIX_CALLS | ({name: name for name in OPERATIONS} if teacher else _STUDENT_CALLS)
        )
        self.pieces = {*self.stems, *_GREEK_NAMES, *CALLS, "pi", *("xyz" if teacher else ("e", "and", "or"))} - {"Q"}

    def name(self, stem: str, index: str) -> str:
        squashed = stem + _squashed(index)
        return self.spelt.get(squashed) or (f"{stem}_{index}" if index[:1].isalpha() else squashed)

    def part(self, letters: str) -> list[str]:
        """``2pisigma`` holds pi and sigma. Letters that spell nothing known stay one word."""
        if not 1 < len(letters) <= MAX_WORD or letters in self.stems or letters in self.calls or letters in WORDS:
            return [letters]
        best: dict[int, list[str]] = {len(letters): []}
        for start in reversed(range(len(letters))):
            for end in sorted(best, reverse=True):
                if letters[start:end] in self.pieces or (letters[start:] in ("e", "Q") and end == len(letters)):
                    best[start] = [letters[start:end], *best[end]]
                    break
        return best.get(0, [letters])


vocabulary = lru_cache(maxsize=256)(Vocabulary)


class _Lexer:
    def __init__(self, text: str, words: Vocabulary) -> None:
        self.text, self.words = text, words
        self.at = 0
        self.parted = numerals.MAY_HAVE_PARTS.search(text)
        self.tokens: list[Token] = []

    def run(self) -> list[Token]:
        text, tokens, at, spaced = self.text, self.tokens, 0, False
        end = len(text.rstrip(" "))
        while at < end:
            char = text[at]
            if char == " ":
                at, spaced = at + 1, True
                continue
            if (
                char == "{"
                and tokens
                and (tokens[-1].type in ("_FRAC", "_POWER") or text[at - 1] == "}")
                and (found := _BRACED.match(text, at))
            ):
                tokens.append(Token("VALUE", found[0], at + 1, numeral(found[1]), spaced))
                at = found.end()
            elif sign := _ALONE.get(char):
                at += 1
                tokens.append(Token(sign[0], char, at, sign[1], spaced))
            elif found := _TOKEN.match(text, at):
                first = len(tokens)
                self.token(found)
                tokens[first].spaced, at = spaced or found.end(1) > at, self.at
            else:
                break
            spaced = False
        return tokens

    def token(self, found: re.Match[str]) -> None:
        kind, self.at = found.lastgroup or "", found.end()
        text = found[kind]
        column = self.at - len(text) + 1
        if sign := SIGNS.get(text):
            self.tokens.append(Token(sign[0], text, column, sign[1]))
        elif kind == "word":
            self.word(text, column)
        elif kind != "number":
            self.other(kind, text, column)
        elif self.parted and (long := numerals.in_parts(self.text, column - 1, self.begins_term())):
            self.at = long[1]
            self.add("VALUE", self.text[column - 1 : self.at], column, long[0])
        elif found["exponent"] and abs(float(found["exponent"])) > MAX_EXPONENT:
            raise unreadable("too-large", limit=MAX_EXPONENT)
        else:
            self.tokens.append(Token("VALUE", text, column, numeral(text.replace(" ", ""))))

    def add(self, kind: str, text: str, column: int, value: object = None) -> None:
        self.tokens.append(Token(kind, text, column, value))

    def begins_term(self) -> bool:
        before = [token.type for token in self.tokens[-2:]]
        return not before or ("_POWER" not in before and before[-1] in _BEFORE_TERM)

    def take(self, pattern: re.Pattern[str]) -> str:
        """What the pattern finds next in the text, with raised and lowered characters brought to the line."""
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        return found[found.lastindex or 0].translate(_ON_THE_LINE)

    def other(self, kind: str, text: str, column: int) -> None:
        if kind in ("begin", "end"):
            if kind == "begin" and "vmatrix" in text:
                self.add("FUNCTION", text, column, Head("det"))
            self.add("OPEN" if kind == "begin" else "CLOSE", text, column, "rows")
        elif kind in ("raised", "lowered"):
            self.add("_POWER" if kind == "raised" else "_SUB", text, column)
            inner = " " * (column - 1) + text.translate(SUPERSCRIPTS | SUBSCRIPTS)
            self.add("OPEN", text, column, "{")
            self.tokens += _Lexer(inner, self.words).run()
            self.add("CLOSE", text, column, "}")
        elif text in notation.FUNCTION_SIGNS:
            self.function(notation.FUNCTION_SIGNS[text], text, column)
        elif text in numerals.VULGAR:
            self.add("VALUE", text, column, numerals.quotient(numerals.vulgar(text)))
        else:
            raise unreadable("prose" if text.isalpha() else "character", text=text, column=column)

    def word(self, text: str, column: int) -> None:
        whole = "_" in self.text and _IDENTIFIER.match(self.text, column - 1)
        if whole and _squashed(whole[0]) in self.words.spelt:
            self.at = whole.end()
            return self.add("VALUE", whole[0], column, Name(self.words.spelt[_squashed(whole[0])]))
        if text in ("\\sum", "Σ") and (found := _LIMITS.match(self.text, self.at)):
            self.at = found.end()
            counts = range(int(found[2]), int(found[3].strip("{ }")) + 1)
            return self.add("_SUM", text, column, (found[1], counts))
        if text == "\\sum":
            raise unreadable("sum-form", column=column)
        if text in GREEK:
            return self.piece(GREEK[text], text, column)
        if text[0] == "\\":
            return self.command(text, column)
        # A teacher's word with a subscript is one name, unless it is the logarithm's base.
        for piece in [text] if whole and self.words.teacher and len(text) > 3 else self.words.part(text):
            self.at = column - 1 + len(piece)
            self.piece(piece, piece, column)
            column += len(piece)
        return None

    def command(self, text: str, column: int) -> None:
        word = text[1:].removeprefix("var")
        if word in ("top", "intercal"):
            self.add("VALUE", text, column, Name("T"))
        elif word == "sqrt" and self.text[self.at :].lstrip().startswith("["):
            self.add("_ROOT", text, column)
        elif word in _GREEK_NAMES or word in self.words.calls:
            self.piece(word, text, column)
        else:
            raise unreadable("command", text=text, column=column)

    def piece(self, word: str, text: str, column: int) -> None:
        start, words = self.at, self.words
        index = self.take(_INDEX)
        name = words.name(word, index)
        if (word in words.calls or word in WORDS or text[0] == "\\") and word + _squashed(index) not in words.spelt:
            end, self.at = self.at, start
            if word in words.calls and self.is_call(word, text, column):
                return self.function(words.calls[word], text, column)
            glued = text[0] == "\\" and index and self.text[start].isdigit()
            if word in WORDS and (glued or not index or WORDS[word][0] != "VALUE") and self.is_keyword(word):
                return self.add(WORDS[word][0], text, column, WORDS[word][1])
            if glued and word in words.spelt:
                return self.add("VALUE", text, column, Name(word))
            self.at = end
        constant = notation.DECISIONS.get(name) if words.teacher else None
        return self.add("VALUE", self.text[column - 1 : self.at], column, constant or Name(name))

    def is_keyword(self, word: str) -> bool:
        """``U`` is a union only between intervals or sets."""
        return word not in ("U", "u") or bool(
            self.tokens and self.tokens[-1].type == "CLOSE" and _OPENING.match(self.text, self.at)
        )

    def is_call(self, word: str, text: str, column: int) -> bool:
        """Q, Phi and the operations can be plain names too, so they need their bracket."""
        if word in CALLS and word not in ("Q", "Phi"):
            return not (self.words.teacher and word != "log" and self.text.startswith("_", self.at))
        power = _HEAD_POWER.match(self.text, self.at)
        bracketed = _BRACKET.match(self.text, power.end() if power else self.at)
        if bracketed and word == "phi" and text != word:
            raise unreadable("small-phi", column=column)
        return bool(bracketed) or (word not in ("phi", "Q") and not self.words.teacher)

    def function(self, function: str, text: str, column: int) -> None:
        base: Expr | None = None
        if text.lower().endswith("log") and (low := self.take(_BASE)):
            if low in ("2", "10", "e"):
                function = "ln" if low == "e" else "log" + low
            elif re.fullmatch(r"[0-9]+(\.[0-9]+)?|[A-Za-z][A-Za-z0-9]*", low):
                base = numeral(low) if low[0].isdigit() else Const("pi") if low == "pi" else Name(low)
            else:
                raise unreadable("base", column=column)
        raised = self.take(_HEAD_POWER)
        if raised and not re.fullmatch(r"-?[0-9]", raised):
            raise unreadable("no-argument", text=text, column=column)
        inverse = FUNCTIONS[function].inverse if function in FUNCTIONS else ""
        if raised == "-1" and inverse:
            function, raised = inverse, ""
        power = None if not raised else Neg(numeral(raised[1:])) if raised[0] == "-" else numeral(raised)
        bracket = _BRACKET.match(self.text, self.at)
        listed = bracket and bracket[1] == "[" and function in OPERATIONS
        self.add("CALL" if bracket and not listed else "FUNCTION", text, column, Head(function, power, base))


def tokenise(text: str, known: tuple[str, ...], teacher: bool) -> list[Token]:
    """The tokens of normalised text."""
    if "∫" in text or "\\int" in text or "integral" in text:
        known = (*known, *("d",) * ("integral" not in text), *(a or b for a, b in _DIFFERENTIAL.findall(text)))
    if "\\sum" in text or "Σ" in text:
        known = (*known, *(index for index, *_ in _LIMITS.findall(text)))
    return _Lexer(text, vocabulary(known, teacher)).run()
