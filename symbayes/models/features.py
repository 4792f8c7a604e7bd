"""The number of features of a model with classes, and its observation."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Name, names, natural
from symbayes.models.keys import Value, Vector
from symbayes.models.model import ClassModel, with_numbers
from symbayes.models.values import Values, is_feature, require_dimension
from symbayes.wording import phrase

C = TypeVar("C", bound=ClassModel)


def with_features(model: C, at: Value | Vector | None, values: Values, formulas: Sequence[tuple[str, Expr]] = ()) -> C:
    """Settle the dimension, and read the observation. ``formulas`` are those that name features, with their places."""
    used = {name: place for place, tree in formulas[::-1] for name in names(tree) if is_feature(name)}
    for place, tree in formulas if not used else ():
        if names(tree):  # Such as X1 + X2, which would be a constant in two symbols.
            raise InputError(phrase("models.no-feature", formula=plain(tree)), place)
    dimension = _dimension(used, model.dimension)
    if at is not None:
        found = len(at) if isinstance(at, list) else 1
        require_dimension(found, "at")
        fixed = model.dimension or "x" in used
        fits = found == dimension if fixed else all(int(name[1:]) <= found for name in used)
        if not fits:
            flat = dimension == 1 and model.families <= {"prototypes", "samples"}
            raise InputError(
                phrase("models.flat-points" if flat else "models.at-size", found=found, size=dimension), "at"
            )
        point = values.vector(at, "at")
        model, dimension = replace(model, at=point if found > 1 else point.entries[0]), found
    model = replace(model, dimension=dimension)
    return with_numbers(model, {"x1": Name("x")}) if dimension == 1 and "x1" in used else model


def _dimension(used: Mapping[str, str], size: int) -> int:
    """Return the number of features, given where each name is first ``used`` and the classes' own ``size``, if any.

    With nothing else to go by, a formula in x1 alone is taken to be in the plane.
    """
    numbered = sorted(used.keys() - {"x"}, key=natural)
    if "x" in used and numbered:
        raise InputError(phrase("models.x-and-x1", name=numbered[0]), used["x"])
    highest = int(numbered[-1][1:10]) if numbered else len(used)
    if numbered:
        require_dimension(highest, used[numbered[-1]])
    if size and (highest > size or ("x" in used and size > 1)):
        name = numbered[-1] if numbered else "x"
        raise InputError(phrase("models.no-such-feature", name=name, size=size), used[name])
    return size or (max(highest, 2) if numbered else highest)
