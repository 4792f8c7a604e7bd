"""A step as a textbook prints it: label = definition = formula = formula with numbers = result ≈ decimal."""

import re
from functools import lru_cache
from typing import NamedTuple

from msgspec.structs import replace

from symbayes.course.records import Part
from symbayes.derivation.steps import Derivation, Step
from symbayes.documents.blocks import Equation, Link
from symbayes.documents.decimals import for_print, for_the_table, to_places
from symbayes.documents.display_forms import in_kind, in_symbols, is_large, spelt_out
from symbayes.documents.maths.widths import rough_width
from symbayes.documents.printer import printer_for
from symbayes.documents.words import word
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import coefficients
from symbayes.formula.stored import Formula
from symbayes.formula.tree import (
    Expr,
    Group,
    Logic,
    Matrix,
    Name,
    Num,
    Pow,
    Relation,
    children,
    is_call,
    substitute,
    vector,
    walk,
)
from symbayes.wording import Language

# Past these sizes the line with the numbers in is left out.
MOST_NODES, MOST_SYMBOLIC_NODES, MOST_ENTRIES, MOST_LETTERS = 130, 50, 9, 3000
ONE_LINE = 18  # ems: a longer chain of equivalent statements has a line for each
_ROOT_OF_SQUARE = re.compile(r"\\sqrt\{\\?[a-zA-Z]+(_\w|_\{[^{}]*\})?\^\{?2\}?(_\w|_\{[^{}]*\})?\}")
_INDEX = re.compile(r"_\d+")
_LONG_NUMBER = re.compile(r"\d{9}|/\d{6}")
_LONE_SCRIPT = re.compile(r"([_^])\{(\w)\}")
_LAYOUT = re.compile(r"[\s{}]|\\,")
# In a result's plain text, what a reader cannot size up at a glance.
_OPAQUE = re.compile(
    r"""\b(?!(max|min|cases)\()\w*[a-z]{2}\d*\(  # a function's value
    | pi | \be\b | \^\(                         # π, e, or a power that is not whole
    | \d{4}/ | /\d{3}                           # a fraction of long numbers""",
    re.VERBOSE,
)


class Form(NamedTuple):
    """One way of writing a step's value."""

    tree: Expr
    rounded: bool


class Decimals(NamedTuple):
    """A result in decimals. ``beside_exact`` says that the exact result is short enough to be printed too."""

    tree: Expr
    beside_exact: bool


def in_line(equation: Equation) -> str:
    links = (rf"\colon\ {latex}" if sign == ":" else f" {sign} {latex}" for sign, latex in equation.links)
    return equation.label + "".join(links)


def is_trivial(equation: Equation) -> bool:
    """Return whether an equation only says that a symbol is itself."""
    return all(_bare(link.latex) == _bare(equation.label) for link in equation.links)


