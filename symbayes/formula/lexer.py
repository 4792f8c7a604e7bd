"""Typed text to tokens. Letters that run together are parted into the names and functions that they spell."""

import re
from functools import lru_cache
from string import ascii_letters

from symbayes.formula import notation, numerals
from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.notation import CALLS, GREEK, LOWERED, RAISED, SIGNS, SUBSCRIPTS, SUPERSCRIPTS, WORDS
from symbayes.formula.operations import OPERATIONS
from symbayes.formula.samples import OVER_SAMPLES, is_sample
from symbayes.formula.tokens import Head, Token, numeral, unreadable
from symbayes.formula.tree import PI, Div, Expr, Name, Neg

MAX_EXPONENT = 4000
MAX_WORD = 40

_LONG_SIGNS = [
    sign for sign in (*SIGNS, *notation.FUNCTION_SIGNS) if len(sign) > 1 and not re.fullmatch(r"\\[A-Za-z]+", sign)
]
_LONG_STARTS = frozenset(sign[:2] for sign in _LONG_SIGNS)
_ALONE = SIGNS.keys() - {start[0] for start in _LONG_STARTS}
_DIGITS, _LATIN = frozenset("0123456789."), frozenset(ascii_letters)
_NUMBER = re.compile(
    r"(?:[0-9]+\.[0-9]+ (?=[eE][-+][0-9])|[0-9]+\.?[0-9]*|\.[0-9]+)"
    rf"(?:[eE](?P<exponent>[-+]?[0-9]+)|(?=(?P<more>{numerals.GOES_ON})))?"
)
_LETTERS = re.compile("[A-Za-z]+")
_OTHER = re.compile(
    r"\\begin\{(?:array\}\s*\{[lcr| ]*|\w*matrix)\}|\\end\{(?:array|\w*matrix)\}"
    rf"|{'|'.join(map(re.escape, sorted(_LONG_SIGNS, key=len, reverse=True)))}|\\[A-Za-z]+|{RAISED}|{LOWERED}|\S"
)
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+")
_INDEX = re.compile(
    rf"([0-9]+)(?!\.?[0-9])|({LOWERED})"
    rf"| *_ *(?:\{{(\\m(?:ax|in)|[A-Za-z0-9, ]+)\}}|([0-9]+(?:_[0-9]+)*|[A-Za-z][A-Za-z0-9_]*))"
)
_BASE = re.compile(
    rf"(10(?= *[^\W\d]| *[(\[{{\\]| +\d)|2(?= *[(\[{{]| +[\w\\]))|({LOWERED})| *_ *(10|\w|[{{(].*?[}})])"
)
_HEAD_POWER = re.compile(
    rf"({RAISED})| *(?:\^|\*\*) *(-?[0-9]|\{{ *(?:-?[0-9]|[a-z]) *\}}|\( *(?:-?[0-9]|[a-z]) *\)|[a-z](?= *\())"
)
_BRACED = re.compile(r"\{([0-9]{1,9})\}")  # The commonest argument in LaTeX is one token, not three.
_LIMITS = re.compile(r" *_ *\{ *([A-Za-z]) *= *(\d{1,6}) *\} *\^ *(\{ *\d{1,6} *\}|\d{1,6})")
_BRACKET = re.compile(r" *([(\[{]|\\\{)")
_OPENING = re.compile(r" *[(\[][^()\[\]]*(?:\([^()]*\)[^()\[\]]*)*,| *\\?\{")
_DIFFERENTIAL = re.compile(r"d *([A-Za-z])(?![A-Za-z])|, *([A-Za-z]) *,")
_BEFORE_TERM = ("SIGN", "COMPARE", "JOIN", "OPEN", "_COMMA", "_ROW")
_ON_THE_LINE = SUBSCRIPTS | SUPERSCRIPTS | dict.fromkeys(map(ord, " ,{}()\\"))
_STUDENT_CALLS = {"phi": "Phi", "cases": "cases", "normpdf": "normpdf", "dnorm": "normpdf"}
_OVER_SAMPLES = {"⅀": "sum", "∏": "prod"}  # Σ is a name too, so a sum over the samples is respelt before it gets here.
_GREEK_NAMES = frozenset(GREEK.values())


def _squashed(name: str) -> str:
    return name.replace("_", "")


