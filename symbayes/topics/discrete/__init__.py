"""Discrete features: tables, Poisson counts and independent binary features."""

from symbayes.models.model import Model
from symbayes.topics import criteria
from symbayes.topics.discrete import binary, counts, tables
from symbayes.topics.observation import POSTERIORS
from symbayes.topics.stage import Stage

_FAMILIES = {"table": tables, "poisson": counts, "bernoulli": binary}


def stages(model: Model) -> list[Stage]:
    """All that follows the priors."""
    family = _FAMILIES[model.classes[0].family]
    observed = [] if model.at is None else [POSTERIORS]
    threshold, risks = criteria.before(model, family.ratio_of), criteria.after(model, family.ratio_of)
    return [family.DENSITIES, *observed, *threshold, *family.RULE, *risks]
