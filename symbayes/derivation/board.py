"""The blackboard on which a subject writes. Each step is worked out as it is added, so the subject can branch on it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from msgspec.structs import replace

from symbayes.calculus.tidy import Form, tidy
from symbayes.derivation.figures import Figure
from symbayes.derivation.steps import Check, Mistake, Step
from symbayes.errors import InputError
from symbayes.formula.matrix_symbols import matrix_symbols
from symbayes.formula.numeric import decimals
from symbayes.formula.stored import Formula
from symbayes.formula.tree import Expr, Matrix, substitute
from symbayes.wording import Phrase, phrase

RESULT = "result"


class Board:
    def __init__(self, features: Sequence[str], positive: Iterable[str], symbols: Collection[str] = ()) -> None:
        self.symbols = symbols
        self.features = tuple(features)
        self.positive = set(positive)
        self.wanted: Collection[str] = ()  # the steps that were asked for; all of them, if it is empty
        self.section = Phrase()
        self.steps: dict[str, Step] = {}
        self.results: dict[str, Expr] = {}
        self.numerical: set[str] = set()
        self.assumptions: list[Formula] = []
        self.example: dict[str, Expr] = {}  # numbers for the symbols that meet the assumptions, if a subject has them
        self.mistakes: list[Mistake] = []
        self.figures: list[Figure] = []
        self._said: set[str] = set()

    def __getitem__(self, name: str) -> Expr:
        return self.results[name]

    def __contains__(self, name: str) -> bool:
        return name in self.results

    def wants(self, *beginnings: str) -> bool:
        """Return whether a step whose name begins so was asked for.

        Steps that no other rests on may be left out if not.
        """
        return not self.wanted or any(name.startswith(beginnings) for name in self.wanted)

    def work(self, formula: str | Expr, form: Form = "simple") -> Expr:
        """Return the exact value of a formula over the steps so far."""
        filled = substitute(Formula(formula).tree, self.results)
        return filled if self.symbols and matrix_symbols(filled) else tidy(filled, form, self.features, self.positive)

    def add(
        self,
        name: str,
        label: str,
        formula: str | Expr,
        form: Form = "simple",
        result: Expr | None = None,
        routes: Sequence[str | Expr] = (),
        written: str | Expr | None = None,
        **details: Any,
    ) -> Expr:
        """Write a step and return its result. ``details`` are fields of Step; a matrix needs no ``kind``.

        ``result`` is for a value that the subject has in a better form, or found faster; it must equal the formula's.
        ``written`` is printed in place of the formula. With ``RESULT`` no working is printed at all.
        """
        if name in self.symbols:
            raise InputError(phrase("models.symbol-is-step", name=name))
        if name in self.steps:
            raise KeyError(f"the step {name} is written twice")
        stored = Formula(formula)
        if self.rests_on_decimal(stored):
            details.setdefault("numerical", details.get("kind") != "class")
        if result is None and form == "factored" and details.get("numerical"):
            result = decimals(self.work(stored.tree, "kept"))  # What rests on a decimal has no factors to show.
        self.results[name] = self.work(stored.tree, form) if result is None else result
        if isinstance(matrix := self.results[name], Matrix):
            details.setdefault("kind", "vector" if matrix.shape[1] == 1 else "matrix")
        self.steps[name] = Step(
            name,
            label,
            stored,
            Formula(self.results[name]),
            self.section,
            routes=tuple(map(Formula, routes)),
            written=None if written is None else Formula(self.results[name] if written == RESULT else written),
            **details,
        )
        if self.steps[name].numerical:
            self.numerical.add(name)
        return self.results[name]

    def once(self, code: str, /, **args: Any) -> Phrase | None:
        """Return a reason the first time that it is asked for, so that it stands before the first of like steps."""
        if code in self._said:
            return None
        self._said.add(code)
        return phrase(code, **args)

    def rests_on_decimal(self, formula: Formula) -> bool:
        return bool(self.numerical) and not self.numerical.isdisjoint(formula.names)

    def exact_unless(self, long: bool, formula: Expr, value: Expr) -> dict[str, Any]:
        """Return the details for ``add`` that turn a formula's value to decimals if it is ``long``, or rests on one."""
        numerical = long or self.rests_on_decimal(Formula(formula))
        return {"result": decimals(value) if numerical else value, "numerical": numerical}

    def given(self, name: str, label: str, value: Expr, **details: Any) -> Expr:
        return self.add(name, label, value, result=value, **details)

    def copy(self, step: Step) -> None:
        """Take over a step from another derivation, with its check."""
        if step.name in self.steps or step.name in self.symbols:
            raise InputError(phrase("models.step-twice", name=step.name))
        self.steps[step.name], self.results[step.name] = step, step.result.tree
        if step.numerical:
            self.numerical.add(step.name)

    def route(self, name: str, formula: str | Expr) -> None:
        """Add another way to an earlier step, such as the decision from the side of H_12."""
        self.steps[name] = replace(self.steps[name], routes=(*self.steps[name].routes, Formula(formula)))

    def remark(self, name: str, remark: Phrase) -> None:
        self.steps[name] = replace(self.steps[name], remark=remark)

    def amend(self, names: Iterable[str], **details: Any) -> None:
        """Change fields of the earlier steps that have these names, where there are any."""
        for name in filter(self.__contains__, names):
            self.steps[name] = replace(self.steps[name], **details)

    def mistake(self, code: str, formulas: Mapping[str, str | Expr]) -> None:
        """Record a known mistake.

        ``code`` is the hint's wording code; what follows its dot is the mistake's stable name.
        """
        swaps = {name: Formula(formula) for name, formula in formulas.items()}
        self.mistakes.append(Mistake(code.partition(".")[2], Phrase(code), swaps))

    def assume(self, condition: str | Expr) -> None:
        if (stored := Formula(condition)) not in self.assumptions:
            self.assumptions.append(stored)

    def confirm(self, name: str, check: Check) -> None:
        """Record a step's check. Of several, the worst stands."""
        earlier = self.steps[name].check
        if earlier is None or (not check.passed, check.gap) > (not earlier.passed, earlier.gap):
            self.steps[name] = replace(self.steps[name], check=check)
