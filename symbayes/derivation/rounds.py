"""An algorithm that repeats some steps.

Each round's steps are formulas over the round before, so an answer to one round follows through into the next, and so
does a mistake.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table, result_of
from symbayes.errors import InputError
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Name, substitute
from symbayes.wording import Phrase, phrase


class Rounds:
    """The rounds of an algorithm. Iterating gives their numbers from 1, until the caller breaks off.

    A quantity ``weights`` is the step ``weights_round_2`` in the second round. In a formula, its bare name stands for
    its latest value. ``start`` names the steps that hold the values before the first round.
    """

    def __init__(self, board: Board, start: Mapping[str, str], limit: int, shown: int = 1) -> None:
        """Only the first ``shown`` rounds are written out in the solution. The others are in the table."""
        self.board, self.limit, self.shown = board, limit, shown
        self.latest = dict(start)
        self.count = 0
        self.mistakes: dict[str, dict[str, Expr]] = {}

    def __iter__(self) -> Iterator[int]:
        while self.count < self.limit:
            self.count += 1
            yield self.count
        raise InputError(phrase("common.many-rounds", limit=self.limit))

    def __getitem__(self, quantity: str) -> Expr:
        return self.board[self.latest[quantity]]

    def over_steps(self, formula: str | Expr) -> Expr:
        tree = Formula(formula)
        return substitute(tree.tree, {name: Name(self.latest[name]) for name in tree.names if name in self.latest})

    def add(
        self,
        quantity: str,
        label: str,
        formula: str | Expr,
        routes: Sequence[str | Expr] = (),
        mistakes: Mapping[str, str | Expr] | None = None,
        written: str | Expr | None = None,
        **details: Any,
    ) -> Expr:
        """Write this round's step, as `Board.add` does.

        ``mistakes`` gives, by wording code, what a student who errs in every round writes here.
        """
        name = in_round(quantity, self.count)
        for code, wrong in (mistakes or {}).items():
            self.mistakes.setdefault(code, {})[name] = self.over_steps(wrong)
        details.setdefault("hidden", self.count > self.shown)
        details["written"] = written and (RESULT if written == RESULT else self.over_steps(written))
        self.board.add(name, label, self.over_steps(formula), routes=[*map(self.over_steps, routes)], **details)
        self.latest[quantity] = name
        return self.board[name]

    def table(self, caption: Phrase, columns: Mapping[str, str | Phrase]) -> Table:
        """Return a row for each round, and a column for each quantity under its heading."""
        steps = [[in_round(quantity, k) for quantity in columns] for k in range(1, self.count + 1)]
        rows = [
            (str(k), *(result_of(name) if name in self.board else "" for name in row)) for k, row in enumerate(steps, 1)
        ]
        return Table(caption, (phrase("common.round"), *columns.values()), tuple(rows), before=True)

    def finish(self, labels: Mapping[str, str], reason: Phrase | None = None, table: Table | None = None) -> None:
        """Write the last value of each of these quantities under its bare name, as an answer."""
        for quantity, label in labels.items():
            last = self.board.steps[self.latest[quantity]]
            details: dict[str, Any] = {"kind": last.kind, "range": last.range, "tied": last.tied, "boxed": True}
            self.board.add(
                quantity, label, Name(last.name), result=last.result.tree, reason=reason, table=table, **details
            )
            reason = table = None
        for code, formulas in self.mistakes.items():
            self.board.mistake(code, formulas)


def in_round(quantity: str, count: int) -> str:
    return f"{quantity}_round_{count}"
