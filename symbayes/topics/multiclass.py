"""Which stages a linear classifier or a tree goes through."""

from msgspec.structs import replace

from symbayes.checks.observation import check_priors
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.models.model import Model
from symbayes.topics import bayes, faces
from symbayes.topics.machines import functions, pictures, regions, schemes
from symbayes.topics.observation import PRIORS
from symbayes.topics.stage import Stage
from symbayes.topics.trees.boxes import BOXES
from symbayes.topics.trees.cascade import CASCADE
from symbayes.topics.trees.clusters import CLUSTERS
from symbayes.topics.trees.given import SHAPE, has_depths
from symbayes.topics.trees.huffman import HUFFMAN
from symbayes.topics.trees.shape import TREE_PRIORS
from symbayes.topics.trees.walk import WALK
from symbayes.wording import phrase


def stages(model: Model) -> list[Stage]:
    observed = model.at is not None
    unused = [Stage(_unused_priors, check_priors)] * (len({pattern.prior for pattern in model.classes}) > 1)
    match model.rule:
        case "one-vs-rest" | "pairwise":
            return [*unused, schemes.REGIONS, *[schemes.DECISION] * observed, schemes.ADJACENCY]
        case "huffman":
            return [TREE_PRIORS, HUFFMAN]
        case "cluster-tree":
            return [TREE_PRIORS, CLUSTERS]
        case "cascade":
            return [CASCADE]
        case "tree":
            opening = [TREE_PRIORS] if has_depths(model) or model.families != {""} else []
            tests = [BOXES, *[WALK] * observed] if model.nodes[0].test else []
            return [*opening, SHAPE, *tests]
    if model.families == {"normal"}:
        return _gaussian_machine(model)
    opening = [*unused, functions.FUNCTIONS, regions.BOUNDARIES, *[regions.DECISION] * observed]
    return [*opening, faces.DISTANCES, faces.ADJACENCY, pictures.PICTURE]


def _unused_priors(board: Board, model: Model) -> None:
    PRIORS.derive(board, model)
    board.mistakes.clear()
    board.remark(f"prior_{len(model.classes)}", phrase("machines.priors-unused"))


def _gaussian_machine(model: Model) -> list[Stage]:
    """Normal classes with one covariance: the Bayes rule is a linear machine."""
    key = "cov" if model.dimension > 1 else "variance"
    for n, pattern in enumerate(model.classes, 1):
        if pattern.params[key] != model.classes[0].params[key]:
            raise InputError(phrase("machines.shared-covariance"), f"class[{n}].normal.{key}")
    return [_as_bayes(stage) for stage in bayes.stages(replace(model, rule="min-error"))]


def _as_bayes(stage: Stage) -> Stage:
    derive, check = stage
    return Stage(
        lambda board, model: derive(board, replace(model, rule="min-error")),
        check and (lambda model, claims: check(replace(model, rule="min-error"), claims)),
    )
