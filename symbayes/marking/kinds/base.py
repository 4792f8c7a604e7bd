"""What a kind of answer does. A kind overrides the methods in which it differs from a single formula."""

import re
from collections.abc import Set
from contextlib import suppress

from msgspec.structs import replace

from symbayes.derivation.steps import Kind
from symbayes.formula.parse import authored, readings
from symbayes.formula.survey import survey
from symbayes.formula.tokens import Unreadable
from symbayes.formula.tree import COMPOUND, Expr, Group, Matrix, Neg, Num, names
from symbayes.marking.budget import require_light
from symbayes.marking.expressions import same_item
from symbayes.marking.finished_form import require_no_integral, require_simplified_logarithms
from symbayes.marking.labels import Labels, sides, statement, without_name
from symbayes.marking.matrices import POINT, function
from symbayes.marking.numbers import is_decimal
from symbayes.marking.precision import KEYED, given_bases, marked
from symbayes.marking.program_syntax import without_program_syntax
from symbayes.marking.quiz import Quiz, Shape
from symbayes.marking.records import LOOSE, RIGHT, WRONG, Answer, Grade, Outcome, Question, Readings, unfit, wrong_kind
from symbayes.marking.shorthand import bracketings, in_grammar, unstacked
from symbayes.wording import Phrase, phrase

CORRECT, INCORRECT = Outcome("correct"), Outcome("incorrect")
_STACKED_ROWS = re.compile(r"\[[^\[\]]*;")
_LIST_OF_NUMBERS = re.compile(r"[(\[][^()\[\]]*[,;][^()\[\]]*[)\]]|\[[^\[\]]*\d +-?\d|matrix\}")


class AnswerKind:
    """A kind of answer. Reading never depends on whether an answer is right, so an unreadable one tells nothing."""

    name: Kind
    examples: tuple[str, ...] = ()  # shown on a question sheet
    room = 6  # lines that a question sheet leaves to work in
    labels = Labels()
    among_results = False  # In `w = (1, 2), b = 3`, the one result that is of this kind is the answer.
    spaced_entries = False  # `[a b]` is two entries, and not a product

    def variant(self, question: Question) -> "AnswerKind":
        """Return the object that reads and compares this question's answers."""
        return self

    # Reading an answer

    def unstacked(self, text: str) -> str:
        """Return the text without LaTeX's stacks of rows, such as ``aligned``."""
        return unstacked(text)

    def read(self, text: str, question: Question) -> Answer:
        """Read normalised text. Raises Unreadable."""
        parts = self.split(without_program_syntax(text, question), question)
        answer = Answer(tuple([self.read_line(part, question) for part in parts]))
        if question.form == "decimal" and not all(map(is_decimal, answer.lines[-1])):
            raise unfit("not-decimal")
        if question.finished:
            self.require_finished(answer.lines[-1][0], question)
        return answer

    def split(self, text: str, question: Question) -> list[str]:
        """Return the text without its labels, once for each side of a chain."""
        return sides(text, question, self.labels)

    def read_line(self, text: str, question: Question) -> Readings:
        """Return each tree that the text can mean. One of the wrong kind is dropped, if another is left."""
        text = self.rewrite(text, question)
        known = question.variables + self.extra_names(text, question)
        spaced = self.spaced_entries or (";" in text and bool(_STACKED_ROWS.search(text)))
        trees = readings(text, known, matrices=spaced)
        for other in bracketings(text):
            with suppress(Unreadable):
                trees += [tree for tree in readings(other, known, matrices=spaced) if tree not in trees]
        found, failure = [], None
        for tree in trees:
            require_light(tree)
            try:
                shaped = self.shape(tree, question)
                if known != question.variables:
                    self.require_known(shaped, question)
                found.append(shaped)
            except Unreadable as error:
                failure = error
        if failure and not found:
            raise failure
        return tuple(found)

    def rewrite(self, text: str, question: Question) -> str:
        """Put shorthand into the grammar's terms."""
        return in_grammar(text, question)

    def extra_names(self, text: str, question: Question) -> tuple[str, ...]:
        """Return the names that are no variables but that `shape` understands, as x is for all the features."""
        wanted = len(question.variables) > 1 and POINT.id not in question.variables and len(question.features) > 1
        return (POINT.id,) if wanted and _LIST_OF_NUMBERS.search(text) else ()

    def require_known(self, reading: Expr, question: Question) -> None:
        """Raise Unreadable if one of the extra names is still in the shaped reading."""
        if not names(reading).issubset(question.variables):
            raise wrong_kind(question)

    def shape(self, tree: Expr, question: Question) -> Expr:
        """Put a parsed tree into the one form that this kind has. Raises Unreadable if it is of another kind."""
        return function(tree, question)

    def require_finished(self, reading: Expr, question: Question) -> None:
        """Raise Unreadable, saying what is left to do, if the answer is not worked out."""
        require_no_integral(reading, question)
        require_simplified_logarithms(reading, question)

    # Reading a teacher's key

    def claims_text(self, key: str, question: Question) -> bool:
        """Tell whether a key whose kind is not given is of this kind, by its text. No tree need be readable."""
        return False

    def claims(self, key: Expr) -> bool:
        """Tell the same by its tree, if no kind claims its text. The first kind that says so has it."""
        return False

    def parse_key(self, text: str, question: Question) -> Expr:
        """Return the tree of a normalised key, which may carry a label."""
        text = without_program_syntax(self.unstacked(text), question)
        return authored(self.split(text, question)[0], question.variables)

    def names_in_key(self, question: Question) -> Set[str]:
        """Return the variables that the parsed key uses."""
        return survey(question.key).names

    def with_key(self, question: Question) -> Question:
        """Return the question with its parsed key in the form that this kind has."""
        return replace(question, key=self.shape(question.key, question))

    # Judging

    def grade(self, reading: Expr, key: Expr, question: Question) -> Grade:
        """Grade one reading. In both trees, each decimal that may have been rounded is marked as such."""
        return same_item(reading, key, question)

    def best(self, line: Readings, question: Question, key: Expr) -> tuple[Grade, Expr]:
        """Return the reading that earns most, with its grade."""
        true, top = marked_key(key, question.variables), (WRONG, line[0])
        for reading in line:
            if true and top[0] is not RIGHT and (found := self._graded(reading, true, question)) > top[0]:
                top = found, reading
        return top

    def _graded(self, reading: Expr, key: Expr, question: Question) -> Grade:
        return self.grade(marked(reading, exact=given_bases(reading, key)), key, question)

    def compare(self, answer: Answer, question: Question, key: Expr) -> Outcome:
        """Judge a whole answer. The sides of a chain must agree with one another."""
        grades = [self.best(line, question, key)[0] for line in answer.lines]
        if not max(grades):
            return INCORRECT
        for n in range(1, len(grades)):
            plainly = replace(question, digits=None, tolerance=None, form=None)
            agree = (self._graded(a, marked(b, KEYED), plainly) for a in answer.lines[n] for b in answer.lines[n - 1])
            if not (grades[n] and grades[n - 1]) and not any(agree):
                return Outcome("incorrect", phrase("marking.sides-differ"))
        return earned(grades[-1] if question.form == "decimal" else max(grades), question)

    def explain(self, reading: Expr, key: Expr, question: Question) -> Phrase | None:
        """Say what is wrong with a wrong answer, in a way that the student can check and that gives no key away."""
        return None

    def pin(self, line: Readings, question: Question) -> Expr:
        """Return the answer in the shape of its key, so that later steps can be worked from it."""
        return with_sign(self.best(line, question, question.key)[1] if len(line) > 1 else line[0])

    def quiz(self, quiz: Quiz) -> Shape | None:
        """Return the boxes and the choice by which a quiz asks for this answer, or None if it cannot."""
        return None


