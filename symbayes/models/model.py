"""A model once it is read. Every value is a tree, which may hold symbols. Each subject extends one of these records."""

from collections.abc import Mapping
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple

from symbayes.formula.affine import pieces_of
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr, features, names, substitute


class Model(Struct, frozen=True, kw_only=True):
    rule: str
    dimension: int = 0  # the number of features that formulas may name: x, or x1, x2, …
    symbols: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    conditions: tuple[Expr, ...] = ()  # what the symbols must meet for this to be a model
    assumptions: tuple[Expr, ...] = ()  # those of the conditions that the file states

    @property
    def features(self) -> tuple[str, ...]:
        return features(self.dimension)

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        """Return what a step of the kind ``class`` chooses among: each one's LaTeX, and English and Chinese names."""
        return []

    def instance(self, values: dict[str, Expr]) -> tuple["Model", dict[str, Expr]]:
        """Return a model of numbers on which to check the steps, and its symbols' values, given a number for each."""
        return with_numbers(self, values), values


class Several(Model, frozen=True, kw_only=True):
    """The models of one exercise, by the name that goes before the names of their steps."""

    members: dict[str, Model]

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        return max((member.choices for member in self.members.values()), key=len)


class AtPoints(Model, frozen=True, kw_only=True):
    """One model with several observations: without any, and with each in turn."""

    unobserved: Model
    observed: tuple[Model, ...]

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        return self.unobserved.choices


class Pattern(Struct, frozen=True):
    """One class. ``family`` is its key in the file ("normal", "table", "prototypes", …), or "" if it has none.

    ``params`` holds that key's values by name. A normal has ``mean`` and ``variance`` in one dimension and the
    matrices ``mean`` and ``cov`` in more; a table has a probability for each outcome; ``likelihood``, ``samples``,
    ``discriminant`` and ``prototypes`` have one entry under their own name, a row to a point.
    """

    name: str
    name_zh: str
    prior: Expr
    count: int | None
    family: str
    params: dict[str, Expr]

    @property
    def pieces(self) -> int:
        """Return how many linear functions its discriminant is the largest of."""
        if self.family == "prototypes":
            return len(as_matrix(self.params["prototypes"]).rows)
        return len(pieces_of(self.params["discriminant"])) if self.family == "discriminant" else 1


class ClassModel(Model, frozen=True, kw_only=True):
    """A model with ``[[class]]`` tables."""

    classes: tuple[Pattern, ...]
    at: Expr | str | None = None  # a number, a vector, or a table's outcome
    observations: tuple[Expr, ...] = ()  # all of them, where there are several; their figures are laid over each other

    @property
    def in_view(self) -> list[list[float]]:
        """Return the coordinates of each observation that a figure must have room for."""
        points = self.observations or (self.at,)
        return [[*map(evaluate, as_matrix(at).entries)] for at in points if isinstance(at, Expr) and not names(at)]

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        return [(rf"\omega_{{{i}}}", c.name, c.name_zh or c.name) for i, c in enumerate(self.classes, 1)]

    @property
    def numbers(self) -> range:
        """Return the classes' numbers, from 1."""
        return range(1, len(self.classes) + 1)

    @property
    def actions(self) -> range:
        """Return the numbers of the choices, from 1."""
        return range(1, len(self.choices) + 1)

    @property
    def families(self) -> set[str]:
        return {pattern.family for pattern in self.classes}

    @property
    def piecewise(self) -> bool:
        return any(pattern.pieces > 1 for pattern in self.classes)

    @property
    def suffixes(self) -> dict[str, int]:
        """Map each linear function's suffix to its class: "2" for g_2, or "2_1", "2_2", … for its pieces."""
        if not self.piecewise:
            return {str(i): i for i in self.numbers}
        return {f"{i}_{k}": i for i, pattern in enumerate(self.classes, 1) for k in range(1, pattern.pieces + 1)}


M = TypeVar("M", bound=Model)


def with_numbers(model: M, values: Mapping[str, Expr]) -> M:
    """Return the model with these values in place of their names."""

    def put(item: Any) -> Any:
        if isinstance(item, Expr):
            return reduce(substitute(item, values))
        if isinstance(item, Struct):
            return type(item)(**dict(zip(item.__struct_fields__, map(put, astuple(item)), strict=True)))
        if isinstance(item, dict):
            return {key: put(value) for key, value in item.items()}
        return tuple(map(put, item)) if isinstance(item, tuple) else item

    result: M = put(model)
    return result
