"""What students write around an answer: ``P(e) =`` in front, ``≈ 0.82`` behind, ``{x | …}`` about a region.

What is dropped becomes blanks, so every character keeps its column.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbayes.formula.lexer import tokenise
from symbayes.formula.notation import SUBSCRIPTS, blank
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import Name
from symbayes.marking.records import Question, unfit

MAX_SIDES = 8

# Each choice begins with a plain character, which lets a search skip ahead.
_EQUALS = (
    r"=(?<![<>!=~]=)=?(?![<>=])|~(?<![<>!=~]~)=(?![<>=])|≈|≃|≐|≒|:=?|\\(?:approx|simeq|doteq)(?![A-Za-z])"
    r"|约等于|约为|等(?<![不于]等)于|为|是"
)
_MARKS = re.compile(
    r"(?=[^\w ]|[oa一-鿿])(?:(?P<open>[(\[{]|\\begin)|(?P<close>[)\]}]|\\end)"
    r"|(?P<part>[,;\n]|\\\\|(?<![A-Za-z])(?:or|and)(?![A-Za-z])|或者?|和)"
    rf"|(?P<equals>{_EQUALS}))"
)
_ANY_EQUALS = re.compile(_EQUALS)
_LEADING = re.compile(r"\s*(?:[~≈约当若∵∴]|如果|(?:\\approx|\\because|\\therefore|[iI]f|[wW]hen)(?![A-Za-z]))")
_TRAILING = re.compile(r"(?:[.;时]|\.{3}|…{1,9}|\\[lc]?dots)$")
_WHOLE_NUMBER = re.compile(r"(?<![A-Za-z_\d])\d{1,30}\.$")
_REMARK = re.compile(
    r"\((?:(?:to )?\d ?(?:s\.?f\.?|d\.?p\.?|decimals?(?: places)?)|(?:保留|精确到)\w{2,8})\)(?=[.\s]*$)"
)
_QUOTED = re.compile(r"(\s*(?:\*\*|[\"“`'‘]))(.+?)(?:\*\*|[\"”`'])\s*", re.S)
_HEDGE = re.compile(r"(?:[不没][会能应该可有]*|[大小高低]于或?|至[少多]|\b(?:not|never|at least|at most|than))$")
_BRACKETED = re.compile(r"\([^()]*\)|\{[^{}]*\}|\[[^\[\]]*\]")
_LABEL = re.compile(
    r"(?:\d/)?[|‖]*(?:[^\W\d]|∂|\\[A-Za-z])(?:[\w\\/∂|‖'\0\u0300-\u036f⁻ ]|\^ *-?|(?<=[a-z]{2})-(?=[a-z]{2}))*\*?[\0 ]*"
)
_NAMES = re.compile(r" *[(\[](\\?[^\W\d]+)[\w{}]*(?:[,;] *\1[\w{}]*)+[)\]](?:\^?T|ᵀ)? *")  # (α1, α2) = (1, 2)
_EXTREME = re.compile(r"(?:\\?[^\W\d]+?_?)?m(?:ax|in)")
_APPLIED = re.compile(r"\s*[A-Za-z]\w* *\([^-+*/^()]*\)\s*")
_PROBABILITY = re.compile(r"(?<![A-Za-z])[Pp] *\(")
_QUOTED_FORMULA = re.compile(r"(?<![A-Za-z])(?:[gd][\w{}]*|det) *\(|\|.*I *\|")  # g1(x) - g2(x), or |Σ - λI|.
_NUMBERING = r"_?\{?[\d₁-₉]\}?(?:\((?:x|\d)\))? *="
_NUMBERED = re.compile(rf"\s*(\\?[^\W\d_₀-₉]{{1,9}}){_NUMBERING}")
_NAMED = re.compile(r"\s*[Ppfgdh][\w{}]*\s*\([^-+*/^()]*\)\s*[=≈]")
_RATIO = re.compile(r"[\d. ]+(?::[\d. ]+)+")
_INDEX = re.compile(r"(\d+)\D*$")
_PLACE = re.compile(r"\d\}?\((\d+)\)\s*$")  # α2(1) is the first entry of α2.
_SET_BUILDER = re.compile(
    r"(?<![\w}^_\\])(\\?\{|\\lbrace) *(?:[a-z]\w*|\([\w,{} ]{1,60}\))"
    r" *(?:(?:∈|\\in)[^|:<>]{1,20}?)?(?:[|:]|\\mid(?![a-z]))"
)
_CONCLUSION = re.compile(
    r".*(?:[⇒⟹⇔∴即]|所以|, so |, *(?:判[为给]|故|因此)|\\(?:implies|iff|Rightarrow|therefore))", re.S
)
_FIRST_ROOT = re.compile(r" *x_?\{?[1₁]\}? *")
STATEMENT = re.compile(r"[=<>≤≥∈∉]|\\(?:[lg][eqt]|(?:not)?in\b)")
_SET = re.compile(r"\s*(?:[(\[\]{∅ℝ]|\\(?:\{|emptyset|varnothing))")


class Labels(NamedTuple):
    """What a kind of answer takes for a label, besides the words and names that are not in the problem."""

    variables: bool = False  # x = 163
    recased: bool = False  # Pe = …, beside a variable p
    e: bool = False  # e = 0.08
    before_sets: bool = False  # R1 = (0, 1), though no statement follows


class Piece(NamedTuple):
    start: int
    end: int


def only(text: str, *pieces: Piece) -> str:
    """Return the text with all else blanked. The pieces are in order."""
    kept = ""
    for start, end in pieces:
        kept += " " * (start - len(kept)) + text[start:end]
    return kept


def trimmed(text: str) -> str:
    """Drop a "≈" in front, a full stop behind and quotation marks. The point of ``163.`` is part of the number."""
    if text.endswith(".") and _WHOLE_NUMBER.search(text) and "." not in text[:-1]:
        return text
    if ")" in text:
        text = _REMARK.sub(blank, text)
    if found := _QUOTED.fullmatch(text):
        text = only(text, Piece(*found.span(2)))
    start, end = found.end() if (found := _LEADING.match(text)) else 0, len(text.rstrip())
    if found := _TRAILING.search(text, max(start, end - 9), end):
        return text[start : found.start()].rjust(found.start()).ljust(len(text))
    return text[start:].rjust(len(text))


def top_level(text: str) -> Iterator[re.Match[str]]:
    """Yield the commas and equals signs that stand outside all brackets."""
    depth = 0
    for found in _MARKS.finditer(text):
        depth += (found.lastgroup == "open") - (found.lastgroup == "close")
        if not depth and found.lastgroup in ("part", "equals"):
            yield found


def is_foreign(text: str, question: Question) -> bool:
    """Tell whether the text has names or words that are not in the problem."""
    try:
        tokens = tokenise(text, question.variables, teacher=False)
    except Unreadable:
        return True
    return any(type(token.value) is Name and token.value.id not in (*question.variables, "T", "I") for token in tokens)


def is_label(text: str, question: Question, labels: Labels) -> bool:
    """Tell whether this names the answer, as ``P(e)`` does, and is not a value, as ``Q(1.4)`` is."""
    outline = text.strip()
    for _ in range(4):
        outline = _BRACKETED.sub("\0", outline)
    if _NAMES.fullmatch(text) or _EXTREME.fullmatch(outline):
        return True
    if len(outline) > 60 or not _LABEL.fullmatch(outline) or _HEDGE.search(outline):
        return False
    if is_foreign(text, question):
        return True
    tokens = tokenise(text, question.variables, teacher=False)
    if type(tokens[0].value) is Name:
        # Beside the variables p and A, neither Pe nor a is meant as one of them in the other case.
        recased = outline.isalpha() and outline.isascii() and tokens[0].text.swapcase() in question.variables
        recased = recased and tokens[0].text not in question.variables and labels.recased
        alone = len(tokens) == 1 and (outline in ("T", "I") or labels.variables)
        return recased or alone or bool(_APPLIED.fullmatch(text))
    return outline == "e" and labels.e


def sides(text: str, question: Question, labels: Labels) -> list[str]:
    """Return the answer without labels, once for each side of a chain: ``t = 9/11 ≈ 0.82`` gives two texts.

    The items of a list are put in the order of the numbers in their labels.
    """
    if not has_equals(text):
        return [text]
    items, joints = list_items(text)
    text = re.sub(r"&(?= *=)", " ", text)
    labelled = [_unlabelled(text, item, question, labels) for item in items]
    values = [pieces for _, pieces in labelled]
    count = max(map(len, values))
    if count > MAX_SIDES:
        raise unfit("long-chain", limit=MAX_SIDES)
    chains = [[pieces[min(n, len(pieces) - 1)] for pieces in values] for n in range(count)]
    order = [index for index, _ in labelled]
    if all(order) and order != sorted(order):
        return [", ".join(text[slice(*piece)] for _, piece in sorted(zip(order, c, strict=True))) for c in chains]
    return [only(text, *sorted((*chain, *joints))) for chain in chains]


def has_equals(text: str) -> bool:
    return bool(_ANY_EQUALS.search(text)) and not _RATIO.fullmatch(text)


def list_items(text: str) -> tuple[list[list[Piece]], list[Piece]]:
    """Return the sides of each item of a list, and the commas or words that join the items."""
    items: list[list[Piece]] = [[]]
    joints, start = [], 0
    for mark in top_level(text):
        items[-1].append(Piece(start, mark.start()))
        start = mark.end()
        if mark.lastgroup == "part" and not _ANY_EQUALS.match(text[start:].lstrip(" &\n")):
            items.append([])
            joints.append(Piece(*mark.span()))
    items[-1].append(Piece(start, len(text)))
    return items, joints


def labelled_results(text: str) -> list[str]:
    """Return each item of a short list, if every one has a label."""
    items = list_items(text)[0]
    labelled = 1 < len(items) <= MAX_SIDES and min(map(len, items)) > 1
    return [only(text, Piece(item[0].start, item[-1].end)) for item in items] if labelled else []


def with_items_parted(text: str) -> str:
    """Put commas between the items of ``g1 = x g2 = 2``."""
    first = _NUMBERED.match(text)
    gap = first and rf"(?<=[0-9a-z)}}₀-₉²])(?<!or)(?<!and) (?= *{re.escape(first[1])}{_NUMBERING})"
    return re.sub(gap, ",", text) if gap else text


def without_braces(text: str) -> str:
    """Drop the braces round a whole list whose items have labels."""
    found = has_equals(text) and re.fullmatch(r"\s*\\?\{(.*?)\\?\}\s*", text, re.S)
    return only(text, Piece(*found.span(1))) if found else text


def without_name(text: str) -> str:
    """Drop the name of a function or a probability from the front, as in ``g(x) = …``."""
    return _NAMED.sub(blank, text, count=1) if _NAMED.match(text) else text


def _unlabelled(text: str, item: list[Piece], question: Question, labels: Labels) -> tuple[int, list[Piece]]:
    """Return the number in an item's label (the 2 of g2), and the sides that follow it."""
    index = 0
    *front, last = item
    front = [piece for piece in front if text[slice(*piece)].strip()]
    while front and is_label(label := text[slice(*front[0])], question, labels):
        name = label.translate(SUBSCRIPTS)
        found = _PLACE.search(name) or _INDEX.search(name.partition("(")[0])
        index = int(found[1][:6]) if found and not index else index
        front.pop(0)
    # The general formula may be quoted on the way: P(e) = P1*e1 + P2*e2 = 0.08.
    quoted = len(front) < len(item) - 1
    front = [
        p for p in front if not ((quoted or _PROBABILITY.search(text, *p)) and is_foreign(text[slice(*p)], question))
    ]
    return index, [*front, last]