class Vocabulary:
    """The names that a text may use. A teacher may also make up new ones."""

    def __init__(self, known: tuple[str, ...], teacher: bool) -> None:
        self.teacher = teacher
        self.known = frozenset(known)
        # Without its underscores, a spelling means the known name that has fewest.
        self.spelt = {_squashed(name): name for name in sorted(sorted(known), key=len, reverse=True)}
        if not teacher:
            # X1 will do for x1; but Q, e and T keep their own meanings beside q, E and t.
            folded = {name.swapcase(): spelt for name, spelt in self.spelt.items() if len(name) < 4}
            self.spelt = {n: spelt for n, spelt in folded.items() if n not in (*CALLS, *WORDS, "T")} | self.spelt
        self.stems = {re.split(r"[\d_]", name)[0] for name in (*known, *self.spelt)}
        self.calls = (
            CALLS
            | notation.MATRIX_CALLS
            | notation.BINARY_CALLS
            | ({name: name for name in OPERATIONS} if teacher else _STUDENT_CALLS)
        )
        self.over_samples = any(map(is_sample, known))
        self.calls |= {name: name for name in OVER_SAMPLES if self.over_samples}
        self.pieces = {*self.stems, *_GREEK_NAMES, *CALLS, "pi", *("xyz" if teacher else ("e", "and", "or"))} - {"Q"}

    def meant(self, spelling: str) -> str:
        return spelling if spelling in self.known else self.spelt[_squashed(spelling)]

    def named(self, stem: str, index: str) -> Expr:
        squashed = stem + _squashed(index) if index else stem
        name = self.spelt.get(squashed) or (f"{stem}_{index}" if index and index[0].isalpha() else squashed)
        return notation.DECISIONS[name] if self.teacher and name in notation.DECISIONS else Name(name)

    def part(self, letters: str) -> list[str]:
        """Split letters into names, as ``2pisigma`` into pi and sigma.

        Letters that spell nothing known stay one word.
        """
        if len(letters) > MAX_WORD or letters in self.stems or letters in self.calls or letters in WORDS:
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
            elif (sign := SIGNS.get(char)) and (char in _ALONE or text[at : at + 2] not in _LONG_STARTS):
                at += 1
                tokens.append(Token(sign[0], char, at, sign[1], spaced))
            elif char in _DIGITS and (found := _NUMBER.match(text, at)):
                typed, value = self.long_number(found) if found.lastindex else (found[0], numeral(found[0]))
                tokens.append(Token("VALUE", typed, at + 1, value, spaced))
                at += len(typed)
            elif not (found := (_LETTERS if char in _LATIN else _OTHER).match(text, at)):  # A rarer space.
                at, spaced = at + 1, True
                continue
            elif sign := SIGNS.get(typed := found[0]):
                tokens.append(Token(sign[0], typed, at + 1, sign[1], spaced))
                at += len(typed)
            else:
                first, self.at = len(tokens), found.end()
                (self.word if char in _LATIN else self.other)(typed, at + 1)
                tokens[first].spaced, at = spaced, self.at
            spaced = False
        return tokens

    def long_number(self, found: re.Match[str]) -> tuple[str, Expr]:
        """Return the text and the value of a number that has an exponent, or may have further parts."""
        if found["more"] and (long := numerals.in_parts(self.text, found.start(), self.begins_term())):
            return self.text[found.start() : long[1]], long[0]
        if found["exponent"] and abs(float(found["exponent"])) > MAX_EXPONENT:
            raise unreadable("too-large", limit=MAX_EXPONENT)
        return found[0], numeral(found[0].replace(" ", ""))

    def add(self, kind: str, text: str, column: int, value: object = None) -> None:
        self.tokens.append(Token(kind, text, column, value))

    def begins_term(self) -> bool:
        before = [token.type for token in self.tokens[-2:]]
        return not before or ("_POWER" not in before and before[-1] in _BEFORE_TERM)

    def take(self, pattern: re.Pattern[str]) -> str:
        """Return what the pattern finds next in the text, with raised and lowered characters brought to the line."""
        found = pattern.match(self.text, self.at)
        if not found:
            return ""
        self.at = found.end()
        taken = found[found.lastindex or 0]
        return taken if taken.isascii() and taken.isalnum() else taken.translate(_ON_THE_LINE)

    def other(self, text: str, column: int) -> None:
        if text[0] == "\\" and len(text) > 1:
            self.command(text, column)
        elif text in GREEK:
            if text != "Σ" or not self.is_sum(text, column):
                self.piece(GREEK[text], text, column)
        elif (raised := ord(text[0]) in SUPERSCRIPTS) or ord(text[0]) in SUBSCRIPTS:
            self.add("_POWER" if raised else "_SUB", text, column)
            inner = " " * (column - 1) + text.translate(SUPERSCRIPTS | SUBSCRIPTS)
            self.add("OPEN", text, column, "{")
            self.tokens += _Lexer(inner, self.words).run()
            self.add("CLOSE", text, column, "}")
        elif text in _OVER_SAMPLES and self.words.over_samples:
            self.add("_OVER", text, column, _OVER_SAMPLES[text])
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
            self.add("VALUE", whole[0], column, Name(self.words.meant(whole[0])))
        elif len(text) == 1 or (whole and self.words.teacher and len(text) > 3):
            self.piece(text, text, column)  # A teacher's word with a subscript is one name, unless it is log_2.
        else:
            for piece in self.words.part(text):
                self.at = column - 1 + len(piece)
                self.piece(piece, piece, column)
                column += len(piece)

    def command(self, text: str, column: int) -> None:
        word = text[1:].removeprefix("var")
        if word == "sqrt" and self.text[self.at :].lstrip().startswith("["):
            self.add("_ROOT", text, column)
        elif word in _GREEK_NAMES or word in self.words.calls:
            self.piece(word, text, column)
        elif text[-1] == "}":
            if text.startswith("\\begin") and "vmatrix" in text:
                self.add("FUNCTION", text, column, Head("det"))
            self.add("OPEN" if text.startswith("\\begin") else "CLOSE", text, column, "rows")
        elif word in ("top", "intercal"):
            self.add("VALUE", text, column, Name("T"))
        elif word != "sum" or not self.is_sum(text, column):
            raise unreadable("sum-form" if word == "sum" else "command", text=text, column=column)

    def is_sum(self, text: str, column: int) -> bool:
        """Tell whether limits follow, and take them if they do."""
        if found := _LIMITS.match(self.text, self.at):
            self.at = found.end()
            self.add("_SUM", text, column, (found[1], range(int(found[2]), int(found[3].strip("{ }")) + 1)))
        return bool(found)

    def piece(self, word: str, text: str, column: int) -> None:
        start, words = self.at, self.words
        over = self.tokens and self.tokens[-1].type == "_FRAC" and self.text[start : start + 1].isdigit()
        index = "" if over else self.take(_INDEX)  # \frac x2 is half of x.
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
        return self.tokens.append(Token("VALUE", self.text[column - 1 : self.at], column, words.named(word, index)))

    def is_keyword(self, word: str) -> bool:
        """``U`` is a union only between intervals or sets."""
        return word not in ("U", "u") or bool(
            self.tokens and self.tokens[-1].type == "CLOSE" and _OPENING.match(self.text, self.at)
        )

    def is_call(self, word: str, text: str, column: int) -> bool:
        """Q, Phi, Gamma and the operations can be plain names too, so they need their bracket."""
        if word in CALLS and word not in ("Q", "Phi", "Gamma", "gamma"):
            return not (self.words.teacher and word != "log" and self.text.startswith("_", self.at))
        power = _HEAD_POWER.match(self.text, self.at)
        bracketed = _BRACKET.match(self.text, power.end() if power else self.at)
        if bracketed and word == "phi" and text != word:
            raise unreadable("small-phi", column=column)
        if word == "gamma" and text != word:  # Programs write gamma(x), but the letter γ is a factor.
            return False
        return bool(bracketed) or (word not in ("phi", "Q", "gamma", "Gamma") and not self.words.teacher)

    def function(self, function: str, text: str, column: int) -> None:
        base: Expr | None = None
        if text.lower().endswith("log") and (low := self.take(_BASE)):
            if low in ("2", "10", "e"):
                function = "ln" if low == "e" else "log" + low
            elif re.fullmatch(r"[0-9]+(\.[0-9]+)?|[A-Za-z][A-Za-z0-9]*", low):
                base = numeral(low) if low[0].isdigit() else PI if low == "pi" else Name(low)
            elif re.fullmatch(r"[0-9]+/[0-9]+", low):
                base = Div(*map(numeral, low.split("/")))
            else:
                raise unreadable("base", column=column)
        raised = self.take(_HEAD_POWER)
        if raised and not re.fullmatch(r"-?[0-9]|[a-z]", raised):
            raise unreadable("no-argument", text=text, column=column)
        inverse = (FUNCTIONS[function].inverse or notation.INVERSES.get(function)) if function in FUNCTIONS else ""
        if raised == "-1" and inverse:
            function, raised = inverse, ""
        power: Expr | None = None
        if raised.isalpha():
            power = Name(raised)
        elif raised:
            power = Neg(numeral(raised[1:])) if raised[0] == "-" else numeral(raised)
        bracket = _BRACKET.match(self.text, self.at)
        listed = bracket and bracket[1] == "[" and function in OPERATIONS
        self.add("CALL" if bracket and not listed else "FUNCTION", text, column, Head(function, power, base))


def tokenise(text: str, known: tuple[str, ...], teacher: bool) -> list[Token]:
    """Return the tokens of normalised text."""
    if "∫" in text or "\\int" in text or "integral" in text:
        known = (*known, *("d",) * ("integral" not in text), *(a or b for a, b in _DIFFERENTIAL.findall(text)))
    if "\\sum" in text or "Σ" in text:
        known = (*known, *(index for index, *_ in _LIMITS.findall(text)))
    return _Lexer(text, vocabulary(known, teacher)).run()
