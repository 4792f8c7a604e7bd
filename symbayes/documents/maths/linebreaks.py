"""Where a formula that is too wide may break. Each format measures in its own way."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from symbayes.documents.blocks import Equation, Link
from symbayes.documents.maths.widths import ALIKE, width

Measure = Callable[[str], float]

_TOKEN = re.compile(
    r"\\(?:begin|end)\{[\w*]+\}"
    r"|\\(?:left|right|[bB]ig+[lr])(?![a-zA-Z])\s*(?:\\[a-zA-Z]+|\\?.)"  # with its bracket
    r"|\\ \\text\{[^{}]*\}\\ "  # a word between spaces, such as "and"
    r"|,(?:\\ |\s*\\q?quad)?"  # a comma, with the space after it
    r"|\\[a-zA-Z]+|\\."
    r"|[\d.]+ \\times \d\d\^"  # a number's × is no place to break
    r"|[\d.]+|\S"
)
# The lower its rank, the better a place to break. A comma ends its line, and the others start the next.
_RANKS = {
    **dict.fromkeys((r"\quad", r"\qquad", r"\iff", r"\Leftrightarrow", r"\Rightarrow", r"\cup"), 0),
    **dict.fromkeys(("=", "<", ">", r"\le", r"\ge", r"\leq", r"\geq", r"\ne", r"\approx", r"\sim"), 2),
    **dict.fromkeys("+-", 3),
    **dict.fromkeys((r"\times", r"\cdot", r"\big"), 4),
}
_OPENS = re.compile(r"[(\[]|\\(\{|lbrace|lvert|lVert|[bB]ig+l.*)$")
_CLOSES = re.compile(r"[)\]]|\\(\}|rbrace|rvert|rVert|[bB]ig+r.*)$")
_SEALS = re.compile(r"\{|\\(begin|left(?![a-z]))")
_UNSEALS = re.compile(r"\}|\\(end|right(?![a-z]))")
# A short coefficient is not left on a line of its own, before a bracket that could break instead.
_LONE_FACTOR = re.compile(r"-?\\frac\{\d+\}\{\d+\} \\left\(((?!\\left|\\right).)*\\right\)\s*$")
_FACTORS = re.compile(r"\\(frac|left.*|begin.*|exp|sqrt|ln|Phi)$")


def _sealing(token: str) -> int:
    """Return 1 for a token that opens a stretch in which TeX allows no break, −1 for one that closes it, else 0."""
    return bool(_SEALS.match(token)) - bool(_UNSEALS.match(token))


@lru_cache(maxsize=8192)
def _places(latex: str) -> list[int]:
    """Return the best places to cut: the shallowest in brackets, and of those the lowest in rank.

    None is inside braces.

    Every digit is given as 0, so that the variants of a formula are searched once.
    """
    found: dict[tuple[int, int], list[int]] = {}
    sealed = depth = 0
    operand = False  # whether the last token ended one, so that a sign here is an operation
    for match in _TOKEN.finditer(latex, 2 * latex.startswith("{}")):
        token = match[0]
        rank = 0 if token.startswith("\\ \\") else 1 if token[0] == "," else _RANKS.get(token)
        lone = rank == 2 and len(latex) - match.end() <= 3  # "= 0" never starts a line
        if not sealed and operand and not lone and (rank is not None or _FACTORS.match(token)):
            key = (depth, rank) if rank is not None else (depth + 9, 0)  # between factors only as a last resort
            found.setdefault(key, []).append(match.end() if token[0] == "," else match.start())
        sealed += _sealing(token)
        if not sealed:
            depth += bool(_OPENS.match(token)) - bool(_CLOSES.match(token))
            named = token in ("^", "_", r"\exp", r"\ln", r"\Phi", r"\max", r"\min", "Q")
            operand = rank is None and not named and not _OPENS.match(token)
    return [place for place in found[min(found)] if latex[place:].strip()] if found else []


def _group(latex: str, start: int) -> int:
    """Return the end of the braces that open at ``start``."""
    depth = 0
    for match in re.compile(r"\\.|[{}]").finditer(latex, start):
        depth += (match[0] == "{") - (match[0] == "}")
        if not depth:
            return match.end()
    return len(latex)


def _unsealed(latex: str, fractions: bool) -> str:
    """Rewrite the outermost brackets, and perhaps fractions and roots, so that the formula can break."""
    result, at, sealed = "", 0, 0
    while match := _TOKEN.search(latex, at):
        token, end = match[0], match.end()
        result += latex[at : match.start()]
        fence = re.fullmatch(r"\\(left|right)(?![a-z])\s*(.*)", token)
        if fractions and not sealed and token in (r"\frac", r"\sqrt") and latex[end : end + 1] == "{":
            middle = _group(latex, end)
            first, end = latex[end + 1 : middle - 1], _group(latex, middle) if token == r"\frac" else middle
            rest = rf" \big/ \Bigl[{latex[middle + 1 : end - 1]}\Bigr]" if token == r"\frac" else "^{1/2}"
            result += rf"\Bigl[{first}\Bigr]{rest}"
        elif fence and not sealed:
            result += "" if fence[2] == "." else rf"\bigg{fence[1][0]}{fence[2]}"
        else:
            result += token
            sealed += _sealing(token)
        at = end
    return result


def _opened(latex: str, fractions: bool) -> str:
    unbracketed = _unsealed(latex, False)
    return _unsealed(latex, True) if fractions and unbracketed == latex else unbracketed


def segments(latex: str, room: float, most: float, measure: Measure = width) -> Iterator[str]:
    """Cut a formula into segments no wider than ``room``, where signs allow.

    A fraction wider than ``most`` is rewritten so that it can break.
    """
    size, whole = measure(latex), latex.rstrip()
    if size <= room:
        yield latex
    elif (places := _places(latex.translate(ALIKE))) and not _LONE_FACTOR.match(latex):
        for start, end in pairwise((0, *places, len(latex))):
            piece = latex[start:end]
            yield from segments("{}" + piece if start and piece[0] in "+-=<>\\" else piece, room, most, measure)
    elif size > min(most, 1.3 * room) and (opened := _opened(whole, size > most)) != whole:
        yield from segments(opened, room, most, measure)
    else:
        yield latex


def packed(items: Iterable[str], room: float, measure: Measure, between: str = "") -> list[tuple[str, float]]:
    """Put as many items on each line as fit, and return each line with its width."""
    rows: list[tuple[str, float]] = []
    for item in items:
        size = measure(item)
        if rows and (total := rows[-1][1] + measure(between) + size) <= room:
            rows[-1] = f"{rows[-1][0].rstrip()}{between} {item.removeprefix('{}')}", total
        else:
            rows.append((item, size))
    return rows


class Style(NamedTuple):
    """How a format measures, frames a result's lines, and deals with a stretch that is too wide and cannot break."""

    measure: Measure
    box: Callable[[list[str]], str]
    shrink: Callable[[str, float], str] = lambda latex, room: latex


