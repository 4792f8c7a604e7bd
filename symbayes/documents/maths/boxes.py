"""LaTeX as a tree of boxes: latex2mathml reads it, and each box is given the role that TeX would space it by."""

import re
import unicodedata
from functools import lru_cache
from html import unescape
from typing import Literal
from xml.etree.ElementTree import Element

from msgspec import Struct

from symbayes.errors import InputError
from symbayes.wording import phrase

Role = Literal["plain", "function", "sign", "binary", "relation", "open", "close", "comma", "space"]


class Box(Struct, gc=False):
    """A piece of a formula. ``tag`` is MathML's, and ``size`` is a space's width, a bracket's height or "stretch".

    ``align`` is a cell's side, or says whether rules set off a table's first column and row.
    """

    tag: str
    text: str = ""
    parts: "list[Box]" = []
    role: Role = "plain"
    size: str = ""
    align: str = ""


# What latex2mathml misreads, in spellings that it reads well.
_RESPELT = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\begin\{([pbBvV]matrix)\}", r"{\\begin{\1}"),
        (r"\\end\{([pbBvV]matrix)\}", r"\\end{\1}}"),
        (r"\{aligned\}", "{align*}"),
        (r"\{gathered\}", "{matrix}"),
        (r"\\arg(?![a-zA-Z])", r"\\operatorname{arg}"),
        (r"\\mathrm\{(\w+)\}", r"\\text{\1}"),
        (r"\\([bB]ig+[lr]?)(?=\\[a-zA-Z])", r"\\\1 "),
        (r"\\(left|right)\.", r"\\\1. "),
        (r"(?<![\d.a-zA-Z])\.(?=\d)", "0."),  # .5, but not a word's dot
    )
]
_ROLES: dict[str, Role] = {
    **dict.fromkeys("+−±∓×·⋅÷∪∩∖∘∧∨⊗⊕*∗", "binary"),
    **dict.fromkeys("=≠<>≤≥⩽⩾≈∼≃≡∝∈∉⊂⊆⊃⊇∣→←↦⇒⇐⇔⟹⟸⟺⟶≷≶≪≫≜⊥:", "relation"),
    **dict.fromkeys("([{⟨⌈⌊", "open"),
    **dict.fromkeys(")]}⟩⌉⌋!", "close"),
    **dict.fromkeys(",;", "comma"),
    **dict.fromkeys("∑∏∫∬∮⋃⋂", "function"),
}
_BARS = ("|", "‖")
_ALPHABETS = {
    "italic": "ITALIC",
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "sans-serif": "SANS-SERIF",
    "script": "SCRIPT",
    "double-struck": "DOUBLE-STRUCK",
}
SCRIPTS = ("msub", "msup", "msubsup", "munder", "mover", "munderover")
_KEPT = ("mfrac", "msqrt", "mroot", "mtable", "mtr", "mtd", "mphantom", "menclose", *SCRIPTS)


@lru_cache(maxsize=4096)
def boxes(latex: str) -> Box:
    from latex2mathml import exceptions
    from latex2mathml.converter import convert_to_element

    source = latex
    for pattern, replacement in _RESPELT:
        source = pattern.sub(replacement, source)
    faults: tuple[type[Exception], ...] = (StopIteration, IndexError, ValueError)
    faults += tuple(fault for fault in vars(exceptions).values() if isinstance(fault, type))
    try:
        return _box(convert_to_element(source if source.strip() else "{}")[0])
    except faults:
        raise InputError(phrase("documents.bad-maths", latex=latex)) from None


def _box(element: Element) -> Box:
    if element.tag in ("mi", "mo", "mn", "mtext"):
        return _symbol(element)
    if element.tag == "mspace":
        return Box("mspace", role="space", size=element.get("width", "0em"))
    parts = [_box(child) for child in element]
    if element.tag in SCRIPTS:
        return Box(element.tag, parts=parts, role=parts[0].role, size="accent" if element.get("accent") else "")
    if element.tag in ("mfrac", "mroot", "mtable", "mtr"):
        rules = [side for side in ("columnlines", "rowlines") if element.get(side, "").startswith("solid")]
        return Box(element.tag, parts=parts, size=element.get("linethickness", ""), align=" ".join(rules))
    if len(parts) == 3 and parts[1].tag == "mtable" and parts[0].tag == "mo":
        parts[0].size = parts[2].size = "stretch"
    _settle(parts)
    return Box(element.tag if element.tag in _KEPT else "mrow", parts=parts, align=element.get("columnalign", ""))


def _symbol(element: Element) -> Box:
    from latex2mathml.symbols_parser import convert_symbol

    text = unescape(element.text or "")
    if element.tag == "mtext":
        return Box("mtext", text) if text.strip() else Box("mspace", role="space", size="0.333em")
    if code := text.startswith("\\") and convert_symbol(text):
        text = chr(int(code, 16))
    size = element.get("minsize") or ("stretch" if element.get("fence") == element.get("stretchy") == "true" else "")
    if text in _ROLES or text in _BARS or size:
        side: Role = "open" if element.get("form") == "prefix" else "close" if element.get("form") else "plain"
        return Box("mo", text, role=_ROLES.get(text, "plain") if side == "plain" else side, size=size)
    if element.tag != "mn" and len(text) > 1 and text[0].isalpha():
        return Box("mi", text, role="function")
    variant = element.get("mathvariant", "")
    if variant == "normal":
        return Box("mtext", text)
    return Box("mn" if element.tag == "mn" else "mi", "".join(styled(letter, variant) for letter in text))


def styled(letter: str, variant: str) -> str:
    """Return Unicode's bold, italic or script letter, since browsers ignore MathML's font variants."""
    if variant not in _ALPHABETS:
        return letter
    if (letter, variant) == ("h", "italic"):
        return "ℎ"
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    alphabet = (
        "BOLD" if variant == "bold-italic" and (letter.isdigit() or letter in "ΓΔΘΛΞΠΣΦΨΩ") else _ALPHABETS[variant]
    )
    try:
        return unicodedata.lookup(f"MATHEMATICAL {alphabet} {name}")
    except KeyError:
        return letter


def _settle(row: list[Box]) -> None:
    """Tell a sign from a subtraction, and an opening bar from a closing one."""
    before: Role = "open"
    opened: set[str] = set()
    spaced = False
    for box in row:
        mark = box.parts[0].text if box.tag in SCRIPTS else box.text
        if box.role == "binary" and before in ("open", "binary", "sign", "relation", "comma", "function"):
            box.role = "sign"
        elif box.role == "plain" and mark in _BARS:
            box.role = "close" if mark in opened else "open"
            opened ^= {mark}
        if box.role != "space":
            before = "comma" if box.tag == "mtext" and spaced else box.role  # a word, such as "and"
        spaced = box.role == "space"


def gap(before: Box, after: Box) -> float:
    """Return the space that TeX leaves between two neighbours, in ems."""
    roles = (before.role, after.role)
    if "relation" in roles:
        return 0.278
    if "binary" in roles:
        return 0.222
    if before.role == "comma" or (before.role == "function" and after.role not in ("open", "close", "comma")):
        return 0.167
    return 0.167 if after.role == "function" and before.role in ("plain", "close") else 0


def ems(size: str) -> float:
    """Return a length of MathML's in ems. Its only named one is a negative thin space."""
    found = re.fullmatch(r"(-?[\d.]+)(\w*)", size)
    return float(found[1]) * {"em": 1, "ex": 0.43, "cm": 2.6, "mm": 0.26}.get(found[2], 0.09) if found else -0.167
