"""The keys and the record of a linear classifier."""

import re
from collections.abc import Mapping
from itertools import combinations

from msgspec.structs import replace

from symbayes.errors import InputError
from symbayes.formula.affine import pieces_of
from symbayes.formula.arithmetic import neg
from symbayes.formula.tree import Expr, Relation
from symbayes.models.classes import read_classes
from symbayes.models.features import with_features
from symbayes.models.keys import ObservedKeys, Value
from symbayes.models.linear import require_linear
from symbayes.models.model import ClassModel
from symbayes.models.values import Values
from symbayes.wording import phrase

MAX_PIECES_IN_PLANE = 200
MAX_PIECES = 100


class PairwiseKeys(ObservedKeys, kw_only=True):
    pairs: dict[str, Value]


KEYS = {
    "linear-machine": ObservedKeys,
    "one-vs-rest": ObservedKeys,
    "pairwise": PairwiseKeys,
    "nearest-prototype": ObservedKeys,
}
_FAMILIES = {
    "linear-machine": ("discriminant", "prototypes", "normal"),
    "one-vs-rest": ("discriminant", ""),
    "pairwise": ("",),
    "nearest-prototype": ("prototypes",),
}


class Model(ClassModel, frozen=True, kw_only=True):
    pairs: dict[tuple[int, int], Expr] = {}  # for each i < j, positive in favour of i


def read(rule: str, keys: ObservedKeys, values: Values) -> Model:
    machine = rule in ("linear-machine", "nearest-prototype")
    require_few_pieces(sum(len(raw.prototypes or ()) for raw in keys.classes), 0)
    classes, size = read_classes(
        keys.classes, rule, _FAMILIES[rule], values, mixable=() if machine else _FAMILIES[rule]
    )
    formulas = []
    for n, pattern in enumerate(classes, 1):
        if pattern.family == "discriminant":
            formulas.append((f"class[{n}].discriminant", pattern.params["discriminant"]))
            require_discriminant(formulas[-1][1], values, formulas[-1][0], machine)
        elif rule == "one-vs-rest" and n < len(classes):
            raise InputError(phrase("models.family-needed", rule=rule, allowed="discriminant"), f"class[{n}]")
    pairs = read_pairs(keys.pairs, len(classes), values) if isinstance(keys, PairwiseKeys) else {}
    formulas += [(f"pairs.{i}-{j}", formula) for (i, j), formula in pairs.items()]
    model = with_features(Model(rule=rule, classes=classes, dimension=size, pairs=pairs), keys.at, values, formulas)
    if machine:
        model = replace(model, dimension=model.dimension or 1)
        require_few_pieces(len(model.suffixes), model.dimension)
    return model


def read_pairs(raw: Mapping[str, Value], count: int, values: Values) -> dict[tuple[int, int], Expr]:
    """Read a function for every i < j. One that is given as "2-1" is negated."""
    pairs = {}
    for key, text in raw.items():
        found = re.fullmatch(r"\s*(\d{1,9})\s*-\s*(\d{1,9})\s*", key)
        i, j = map(int, found.groups()) if found else (0, 0)
        if not (1 <= i <= count and 1 <= j <= count) or i == j or (min(i, j), max(i, j)) in pairs:
            raise InputError(phrase("models.bad-pair", count=count), f"pairs.{key}")
        formula = values.formula(text, f"pairs.{key}")
        require_discriminant(formula, values, f"pairs.{key}", machine=False)
        pairs[min(i, j), max(i, j)] = formula if i < j else neg(formula)
    for i, j in combinations(range(1, count + 1), 2):
        if (i, j) not in pairs:
            raise InputError(phrase("models.pair-missing", pair=f"{i}-{j}"), "pairs")
    return dict(sorted(pairs.items()))


def require_discriminant(formula: Expr, values: Values, place: str, machine: bool) -> None:
    """Require a linear function. In a machine it may be a constant, or the ``max`` of several."""
    if isinstance(formula, Relation):
        raise InputError(phrase("models.not-a-function"), place)
    for piece in pieces_of(formula) if machine else (formula,):
        require_linear(piece, values, place, boundary=not machine)


def require_few_pieces(count: int, dimension: int) -> None:
    limit = MAX_PIECES_IN_PLANE if dimension <= 2 else MAX_PIECES
    if count > limit:
        raise InputError(phrase("models.many-pieces", found=count, limit=limit), "class")
