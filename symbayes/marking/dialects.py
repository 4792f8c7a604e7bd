"""What students carry over from programs, from plain TeX and from a keyboard with no Greek."""

import re

from symbayes.marking.records import Question

_SIGN = re.compile(r"\.[a-z]|%[ep]|\\over|\\choose|\|\||x[(\[]|u|eye")
_NORMAL = {"cdf": "Phi", "sf": "Q", "ppf": "Phiinv", "isf": "Qinv"}
_LIBRARY = re.compile(r"\b(?:(?:np|numpy|math|sp|sympy|scipy|stats|special)\.)+(?=[a-zM])|%(?=e\b|pi\b)")
_METHOD = re.compile(rf"\bnorm\.({'|'.join(_NORMAL)})(?=\()")
_HALF = r"((?:[^{}]|\{[^{}]{0,80}\}){1,200}?)"
_INFIX = re.compile(rf"(?:^|\{{){_HALF}\\(over|choose)(?![A-Za-z]){_HALF}(?:\}}|$)")
_NORM = re.compile(r"\|\|( *[(\[][^|<>=]*[,;][^|<>=]*)\|\|")
_EYE = re.compile(r"eye\(([1-9])\)")
_INDEXED = re.compile(r"(?<![A-Za-z])x(?:\((\d)\)|\[(\d)\])")
_LATIN_MU = re.compile(r"(?<![A-Za-z\\)\]])u(?![A-Za-wyz]| *[(\[])")


def without_dialect(text: str, question: Question) -> str:
    if not _SIGN.search(text):
        return text
    known = question.variables
    text = _LIBRARY.sub(lambda found: " " * len(found[0]), text)
    text = _METHOD.sub(lambda found: _NORMAL[found[1]].rjust(len(found[0])), text)
    text = _INFIX.sub(_prefixed, text) if "\\over" in text or "\\choose" in text else text
    text = _NORM.sub(r" ‖\1‖ ", text)
    text = _EYE.sub(lambda found: f"diag({','.join('1' * int(found[1]))})", text)
    if "x1" in known and "x" not in known:
        text = _INDEXED.sub(lambda found: f"x_{found[1] or found[2]} ", text)
    if any(name.startswith("mu") for name in known) and not any(name[0] in "uU" for name in known):
        text = text if "int" in text or "∫" in text else _LATIN_MU.sub("μ", text)
    return text


def _prefixed(found: re.Match[str]) -> str:
    """``{a \\over b}`` is ``\\frac{a}{b}``."""
    command = "frac" if found[2] == "over" else "binom"
    return f"{{\\{command}{{{found[1]}}}{{{found[3]}}}}}"
