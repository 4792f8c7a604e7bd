"""Normal classes in two or more dimensions."""

from symbayes.models.model import Model
from symbayes.topics.gaussians.boundaries import BOUNDARIES, SEPARATIONS
from symbayes.topics.gaussians.discriminants import DISCRIMINANTS
from symbayes.topics.gaussians.parameters import LIKELIHOODS, PARAMETERS
from symbayes.topics.observation import POSTERIORS
from symbayes.topics.stage import Stage


def stages(model: Model) -> list[Stage]:
    """All that follows the priors."""
    observed = [] if model.at is None else [LIKELIHOODS, POSTERIORS]
    return [PARAMETERS, *observed, SEPARATIONS, DISCRIMINANTS, BOUNDARIES]
