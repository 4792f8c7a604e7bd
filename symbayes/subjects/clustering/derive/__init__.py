"""The steps of each kind of clustering."""

from symbayes.derivation.stage import Stage
from symbayes.subjects.clustering.check import check_hierarchy, check_means
from symbayes.subjects.clustering.derive.hierarchical import merge
from symbayes.subjects.clustering.derive.kmeans import iterate
from symbayes.subjects.clustering.model import Hierarchy, KMeans


def stages(model: KMeans | Hierarchy) -> list[Stage]:
    return [Stage(iterate, check_means) if isinstance(model, KMeans) else Stage(merge, check_hierarchy)]
