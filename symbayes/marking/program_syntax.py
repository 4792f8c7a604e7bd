"""What students carry over from programs and equation editors, from plain TeX and from a keyboard with no Greek."""

import re
from collections.abc import Callable

from symbayes.formula.notation import SUBSCRIPTS, blank
from symbayes.marking.records import Question

_NORMAL = {"cdf": "normcdf", "pdf": "normpdf", "sf": "Q", "ppf": "Phiinv", "isf": "Qinv"}
_HALF = r"((?:[^{}]|\{[^{}]{0,80}\}){1,200}?)"
_INSIDE = r"((?:[^()]|\([^()]{0,80}\)){1,400})"


def _prefixed(found: re.Match[str]) -> str:
    r"""Rewrite ``{a \over b}`` as ``\frac{a}{b}``."""
    command = "frac" if found[2] == "over" else "binom"
    return f"{{\\{command}{{{found[1]}}}{{{found[3]}}}}}"


def identity_matrix(found: re.Match[str]) -> str:
    """Return the identity matrix whose size the match's last group gives."""
    size = found[found.lastindex or 0].translate(SUBSCRIPTS)
    return f"diag({','.join('1' * int(size))})"


def _word_matrix(found: re.Match[str]) -> str:
    rows = found[1].replace("@", "\\\\")
    return rf"\begin{{matrix}}{rows}\end{{matrix}}"


# A piece of text without which a pattern cannot match, the pattern, and what it becomes.
_REWRITES: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    (sign, re.compile(pattern), becomes)
    for sign, pattern, becomes in (
        # Python
        (".", r"\b(?:(?:np|numpy|math|sp|sympy|scipy|stats|special|torch)\.)+(?=[A-Za-z])", blank),
        ("norm.", rf"\bnorm\.({'|'.join(_NORMAL)})(?=\()", lambda found: _NORMAL[found[1]].rjust(len(found[0]))),
        ("Union(", r"\bUnion\((.*)\)", r"      \1 "),
        ("(", r"(?<![\w{])(?:float(?:32|64)?|tensor|array|[mM]atrix|Interval(?:\.[LR]?open)?)(?=\()", blank),
        # MATLAB and Scilab
        (">>", r"^\s*>>+", blank),
        (".", r"\.(?=[*/^])", " "),
        ("%", r"%(?=e\b|pi\b)", " "),
        ("eye(", r"eye\(([1-9])\)", identity_matrix),
        ("\n", r"(?s)(1\.0e[-+]\d+ \*)\s*\n(.*)", r"\1[\2]"),
        # Excel
        ("PI()", r"PI\(\)", " pi "),
        # Mathematica
        ("*^", r"(?<=\d)\*\^(?=-?\d)", "e"),
        ("->", r"\{ *x *->", "{"),
        # Word, MathType and plain TeX
        ("■(", rf"■\({_INSIDE}\)", _word_matrix),
        ("{*{", r"\{\*\{\d+\}\{([lcr])\}\}", lambda found: f"{{{found[1]}}}".rjust(len(found[0]))),
        ("}(", r"(?<![}\w^])\{([gd]_\d)\}(?=\()", r"  \1"),
        ("\\over", rf"(?:^|\{{){_HALF}\\(over)(?![A-Za-z]){_HALF}(?:\}}|$)", _prefixed),
        ("\\choose", rf"(?:^|\{{){_HALF}\\(choose)(?![A-Za-z]){_HALF}(?:\}}|$)", _prefixed),
        ("||", r"\|\|( *[(\[][^|<>=]*[,;][^|<>=]*)\|\|", r" ‖\1‖ "),
    )
]
_INDEXED = re.compile(r"(?<![A-Za-z])([a-z])(?:\((\d)\)|\[(\d)\])")
_LATIN_MU = re.compile(r"(?<![A-Za-z\\)\]])u(?![A-Za-wyz]| *[(\[])")
_EULER = re.compile(r"(?<![A-Za-z\\])E(?=\^|\*\*)")


def without_program_syntax(text: str, question: Question) -> str:
    for sign, pattern, becomes in _REWRITES:
        if sign in text:
            text = pattern.sub(becomes, text)
    known = question.variables
    if "E" in text and "E" not in known:
        text = _EULER.sub("e", text)
    if known and ("(" in text or "[" in text):
        text = _INDEXED.sub(lambda found: _subscripted(found, known), text)
    if "u" in text and any(name.startswith("mu") for name in known) and not any(name[0] in "uU" for name in known):
        text = text if "int" in text or "∫" in text else _LATIN_MU.sub("μ", text)
    return text


def _subscripted(found: re.Match[str], known: tuple[str, ...]) -> str:
    """``x(2)`` is x2, where there is an x1 and no x."""
    stem = found[1]
    return f"{stem}_{found[2] or found[3]} " if f"{stem}1" in known and stem not in known else found[0]
