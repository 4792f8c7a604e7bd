"""Text to an answer of the kind that is asked for. Nothing here depends on whether the answer is right."""

import re
from contextlib import suppress
from itertools import pairwise

from symbayes.formula.notation import blank, normalise
from symbayes.formula.parse import check_length, readings
from symbayes.formula.tokens import Unreadable, numeral, unreadable
from symbayes.formula.tree import Expr, Group, Neg, Relation, names, walk
from symbayes.marking.classes import asks_pairs, class_latex, read_class, read_pairs, read_tree
from symbayes.marking.dialects import without_dialect
from symbayes.marking.effort import TOO_INVOLVED, TooCostly, budgeted, require_light
from symbayes.marking.idioms import bracketings, has_matrices, in_grammar, unstacked, vocabulary
from symbayes.marking.labels import STATEMENT, conclusion, sides, statement, top_level, trimmed
from symbayes.marking.numbers import is_decimal
from symbayes.marking.records import Answer, Invalid, Question, Readings, unfit
from symbayes.marking.shapes import shaped
from symbayes.marking.statements import is_statement

MAX_LINES = 30

_DECIMAL = re.compile(r" *(-?)([0-9]{1,20}(?:\.[0-9]{1,20})?(?:e[-+]?[0-9]{1,2})?) *")
_NEXT_LINE = re.compile(
    r"\n|;|\\\\|<==?>|==?>|->|[⇒⇔⟹⟺→∴]|\\(?:implies|iff|therefore|(?:Long|Left|Longleft)?[rR]ightarrow)(?![A-Za-z])"
    r"|\b(?:[sS]o|[hH]ence|[tT]hus|[tT]herefore|[tT]hen)\b|所以|因此|(?:[解可]|展开|化简|整理|移项|两边[一-鿿]{1,5}|取对数)?,?得到?:?|[即故①-⑳]"
)
_LINE_NUMBER = re.compile(r"^\s*(?:\d{1,2}[.):] |\(\d{1,2}\) +(?![-+*/^=<>]))")


def read(text: str, question: Question) -> Answer | Invalid:
    """Never raises for what was typed."""
    if question.kind == "number" and (found := _DECIMAL.fullmatch(text)):
        return Answer(((Neg(numeral(found[2])) if found[1] else numeral(found[2]),),))
    try:
        return budgeted(_answer, text, question)
    except Unreadable as error:
        return Invalid(error.cause)
    except TooCostly:
        return Invalid(TOO_INVOLVED)


def _answer(text: str, question: Question) -> Answer:
    check_length(text)
    text, kind = trimmed(unstacked(normalise(text), question)), question.kind
    if not text.strip():
        raise unreadable("empty")
    if kind == "class":
        decision = read_class(conclusion(text), question.choices)
        return Answer(((decision,),), shown=class_latex(decision, question.choices))
    if kind == "tree":
        return Answer(((read_tree(text, question.choices),),))
    if asks_pairs(question):
        return Answer(((read_pairs(text, question.choices),),))
    text = without_dialect(text, question)
    if kind == "working":
        return _working(text, question)
    texts = [statement(text, question)] if kind in ("boundary", "region") else sides(text, question)
    answer = Answer(tuple([_line(side, question) for side in texts]))
    if kind == "expression" and len(texts) > 1 and len({bool(names(line[0])) for line in answer.lines}) > 1:
        raise unfit("not-expression")
    if question.form == "decimal" and not all(map(is_decimal, answer.lines[-1])):
        raise unfit("not-decimal")
    return answer


def _line(text: str, question: Question) -> Readings:
    """A reading that is of the wrong kind is dropped, if another is left."""
    text = in_grammar(text, question)
    found, failure = [], None
    known = vocabulary(text, question)
    matrices = has_matrices(text, question)
    trees = readings(text, known, matrices=matrices)
    for other in bracketings(text):
        with suppress(Unreadable):
            trees += [tree for tree in readings(other, known, matrices=matrices) if tree not in trees]
    for tree in trees:
        require_light(tree)
        try:
            tree = shaped(tree, question)
            if known != question.variables and question.kind != "region" and known[-1] in names(tree):
                raise unfit(f"not-{question.kind}")
            found.append(tree)
        except Unreadable as error:
            failure = error
    if failure and not found:
        raise failure
    return tuple(found)


def _working(text: str, question: Question) -> Answer:
    """A number may be reached by a chain of expressions, or by solving an equation for it."""
    if "&&" not in text:
        text = text.replace("&", " ")
    written = [_LINE_NUMBER.sub(blank, line) for line in _NEXT_LINE.split(text) if line.strip(" ,")]
    if len(written) == 1:
        written = _run_on(written[0], question.key)
    if len(written) > MAX_LINES:
        raise unfit("many-lines", limit=MAX_LINES)
    if not written:
        raise unreadable("empty")
    key = question.key
    if is_statement(key) or isinstance(key, Group) or (question.start and is_statement(question.start)):
        return _lines(written, question, stated=True)
    if len(question.features) != 1 or question.features[0] in names(key):
        return _lines(written, question, stated=False)
    unknown = rf"(?<![A-Za-z|\\])(?<![Pp]\(){question.features[0]}(?![A-Za-z])"
    return _lines(written, question, stated=bool(re.search(unknown, text)))


def _run_on(line: str, key: Expr) -> list[str]:
    """More statements between commas than the key has conditions are steps, and not a system."""
    commas = [mark.start() for mark in top_level(line) if mark[0] == ","]
    steps = [line[start + 1 : end] for start, end in pairwise((-1, *commas, len(line)))]
    conditions = sum(len(node.signs) for node in walk(key) if isinstance(node, Relation))
    most = len(key.items) if isinstance(key, Group) else conditions or 1
    return steps if len(steps) > most and all(map(STATEMENT.search, steps)) else [line]


def _lines(written: list[str], question: Question, stated: bool) -> Answer:
    """A statement stays whole. A chain of expressions is parted at its equals signs too."""
    lines: list[tuple[Expr, ...]] = []
    numbers = []
    for n, line in enumerate(written, 1):
        line = trimmed(line.rstrip(" ,"))
        try:
            texts = [statement(line, question)] if stated else sides(line, question)
            found = [_line(part, question) for part in texts]
            if any(is_statement(tree) != stated for trees in found for tree in trees):
                raise unfit("not-statement" if stated else "not-expression")
        except Unreadable as error:
            raise unfit("in-line", line=n, cause=error.cause) from None
        lines += found
        numbers += [n] * len(found)
    return Answer(tuple(lines), r" \;\Rightarrow\; " if stated else " = ", numbers=tuple(numbers))
