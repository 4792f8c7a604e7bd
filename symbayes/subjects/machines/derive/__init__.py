"""Which stages a linear classifier goes through."""

from msgspec.structs import replace

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checks, Claims
from symbayes.derivation.stage import Stage
from symbayes.errors import InputError
from symbayes.subjects.bayes import derive as bayes
from symbayes.subjects.bayes.check.observation import check_priors
from symbayes.subjects.bayes.derive.gaussians.discriminants import DISCRIMINANTS
from symbayes.subjects.bayes.derive.gaussians.parameters import PARAMETERS
from symbayes.subjects.bayes.derive.observation import PRIORS, write_priors
from symbayes.subjects.bayes.model import for_least_error
from symbayes.subjects.common.derive import adjacency
from symbayes.subjects.machines.derive import figures, functions, regions, schemes
from symbayes.subjects.machines.derive.nearest import NEAREST
from symbayes.subjects.machines.model import Model
from symbayes.wording import phrase


def stages(model: Model) -> list[Stage]:
    unused = [Stage(_unused_priors, check_priors)] if len({pattern.prior for pattern in model.classes}) > 1 else []
    if model.rule in ("one-vs-rest", "pairwise"):
        decision = [] if model.at is None else [schemes.DECISION]
        return [*unused, schemes.REGIONS, *decision, schemes.ADJACENCY]
    if model.families == {"normal"}:
        return _gaussian_machine(model)
    return [*unused, functions.FUNCTIONS, *_machine(model)]


def _machine(model: Model) -> list[Stage]:
    """Return the stages that follow the discriminants."""
    decision = [] if model.at is None else [regions.DECISION]
    nearest = [NEAREST] if decision and model.piecewise else []
    drawn = adjacency.ADJACENCY._replace(derive=_adjacency_drawn)
    return [regions.BOUNDARIES, *decision, adjacency.DISTANCES, drawn, *nearest]


def _adjacency_drawn(board: Board, model: Model) -> None:
    adjacency.ADJACENCY.derive(board, model)
    figures.draw_machine(board, model)


def _unused_priors(board: Board, model: Model) -> None:
    write_priors(board, model)
    board.remark(f"prior_{len(model.classes)}", phrase("machines.priors-unused"))


def _gaussian_machine(model: Model) -> list[Stage]:
    """Return the stages for normal classes with one covariance, whose Bayes rule is a linear machine."""
    key = "cov" if model.dimension > 1 else "variance"
    for n, pattern in enumerate(model.classes, 1):
        if pattern.params[key] != model.classes[0].params[key]:
            raise InputError(phrase("machines.shared-covariance"), f"class[{n}].normal.{key}")
    if model.dimension > 1:
        return [stage.seeing(for_least_error) for stage in bayes.stages(for_least_error(model))]
    opening = [stage.seeing(for_least_error) for stage in (PRIORS, PARAMETERS, DISCRIMINANTS)]
    return [*opening, *map(_from_claims, _machine(model))]


def _from_claims(stage: Stage) -> Stage:
    """Return the stage, checked as if the model had given the discriminants that are on the board."""

    def check(model: Model, claims: Claims) -> Checks:
        given = tuple(
            replace(pattern, family="discriminant", params={"discriminant": claims[f"g_{i}"]})
            for i, pattern in enumerate(model.classes, 1)
        )
        return stage.check(replace(model, classes=given), claims) if stage.check else ()

    return stage._replace(check=check)
