"""Writing a formula over x_1 … x_n as a step. Where the samples are given, each sum in it becomes a step too."""

from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.formula.latex import latex, name_latex
from symbayes.formula.samples import COUNT, is_over_samples, written_out
from symbayes.formula.stored import Formula
from symbayes.formula.tree import INF, Expr, Matrix, Name, Neg, Relation, names, rebuild, substitute, walk
from symbayes.models.densities import between
from symbayes.models.values import plus_first
from symbayes.subjects.common.samples import SHOWN_SAMPLES
from symbayes.subjects.estimation.distribution import Distribution
from symbayes.subjects.estimation.family import Family
from symbayes.subjects.estimation.general.sums import log_likelihood
from symbayes.wording import phrase


def indexed(parameter: str, index: str = "", accent: str = r"\hat") -> str:
    """Return the LaTeX of a parameter under an accent, with a word added to its subscript."""
    letter, _, own = name_latex(parameter).partition("_")
    indices = ",".join(filter(None, (own.strip("{}"), index and rf"\mathrm{{{index}}}")))
    return f"{accent}{{{letter}}}" + (f"_{{{indices}}}" if indices else "")


def within(name: str, low: Expr, high: Expr, sign: str = "<=") -> Expr:
    return substitute(between(low, high, "<" if (low, high) == (Neg(INF), INF) else sign), {"x": Name(name)})


def described(own: Distribution) -> dict[str, str]:
    """Return the LaTeX of a distribution's formula, and of where it holds."""
    return {"formula": latex(plus_first(own.formula)), "where": latex(within(own.variable, own.low, own.high))}


class Writer:
    """Writes the steps of one family, for these samples or, if there are none, for any."""

    def __init__(self, board: Board, family: Family, samples: Matrix | None) -> None:
        self.board, self.family, self.samples, self.function = board, family, samples, log_likelihood(family)

    def add(self, name: str, label: str, general: Expr, **details: Any) -> None:
        """The formula may hold n, sums over the samples, the parameters and earlier steps."""
        board, formula = self.board, self.over_steps(general, adding=True)
        form = details.pop("form", "factored" if board.symbols else "simple")
        if self.samples and any(map(self._varies, walk(general))):
            # A sum that holds a parameter is printed in general, and then worked out.
            shown = " = ".join(filter(None, (details.get("definition"), self._latex(general))))
            details |= {"definition": shown, "written": RESULT, "result": board.work(self._collected(general))}
        elif (form == "kept" and not self.samples) or (
            formula == general and board.steps.keys().isdisjoint(names(formula))
        ):
            details.setdefault("result", substitute(formula, board.results))
        free = names(
            board.add(name, label, formula, "factored" if board.rests_on_decimal(Formula(formula)) else form, **details)
        )
        board.amend([name], kind="statistic" if "x_k" in free else "expression" if free else "number")

    def mistake(self, code: str, formulas: dict[str, Expr]) -> None:
        if formulas:
            self.board.mistake(f"estimation.{code}", {name: self.over_steps(tree) for name, tree in formulas.items()})

    def over_steps(self, formula: Expr, adding: bool = False) -> Expr:
        """With given samples, return the formula over the steps that hold them, their count and their sums."""
        if not self.samples:
            return formula
        if not is_over_samples(formula):
            return (
                Name("count")
                if formula == Name(COUNT)
                else rebuild(formula, lambda part: self.over_steps(part, adding))
            )
        label, board = self._latex(formula), self.board
        known = {step.label: name for name, step in board.steps.items() if name.startswith("statistic_")}
        if label in known:
            return Name(known[label])
        terms = written_out(formula, {"x_k": [Name(f"sample_{k + 1}") for k in range(len(self.samples.rows))]})
        if not adding or self._varies(formula):
            return terms
        # A sum that counts the samples which meet a condition is not written out either.
        short = len(self.samples.rows) <= SHOWN_SAMPLES and not any(
            isinstance(node, Relation) for node in walk(formula)
        )
        name, written = f"statistic_{len(known) + 1}", substitute(terms, board.results) if short else RESULT
        reason = None if known else phrase("estimation.statistics")
        board.add(name, label, terms, written=written, reason=reason, after=tuple(sorted(names(terms))))
        return Name(name)

    def _varies(self, node: Expr) -> bool:
        return is_over_samples(node) and not names(node).isdisjoint(self.family.parameters)

    def _collected(self, formula: Expr) -> Expr:
        if self._varies(formula):
            return self.board.work(self.over_steps(formula), "collected")
        whole = is_over_samples(formula) or formula == Name(COUNT)
        return self.over_steps(formula) if whole else rebuild(formula, self._collected)

    def _latex(self, formula: Expr) -> str:
        return latex(formula, {name: self.board.steps[name].label for name in names(formula) if name in self.board})
