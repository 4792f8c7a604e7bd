"""Normal classes in two or more dimensions.

A linear machine takes its parameters and discriminants from here in one dimension too.
"""

from symbayes.models.model import Model
from symbayes.topics import criteria
from symbayes.topics.bounds import BOUNDS
from symbayes.topics.gaussians.boundaries import BOUNDARIES, SEPARATIONS
from symbayes.topics.gaussians.discriminants import DISCRIMINANTS
from symbayes.topics.gaussians.errors import ERRORS, ratio_of
from symbayes.topics.gaussians.parameters import LIKELIHOODS, PARAMETERS, case
from symbayes.topics.learning import LEARNING
from symbayes.topics.machines.adjacency import ADJACENCY, DISTANCES
from symbayes.topics.observation import POSTERIORS
from symbayes.topics.stage import Stage


def _if_linear(stage: Stage) -> Stage:
    """The stage would find out for itself, but only by expanding every quadratic."""
    return stage._replace(
        derive=lambda board, model: None if case(board) == "arbitrary" else stage.derive(board, model)
    )


def stages(model: Model) -> list[Stage]:
    """All that follows the priors."""
    learnt = [LEARNING] if "samples" in model.families else []
    observed = [] if model.at is None else [LIKELIHOODS, POSTERIORS]
    bounds = [BOUNDS] if model.rule == "min-error" and len(model.classes) == 2 else []
    faces = [] if model.loss and not criteria.by_ratio(model) else [_if_linear(DISTANCES), _if_linear(ADJACENCY)]
    threshold, risks = criteria.before(model, ratio_of), criteria.after(model, ratio_of)
    rule = [*threshold, DISCRIMINANTS, BOUNDARIES, *faces, ERRORS, *risks]
    return [*learnt, PARAMETERS, *observed, SEPARATIONS, *rule, *bounds]
