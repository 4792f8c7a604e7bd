"""Ways of writing that mean something only when the kind of answer is known, put into the grammar's terms."""

import re

from symbayes.marking.grids import IDENTITY, POINT
from symbayes.marking.records import Question

_NOTHING = re.compile(r"\s*(?:none|empty(?: set)?|no (?:solution|threshold|root)s?|无解?|没有|空集|不存在)\s*", re.I)
_EVERYTHING = re.compile(
    r"\s*(?:(?:x *(?:∈|\\?in) *)?(?:R|ℝ|\\mathbb\{R\})(?:\^\d|[²³])?"
    r"|(?i:all(?: x| reals?(?: numbers)?)?|everywhere)|全体实数)\s*"
)
_CROSS = re.compile(r"(?<=[\d) ])[xX](?= *[\d(])")
_SPACED = re.compile(r"\s*-?[\d.]+(?: +-?[\d.]+)+\s*")
_ANGLED = re.compile(r"(\s*)<([^<>]*)>")
_COMPARING = re.compile(r"[<>≤≥]|\\[lg][eqt]")
_LIST_OF_NUMBERS = re.compile(r"[(\[][^()\[\]]*[,;][^()\[\]]*[)\]]|\[[^\[\]]*\d +-?\d|matrix\}")
_SYSTEM = re.compile(
    r"(?:\\\{\s*)?\\begin\{(?:cases|aligned|array\}\s*\{[lcr ]*)\}(.*?)\\end\{(?:cases|aligned|array)\}", re.S
)
_OTHERWISE = re.compile(r"\s*(?:otherwise|else|elsewhere|其[他它余])\s*")


def in_grammar(text: str, question: Question) -> str:
    kind = question.kind
    if "\\begin" in text and kind not in ("vector", "matrix"):
        text = _SYSTEM.sub(_piecewise if kind == "expression" else _system, text)
    if ("x" in text or "X" in text) and not any(name[0] in "xX" for name in question.variables):
        text = _CROSS.sub("*", text)
    if kind in ("set", "region", "working") and _NOTHING.fullmatch(text):
        return "∅"
    if kind == "region":
        return _region(text)
    if kind in ("vector", "matrix"):
        if found := _ANGLED.match(text):
            text = f"{found[1]}[{found[2]}]{text[found.end() :]}"
        if not re.search(r"[(\[{]", text) and re.search(r"\S\s+\S|;", text):
            return f"[{text}]"
    return re.sub(r"(?<=\d) (?= *[-\d.])", ",", text) if kind == "set" and _SPACED.fullmatch(text) else text


def _region(text: str) -> str:
    """和 lists the pieces of a region, as "and" does between intervals."""
    if _EVERYTHING.fullmatch(text):
        return "(-inf, inf)"
    return text.replace("和", ",") if _COMPARING.search(text) else re.sub(r"[和与及]|\band\b", _comma, text)


def _comma(found: re.Match[str]) -> str:
    return ",".ljust(len(found[0]))


def _system(found: re.Match[str]) -> str:
    return found[1].replace("&", " ").rjust(found.end(1) - found.start()).ljust(len(found[0]))


def _piecewise(found: re.Match[str]) -> str:
    args, otherwise = [], "0"
    for row in filter(str.strip, found[1].split("\\\\")):
        value, _, condition = (part.strip(" ,.\n") for part in row.partition("&"))
        if _OTHERWISE.fullmatch(condition):
            otherwise = value
        else:
            args += [re.sub(r"^(?:if|for|当) *", "", condition), value]
    return f"cases({', '.join((*args, otherwise))})"


def vocabulary(text: str, question: Question) -> tuple[str, ...]:
    """The variables; and I, or the vector x, where those can stand."""
    known = question.variables
    if question.kind == "matrix" and IDENTITY.id in text:
        return *known, IDENTITY.id
    if POINT.id not in known:
        if question.kind == "set" and re.search(r"∈|\\?in\b", text):
            return *known, POINT.id
        if len(question.features) > 1 and _LIST_OF_NUMBERS.search(text):
            return *known, POINT.id
    return known
