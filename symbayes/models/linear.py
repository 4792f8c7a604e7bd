"""The formulas of a linear classifier: which features they use, and that they are linear in them."""

import re
from collections.abc import Mapping
from itertools import combinations

from symbayes.errors import InputError
from symbayes.formula.affine import is_affine, pieces_of, row_of, vanishes
from symbayes.formula.arithmetic import neg
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Num, Relation, names, natural
from symbayes.models.rules import require_dimension
from symbayes.models.schema import Value
from symbayes.models.values import MAX_MAGNITUDE, MIN_MAGNITUDE, Values, is_feature
from symbayes.wording import phrase

MAX_PIECES_IN_PLANE = 200
MAX_PIECES = 100


def read_pairs(raw: Mapping[str, Value], count: int, values: Values) -> dict[tuple[int, int], Expr]:
    """A function for every i < j. One that is given as "2-1" is turned round."""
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
    """In a machine it may be a constant, or the ``max`` of several linear functions."""
    if isinstance(formula, Relation):
        raise InputError(phrase("models.not-a-function"), place)
    for piece in pieces_of(formula) if machine else (formula,):
        require_linear(piece, values, place, boundary=not machine)


def require_linear(formula: Expr, values: Values, place: str, boundary: bool) -> None:
    """A function whose zeros are to be a ``boundary`` must also depend on a feature."""
    used = sorted(filter(is_feature, names(formula)), key=natural)
    if "x" in used and not names(formula).isdisjoint("yz"):
        raise InputError(phrase("models.x-and-y"), place)
    if not is_affine(formula, used):
        raise InputError(phrase("models.not-linear", formula=plain(formula)), place)
    row = row_of(formula, used)
    for entry in row:
        if not isinstance(entry, Num) or (entry.value and not MIN_MAGNITUDE <= abs(entry.value) <= MAX_MAGNITUDE):
            values.scalar(plain(entry), place)
    if boundary and all(map(vanishes, row[:-1])):
        raise InputError(phrase("models.no-feature", formula=plain(formula)), place)


def read_dimension(used: Mapping[str, str], size: int) -> int:
    """The number of features, given where each name is first ``used`` and the classes' own ``size``, if any.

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


def require_few_pieces(count: int, dimension: int) -> None:
    limit = MAX_PIECES_IN_PLANE if dimension <= 2 else MAX_PIECES
    if count > limit:
        raise InputError(phrase("models.many-pieces", found=count, limit=limit), "class")
