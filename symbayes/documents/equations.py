"""A step as a textbook prints it: label = definition = formula = formula with numbers = result ≈ decimal."""

import re
from functools import cache
from typing import NamedTuple

from symbayes.course.records import Part
from symbayes.derivation.steps import Derivation, Step
from symbayes.documents.blocks import Equation, Link
from symbayes.documents.decimals import for_the_table, in_decimals, to_places
from symbayes.documents.maths.widths import rough_width
from symbayes.documents.notation import SIGNS, abridged, as_choices, in_symbols, is_large, spelt_out
from symbayes.documents.words import word
from symbayes.formula.latex import latex
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import coefficients
from symbayes.formula.tree import (
    Expr,
    Group,
    Logic,
    Matrix,
    Name,
    Num,
    Relation,
    children,
    substitute,
    vector,
    walk,
)
from symbayes.wording import Language

# Past these sizes the line with the numbers in is left out.
MOST_NODES, MOST_SYMBOLIC_NODES, MOST_ENTRIES, MOST_LETTERS = 130, 50, 9, 3000
_ARGUMENT = re.compile(r"\((x|\\mathbf\{x\})\)$")
ONE_LINE = 18  # ems: a longer chain of equivalent statements has a line for each


class Form(NamedTuple):
    """One way of writing a step's value."""

    tree: Expr
    rounded: bool


def in_line(equation: Equation) -> str:
    links = (rf"\colon\ {latex}" if sign == ":" else f" {sign} {latex}" for sign, latex in equation.links)
    return equation.label + "".join(links)


def is_trivial(equation: Equation) -> bool:
    """Whether it only says that a symbol is itself."""
    return all(_bare(link.latex) == _bare(equation.label) for link in equation.links)


@cache
def _words(lang: Language) -> dict[str, str]:
    said = ("and", "or", "tie", "indeterminate", "otherwise")
    return SIGNS | {key: rf"\text{{{word(key, lang)}}}" for key in said}


