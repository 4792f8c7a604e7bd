"""Which stages a Bayes model goes through. Only the topic that it needs is imported, to start sooner."""

from symbayes.models.families import CONTINUOUS, DISCRETE
from symbayes.models.model import Model
from symbayes.topics.observation import GIVEN_LIKELIHOODS, POSTERIORS, PRIORS, PRIORS_ALONE
from symbayes.topics.stage import Stage

RULES = ("min-error", "min-risk", "minimax", "neyman-pearson")


def stages(model: Model) -> list[Stage]:
    if model.families == {""}:
        return [PRIORS, PRIORS_ALONE]
    if model.dimension > 1 and model.families <= {"normal", "samples"}:
        from symbayes.topics import gaussians

        return [PRIORS, *gaussians.stages(model)]
    if model.families <= {"samples", *CONTINUOUS}:
        from symbayes.topics import line

        return [PRIORS, *line.stages(model)]
    if model.families <= set(DISCRETE):
        from symbayes.topics import discrete

        return [PRIORS, *discrete.stages(model)]
    return [PRIORS, GIVEN_LIKELIHOODS, POSTERIORS]
