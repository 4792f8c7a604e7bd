"""The records of a derivation. Class folders store them as they are, so a change here is a change of format."""

from functools import cached_property
from math import isfinite
from typing import Any, Literal

from msgspec import Struct

from symbayes.derivation.figures import Figure
from symbayes.formula.latex import latex
from symbayes.formula.numeric import evaluate
from symbayes.formula.plain import plain
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Const, Expr, Group, Logic, Matrix, Num, Relation
from symbayes.wording import Phrase

Kind = Literal[
    "number", "expression", "boundary", "discriminants", "region", "set", "vector", "matrix", "class", "tree",
    "working", "direction", "sequence", "points", "partition", "statistic", "matrix-formula",
]  # fmt: skip
# What a value must be for later steps to make sense. An answer outside it earns no follow-through.
Range = Literal["any", "probability", "positive", "nonnegative", "covariance"]
# What a step tells the marker. The features meet the condition that is its result (support), are 0, 1, 2, … (counts),
# or are each 0 or 1 (binary); or the step itself is a set of pairs of classes (pairs).
Domain = Literal["support", "counts", "binary", "pairs"]


class Check(Struct, frozen=True, gc=False):
    """How a step was confirmed from the definitions, and the relative gap that was found."""

    method: Phrase
    gap: float
    passed: bool


class Table(Struct, frozen=True):
    """A table beside a step. A cell is plain text or a phrase, such as one from ``wording.maths`` or `result_of`."""

    caption: Phrase
    head: tuple[str | Phrase, ...]
    rows: tuple[tuple[str | Phrase, ...], ...]
    before: bool = False  # it is printed before its step's line, as the rounds that lead to a result are
    alone: bool = False  # it is printed even though its step is hidden

    @property
    def steps(self) -> list[str]:
        """Return the steps whose results it shows."""
        return [name for row in self.rows for cell in row if (name := shown_step(cell))]


def result_of(step: str) -> Phrase:
    """Return a table's cell that shows the result of an earlier step, which is usually a hidden one."""
    return Phrase("documents.result-of", {"step": step})


def shown_step(cell: str | Phrase) -> str:
    """Return the step whose result a cell shows, or "" for any other cell."""
    return str(cell.args["step"]) if isinstance(cell, Phrase) and cell.code == "documents.result-of" else ""


class Step(Struct, frozen=True, omit_defaults=True, gc=False):
    """One line of a derivation, printed as: label = definition = formula = formula with numbers = result.

    A given is a step whose formula names no other step.
    """

    name: str
    label: str  # LaTeX, used wherever a later formula names this step
    formula: Formula
    result: Formula
    section: Phrase
    kind: Kind = "number"
    reason: Phrase | None = None  # said before the line; steps that follow one with no reason share its display
    definition: str = ""  # LaTeX of what the formula stands for, such as the integral that it closes
    integrals: Formula | None = None  # the integrals that the formula closes, over earlier steps
    display: Formula | None = None  # printed in place of a long result, with some earlier steps kept by name
    remark: Phrase | None = None  # said after the line
    table: Table | None = None
    routes: tuple[Formula, ...] = ()  # other ways to the same value, which follow-through tries too
    after: tuple[str, ...] = ()  # steps that explain this one, though its formula does not name them
    range: Range = "any"
    numerical: bool = False  # no closed form: the result is a decimal, or rests on one
    boxed: bool = False  # it answers the model's question; `solve` prints such steps and what leads to them
    hidden: bool = False  # can be asked for and referred to, but has no line of its own
    tied: bool = False  # another result would be as good, and this one is only a convention
    priors: tuple[Formula, ...] = ()  # of a tree: any other with as few expected tests under these is right too
    check: Check | None = None
    written: Formula | None = None  # printed in place of the formula: the step as a book writes it for these numbers
    either_sign: bool = False  # its negative would be as good, and so would all that follows from its negative
    domain: Domain | None = None
    computed_from: tuple[str, ...] = ()  # steps that its value depends on, where no formula can work it again

    @property
    def exact(self) -> Any:
        """Return the result in SymPy, or None where there is no closed form."""
        return None if self.numerical else _in_sympy(self.result)

    @property
    def integral(self) -> Any:
        """Return the unevaluated ``sympy.Integral``, or a sum of them; None for a step that is no integral."""
        return self.integrals and _in_sympy(self.integrals)

    @property
    def value(self) -> Any:
        """Return a float, lists of them, or a decision; None for an equation, a region or where symbols remain."""
        if self.result.names:
            return None
        return _value(self.result.tree, whole=self.kind in ("class", "tree", "partition"))

    @property
    def latex(self) -> str:
        return latex(self.result.tree)

    def to_dict(self) -> dict[str, Any]:
        return {
            "exact": None if self.numerical else plain(self.result.tree, fractions=True),
            "latex": self.latex,
            "value": None if self.kind in ("region", "boundary") else self.value,
            "checked": bool(self.check and self.check.passed),
            "kind": self.kind,
            "formula": self.formula.text,
            "check": self.check and {"method": self.check.method.code.partition(".")[2], "gap": self.check.gap},
        }


