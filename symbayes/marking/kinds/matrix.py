"""A vector or a matrix: right if every entry is."""

import re

from symbayes.derivation.steps import Kind
from symbayes.formula.latex import latex
from symbayes.formula.matrices import as_matrix
from symbayes.formula.survey import survey
from symbayes.formula.tree import (
    Call,
    Expr,
    Group,
    Matrix,
    Name,
    Neg,
    Num,
    Pow,
    children,
    rebuild,
    vector,
    walk,
    with_children,
)
from symbayes.marking.entries import by_labels
from symbayes.marking.expressions import first_wrong, same_entries
from symbayes.marking.kinds.base import AnswerKind
from symbayes.marking.labels import Labels, has_equals, with_items_parted
from symbayes.marking.matrices import IDENTITY, entrywise, listed
from symbayes.marking.program_syntax import identity_matrix
from symbayes.marking.quantities import sample_named
from symbayes.marking.quiz import Quiz, Shape, filled_with
from symbayes.marking.records import WRONG, Grade, Question, Readings, wrong_kind
from symbayes.marking.scalars import scalar
from symbayes.marking.shorthand import TRANSPOSED, respelt, without_free_sign
from symbayes.wording import Phrase, phrase

_COMBINED = re.compile(r"(?<![\w{])c(?=\([^()]*,[^()]*\)\s*$)")  # R's c(1, 2).
_STACKED_PAIR = re.compile(r"\\[dt]?binom\{([^{}]*)\}\{([^{}]*)\}")
_OPENING = re.compile(r"[(\[{]")
_ANGLED = re.compile(r"([^<>]*)<([^<>]*)>")
_ROUND = re.compile(r"(\s*)\(([^()\[\],;\n]*)\)(?=\s*'?\s*$)")
_SIZED_IDENTITY = re.compile(r"(?<![A-Za-z])I *(?:_\{([2-9])(?: *(?:\*|\\times) *\1)?\}|_?([2-9₂-₉]))")
_ARROW = re.compile(
    r"[-=]+>|(?<=\d)<(?=\d)|[→⟶]|\\(?:to|(?:long)?rightarrow)(?![A-Za-z])|(?:, *)?\b(?:and then|and|then)\b|和"
)
_EACH = re.compile(r" *(?:all|each) +([-\d./]+) *| *([-\d./]+) +each *")
_INDEX_RANGE = re.compile(r"(?:,|,? *for |\() *(?:all [ijk]|[ijk] *= *1 *,[\d,.… ]*)\)? *$")
_ROW = r" *-?[\d.]+(?: +-?[\d.]+)+ *"
_SLASHED_ROWS = re.compile(rf"{_ROW}(?: / {_ROW})+")  # 1 2 / 3 4
_SLASHED_ENTRIES = re.compile(r"(?: *-?[\d.]+ / ){2,} *-?[\d.]+ *")


