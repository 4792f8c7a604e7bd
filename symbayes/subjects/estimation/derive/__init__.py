"""From a density and its samples to the estimates of its parameters."""

from symbayes.derivation.stage import Stage
from symbayes.subjects.estimation import check
from symbayes.subjects.estimation.derive.bias import write_bias
from symbayes.subjects.estimation.derive.likelihood import write_general, write_likelihood
from symbayes.subjects.estimation.derive.posterior import write_bayes
from symbayes.subjects.estimation.model import Estimation


def stages(model: Estimation) -> list[Stage]:
    bayes = [Stage(write_bayes, check.bayes)] if model.with_prior else []
    general = [Stage(write_general, check.general)] if model.samples else []
    return [Stage(write_likelihood, check.likelihood), *bayes, *general, Stage(write_bias, check.bias)]