class Equations:
    """Prints the steps of one derivation in one language."""

    def __init__(self, derivation: Derivation, lang: Language) -> None:
        self.derivation, self.lang = derivation, lang
        self.labels = {step.name: step.label for step in derivation.steps} | _words(lang)
        self.labels |= {f"#{n}": choice.label for n, choice in enumerate(derivation.choices, 1)}
        if "observation" in derivation:
            point = f"({derivation['observation'].label})"
            self.labels |= {f"@{step.name}": _ARGUMENT.sub("", step.label) + point for step in derivation.steps}
        self.point = vector(map(Name, derivation.features))
        self._decimals: dict[str, Expr | None] = {}

    def latex(self, tree: Expr) -> str:
        return latex(abridged(tree), self.labels)

    def equation(self, step: Step, working: bool = True, part: Part | None = None) -> Equation:
        """Without ``working``, just the result. A ``part`` may ask for it to be exact, or in decimals."""
        result, decimal = step.result.tree, self.decimal(step)
        if part and part.digits is not None and step.kind not in ("class", "tree"):
            decimal = to_places(in_decimals(result) if step.result.names else result, part.digits)
        elif part and part.form:
            decimal = None if part.form == "exact" else in_decimals(result)
        forms = self._working(step) if working else []
        if working and part and part.start:
            forms.insert(0, Form(part.start.tree, False))
        if decimal is None and not step.numerical:
            forms = [*(form for form in forms if not form.rounded), Form(result, False)]
        elif decimal is None:
            forms.append(Form(result, True))
        else:
            shown = not (step.numerical or is_large(result) or any(form.rounded for form in forms))
            shown = shown and _readable(step.result.text, decimal)
            forms += [Form(result, False)] * shown
            if (
                working
                and forms
                and not step.result.names
                and (entry := for_the_table(forms[-1].tree)) != forms[-1].tree
            ):
                forms.append(Form(entry, True))
            forms.append(Form(decimal, True))
        links = self._links(step, forms, step.definition if working else "")
        claim = _is_statement(result)
        note = self._note(step, claim and forms[-1].rounded)
        # A formula's box goes round its exact form, and the rounded one follows.
        spare = bool(step.result.names) and forms[-1].rounded and not (part and (part.form or part.digits is not None))
        spare = spare and len(links) > 1 and links[-2].latex == self.latex(result)
        stacked = claim and sum(rough_width(link.latex) for link in links) > ONE_LINE
        return Equation(step.label, links, note, step.boxed and working, stacked, spare=spare)

    def decimal(self, step: Step) -> Expr | None:
        """The result in decimals, where that is of use and is not the result itself."""
        if step.name not in self._decimals:
            useful = step.kind not in ("class", "tree") and (step.numerical or self._needs_decimals(step))
            rounded = in_decimals(step.result.tree) if useful else step.result.tree
            self._decimals[step.name] = None if rounded == step.result.tree else rounded
        return self._decimals[step.name]

    def _needs_decimals(self, step: Step) -> bool:
        """A number that was worked out does; a given, a matrix or a polynomial does unless its fractions are plain."""
        result, variables = step.result.tree, self.derivation.features
        if not step.result.names and step.formula.names and not isinstance(result, Matrix):
            return True
        if not step.result.names.issubset(variables):
            return False
        if step.kind == "expression" and step.result.names and coefficients(result, variables) is None:
            return False
        return bool(
            re.search(
                r"[a-z]{2}\d*\(|pi|\be\b|\^\(|\d{4}/|/\d{3}", re.sub(r"\b(max|min|cases)\(", "", step.result.text)
            )
        )

    def _working(self, step: Step) -> list[Form]:
        formula = step.formula.tree
        used = [self.derivation[name] for name in step.formula.names if name in self.derivation]
        if not used:
            return [] if step.numerical and isinstance(formula, Num | Matrix | Group) else [Form(formula, False)]
        forms = [Form(in_symbols(formula, self.point), False)]
        repeats = step.kind == "region" and all(other.kind == "expression" for other in used)
        trees = [other.result.tree for other in used]
        large = any(isinstance(tree, Matrix) and len(tree.entries) > MOST_ENTRIES for tree in trees)
        if repeats or large or sum(len(other.result.text) for other in used) > MOST_LETTERS:
            return forms
        # One rounded number in a line is a reason to round them all.
        rounded = any(other.numerical or not self._stays_exact(other, step) for other in used)
        values = {other.name: self._carried(other) if rounded else other.result.tree for other in used}
        filled = spelt_out(substitute(formula, values))
        symbolic = not step.result.names.isdisjoint(self.derivation.symbols)
        if sum(1 for _ in walk(filled)) <= (MOST_SYMBOLIC_NODES if symbolic else MOST_NODES):
            forms.append(Form(filled, rounded and step.kind != "class"))
        return forms

    def _stays_exact(self, earlier: Step, step: Step) -> bool:
        """Whether an earlier result is short enough to be put into the step's formula as it is."""
        result, decimal = earlier.result.tree, self.decimal(earlier)
        if decimal is None:
            return True
        if earlier.result.names or step.result.names:
            return _readable(earlier.result.text, decimal)
        entries = children(result) if isinstance(result, Matrix | Group) else (result,)
        return all(len(plain(entry)) <= (8 if isinstance(entry, Num) else 10) for entry in entries)

    def _carried(self, earlier: Step) -> Expr:
        result = earlier.result.tree
        short = isinstance(result, Num) and len(earlier.result.text) <= 5
        return result if short else self.decimal(earlier) or result

    def _links(self, step: Step, forms: list[Form], definition: str) -> tuple[Link, ...]:
        claims = _is_statement(forms[-1].tree)
        claim = claims or _is_statement(forms[0].tree)
        links = [Link(":" if claim else "=", definition)] if definition else []
        for tree, rounded in forms:
            text = self.latex(as_choices(tree) if step.kind == "class" else tree)
            if claims or _is_statement(tree):
                sign = r"\Leftrightarrow" if links else ":"
            elif claim and links:
                sign, text = r"\Rightarrow", f"{step.label} = {text}"
            else:
                sign = r"\approx" if rounded else "="
            said = [_bare(link.latex) for link in links]
            if _bare(text) in said:
                del links[said.index(_bare(text)) + 1 :]
            elif _bare(text) != _bare(step.label) or tree is forms[-1].tree:
                links.append(Link(sign, text))
        return tuple(links)

    def _note(self, step: Step, rounded: bool) -> str:
        result = step.result.tree
        if step.kind == "class" and isinstance(result, Num) and 1 <= result.value <= len(self.derivation.choices):
            return str(getattr(self.derivation.choices[int(result.value) - 1], self.lang))
        return word("rounded", self.lang) if rounded else ""


def _bare(text: str) -> str:
    return re.sub(r"[\s{}]|\\,", "", text) if r"\frac" not in text else text


def _is_statement(tree: Expr) -> bool:
    return isinstance(tree, Relation | Logic)


def _readable(exact: str, decimal: Expr) -> bool:
    return len(exact) <= 36 + 2 * len(plain(decimal)) and not re.search(r"\d{9}|/\d{6}", exact)
