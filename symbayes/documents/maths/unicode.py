"""LaTeX as Unicode that reads well in a terminal: P(ω₁|x), Σ⁻¹, √(2π)."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import zip_longest

from rich.cells import cell_len

from symbayes.documents.maths.boxes import Box, boxes, ems, gap
from symbayes.wording import Language, Phrase, Span, spans

_LOWERED = dict(zip("0123456789+−=()aehijklmnopstx,", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ,", strict=True))
_RAISED = dict(zip("0123456789+−=()inT⊤′*∗", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁱⁿᵀᵀ′**", strict=True))
_ACCENTS = {"^": "\u0302", "~": "\u0303", "¯": "\u0304", "―": "\u0304", "˙": "\u0307", "→": "\u20d7"}
_PLAIN = {"∣": "|", "⟺": "⇔", "⟹": "⇒", "\xa0": " "}
_TALL = {"(": "⎛⎜⎝", ")": "⎞⎟⎠", "[": "⎡⎢⎣", "]": "⎤⎥⎦", "{": "⎧⎨⎩", "}": "⎫⎬⎭"}
# A matrix on its way to being set on several lines stands between these, with a row separator.
_FENCE, _ROW = "\x1d", "\x1e"


@lru_cache(maxsize=1024)
def unicode(latex: str) -> str:
    """Return the formula on one line. A matrix is written [a, b; c, d]."""
    return spell(boxes(latex))


def spell(box: Box) -> str:
    return _Speller(False).show(box).strip()


def unicode_lines(latex: str) -> tuple[list[str], int]:
    """Return lines of one width, with matrices set out in rows, and the place of the line on which the rest stands."""
    parts = [part.split(_ROW) for part in _Speller(True).show(boxes(latex)).strip(" ").split(_FENCE)]
    middle = max((len(part) - 1) // 2 for part in parts)
    columns = [[""] * (middle - (len(part) - 1) // 2) + part for part in parts]
    sizes = [cell_len(part[0]) for part in parts]
    rows = zip_longest(*columns, fillvalue="")
    return ["".join(padded(cell, size) for cell, size in zip(row, sizes, strict=True)) for row in rows], middle


def prose_text(prose: Iterable[Span]) -> str:
    return "".join(unicode(span.text) if span.math else span.text for span in prose)


def phrase_text(said: Phrase, lang: Language) -> str:
    return prose_text(spans(said, lang))


def padded(text: str, size: int, align: str = "l") -> str:
    spare = max(size - cell_len(text), 0)
    left = {"l": 0, "c": spare // 2, "r": spare}[align]
    return " " * left + text + " " * (spare - left)


def _bare(text: str) -> str:
    """Return the text with all that stands in brackets left out."""
    while (shorter := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]|\|[^|]*\||‖[^‖]*‖", "•", text)) != text:
        text = shorter
    return text


def _grouped(text: str, single: str) -> str:
    """Put the text in brackets, unless it is one of the things that the pattern ``single`` describes."""
    return text if re.fullmatch(single, _bare(text)) else f"({text})"


_MARKS = "".join({*_LOWERED.values(), *_RAISED.values()} - {","}) + "\u0302\u0303\u0304"
# A number, a letter or a bracket (•), perhaps under a root, and with its small marks or its arguments.
_ONE_THING = rf"√?(([\d.]+|[^\W\d]•?|•)[{_MARKS}]*|[^\W\d][₀-₉]+•)!?"


def _factor(text: str) -> str:
    """Put the text in brackets, unless it is one thing. p(x|ω) is one, and p(1 − q) is a product."""
    return f"({text})" if re.match(r"[^(|‖]+\(.*[+−/]", text.removeprefix("√")) else _grouped(text, _ONE_THING)


class _Speller:
    """Writes boxes as text. ``tall`` sets a matrix on several lines; ``tight`` leaves out spaces, as in a subscript."""

    def __init__(self, tall: bool) -> None:
        self.tall = tall

    def show(self, box: Box, tight: bool = False) -> str:
        parts = box.parts
        match box.tag:
            case "mspace":
                return " " * (0 if tight or ems(box.size) <= 0 else max(1, round(1.5 * ems(box.size))))
            case "mi" | "mn" | "mo" | "mtext":
                return "".join(_PLAIN.get(letter) or _unstyled(letter) for letter in box.text)
            case "mfrac":
                top, bottom = (self.show(part, tight) for part in parts)
                return f"{_grouped(top, '−?[^ /+−]+')}/{_factor(bottom)}"
            case "msqrt":
                text = self.row(parts, tight)
                return "√" + (f"({text})" if text[-1:] in _RAISED.values() else _factor(text))
            case "mroot":
                return f"{_factor(self.show(parts[0], tight))}^(1/{self.show(parts[1], True)})"
            case "mover" if parts[1].text in _ACCENTS:
                return self.show(parts[0], tight) + _ACCENTS[parts[1].text]
            case "msub" | "munder":
                return self.show(parts[0], tight) + _script(parts[1], _LOWERED, "_")
            case "msup" | "mover":
                return self.show(parts[0], tight) + _script(parts[1], _RAISED, "^")
            case "msubsup" | "munderover":
                return self.show(parts[0], tight) + _script(parts[1], _LOWERED, "_") + _script(parts[2], _RAISED, "^")
            case "mtable":
                return self.matrix("", box, "")
            case "mphantom":
                return ""
        if len(parts) in (2, 3) and parts[1].tag == "mtable":
            return self.matrix(parts[0].text, parts[1], "".join(part.text for part in parts[2:]))
        return self.row(parts, tight)

    def row(self, parts: list[Box], tight: bool) -> str:
        """A fraction beside another factor gets brackets, so that (1/2)x is not read as 1/(2x)."""
        line = ""
        for before, box, after in zip((None, *parts), parts, (*parts[1:], None), strict=False):
            text = self.show(box, tight)
            beside = (before and before.role in ("plain", "close", "function") and line) or (
                after and after.role in ("plain", "open", "function")
            )
            if box.tag == "mfrac" and (beside or (text.startswith("−") and line.endswith(("−", "+")))):
                text = f"({text})"
            if before and not tight and _spaced(before, box, line, text):
                line = line.rstrip(" ") + " "
            line += text.lstrip(" ") if line.endswith(" ") and len(text) == 1 else text
        return line

    def matrix(self, left: str, table: Box, right: str) -> str:
        flat = _Speller(False)
        rows = [[flat.show(cell).strip() for cell in row.parts] for row in table.parts]
        if left in ("(", "[") and all(len(row) == 1 for row in rows):
            return "(" + ", ".join(row[0] for row in rows) + ")ᵀ"
        if not self.tall or len(rows) == 1:
            cells = "; ".join((", " if right else " ").join(row) for row in rows)
            return f"[{cells}]" if left == "(" else left + cells + (right or "}" * bool(left))
        sizes = [max(map(cell_len, column)) for column in zip_longest(*rows, fillvalue="")]
        lines = []
        for n, row in enumerate(rows):
            place = 0 if n == 0 else 2 if n == len(rows) - 1 else 1
            cells = "  ".join(padded(c or "", size, "r" if right else "l") for c, size in zip_longest(row, sizes))
            lines.append(f"{_TALL.get(left, [left] * 3)[place]} {cells} {_TALL.get(right, [right] * 3)[place]}")
        return _FENCE + _ROW.join(lines) + _FENCE


def _unstyled(letter: str) -> str:
    """Return the plain form of a bold or script letter, which few terminal fonts have."""
    return unicodedata.normalize("NFKC", letter) if letter >= "\U0001d400" or letter in "ℛℒℋ" else letter


def _spaced(before: Box, box: Box, line: str, text: str) -> bool:
    """Return whether a space comes before ``text``: where TeX leaves one, and where it would run into x^2 or x_a."""
    if "∣" in (before.text, box.text) or not line:
        return False
    if before.role == "function" and box.tag == "mrow" and text[:1] in "({[":
        return before.tag != "mi"
    return gap(before, box) > 0 or bool(re.search(r"[\^_]\w+$", line) and text[:1].isalnum())


def _script(box: Box, small: dict[str, str], sign: str) -> str:
    text = _Speller(False).show(box, tight=True)
    if all(letter in small for letter in text):
        return "".join(small[letter] for letter in text)
    return sign + _grouped(text, r"[\w∞]+" if sign == "_" else r"\d+|\D[₀-₉]*")


def unicode_width(latex: str) -> float:
    return cell_len(unicode_lines(latex)[0][0])
