"""The signs and words of plain text, LaTeX and Unicode, and the token that each one is."""

import re
from typing import Any
from unicodedata import normalize

from symbayes.formula.functions import FUNCTIONS
from symbayes.formula.nodes import REALS
from symbayes.formula.tree import EMPTY, INDETERMINATE, INF, PI, TIE, E

GREEK = dict(
    zip(
        "αβγδεζηθικλμνξρστφχψωΓΔΘΛΞΣΦΨΩπ",
        re.findall(
            r"\w+",
            "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi rho sigma tau phi chi psi omega "
            "Gamma Delta Theta Lambda Xi Sigma Phi Psi Omega pi",
        ),
        strict=True,
    )
)
SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵀ⊤ⁿˣⁱʸᵗ˙ᐟ", "0123456789+-()TTnxiyt./")
SUBSCRIPTS = str.maketrans("₀₁₂₃₄₅₆₇₈₉₋ᵢⱼₑₓ", "0123456789-ijex")
RAISED, LOWERED = ("[" + "".join(map(chr, table)) + "]+" for table in (SUPERSCRIPTS, SUBSCRIPTS))

_LOOK_ALIKES = {
    "-": "‐‑‒–—―−﹣﹘ー─➖",
    "*": "×·⋅∙•∗✕✖⨯・",
    "/": "÷∕⁄",
    ",": "、﹐､",
    ".": "。｡",
    "(": "﹙",
    ")": "﹚",
    "[": "【〔〖",
    "]": "】〕〗",
    "<": "﹤〈《",
    ">": "﹥〉》",
    "|": "∣│丨",
    "'": "′’",
    "^": "ˆ",
    "√": "✓",
    "≤": "⩽≦",
    "≥": "⩾≧",
    "∈": "∊",
    "μ": "µ",
    "Φ": "Ф",
    "φ": "ϕф",
    "Σ": "∑",
    "e": "ℯⅇ",
    "h": "ℎ",
    " ": "\u200b\u200c\u200d\u2060\u2061\u2062\ufeff\u3000\xa0\r\t$",
}
_SAME = {ord(char): plain for plain, chars in _LOOK_ALIKES.items() for char in chars}
_UNLIKE = re.compile(f"[{re.escape(''.join(_LOOK_ALIKES.values()))}]")
_STYLED = re.compile("[\uff01-\uff5e\U0001d400-\U0001d7ff]")
_POWER_FIRST = re.compile(
    rf"(?<=[A-Za-z{''.join(GREEK)}])(?<!\\int)(\^(?:\d|\{{[^{{}}]*\}})|{RAISED})(_(?:\d|\{{[^{{}}]*\}})|{LOWERED})"
)
_FONTS = r"text(?:rm|bf|it|normal)?|math(?:rm|bf|it|sf|cal|op)|operatorname\*?|mbox|boldsymbol|bm|vec"
_FONT = re.compile(rf"\\(?:{_FONTS})\s*\{{([^{{}}]*)\}}")
_LOW_MINUS = re.compile("-(?=[⁰¹²³⁴⁵⁶⁷⁸⁹])")
_WITHOUT = re.compile(r"(?:(?<=ℝ)|(?<=\bR)|(?<=\{R\}))( *)\\(?= *[(\[{])")
_NAMED_LETTER = re.compile(rf"\\\[({'|'.join(name.title() for name in GREEK.values())})\]")  # Mathematica's \[Mu].
_LAYOUT = re.compile(
    r"\\(?:(\\)|[,;:! ()\[\]]|(?:left|right)(?:\.|(?![A-Za-z|]))"
    r"|(?:begin|end)\{(?:align|equation|gather|split|eqnarray)\w*\*?\}"
    rf"|(?:q?quad|displaystyle|textstyle|(?:no)?limits|boxed|[bB]igg?[lrm]?|middle|rm|bf|{_FONTS})(?![A-Za-z]))"
)


def blank(found: re.Match[str]) -> str:
    """Return spaces in place of a match, so that what follows keeps its column."""
    return " " * len(found[0])


def _letter(found: re.Match[str]) -> str:
    return f"  {found[1].lower()} "


def normalise(text: str) -> str:
    """Give look-alikes one spelling, and blank LaTeX's fonts and spacing.

    Every character keeps its column, except that the subscript of σ²₁ is put first.

    NFKC is applied only to full-width and styled letters, since it would turn x² into x2.
    """
    if not text.isascii():
        text = text.replace("——", " -")  # A Chinese keyboard types its dash in pairs.
        text = _STYLED.sub(lambda found: normalize("NFKC", found[0]), text)
    text = text.translate(_SAME) if _UNLIKE.search(text) else text
    text = text if text.isascii() else _LOW_MINUS.sub("⁻", text)
    if "\\" in text:
        text = _NAMED_LETTER.sub(_letter, text) if "\\[" in text else text
        text = _WITHOUT.sub(r"\1∖", text) if "R" in text or "ℝ" in text else text
        text = _FONT.sub(lambda found: f"{found[1]} ".rjust(len(found[0])), text)
        text = _LAYOUT.sub(lambda found: found[0] if found[1] else " " * len(found[0]), text)
    return text if text.isascii() and ("_" not in text or "^" not in text) else _POWER_FIRST.sub(r"\2\1", text)


