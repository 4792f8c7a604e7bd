"""The formulas of a linear classifier: they must be linear in the features."""

from symbayes.errors import InputError
from symbayes.formula.affine import is_affine, row_of, vanishes
from symbayes.formula.plain import plain
from symbayes.formula.tree import Expr, Num, names, natural
from symbayes.models.values import MAX_MAGNITUDE, MIN_MAGNITUDE, Values, is_feature
from symbayes.wording import phrase


def require_linear(formula: Expr, values: Values, place: str, boundary: bool) -> None:
    """Refuse a formula that is not linear. One whose zeros are to be a ``boundary`` must also depend on a feature."""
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
