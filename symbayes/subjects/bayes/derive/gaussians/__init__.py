"""Normal classes in two or more dimensions.

A linear machine takes its parameters and discriminants from here in one dimension too.
"""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Name, names, size, substitute
from symbayes.subjects.bayes.derive import criteria
from symbayes.subjects.bayes.derive.bounds import BOUNDS
from symbayes.subjects.bayes.derive.gaussians import general
from symbayes.subjects.bayes.derive.gaussians.axes import AXES
from symbayes.subjects.bayes.derive.gaussians.boundaries import BOUNDARIES, LOG_RATIO, SEPARATIONS
from symbayes.subjects.bayes.derive.gaussians.discriminants import DISCRIMINANTS
from symbayes.subjects.bayes.derive.gaussians.errors import ERRORS, ratio_of
from symbayes.subjects.bayes.derive.gaussians.likelihoods import DENSITY, LIKELIHOODS, MARGINAL_POSTERIORS, MARGINALS
from symbayes.subjects.bayes.derive.gaussians.parameters import PARAMETERS
from symbayes.subjects.bayes.derive.learning import LEARNING
from symbayes.subjects.bayes.derive.observation import POSTERIORS, PRIORS, SET_ASIDE
from symbayes.subjects.bayes.model import GeneralModel, Model
from symbayes.subjects.common.derive.adjacency import ADJACENCY, DISTANCES

# A formula of more nodes than this is not repeated in later lines.
LONG = 12


def _keep_distances_named(board: Board) -> None:
    """Where the distance between two means is a long formula in symbols, later lines call it r, as a book does."""
    distances = [name for name in board.steps if name.startswith(("squared_distance_", "mahalanobis_"))]
    shown: dict[str, Expr] = {name: Name(name) for name in distances if names(board[name]) and size(board[name]) > LONG}
    for name, step in list(board.steps.items()):
        if step.formula.names & shown.keys():
            display = substitute(step.formula.tree, board.results | shown)
            board.amend([name], display=Formula(display), hidden=step.hidden or name in shown)
            shown.setdefault(name, display)


def stages(model: Model) -> list[Stage]:
    if isinstance(model, GeneralModel):
        return general.STAGES
    learnt = [LEARNING] if "samples" in model.families else []
    observed = [] if model.at is None else [LIKELIHOODS, POSTERIORS]
    if model.observed:
        observed = [MARGINALS, MARGINAL_POSTERIORS]
    if len(model.classes) == 1:
        return [*learnt, PARAMETERS, DENSITY, *observed[:1], AXES]
    bounds = [BOUNDS] if model.least_error and len(model.classes) == 2 else []
    faces = [] if model.loss and not criteria.by_ratio(model) else [DISTANCES, ADJACENCY]
    threshold, risks = criteria.before(model, ratio_of), criteria.after(model, ratio_of)
    ratio = [LOG_RATIO] if len(model.classes) == 2 else []
    rule = [*threshold, DISCRIMINANTS, BOUNDARIES, *ratio, *faces, ERRORS, *risks]
    aside = [SET_ASIDE] if model.observed else []
    every = [PRIORS, *learnt, PARAMETERS, *observed, SEPARATIONS, *rule, *bounds, *aside]
    return [stage.then(_keep_distances_named) for stage in every] if model.symbols else every
