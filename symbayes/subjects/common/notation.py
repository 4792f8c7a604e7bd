"""The textbook's symbols, in LaTeX and in formulas."""

from collections.abc import Iterable

from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, substitute
from symbayes.models.model import ClassModel

# The steps of later classes can be asked for, but are not printed.
SHOWN_CLASSES = 6


def omega(i: int | str) -> str:
    return rf"\omega_{{{i}}}"


def region(i: int) -> str:
    return rf"\mathcal{{R}}_{{{i}}}"


def pair_label(i: int, j: int) -> str:
    return f"{i}{j}" if j < 10 else f"{i},{j}"


def feature(model: ClassModel) -> str:
    return r"\mathbf{x}" if model.dimension > 1 else "x"


def vector_text(entries: Iterable[str]) -> str:
    """Return the formula of a vector with these entries. A vector of such rows is a matrix."""
    return f"[{', '.join(entries)}]"


def point(model: ClassModel) -> str:
    """Return the feature vector, as a formula."""
    if model.dimension and not model.features:  # The dimension is a symbol.
        return "vec(x)"
    return vector_text(model.features) if model.dimension > 1 else "x"


def listed(template: str, model: ClassModel, between: str = ", ") -> str:
    """Return a formula's text once for each class, with ``{i}`` as its number."""
    return between.join(template.format(i=i) for i in model.numbers)


def filled(template: str | Expr, /, **parts: str | Expr) -> Expr:
    """Return the template with these formulas in place of its names."""
    return substitute(Formula(template).tree, {name: Formula(part).tree for name, part in parts.items()})
