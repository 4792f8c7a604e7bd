"""The givens of a derivation: those that its statement has stated already, and how the others share a line."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from msgspec.structs import replace

from symbayes.derivation.steps import Step
from symbayes.documents.blocks import Equation
from symbayes.documents.equations import Equations, in_line, is_trivial
from symbayes.documents.maths.widths import rough_width
from symbayes.formula.tree import Name
from symbayes.wording import Phrase, phrase, spans

SHORT = 22  # ems: givens no wider than this share a line
_LAYOUT = re.compile(r"\\[ ,;]|[\s{}]")
_ROW = re.compile(r"(?<=\\\\)(.*?&.*?)(?=\\\\|\\end)", re.DOTALL)
_SUBSCRIPT = re.compile(r"_\d+")


def stated_values(statement: Phrase | None, equations: Equations) -> set[str]:
    """Return the names of the givens that the statement writes as ``label = value``, or in a table's row."""
    formulas = [span.text for span in spans(statement, equations.lang) if span.math] if statement else []
    stated = {pair for latex in formulas for pair in _stated(latex)}
    named = {label for label, _ in stated}

    def is_stated(step: Step) -> bool:
        if step.boxed or step.table or step.remark:
            return False
        label = _tight(step.label)
        if label in named and not equations.earlier(step):
            as_given = (label, _tight(equations.latex(step.formula.tree))) in stated
            return as_given or (label, _tight(equations.in_table(step))) in stated
        # A symbol that stands for itself has nothing more to be said about it.
        is_symbol = isinstance(step.formula.tree, Name) and not equations.earlier(step)
        return bool(statement) and is_symbol and label == _tight(equations.latex(step.formula.tree))

    return {step.name for step in equations.derivation.steps if is_stated(step)}


@lru_cache(maxsize=1024)
def _stated(latex: str) -> tuple[tuple[str, str], ...]:
    """Return each label with the value that a formula gives it, in a chain of equations or in a table's row."""
    stated: list[tuple[str, str]] = []
    for row in _ROW.findall(latex):
        label, *values = _tight(row.replace(r"\hline", "")).split("&")
        stated += [(label.replace("_i", f"_{i}"), value) for i, value in enumerate(values, 1) if "_i" in label]
    for chain in re.split(r"\\q?quad", latex):
        *labels, value = _tight(chain).rstrip(",.;").split("=")
        # Σ1 = Σ2 = value states the common Σ too.
        common = [_SUBSCRIPT.sub("", labels[0])] if len(labels) > 1 else []
        stated += [(label, value) for label in (*labels, *common)]
    return tuple(stated)


@lru_cache(maxsize=1024)
def _tight(latex: str) -> str:
    return _LAYOUT.sub("", latex)


def without_stated(steps: Sequence[Step], stated: Collection[str]) -> Iterator[Step]:
    """Leave out the stated givens. A reason that led to any of them would no longer fit, and gives way to ours."""
    starts = [n for n, step in enumerate(steps) if step.reason or not n]
    introduced = False
    for start, end in pairwise([*starts, len(steps)]):
        kept = [step for step in steps[start:end] if step.name not in stated]
        if len(kept) == end - start:
            introduced = False
            yield from kept
        elif kept:
            shown = any(not step.hidden for step in kept)
            yield replace(kept[0], reason=phrase("documents.from-data") if shown and not introduced else None)
            yield from kept[1:]
            introduced |= shown


def is_short_given(equation: Equation) -> bool:
    (sign, _), *others = equation.links
    return not (others or sign == ":" or equation.boxed or equation.note) and rough_width(in_line(equation)) <= SHORT


def by_class(givens: Mapping[str, Equation]) -> Iterator[str]:
    """Join the givens of one class into one formula where they are short, so that no line ends between them."""
    for _, names in groupby(givens, lambda name: _SUBSCRIPT.findall(name)[:1] or name):
        items = [given.label if is_trivial(given) else in_line(given) for given in (givens[name] for name in names)]
        together = r",\qquad ".join(items)
        yield from [together] if len(items) > 1 and rough_width(together) <= SHORT else items