class MatrixKind(AnswerKind):
    name: Kind = "matrix"
    examples = ("[7, 3; 3, 19]",)
    room = 5
    spaced_entries = True

    def unstacked(self, text: str) -> str:
        return text

    def split(self, text: str, question: Question) -> list[str]:
        if "I" in text and not any(name[0] == "I" for name in question.variables):
            text = _SIZED_IDENTITY.sub(identity_matrix, text)
        shape = question.key.shape if isinstance(question.key, Matrix) else (len(listed(question.key)), 1)
        if has_equals(text):
            text = with_items_parted(_INDEX_RANGE.sub("", text))
            return [entries] if (entries := by_labels(text, question, shape)) else super().split(text, question)
        if "each" in text or "all" in text:
            return self.split(_EACH.sub(r"all = \1\2", text), question) if _EACH.fullmatch(text) else [text]
        slashed = _SLASHED_ENTRIES if 1 in shape else _SLASHED_ROWS
        return [text.replace("/", ";") if slashed.fullmatch(text) else text]

    def extra_names(self, text: str, question: Question) -> tuple[str, ...]:
        return (IDENTITY.id,) if IDENTITY.id in text else super().extra_names(text, question)

    def claims(self, key: Expr) -> bool:
        return _layout(key) == "matrix"

    def rewrite(self, text: str, question: Question) -> str:
        text = super().rewrite(without_free_sign(text, question), question)
        text = _STACKED_PAIR.sub(r"[\1, \2]", text) if "binom" in text else text
        text = _COMBINED.sub(" ", text) if "c(" in text and "c" not in question.variables else text
        text = text.replace("][", "],[") if text.lstrip().startswith("[[") else text
        text = respelt(TRANSPOSED, "'", text)
        if found := _ANGLED.match(text) or _ROUND.match(text):
            text = f"{found[1]}[{found[2]}]{text[found.end() :]}"
        return f"[{text}]" if not _OPENING.search(text) and re.search(r"\S\s+\S|;", text) else text

    def shape(self, tree: Expr, question: Question) -> Expr:
        grid = entrywise(tree, question, multiply=False)
        if not isinstance(grid, Matrix):
            if not (isinstance(question.key, Matrix) and question.key.shape == (1, 1)):
                raise wrong_kind(question)
            grid = Matrix(((grid,),))
        return rebuild(grid, lambda entry: scalar(entry, question))

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        grid = as_matrix(key)
        fitting = isinstance(reading, Matrix) and self.fits(reading, grid)
        return same_entries(children(reading), grid.entries, question) if fitting else WRONG

    def fits(self, reading: Matrix, key: Matrix) -> bool:
        """A list is read as a column, so it also stands for a matrix of one row."""
        return reading.shape == key.shape or {reading.shape[1], key.shape[0]} == {1}

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        if not (isinstance(reading, Matrix) and isinstance(key, Matrix)):
            return None
        if len(reading.entries) != len(key.entries):
            return phrase("marking.wrong-size")
        if not self.fits(reading, key):
            return phrase("marking.wrong-shape")
        first = first_wrong(reading.entries, key.entries, question)
        if first is None:
            return phrase("marking.slightly-off")
        if 1 in key.shape:
            return phrase("marking.wrong-entry", place=first + 1)
        row, column = divmod(first, key.shape[1])
        match question.formula:
            case Call("inv", (Name() as square,)) | Pow(Name() as square, Neg(Num(1)) | Num(-1)):
                return phrase("marking.not-inverse", matrix=latex(square, question.labels), column=column + 1)
        return phrase("marking.wrong-cell", row=row + 1, column=column + 1)

    def pin(self, line: Readings, question: Question) -> Expr:
        """A list that stands for a row becomes one."""
        tree, key = super().pin(line, question), question.key
        if isinstance(tree, Matrix) and isinstance(key, Matrix) and tree.shape[::-1] == key.shape and 1 in key.shape:
            return with_children(key, tree.entries)
        return tree

    def quiz(self, quiz: Quiz) -> Shape | None:
        return _entries(quiz.label, quiz.key, quiz.letter) if isinstance(quiz.key, Matrix) else None


class VectorKind(MatrixKind):
    name: Kind = "vector"
    examples = ("[7, -19]",)
    room = 4
    labels = Labels(variables=True)
    among_results = True

    def split(self, text: str, question: Question) -> list[str]:
        return super().split(with_commas(text), question)

    def read_line(self, text: str, question: Question) -> Readings:
        point = sample_named(text, question)
        return (point,) if point else super().read_line(text, question)

    def shape(self, tree: Expr, question: Question) -> Expr:
        """A vector becomes a column, whichever way it was typed."""
        grid = super().shape(tree, question)
        if not isinstance(grid, Matrix) or 1 not in grid.shape:
            raise wrong_kind(question)
        return grid if len(grid.rows[0]) == 1 else vector(grid.entries)

    def claims(self, key: Expr) -> bool:
        return _layout(key) == "vector"

    def fits(self, reading: Matrix, key: Matrix) -> bool:
        return True


def with_commas(text: str) -> str:
    """Put commas for the arrows and the words that join a list's entries."""
    return respelt(_ARROW, ",", text)


def _layout(key: Expr) -> Kind | None:
    """Tell a key that is a vector from one that is a matrix. Nested brackets round 1 … n are neither, but a tree."""
    inner = [node for node in walk(key) if type(node) in (Matrix, Group)]
    if isinstance(key, Group) and len(inner) > 1:
        leaves = sorted(node.value for node in walk(key) if isinstance(node, Num))
        return None if leaves == list(range(1, len(leaves) + 1)) else "matrix"
    square = "diag" in survey(key).functions or (isinstance(inner[0], Matrix) and 1 not in inner[0].shape)
    return "matrix" if square else "vector"


def _entries(label: str, key: Matrix, letter: str) -> Shape:
    height, width = key.shape
    rows = [[f"{letter}_{{{i + 1}{j + 1 if width > 1 else ''}}}" for j in range(width)] for i in range(height)]
    form = label + r" = \begin{pmatrix} " + r" \\ ".join(map(" & ".join, rows)) + r" \end{pmatrix}"
    return Shape(
        lambda tree: filled_with(tree.entries) if isinstance(tree, Matrix) and tree.shape == key.shape else None,
        tuple(entry for row in rows for entry in row),
        phrase("exports.write-as", form=form),
    )
