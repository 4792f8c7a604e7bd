"""A model once it is read. Every value is a tree, which may hold symbols."""

from collections.abc import Mapping
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import astuple

from symbayes.formula.affine import pieces_of
from symbayes.formula.matrices import as_matrix
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ONE, Expr, Matrix, Name, Relation, features, substitute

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
    "cascade",
]
Linkage = Literal["single", "complete", "average", "centroid"]
Distance = Literal["euclidean", "manhattan", "mahalanobis", "bhattacharyya"]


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
        """How many linear functions its discriminant is the largest of."""
        if self.family == "prototypes":
            return len(as_matrix(self.params["prototypes"]).rows)
        return len(pieces_of(self.params["discriminant"])) if self.family == "discriminant" else 1


class Split(Struct, frozen=True):
    """A test on one feature, such as x2 <= 5."""

    feature: str
    sign: str
    threshold: Expr

    @property
    def relation(self) -> Relation:
        return Relation((Name(self.feature), self.threshold), (self.sign,))

    @property
    def opposite(self) -> "Split":
        return Split(self.feature, {"<": ">=", "<=": ">", ">": "<=", ">=": "<"}[self.sign], self.threshold)


class Node(Struct, frozen=True):
    """A node of a tree. A leaf has one label and no children; a test's children are for yes and for no."""

    labels: tuple[int, ...]  # the classes that are still possible
    children: tuple[int, ...] = ()  # their places among the tree's nodes
    test: Split | None = None


class Tier(Struct, frozen=True):
    """One stage of a cascade."""

    cost: Expr  # of one comparison
    keep: Expr | None  # how many candidates it passes on; None for all
    passes: Expr  # the share of its samples that it passes on
    recall: Expr  # the chance that the true class is among those kept
    accuracy: Expr  # on the samples that it decides


class Model(Struct, frozen=True, kw_only=True):
    rule: Rule
    classes: tuple[Pattern, ...]
    dimension: int  # 0 where there is no numeric feature
    at: Expr | str | None = None  # a number, a vector, or a table's outcome
    loss: Matrix | None = None
    alpha: Expr | None = None
    constrain: int = 1
    pairs: dict[tuple[int, int], Expr] = {}  # for each i < j, positive in favour of i
    nodes: tuple[Node, ...] = ()  # each before its children, so the root is first
    linkage: Linkage = "average"
    distance: Distance = "euclidean"
    distances: Matrix | None = None  # between the classes, where the file gives them
    tiers: tuple[Tier, ...] = ()
    candidates: Expr = ONE  # that a cascade's first stage compares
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
    def actions(self) -> range:
        """The actions' numbers: one for each class, and then any extra rows of the loss."""
        return range(1, len(self.loss.rows if self.loss else self.classes) + 1)

    @property
    def prior_free(self) -> bool:
        """Whether the rule sets its threshold by the two errors, and makes no use of the priors."""
        return self.rule in ("minimax", "neyman-pearson")

    @property
    def families(self) -> set[str]:
        return {pattern.family for pattern in self.classes}

    @property
    def piecewise(self) -> bool:
        return any(pattern.pieces > 1 for pattern in self.classes)

    @property
    def sheets(self) -> dict[str, int]:
        """A machine's linear functions and their classes: "2" for g_2, or "2_1", "2_2", … if it is piecewise."""
        if not self.piecewise:
            return {str(i): i for i in self.numbers}
        return {f"{i}_{k}": i for i, pattern in enumerate(self.classes, 1) for k in range(1, pattern.pieces + 1)}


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
