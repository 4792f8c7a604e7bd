"""LaTeX as the MathML that browsers draw.

Reading LaTeX is slow, and a class's formulas differ only in their numbers. So a formula is converted once with a
placeholder for each number (7007 and the number's place), and each student's numbers are put into that markup.
"""

import re
from functools import lru_cache
from html import escape

from symbayes.documents.maths.boxes import SCRIPTS, Box, boxes, ems, gap

_NUMBER = re.compile(r"(?<![\w.^\\}])(?<!_\{)(\d+(?:\.\d+)?)")
_SLOT = re.compile(r"(?<=<mn>)7007(\d+)(?=</mn>)")
_UPRIGHT = frozenset("ΓΔΘΛΞΠΣΦΨΩ∞∅")
_ACCENTS = {"^": "ˆ", "~": "˜"}


def mathml(latex: str, display: bool = False) -> str:
    """Return an inline element, so that a line can wrap between two. ``display`` sets fractions at full size."""
    parts = _NUMBER.split(latex)
    template = _template(tuple(parts[::2]))
    markup = _markup(boxes(latex)) if template is None else template.format(*parts[1::2])
    return f'<math displaystyle="true">{markup}</math>' if display else f"<math>{markup}</math>"


@lru_cache(maxsize=4096)
def _template(between: tuple[str, ...]) -> str | None:
    """Return the markup with a field for each number, or None if one of them is not read as a number of its own."""
    markup = _markup(boxes(between[0] + "".join(f"7007{n}{rest}" for n, rest in enumerate(between[1:]))))
    template, fields = _SLOT.subn(r"{\1}", markup.replace("{", "{{").replace("}", "}}"))
    return template if fields == len(between) - 1 else None


def _markup(box: Box) -> str:
    match box.tag:
        case "mspace":
            return f'<mspace width="{max(ems(box.size), 0):.3g}em"></mspace>'
        case "mo":
            return f"<mo{_operator(box)}>{escape(box.text)}</mo>"
        case "mi" | "mn" | "mtext":
            upright = ' mathvariant="normal"' if box.text in _UPRIGHT else ""
            return f"<{box.tag}{upright}>{escape(box.text)}</{box.tag}>"
        case "mover" if len(box.parts[1].text) == 1:
            mark = escape(_ACCENTS.get(box.parts[1].text, box.parts[1].text))
            return f'<mover accent="true">{_markup(box.parts[0])}<mo>{mark}</mo></mover>'
        case "msub" | "msubsup" if box.parts[0].text in ("∑", "∏", "max", "min", "lim"):
            tag = "munder" if box.tag == "msub" else "munderover"
            return f"<{tag}>{''.join(map(_markup, box.parts))}</{tag}>"
        case tag if tag in (*SCRIPTS, "mfrac", "mroot", "mtable", "mtr"):
            rule = f' class="{box.align}"' if box.align else ""
            rule = ' linethickness="0"' if tag == "mfrac" and box.size else rule
            return f"<{tag}{rule}>{''.join(map(_markup, box.parts))}</{tag}>"
        case "mrow" if len(box.parts) == 1:
            return _markup(box.parts[0])
    align = f' class="{box.align}"' if box.align in ("left", "right") else ""
    return f"<{box.tag}{align}>{_row(box.parts)}</{box.tag}>"


def _operator(box: Box) -> str:
    if box.size == "stretch":
        return ' stretchy="true" lspace="0" rspace="0"'
    if box.size:
        return f' stretchy="true" minsize="{ems(box.size):g}em" maxsize="{ems(box.size):g}em" lspace="0" rspace="0"'
    if box.role == "sign" or box.text in "|‖":
        return ' stretchy="false" lspace="0" rspace="0"'
    if box.text == ":":
        return ' lspace="0.2em" rspace="0.278em"'
    if box.role == "relation" and box.text in "∣→←↦⇒⇐⇔⟹⟸⟺⟶":
        return ' form="infix" stretchy="false"'
    if box.role == "binary" and box.text in "+−±∓":
        return ' form="infix"'
    return ' stretchy="false"' if box.role in ("open", "close") else ""


def _row(parts: list[Box]) -> str:
    """Browsers space operators, but not the names of functions."""
    pieces = []
    for before, box in zip((None, *parts), parts, strict=False):
        if before and "function" in (before.role, box.role) and before.role != "comma" and gap(before, box) == 0.167:
            pieces.append('<mspace width="0.167em"></mspace>')
        pieces.append(_markup(box))
    return "".join(pieces)