def conclusion(text: str) -> str:
    """Return what follows the last "so", or all of the text."""
    found = _CONCLUSION.match(text)
    return only(text, Piece(found.end(), len(text))) if found and text[found.end() :].strip() else text


def statement(text: str, question: Question, labels: Labels) -> str:
    """Return an equation or a region without ``H12:``, ``g(x) =``, ``… ⇒`` or the ``x |`` of ``{x | …}``."""
    if (last := conclusion(text)) != text and STATEMENT.search(last):
        text = last
    for _ in range(3):
        mark = next(top_level(text), None) if _ANY_EQUALS.search(text) else None
        if not mark or mark.lastgroup != "equals" or not _introduces(mark, question, labels):
            break
        text = only(text, Piece(mark.end(), len(text)))
    return _SET_BUILDER.sub(lambda found: found[1].ljust(len(found[0])), text) if "{" in text or "\\" in text else text


def _introduces(mark: re.Match[str], question: Question, labels: Labels) -> bool:
    """Tell whether what stands before this equals sign or colon is no part of the statement."""
    label, rest = mark.string[: mark.start()], mark.string[mark.end() :]
    if question.features == ("x",) and label.strip() not in question.variables and _FIRST_ROOT.fullmatch(label):
        return False
    whole = STATEMENT.search(rest) or mark[0] == ":" or (labels.before_sets and _SET.match(rest))
    if whole and _QUOTED_FORMULA.search(label):
        return is_foreign(label, question)
    return bool(whole or _APPLIED.fullmatch(label)) and is_label(label, question, labels)