class Equations:
    """Prints the steps of one derivation in one language."""

    def __init__(self, derivation: Derivation, lang: Language) -> None:
        self.derivation, self.lang = derivation, lang
        self.latex = printer_for(derivation, lang)
        self._point = vector(map(Name, derivation.features))
        self._decimals: dict[str, Decimals | None] = {}

    def equation(self, step: Step, working: bool = True, part: Part | None = None, brief: bool = False) -> Equation:
        """Return a step's equation, or just its result without ``working``. A ``part`` may fix the result's form.

        A ``brief`` equation leaves out the formula in symbols.
        """
        step = self._without_braces(replace(step, formula=step.written) if step.written else step)
        if step.display and working and not part:
            step = replace(step, result=step.display)
        start = [Form(part.start.tree, False)] if part and part.start else []
        forms = _with_result(
            step, [*start, *self._working(step, brief)] if working else [], self._last_form(step, part)
        )
        if working:
            forms = _with_table_entry(step, forms)
        links = self._links(step, forms, step.definition if working else "")
        links = links if step.label else (Link("", links[-1].latex),)  # An option's letter stands alone.
        statement, rounded = _is_statement(step.result.tree), forms[-1].rounded
        # A formula's box goes round its exact form, and the rounded one follows, unless the part asks for that.
        spare = (
            bool(step.result.names and rounded and len(links) > 1)
            and not (part and (part.form in ("decimal", "exact") or part.digits is not None))
            and links[-2].latex == self.latex(step.result.tree)
        )
        stacked = statement and sum(rough_width(link.latex) for link in links) > ONE_LINE
        note = self._choice_name(step) or (word("rounded", self.lang) if statement and rounded else "")
        return Equation(step.label, links, note, step.boxed and working, stacked, spare=spare)

    def earlier(self, step: Step) -> list[Step]:
        """Return the steps that a step's formula names. A given has none."""
        named = self.derivation.named
        return [named[name] for name in step.formula.names if name in named]

    def is_like(self, step: Step, before: Step) -> bool:
        """Return whether a step is the one before it over again, for the next class or sample."""
        if step.definition or step.written or before.written or _is_statement(step.result.tree):
            return False
        old, new = _INDEX.search(before.name), _INDEX.search(step.name)
        if not (old and new) or isinstance(step.formula.tree, Name):
            return False
        renumbered = re.sub(rf"{old[0]}(?!\d)", new[0], f"{before.name} {before.formula.text}")
        return renumbered == f"{step.name} {step.formula.text}"

    def in_table(self, step: Step) -> str:
        """Return a result as a table's cell: on one line, and exact only if it is short."""
        result = step.result.tree
        if step.kind in ("class", "partition", "sequence"):
            return self.latex(in_kind(result, step.kind))
        if step.numerical or (step.kind != "tree" and not _is_short(step.result, 6, 6)):
            result = for_print(result)
        if isinstance(result, Matrix) and result.shape[1] == 1 and not is_large(result):
            return self.latex(Group("()", result.entries)) + "^{T}"
        return self.latex(result)

    def _without_braces(self, step: Step) -> Step:
        """A set that holds one earlier number is printed as that number: t = 163, and not T = {t} = {163}."""
        match step.formula.tree if step.kind == "set" else None:
            case Group("{}", (Name(name) as member,)) if name in self.derivation:
                return replace(self.derivation[name], formula=Formula(member), definition="", boxed=step.boxed)
        return step

    def _last_form(self, step: Step, part: Part | None) -> Decimals | None:
        """Return the decimal that ends the equation, or None if the exact result does."""
        result = step.result.tree
        if part and part.digits is not None and step.kind not in ("class", "tree"):
            return _beside(step, to_places(for_print(result) if step.result.names else result, part.digits))
        if part and part.form in ("decimal", "exact"):
            return None if part.form == "exact" else _beside(step, for_print(result))
        return self._decimal(step)

    def _decimal(self, step: Step) -> Decimals | None:
        """Return the result in decimals, where that is of use and is not the result itself."""
        if step.name not in self._decimals:
            useful = step.kind not in ("class", "tree") and (step.numerical or self._needs_decimals(step))
            rounded = for_print(step.result.tree) if useful else step.result.tree
            self._decimals[step.name] = None if rounded == step.result.tree else _beside(step, rounded)
        return self._decimals[step.name]

    def _needs_decimals(self, step: Step) -> bool:
        """Return whether a result is a number that was worked out, or holds constants that are hard to size up."""
        result, variables = step.result.tree, self.derivation.features
        if not step.result.names and self.derivation[step.name].formula.names and not isinstance(result, Matrix):
            return True
        if not step.result.names.issubset(variables) or not _OPAQUE.search(step.result.text):
            return False
        return step.kind != "expression" or not step.result.names or coefficients(result, variables) is not None

    def _working(self, step: Step, brief: bool) -> list[Form]:
        """Return the formula in symbols, and then with the earlier results in, where that helps."""
        if step.written and step.written.tree == step.result.tree:
            return []  # The result follows anyway, in decimals if it is too long to read.
        formula = step.formula.tree
        used = self.earlier(step)
        if not used:
            return [] if step.numerical and isinstance(formula, Num | Matrix | Group) else [Form(formula, False)]
        forms = [Form(in_symbols(formula, self._point), False)]
        if isinstance(forms[0].tree, Name) and "@" in forms[0].tree.id:
            forms = []  # The label says already which function is taken, and where.
        if not _worth_filling(step, used):
            return forms
        # One rounded number in a line is a reason to round them all.
        rounded = any(other.numerical or not self._stays_exact(other, step) for other in used)
        values = {other.name: self._carried(other) if rounded else other.result.tree for other in used}
        filled = spelt_out(substitute(formula, values))
        symbolic = not step.result.names.isdisjoint(self.derivation.symbols)
        size = len(walk(filled))
        nearly_the_result = step.kind == "expression" and step.result.names and size <= len(walk(step.result.tree)) + 8
        if nearly_the_result and forms and not any(other.result.names for other in used):
            return [] if brief else forms
        if size <= (MOST_SYMBOLIC_NODES if symbolic else MOST_NODES):
            return [*([] if brief else forms), Form(filled, rounded and step.kind != "class")]
        return forms

    def _stays_exact(self, earlier: Step, step: Step) -> bool:
        """Return whether an earlier result is short enough to be put into the step's formula as it is."""
        decimal = self._decimal(earlier)
        if decimal is None:
            return True
        if earlier.result.names or (step.result.names and step.kind != "region"):
            return decimal.beside_exact
        return _is_short(earlier.result, 8, 10)

    def _carried(self, earlier: Step) -> Expr:
        """Return an earlier result as it goes into a line of rounded numbers."""
        result, decimal = earlier.result.tree, self._decimal(earlier)
        return result if not decimal or (isinstance(result, Num) and len(earlier.result.text) <= 5) else decimal.tree

    def _links(self, step: Step, forms: list[Form], definition: str) -> tuple[Link, ...]:
        """Return each form with the sign that joins it on.

        A form that was printed before cuts the chain back to there.
        """
        ends_in_statement = _is_statement(forms[-1].tree)
        has_statement = ends_in_statement or _is_statement(forms[0].tree)
        links = [Link(":" if has_statement else "=", definition)] if definition else []
        printed, label = [_bare(definition)] if definition else [], _bare(step.label)
        for tree, rounded in forms:
            text, last = self.latex(in_kind(tree, step.kind)), tree is forms[-1].tree
            if not last and _ROOT_OF_SQUARE.fullmatch(text):
                continue
            if ends_in_statement or _is_statement(tree):
                sign = r"\Leftrightarrow" if links else ":"
            elif has_statement and links:
                sign, text = r"\Rightarrow", f"{step.label} = {text}"
            else:
                sign = r"\approx" if rounded else "="
            if (bare := _bare(text)) in printed:
                del links[printed.index(bare) + 1 :], printed[len(links) :]
            elif sign == "=" and len(links) > bool(definition) and _same_terms(links[-1].latex, text):
                links[-1], printed[-1] = Link(links[-1].sign, text), bare
            elif last or bare != label:
                links.append(Link(sign, text))
                printed.append(bare)
        return tuple(links)

    def _choice_name(self, step: Step) -> str:
        result = step.result.tree
        if step.kind == "class" and isinstance(result, Num) and 1 <= result.value <= len(self.derivation.choices):
            return str(getattr(self.derivation.choices[int(result.value) - 1], self.lang))
        return ""