def _spelt(kind: str, meanings: dict[Any, str]) -> dict[str, tuple[str, Any]]:
    return {sign: (kind, meaning) for meaning, signs in meanings.items() for sign in signs.split()}


SIGNS: dict[str, tuple[str, Any]] = {
    **_spelt("SIGN", {"+": "+", "-": "-", "±": r"± \pm +/-", "∓": r"∓ \mp"}),
    **_spelt("TIMES", {"*": r"* \cdot \times \ast", "/": r"/ \div"}),
    **_spelt("_POWER", {None: "^ **"}),
    **_spelt("_SUB", {None: "_"}),
    **_spelt("MARK", {"!": "!", "%": r"% \%", "‰": "‰", "°": r"° \degree ^\circ ^{\circ}", "'": "'"}),
    **_spelt(
        "COMPARE",
        {
            "=": r"= == ≈ ≃ ≐ ≒ ~= \approx \simeq \doteq",
            "!=": r"!= ≠ <> \ne \neq 不等于",
            "<": r"< \lt 小于",
            ">": r"> \gt 大于",
            "<=": r"<= =< ≤ \le \leq \leqslant \leqq 小于等于 不大于",
            ">=": r">= ≥ \ge \geq \geqslant \geqq 大于等于 不小于",
            "in": r"∈ \in 属于",
            "notin": r"∉ \notin \not\in 不属于",
        },
    ),
    **_spelt(
        "JOIN",
        {"and": r"&& ∧ ∩ 且 并且 而且 和 与 及 \land \wedge \cap", "or": r"∨ ∪ ⋃ 或 或者 \lor \vee \cup \bigcup"},
    ),
    **_spelt("_NOT", {None: r"¬ \neg \lnot"}),
    **_spelt("OPEN", {"(": "(", "[": r"[ \lbrack", "{": r"{ \{ \lbrace", "⌊": r"⌊ \lfloor", "⌈": r"⌈ \lceil"}),
    **_spelt("OPEN", {"|": r"\left| \lvert", "‖": r"\lVert", "(": r"⟨ \langle"}),
    **_spelt("CLOSE", {")": ")", "]": r"] \rbrack", "}": r"} \} \rbrace", "⌋": r"⌋ \rfloor", "⌉": r"⌉ \rceil"}),
    **_spelt("CLOSE", {"|": r"\right| \rvert", "‖": r"\rVert", ")": r"⟩ \rangle"}),
    **_spelt("BAR", {"|": r"| \vert", "‖": r"‖ \| \Vert"}),
    **_spelt("_COMMA", {None: ", &"}),
    **_spelt("_ROW", {None: r"; \\"}),
    "\n": ("_ROW", None),
    **_spelt("_FRAC", {None: r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac"}),
    **_spelt("_BINOM", {None: r"\binom \dbinom \tbinom"}),
    **_spelt("_INTEGRAL", {None: r"∫ \int"}),
    **_spelt("VALUE", {INF: r"∞ \infty", EMPTY: r"∅ Ø ø \emptyset \varnothing", REALS: r"ℝ \mathbb{R} \R"}),
}
WORDS: dict[str, tuple[str, Any]] = {
    **_spelt("JOIN", {"and": "and And AND", "or": "or Or OR U u union"}),
    **_spelt("COMPARE", {"in": "in", "notin": "notin"}),
    **_spelt("_NOT", {None: "not NOT"}),
    **_spelt("VALUE", {INF: "inf Inf INF infty infinity Infinity oo", PI: "pi Pi PI", E: "e"}),
}
# Words that only a teacher's formula may use.
DECISIONS = {decision.id: decision for decision in (TIE, INDETERMINATE)}
INVERSES = {"coth": "acoth", "sech": "asech", "csch": "acsch"}  # These are rewritten as they are read.
CALLS = {
    variant: name
    for name, row in FUNCTIONS.items()
    for spelling in row.spellings
    if spelling.isalpha()
    for variant in (
        spelling,
        spelling.title(),
        spelling.upper(),
        re.sub("^arc(.*)", lambda m: f"Arc{m[1].title()}", spelling),
    )
} | {"cbrt": "cbrt", "Qinv": "Qinv", "integral": "integral", "In": "ln", "cosech": "csch"}
CALLS |= {prefix + name: inverse for name, inverse in INVERSES.items() for prefix in ("a", "ar", "arc")}
# Functions of two arguments, as programs spell them.
BINARY_CALLS = {
    spelling: name
    for name, spellings in {
        "pow": "pow",
        "nthroot": "nthroot",
        "binomial": "binomial Binomial binom nchoosek comb choose",
        "quotient": "Fraction Rational",
        "equation": "Eq",
    }.items()
    for spelling in spellings.split()
}
MATRIX_CALLS = {name: name for name in ("transpose", "inv", "det", "trace", "norm", "diag")} | {"tr": "trace"}
FUNCTION_SIGNS = {"√": "sqrt", "根号": "sqrt", "∛": "cbrt", "㏑": "ln", "㏒": "ln"}
