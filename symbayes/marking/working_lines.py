"""Reading a working: parting it into lines, and each line into statements or expressions."""

import re
from collections.abc import Callable
from itertools import pairwise

from symbayes.formula.notation import blank
from symbayes.formula.tokens import Unreadable, unreadable
from symbayes.formula.tree import Expr, Group, Relation, names, walk
from symbayes.marking.general_rule import is_general
from symbayes.marking.labels import STATEMENT, Labels, sides, statement, top_level, trimmed
from symbayes.marking.records import Answer, Question, Readings, unfit
from symbayes.marking.statements import is_statement

MAX_LINES = 30
_NEXT_LINE = re.compile(
    r"\n|;|\\\\|<==?>|==?>|->|[⇒⇔⟹⟺→∴]|\\(?:implies|iff|therefore|(?:Long|Left|Longleft)?[rR]ightarrow)(?![A-Za-z])"
    r"|\b(?:[sS]o|[hH]ence|[tT]hus|[tT]herefore|[tT]hen)\b|所以|因此|(?:[解可]|展开|化简|整理|移项|两边[一-鿿]{1,5}|取对数)?,?得到?:?|[即故①-⑳]"
)
_LINE_NUMBER = re.compile(r"^\s*(?:\d{1,2}[.):] |\(\d{1,2}\) +(?![-+*/^=<>]))")
LineReader = Callable[[str, Question], Readings]


def read_working(text: str, question: Question, read_line: LineReader, labels: Labels) -> Answer:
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
        return _lines(written, question, read_line, labels, stated=True)
    if len(question.features) != 1 or question.features[0] in names(key):
        return _lines(written, question, read_line, labels, stated=False)
    unknown = rf"(?<![A-Za-z|\\])(?<![Pp]\(){question.features[0]}(?![A-Za-z])"
    return _lines(written, question, read_line, labels, stated=bool(re.search(unknown, text)))


def _run_on(line: str, key: Expr) -> list[str]:
    """More statements between commas than the key has conditions are steps, and not a system."""
    commas = [mark.start() for mark in top_level(line) if mark[0] == ","]
    steps = [line[start + 1 : end] for start, end in pairwise((-1, *commas, len(line)))]
    conditions = sum(len(node.signs) for node in walk(key) if isinstance(node, Relation))
    most = len(key.items) if isinstance(key, Group) else conditions or 1
    return steps if len(steps) > most and all(map(STATEMENT.search, steps)) else [line]


def _lines(written: list[str], question: Question, read_line: LineReader, labels: Labels, stated: bool) -> Answer:
    """Split into lines. A statement stays whole, and a chain of expressions is split at its equals signs too."""
    lines: list[tuple[Expr, ...]] = []
    numbers, restated = [], []
    for n, line in enumerate(written, 1):
        line = trimmed(line.rstrip(" ,"))
        try:
            texts = [statement(line, question, labels)] if stated else sides(line, question, labels)
            found = [read_line(part, question) for part in texts]
            if any(is_statement(tree) != stated for trees in found for tree in trees):
                raise unfit("not-statement" if stated else "not-expression")
        except Unreadable as error:
            if stated and not lines and is_general(line):
                restated.append(line)
                continue
            raise unfit("in-line", line=n, cause=error.cause) from None
        lines += found
        numbers += [n] * len(found)
    if not lines:
        raise unfit("only-restated")
    joint = r" \;\Rightarrow\; " if stated else " = "
    return Answer(tuple(lines), joint, numbers=tuple(numbers), restated=tuple(restated))
