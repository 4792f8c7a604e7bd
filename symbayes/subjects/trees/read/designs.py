"""The keys of the two designs that start from more than priors: clustering the classes, and a cascade."""

from collections.abc import Sequence
from itertools import combinations

from symbayes.errors import InputError
from symbayes.formula.arithmetic import is_number
from symbayes.formula.plain import plain
from symbayes.formula.tree import ONE, ZERO, Expr, Matrix, number
from symbayes.models.keys import Value
from symbayes.models.model import Pattern
from symbayes.models.values import Values
from symbayes.subjects.trees.records import CascadeKeys, ClusterKeys, StageKeys, Tier
from symbayes.wording import phrase

MAX_TIERS = 32
# Pairs of classes times the square of the dimension, where each pair needs an inverse.
MAX_INVERSE_WORK = 200_000


def read_distances(keys: ClusterKeys, classes: Sequence[Pattern], dimension: int, values: Values) -> Matrix | None:
    """Read the table of distances between the classes. Return None where they are to be worked out."""
    count, family = len(classes), classes[0].family
    if keys.linkage == "centroid" and (keys.distances or keys.distance not in (None, "euclidean")):
        raise InputError(phrase("models.centroid-euclidean"), "linkage")
    if keys.distances is None:
        if not family:
            raise InputError(phrase("models.distances-needed"), "class[1]")
        if keys.distance in ("mahalanobis", "bhattacharyya"):
            if family == "prototypes":
                raise InputError(phrase("models.distance-needs-spread", distance=keys.distance), "distance")
            if count * (count - 1) // 2 * dimension**2 > MAX_INVERSE_WORK:
                raise InputError(phrase("models.many-inverses", limit=MAX_INVERSE_WORK), "distance")
        return None
    if family or keys.distance:
        raise InputError(phrase("models.distances-alone"), "distances")
    if len(keys.distances) != count or any(len(row) != count for row in keys.distances):
        raise InputError(phrase("models.distances-size", count=count), "distances")
    table = values.rows(keys.distances, "distances")
    for i in range(count):
        values.require(table.rows[i][i], "=", ZERO, phrase("models.distances-diagonal"), f"distances[{i + 1}][{i + 1}]")
    for i, j in combinations(range(count), 2):
        entry, place = table.rows[i][j], f"distances[{i + 1}][{j + 1}]"
        values.require(entry, ">=", ZERO, phrase("models.negative", value=plain(entry)), place)
        values.require(entry, "=", table.rows[j][i], phrase("models.distances-mirror", i=j + 1, j=i + 1), place)
    return table


def read_cascade(keys: CascadeKeys, values: Values) -> tuple[tuple[Tier, ...], Expr]:
    """Read the stages, and the number of candidates at the start, which defaults to the number of classes, or 1."""
    raws = keys.stage
    if not 2 <= len(raws) <= MAX_TIERS:
        raise InputError(phrase("models.stage-count", limit=MAX_TIERS, found=len(raws)), "stage")
    if keys.candidates is None and not keys.classes and any(raw.keep is not None for raw in raws):
        raise InputError(phrase("models.key-needed", rule="cascade"), "candidates")
    start = number(len(keys.classes) or 1) if keys.candidates is None else values.scalar(keys.candidates, "candidates")
    values.above_zero(start, "candidates")
    tiers, left = [], start
    for n, raw in enumerate(raws, 1):
        tiers.append(_tier(raw, values, f"stage[{n}]", n == len(raws)))
        if keep := tiers[-1].keep:
            values.require(keep, "<=", left, phrase("models.keeps-more", left=plain(left)), f"stage[{n}].keep")
            left = keep
    return tuple(tiers), start


def _tier(raw: StageKeys, values: Values, place: str, last: bool) -> Tier:
    def share(key: str) -> Expr:
        given = getattr(raw, key)
        value = ONE if given is None else values.scalar(given, f"{place}.{key}")
        values.probability(value, f"{place}.{key}")
        return value

    def size(given: Value, key: str) -> Expr:
        return values.positive_scalar(given, f"{place}.{key}")

    for key in ("keep", "passes", "recall"):
        if last and getattr(raw, key) is not None:
            raise InputError(phrase("models.last-stage"), f"{place}.{key}")
    passes = ZERO if last else share("passes")
    if not last and raw.keep is None and raw.passes is None:
        raise InputError(phrase("models.idle-stage"), place)
    if not last and raw.accuracy is not None and raw.passes is None:
        raise InputError(phrase("models.decides-nothing"), f"{place}.accuracy")
    if not last and raw.accuracy is None and not is_number(passes, 1):
        raise InputError(phrase("files.missing-key", key="accuracy"), place)
    keep = None if raw.keep is None else size(raw.keep, "keep")
    return Tier(size(raw.cost, "cost"), keep, passes, share("recall"), share("accuracy"))