def lines(latex: str, room: float, style: Style) -> list[tuple[str, float]]:
    """Return the lines of a formula, each with its width."""
    rows = packed(segments(latex, room, room, style.measure), room, style.measure)
    return [(row, size) if size <= room + 0.3 else (style.shrink(row, room), room) for row, size in rows]


def equation_lines(equation: Equation, room: float, style: Style, note: float) -> list[str]:
    """Return what stands right of the label, line by line. The last has room for a note, and may be empty for that.

    Lines are filled from the end, so that a result stays beside the numbers that give it. ``free`` is the room that
    is left on the first of the lines so far.
    """
    rows, free = [""], room - note
    for n, link in reversed(list(enumerate(equation.links))):
        own, size, broken = _link_lines(link, n == equation.box, room, style)
        if rows == [""] and (size <= free or not note):
            rows = own
        elif not (broken or equation.stacked) and size <= free:
            rows[0] = f"{own[0]} {rows[0]}"
        else:
            rows, free = own + rows, room
        free = 0 if broken else free - size
    return rows


def _link_lines(link: Link, boxed: bool, room: float, style: Style) -> tuple[list[str], float, bool]:
    """Return a link's lines, the width of the last, and whether it had to be broken.

    A box holds all its lines as one.
    """
    lead = style.measure("{}" + link.sign + "{}") + (style.measure("00") if boxed else 0)
    texts, sizes = zip(*lines(link.latex, room - lead - style.measure(r"\quad"), style), strict=True)
    first, *others = [style.box(list(texts))] if boxed else texts
    own = [f"{link.sign} {first}", *(r"\quad " + other for other in others)]
    return own, lead + (max(sizes) if boxed else sizes[-1]), len(texts) > 1
