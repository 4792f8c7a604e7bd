"""Some steps of a derivation, with the check that covers them."""

from collections.abc import Callable
from typing import Any, NamedTuple

from symbayes.derivation.board import Board
from symbayes.derivation.checking import Checker


class Stage(NamedTuple):
    """A function that writes some steps, and their check. Both are given the subject's own model."""

    derive: Callable[[Board, Any], None]
    check: Checker | None = None  # None where a later stage's check covers these steps
    needs: tuple[str, ...] = ()  # later steps that the check rests on

    def then(self, amend: Callable[[Board], None]) -> "Stage":
        """Return the stage, followed by some changes to how its steps are shown."""

        def derive(board: Board, model: Any) -> None:
            self.derive(board, model)
            amend(board)

        return self._replace(derive=derive)

    def seeing(self, view: Callable[[Any], Any]) -> "Stage":
        """Return the stage, run on another model that ``view`` makes from the one in hand."""
        derive, check, needs = self
        return Stage(
            lambda board, model: derive(board, view(model)),
            check and (lambda model, claims: check(view(model), claims)),
            needs,
        )
