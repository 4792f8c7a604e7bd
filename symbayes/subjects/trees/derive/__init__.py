"""Which stages a classification tree or a cascade goes through."""

from msgspec.structs import replace

from symbayes.derivation.stage import Stage
from symbayes.subjects.bayes.derive.line.densities import DENSITIES
from symbayes.subjects.bayes.model import for_least_error
from symbayes.subjects.trees.derive.boxes import BOXES
from symbayes.subjects.trees.derive.cascade import CASCADE
from symbayes.subjects.trees.derive.clusters import CLUSTERS
from symbayes.subjects.trees.derive.errors import COMPARISON, ERRORS
from symbayes.subjects.trees.derive.given import SHAPE, has_depths
from symbayes.subjects.trees.derive.huffman import HUFFMAN
from symbayes.subjects.trees.derive.path import PATH
from symbayes.subjects.trees.derive.shape import TREE_PRIORS
from symbayes.subjects.trees.records import Model


def stages(model: Model) -> list[Stage]:
    designs = {"huffman": [TREE_PRIORS, HUFFMAN], "cluster-tree": [TREE_PRIORS, CLUSTERS], "cascade": [CASCADE]}
    return designs.get(model.rule) or _given_tree(model)


def _given_tree(model: Model) -> list[Stage]:
    path = [] if model.at is None else [PATH]
    tests = [BOXES, *path] if model.nodes[0].test else []
    if model.families == {""}:
        return [TREE_PRIORS, SHAPE, *tests] if has_depths(model) else [SHAPE, *tests]
    densities = [DENSITIES.seeing(lambda tree: replace(for_least_error(tree), at=None))] if model.dimension == 1 else []
    return [TREE_PRIORS, SHAPE, *tests, *densities, ERRORS, COMPARISON]
