"""Discrete features: tables, Poisson counts, and independent binary or categorical features."""

from symbayes.derivation.stage import Stage
from symbayes.subjects.bayes.derive import criteria
from symbayes.subjects.bayes.derive.discrete import binary, counts, naive, tables
from symbayes.subjects.bayes.derive.observation import POSTERIORS, SET_ASIDE
from symbayes.subjects.bayes.model import Model

_FAMILIES = {"table": tables, "tables": naive, "poisson": counts, "bernoulli": binary}


def stages(model: Model) -> list[Stage]:
    """Return the stages that follow the priors."""
    family = _FAMILIES[model.classes[0].family]
    observed = [POSTERIORS] if model.is_observed else []
    threshold, risks = criteria.before(model, family.ratio_of), criteria.after(model, family.ratio_of)
    aside = [SET_ASIDE] if model.is_observed and model.at is None else []
    return [family.DENSITIES, *observed, *threshold, *family.RULE, *risks, *aside]
