"""How far apart the scales of a model may lie. Past these limits doubles could not check its derivation."""

import numpy as np

from symbayes.errors import InputError
from symbayes.numerics import Floats
from symbayes.subjects.bayes.model import Model
from symbayes.wording import phrase

# In spreads: from a class to the origin, and to the observation or a narrower class.
MAX_OFFSET, MAX_DISTANCE = 1e13, 1e7
# Both of those, for a rule whose threshold is searched for.
MAX_SEARCHED = 1e6
# Of two classes' spreads. Classes of one family on the line have none, unless the threshold is searched for.
MAX_RATIO = 1e6


def _require(code: str, sizes: Floats, limit: float, place: str = "class[{}]") -> None:
    if sizes.max() > limit:
        n = int(sizes.reshape(len(sizes), -1).max(axis=1).argmax()) + 1
        raise InputError(phrase(code, limit=f"{limit:.0e}".replace("+0", "").replace("+", "")), place.format(n))


def require_near(distances: Floats) -> None:
    """Refuse an observation that lies too many spreads from a class."""
    _require("models.far-observation", distances, MAX_DISTANCE, "at")


def require_checkable(model: Model, centres: Floats, spreads: Floats, at: Floats | None) -> None:
    """Refuse scales past the limits.

    ``centres`` and ``spreads`` have a row for each class, a column for each feature.
    """

    searched = model.prior_free
    gaps = abs(centres - centres[:, None]) / np.maximum(spreads, spreads[:, None])
    _require("models.far-from-origin", abs(centres) / spreads, MAX_SEARCHED if searched else MAX_OFFSET)
    _require("models.far-apart", gaps, MAX_SEARCHED if searched else MAX_DISTANCE)
    if searched or model.dimension > 1 or (len(model.families) > 1 and model.families != {"normal", "samples"}):
        _require("models.spreads-differ", spreads / spreads.min(axis=0), MAX_RATIO)
    if at is not None:
        require_near(abs(centres - at) / spreads)
