"""Which stages a linear classifier or a tree goes through."""

from symbayes.models.model import Model
from symbayes.topics.observation import PRIORS
from symbayes.topics.stage import Stage


def stages(model: Model) -> list[Stage]:
    return [PRIORS]