def _in_sympy(formula: Formula) -> Any:
    from symbayes.calculus.results import in_sympy  # Marking reads steps too, and loads no SymPy.

    return in_sympy(formula.tree, formula.symbols or {})


def _value(tree: Expr, whole: bool) -> Any:
    match tree:
        case Const("tie" | "indeterminate"):
            return tree.id
        case Num(value) if whole and value.denominator == 1:
            return int(value)
        case Group(brackets, items):
            return [_value(item, whole or brackets == "()") for item in items]
        case Matrix(rows):
            values = [[_value(entry, whole) for entry in row] for row in rows]
            return [row[0] for row in values] if tree.shape[1] == 1 else values
        case Relation() | Logic():
            return None
    result = evaluate(tree)
    return result if isfinite(result) else None


class Mistake(Struct, frozen=True, gc=False):
    """A known slip: other formulas for some steps. Several may share a code, as the ways of making one slip."""

    code: str
    hint: Phrase
    formulas: dict[str, Formula]


class Choice(Struct, frozen=True):
    """A class or an action, which a ``class`` step names by its number. A name may be empty."""

    label: str  # LaTeX
    en: str = ""
    zh: str = ""


# The options of a multiple-choice question.
LETTERS = tuple("ABCDEFGH")
OPTIONS = tuple(Choice(rf"\mathrm{{{letter}}}") for letter in LETTERS)


class Derivation(Struct, frozen=True, dict=True, omit_defaults=True):
    title: Phrase
    steps: tuple[Step, ...]
    choices: tuple[Choice, ...]
    features: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    assumptions: tuple[Formula, ...] = ()  # conditions on the symbols, under which the steps hold
    mistakes: tuple[Mistake, ...] = ()
    figures: tuple[Figure, ...] = ()
    preface: Phrase | None = None  # the problem in words, where an exercise gives it
    note: Phrase | None = None  # follows the steps

    @cached_property
    def named(self) -> dict[str, Step]:
        return {step.name: step for step in self.steps}

    @cached_property
    def places(self) -> dict[str, int]:
        return {step.name: place for place, step in enumerate(self.steps)}

    @cached_property
    def free_signs(self) -> tuple[str, ...]:
        """Return the steps whose sign is a convention."""
        return tuple(step.name for step in self.steps if step.either_sign)

    @cached_property
    def domains(self) -> dict[Domain, Step]:
        """Return the steps that say where the features lie."""
        return {step.domain: step for step in self.steps if step.domain and step.domain != "pairs"}

    @property
    def has_options(self) -> bool:
        """Return whether its choices are lettered options, and no classes."""
        return OPTIONS[0] in self.choices

    def __getitem__(self, name: str) -> Step:
        return self.named[name]

    def __contains__(self, name: str) -> bool:
        return name in self.named

    def to_dict(self) -> dict[str, Any]:
        return {
            "classes": [choice.en for choice in self.choices],
            "assumptions": [condition.text for condition in self.assumptions],
            "steps": {step.name: step.to_dict() for step in self.steps},
        }
