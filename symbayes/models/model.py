"""A model once it is read. Every value is a tree, which may hold symbols."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from symbayes.formula.reduce import reduce
from symbayes.formula.tree import Expr, Matrix, features, substitute

Rule = Literal[
    "min-error",
    "min-risk",
    "minimax",
    "neyman-pearson",
    "linear-machine",
    "one-vs-rest",
    "pairwise",
    "nearest-prototype",
    "huffman",
    "cluster-tree",
    "tree",
]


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


class Model(Struct, frozen=True, kw_only=True):
    rule: Rule
    classes: tuple[Pattern, ...]
    dimension: int  # 0 where there is no numeric feature
    at: Expr | str | None = None  # a number, a vector, or a table's outcome
    loss: Matrix | None = None
    alpha: Expr | None = None
    constrain: int = 1
    pairs: dict[tuple[int, int], Expr] = {}
    symbols: tuple[str, ...] = ()
    positive: tuple[str, ...] = ()
    conditions: tuple[Expr, ...] = ()  # what the symbols must meet for this to be a model
    assumptions: tuple[Expr, ...] = ()  # those of the conditions that the file states

    @property
    def features(self) -> tuple[str, ...]:
        return features(self.dimension)

    @property
    def numbers(self) -> range:
        """The classes' numbers, from 1."""
        return range(1, len(self.classes) + 1)

    @property
    def families(self) -> set[str]:
        return {pattern.family for pattern in self.classes}


def with_numbers(model: Model, values: Mapping[str, Expr]) -> Model:
    """The model with numbers for its symbols."""

    def put(item: Any) -> Any:
        if isinstance(item, Expr):
            return reduce(substitute(item, values))
        if isinstance(item, Struct):
            return type(item)(**dict(zip(item.__struct_fields__, map(put, astuple(item)), strict=True)))
        if isinstance(item, dict):
            return {key: put(value) for key, value in item.items()}
        return tuple(map(put, item)) if isinstance(item, tuple) else item

    result: Model = put(model)
    return result
