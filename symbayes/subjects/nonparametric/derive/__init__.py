"""The stages of the two rules."""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.subjects.common.samples import write_class_samples
from symbayes.subjects.nonparametric import check
from symbayes.subjects.nonparametric.derive import neighbours, parzen
from symbayes.subjects.nonparametric.model import Neighbours, Parzen
from symbayes.wording import phrase


def stages(model: Parzen | Neighbours) -> list[Stage]:
    if isinstance(model, Parzen):
        return [Stage(_samples), Stage(parzen.derive, check.parzen)]
    return [Stage(_samples), Stage(neighbours.derive, check.neighbours), Stage(neighbours.boundary, check.boundary)]


def _samples(board: Board, model: Parzen | Neighbours) -> None:
    board.section = phrase("nonparametric.samples")
    write_class_samples(board, model.classes, "nonparametric.of-class" if len(model.classes) > 1 else None)
