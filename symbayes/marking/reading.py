"""Text to an answer of the kind that is asked for. Nothing here depends on whether the answer is right."""

import re

from msgspec.structs import replace

from symbayes.formula.notation import normalise
from symbayes.formula.parse import check_length, readings
from symbayes.formula.tokens import Unreadable, numeral, unreadable
from symbayes.formula.tree import EMPTY, Expr, Logic, Neg, Num, Relation
from symbayes.marking.classes import class_latex, is_pairs, read_class, read_pairs, read_tree
from symbayes.marking.effort import MAX_BITS, TooCostly, budgeted, bulk
from symbayes.marking.labels import sides, statement, trimmed
from symbayes.marking.records import Answer, Invalid, Question, Readings, unfit
from symbayes.marking.shapes import IDENTITY, shaped
from symbayes.marking.values import is_decimal
from symbayes.wording import phrase

MAX_LINES = 30

_DECIMAL = re.compile(r" *(-?)([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e[-+]?[0-9]{1,2})?) *")
_NOTHING = re.compile(r"\s*(?:none|empty(?: set)?|no (?:solution|threshold|root)s?|无解?|没有|空集|不存在)\s*", re.I)
_EVERYTHING = re.compile(r"\s*(?:R|all(?: x| reals?(?: numbers)?)?|everywhere|全体实数|一切实数)\s*")
_NEXT_LINE = re.compile(
    r"\n|;|\\\\|<=>|<==>|==?>|->|[⇒⇔⟹⟺→∴]|\\(?:implies|iff|therefore|(?:Long|Left|Longleft)?[rR]ightarrow)(?![A-Za-z])"
    r"|\b(?:so|hence|thus|therefore|then)\b|所以|因此|[即故得]"
)


def read(text: str, question: Question) -> Answer | Invalid:
    """Never raises for what was typed."""
    if question.kind == "number" and (found := _DECIMAL.fullmatch(text)):
        return Answer(((Neg(numeral(found[2])) if found[1] else numeral(found[2]),),))
    try:
        return budgeted(lambda: understand(text, question))
    except Unreadable as error:
        return Invalid(error.cause)
    except TooCostly:
        return Invalid(phrase("marking.too-involved"))


def understand(text: str, question: Question, teacher: bool = False) -> Answer:
    check_length(text)
    text, kind = trimmed(normalise(text)), question.kind
    if not text.strip():
        raise unreadable("empty")
    if kind == "class":
        decision = read_class(text, question.choices)
        return Answer(((decision,),), shown=class_latex(decision) if not _is_action(decision, question) else "")
    if kind == "tree":
        return Answer(((read_tree(text, question.choices),),))
    if kind == "set" and is_pairs(question.key):
        return Answer(((read_pairs(text, question.choices),),))
    if kind in ("set", "region") and _NOTHING.fullmatch(text):
        return Answer(((EMPTY,),))
    if kind == "working":
        return _working(text, question)
    if kind in ("boundary", "region"):
        text = statement(text, question)
        texts = ["(-inf, inf)" if _EVERYTHING.fullmatch(text) else text]
    else:
        texts = sides(text, question)
    answer = Answer(tuple(_line(side, question, teacher) for side in texts))
    if question.form == "decimal" and not all(map(is_decimal, answer.lines[-1])):
        raise unfit("not-decimal")
    return answer


def _is_action(decision: Expr, question: Question) -> bool:
    from symbayes.marking.classes import REJECT

    return isinstance(decision, Num) and bool(question.choices) and read_class(REJECT.id, question.choices) == decision


def _line(text: str, question: Question, teacher: bool = False) -> Readings:
    """Readings that are of the wrong kind are dropped, if any is left."""
    kind, known = question.kind, question.variables
    grid = kind in ("vector", "matrix")
    if kind == "matrix" and IDENTITY.id in text:
        known = (*known, IDENTITY.id)
    elif kind == "set" and "x" not in known and re.search(r"∈|\\?in\b", text):
        known = (*known, "x")
    if grid and not re.search(r"[(\[{]", text) and re.search(r"\S\s+\S|;", text):
        text = f"[{text}]"
    found, failure = [], None
    for tree in readings(text, known, teacher=teacher, matrices=grid):
        if "^" in text or "*" in text or "e" in text or not text.isascii() or len(text) > 100 or "E" in text:
            if bulk(tree).bits > MAX_BITS:
                raise unfit("too-involved")
        try:
            found.append(shaped(tree, question))
        except Unreadable as error:
            failure = error
    if failure and not found:
        raise failure
    return tuple(found)


def _working(text: str, question: Question) -> Answer:
    """A line of statements stays whole. A chain of expressions is parted at its equals signs too."""
    marks = list(_NEXT_LINE.finditer(text))
    starts, ends = [0, *(mark.end() for mark in marks)], [*(mark.start() for mark in marks), len(text)]
    written = [line for span in zip(starts, ends, strict=True) if (line := text[slice(*span)]).strip(" \n,")]
    if not written:
        raise unreadable("empty")
    stated = isinstance(question.key, Relation | Logic) or question.key == EMPTY
    lines, numbers = [], []
    for n, line in enumerate(written[: MAX_LINES + 1], 1):
        line = trimmed(line.replace("&", " ").rstrip(" ,")) if "&&" not in line else line
        try:
            texts = [statement(line, question)] if stated else sides(line, replace(question, kind="expression"))
            found = [_line(part, question) for part in texts]
            if any(isinstance(tree, Relation | Logic) != stated and tree != EMPTY for trees in found for tree in trees):
                raise unfit("not-statement" if stated else "not-expression")
        except Unreadable as error:
            raise unfit("in-line", line=n, cause=error.cause) from None
        lines += found
        numbers += [n] * len(found)
    if len(lines) > MAX_LINES:
        raise unfit("many-lines", limit=MAX_LINES)
    return Answer(tuple(lines), r" \;\Rightarrow\; " if stated else " = ", numbers=tuple(numbers))
