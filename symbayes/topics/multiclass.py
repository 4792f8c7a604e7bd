"""Which stages a linear classifier or a tree goes through."""

from msgspec.structs import replace

from symbayes.checks.agree import Checks, Claims
from symbayes.checks.observation import check_priors
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.topics import bayes
from symbayes.topics.gaussians.discriminants import DISCRIMINANTS
from symbayes.topics.gaussians.parameters import PARAMETERS
from symbayes.topics.line.densities import DENSITIES
from symbayes.topics.machines import adjacency, functions, pictures, regions, schemes
from symbayes.topics.machines.nearest import NEAREST
from symbayes.topics.observation import PRIORS, write_priors
from symbayes.topics.stage import Stage
from symbayes.topics.trees.boxes import BOXES
from symbayes.topics.trees.cascade import CASCADE
from symbayes.topics.trees.clusters import CLUSTERS
from symbayes.topics.trees.errors import COMPARISON, ERRORS
from symbayes.topics.trees.given import SHAPE, has_depths
from symbayes.topics.trees.huffman import HUFFMAN
from symbayes.topics.trees.shape import TREE_PRIORS
from symbayes.topics.trees.walk import WALK
from symbayes.wording import phrase


def stages(model: Model) -> list[Stage]:
    unused = [Stage(_unused_priors, check_priors)] if len({pattern.prior for pattern in model.classes}) > 1 else []
    match model.rule:
        case "one-vs-rest" | "pairwise":
            decision = [] if model.at is None else [schemes.DECISION]
            return [*unused, schemes.REGIONS, *decision, schemes.ADJACENCY]
        case "huffman":
            return [TREE_PRIORS, HUFFMAN]
        case "cluster-tree":
            return [TREE_PRIORS, CLUSTERS]
        case "cascade":
            return [CASCADE]
        case "tree":
            return _given_tree(model)
    if model.families == {"normal"}:
        return _gaussian_machine(model)
    return [*unused, functions.FUNCTIONS, *_machine(model)]


def _machine(model: Model) -> list[Stage]:
    """All that follows the discriminants."""
    decision = [] if model.at is None else [regions.DECISION]
    nearest = [NEAREST] if decision and model.piecewise else []
    drawn = adjacency.ADJACENCY._replace(derive=_adjacency_drawn)
    return [regions.BOUNDARIES, *decision, adjacency.DISTANCES, drawn, *nearest]


def _adjacency_drawn(board: Board, model: Model) -> None:
    adjacency.ADJACENCY.derive(board, model)
    pictures.draw_machine(board, model)


def _given_tree(model: Model) -> list[Stage]:
    walk = [] if model.at is None else [WALK]
    tests = [BOXES, *walk] if model.nodes[0].test else []
    if model.families == {""}:
        return [TREE_PRIORS, SHAPE, *tests] if has_depths(model) else [SHAPE, *tests]
    densities = [_changed(DENSITIES, at=None)] if model.dimension == 1 else []
    return [TREE_PRIORS, SHAPE, *tests, *densities, ERRORS, COMPARISON]


def _unused_priors(board: Board, model: Model) -> None:
    write_priors(board, model)
    board.remark(f"prior_{len(model.classes)}", phrase("machines.priors-unused"))


def _gaussian_machine(model: Model) -> list[Stage]:
    """Normal classes with one covariance: the Bayes rule is a linear machine."""
    key = "cov" if model.dimension > 1 else "variance"
    for n, pattern in enumerate(model.classes, 1):
        if pattern.params[key] != model.classes[0].params[key]:
            raise InputError(phrase("machines.shared-covariance"), f"class[{n}].normal.{key}")
    if model.dimension > 1:
        return [_changed(stage, rule="min-error") for stage in bayes.stages(replace(model, rule="min-error"))]
    opening = [_changed(stage, rule="min-error") for stage in (PRIORS, PARAMETERS, DISCRIMINANTS)]
    return [*opening, *map(_from_claims, _machine(model))]


def _from_claims(stage: Stage) -> Stage:
    """The stage, checked as if the model had given the discriminants that are on the board, and already checked."""

    def check(model: Model, claims: Claims) -> Checks:
        given = tuple(
            replace(pattern, family="discriminant", params={"discriminant": claims[f"g_{i}"]})
            for i, pattern in enumerate(model.classes, 1)
        )
        return stage.check(replace(model, classes=given), claims) if stage.check else ()

    return stage._replace(check=check)


def _changed(stage: Stage, **changes: object) -> Stage:
    """The stage, as it would go for a model with these changes."""
    derive, check, needs = stage
    return Stage(
        lambda board, model: derive(board, replace(model, **changes)),
        check and (lambda model, claims: check(replace(model, **changes), claims)),
        needs,
    )
