"""The textbook's symbols, in LaTeX."""

from symbayes.models.model import Model


def omega(i: int | str) -> str:
    return rf"\omega_{{{i}}}"


def feature(model: Model) -> str:
    return r"\mathbf{x}" if model.dimension > 1 else "x"


def listed(template: str, model: Model, between: str = ", ") -> str:
    """A formula's text once for each class, with ``{i}`` as its number."""
    return between.join(template.format(i=i) for i in model.numbers)