class StatementKind(AnswerKind):
    """A kind whose answers hold an equals sign or an inequality of their own."""

    def parse_key(self, text: str, question: Question) -> Expr:
        text = without_name(without_program_syntax(self.unstacked(text), question))
        try:
            return authored(text, question.variables)
        except Unreadable:
            return authored(self.split(text, question)[0], question.variables)

    def split(self, text: str, question: Question) -> list[str]:
        return [statement(text, question, self.labels)]

    def with_key(self, question: Question) -> Question:
        return super().with_key(question if question.variables else replace(question, variables=("x",)))


class LabelKind(AnswerKind):
    """A kind whose answers name classes or samples, and which reads them and its keys without the grammar's help."""

    def with_key(self, question: Question) -> Question:
        return question


def is_one_formula(key: Expr) -> bool:
    """Tell whether a parsed key is no statement, and holds no list or matrix."""
    held = survey(key)
    return type(key) not in COMPOUND and held.sorts.isdisjoint((Matrix, Group)) and "diag" not in held.functions


def earned(found: Grade, question: Question) -> Outcome:
    if found is not LOOSE:
        return CORRECT if found else INCORRECT
    if question.form == "exact":
        return Outcome("imprecise", phrase("marking.not-exact"))
    if question.digits is not None:
        return Outcome("imprecise", phrase("marking.few-places", digits=question.digits))
    return Outcome("imprecise", phrase("marking.few-digits" if question.tolerance is None else "marking.not-close"))


def marked_key(key: Expr, variables: tuple[str, ...]) -> Expr | None:
    """Mark the key's rounded decimals. Return None for a key that holds a name which is no variable."""
    strangers = survey(key).names.difference(variables)
    return None if strangers and any(name[0] != KEYED for name in strangers) else marked(key, KEYED)


def with_sign(tree: Expr) -> Expr:
    """Turn a negated numeral into one negative number."""
    if type(tree) is Neg and type(tree.arg) is Num:
        return Num(-tree.arg.value, tree.arg.text and "-" + tree.arg.text)
    return tree