def _worth_filling(step: Step, used: list[Step]) -> bool:
    """Return whether the formula with the earlier results in would tell a reader something, and could be read."""
    results = [other.result.tree for other in used]
    if step.display or step.kind == "matrix-formula":
        return False  # what has a name keeps it
    if step.kind == "region" and all(other.kind == "expression" for other in used):
        return False  # it would repeat the working of the boundaries
    if step.result.names and all(map(_is_symbol, results)):
        return False  # it would only put one letter for another
    if step.kind == "class" and is_call(step.formula.tree, "cases"):
        return False  # all but one of its conditions would be false statements, as −2 > 0
    if step.result.names and any(is_call(tree, "cases") for tree in results):
        return False  # braces in a product or a quotient
    large = any(isinstance(tree, Matrix) and len(tree.entries) > MOST_ENTRIES for tree in results)
    return not large and sum(len(other.result.text) for other in used) <= MOST_LETTERS


def _with_result(step: Step, working: list[Form], decimal: Decimals | None) -> list[Form]:
    """Return the working, the exact result and the decimal. An exact value never follows a rounded one."""
    result = step.result.tree
    if decimal is None and step.numerical:
        return [*working, Form(result, True)]
    if decimal is None:
        return [*(form for form in working if not form.rounded), Form(result, False)]
    rounded = step.numerical or any(form.rounded for form in working)
    if rounded or is_large(result) or not decimal.beside_exact:
        return [*working, Form(decimal.tree, True)]
    return [*working, Form(result, False), Form(decimal.tree, True)]


def _with_table_entry(step: Step, forms: list[Form]) -> list[Form]:
    """Put Φ of the z that is looked up before a number's decimal."""
    *earlier, last = forms
    if not earlier or not last.rounded or step.result.names:
        return forms
    entry = for_the_table(earlier[-1].tree)
    return forms if entry == earlier[-1].tree else [*earlier, Form(entry, True), last]


@lru_cache(maxsize=1024)
def _bare(text: str) -> str:
    """Return LaTeX without its layout, for telling whether two formulas look the same."""
    return _LONE_SCRIPT.sub(r"\1\2", text) if r"\frac" in text else _LAYOUT.sub("", text)


def _same_terms(first: str, second: str) -> bool:
    """Return whether one formula only puts the other's terms in another order."""
    return len(first) == len(second) and sorted(first.split()) == sorted(second.split())


def _is_statement(tree: Expr) -> bool:
    return isinstance(tree, Relation | Logic)


def _is_symbol(tree: Expr) -> bool:
    """Return whether it is a symbol, or a power of one such as σ²."""
    return isinstance(tree.base if isinstance(tree, Pow) else tree, Name)


def _beside(step: Step, decimal: Expr) -> Decimals:
    """Pair a decimal with whether the exact result is short enough, beside it, to be worth printing."""
    exact = step.result.text
    short = len(exact) <= 38 or len(exact) <= 36 + 2 * len(plain(decimal))
    return Decimals(decimal, short and not _LONG_NUMBER.search(exact))


def _is_short(result: Formula, number: int, other: int) -> bool:
    """Return whether each entry of a result is written in at most so many characters, for a number or anything else."""
    tree = result.tree
    if isinstance(tree, Matrix | Group):
        return all(len(plain(entry)) <= (number if isinstance(entry, Num) else other) for entry in children(tree))
    return len(result.text) <= (number if isinstance(tree, Num) else other)
