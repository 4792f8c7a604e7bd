"""Rules that choose the class with the largest weight × likelihood.

For least error the weights are the priors. A test of the likelihood ratio against θ has the weights 1 and θ.
"""

from symbayes.derivation.board import Board
from symbayes.models.model import Model


def weights(board: Board, model: Model) -> list[str]:
    """Each class's weight, as a formula."""
    return ["1", "ratio_threshold"] if "ratio_threshold" in board else [f"prior_{i}" for i in model.numbers]


def plus_log(weight: str) -> str:
    """The end of a discriminant's formula."""
    return "" if weight == "1" else f" + ln({weight})"
