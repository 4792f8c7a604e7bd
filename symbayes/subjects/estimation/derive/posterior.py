"""The posterior of one parameter, its mode, its mean, and the density of the next sample."""

from itertools import islice
from math import exp, isfinite
from typing import Any

import sympy

from symbayes.calculus.budget import attempt
from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.exact import from_sympy
from symbayes.formula.latex import latex, name_latex
from symbayes.formula.parse import parse
from symbayes.formula.samples import COUNT
from symbayes.formula.tree import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Expr,
    Integral,
    Mul,
    Name,
    Neg,
    Relation,
    decimal,
    names,
    substitute,
)
from symbayes.subjects.estimation.derive.estimates import POSTERIOR, write_maximum
from symbayes.subjects.estimation.derive.maximum import NoMaximum
from symbayes.subjects.estimation.derive.writing import Writer, described, indexed, within
from symbayes.subjects.estimation.figures import draw_posterior
from symbayes.subjects.estimation.general import conjugate
from symbayes.subjects.estimation.general.candidates import bounds, extreme
from symbayes.subjects.estimation.general.integrals import integral
from symbayes.subjects.estimation.general.sums import SUM, Terms, log_likelihood, shortest
from symbayes.subjects.estimation.likelihood import likelihoods
from symbayes.subjects.estimation.model import Estimation
from symbayes.wording import phrase

# Each mistake takes the second of these estimates for the first.
_CONFUSED = (
    ("prior-ignored", "map", "ml"), ("prior-ignored", "bayes", "ml"),
    ("mode-for-mean", "bayes", "map"), ("mean-for-mode", "map", "bayes"),
)  # fmt: skip


def write_bayes(board: Board, model: Estimation) -> None:
    assert model.with_prior and model.with_prior.prior
    board.section, known = phrase("estimation.posterior"), len(board.steps)
    writer = _PosteriorWriter(board, model)
    if found := conjugate.recognise(writer.function):
        writer.write_conjugate(*found)
    else:
        writer.write_quotient()
    first, name = next(islice(board.steps.values(), known, None)), writer.name
    board.amend([first.name], reason=phrase("estimation.prior", then=first.reason, **described(model.with_prior.prior)))
    if "posterior" in board and model.samples and not model.symbols:
        draw_posterior(board, writer.posterior)
    if board.wants("log_posterior", "posterior_score", "map_", "bayes_"):
        writer.write_mode()
    if "posterior" in board and not isfinite(writer.posterior.mean):
        board.remark("posterior", phrase("estimation.no-mean"))
    elif "posterior" in board:
        writer.write_mean()
        if board.wants("predictive"):
            writer.write_predictive(model)
    for code, *stems in _CONFUSED:
        wrong, source = (f"{stem}_{name}" for stem in stems)
        if wrong in board and source in board and board[wrong] != board[source]:
            board.mistake(f"estimation.{code}", {wrong: source})


class _PosteriorWriter(Writer):
    """``posterior`` is the numerical one, which tells what exists and gives what has no closed form."""

    def __init__(self, board: Board, model: Estimation) -> None:
        assert model.with_prior
        super().__init__(board, model.with_prior, model.samples)
        (self.name,), trials = self.family.parameters, likelihoods(self.family, self.samples)
        self.letter, self.ends = name_latex(self.name), [end.value for end in self.family.ranges[self.name]]
        self.label = rf"p({self.letter} \mid D)"
        self.conjugate: conjugate.Conjugate | None = None
        if not (proper := next((trial.posterior for trial in trials if trial.posterior.is_proper), None)):
            possible = any(isfinite(trial.posterior.mode) for trial in trials)
            raise InputError(phrase("estimation.improper" if possible else "estimation.impossible"), "prior")
        self.posterior = proper

    def write_conjugate(self, family: conjugate.Conjugate, terms: Terms) -> None:
        self.conjugate, normal = family, family.name == "normal"
        formulas = {symbol.name: from_sympy(value) for symbol, value in family.parameters(terms, True).items()}
        for n, (step, formula) in enumerate(formulas.items()):
            details: dict[str, Any] = {"range": "positive" if step in conjugate.POSITIVE else "any"}
            if normal and not self.samples:
                details["result"] = shortest(sympy.factor([*family.parameters(terms).values()][n]))
            reason = None if n else phrase(f"estimation.{family.name}", parameter=self.letter)
            self.add(step, conjugate.LABELS[step], formula, reason=reason, after=("log_likelihood",), **details)
        once = {
            step: substitute(formula, {COUNT: ONE}) for step, formula in formulas.items() if COUNT in names(formula)
        }
        self.mistake("counted-once", once)
        exponents = family.steps[: {"beta": 2, "gamma": 1}.get(family.name, 0)]
        self.mistake("exponent", {step: parse(f"{step} - 1") for step in exponents})
        density = substitute(family.formula, {"t": Name(self.name)})
        self.add("posterior", self.label, density, form="kept" if normal else "simple", boxed=True)

    def write_quotient(self) -> None:
        """Write Bayes' rule as it stands: the factors that hold the parameter, over their integral."""
        board, name, terms = self.board, self.name, self.function.terms
        for way, side, pick, word in ((-1, "low", "max", "min"), (1, "high", "min", "max")):
            if "edge" in (found := bounds(self.function, name, way)).values():
                reason = phrase("estimation.posterior-edge", parameter=self.letter)
                self.add(f"posterior_{side}", indexed(name, word, ""), extreme(pick, found), reason=reason)
                self.ends[way > 0] = Name(f"posterior_{side}")
        if terms and not any(function.has(SUM) for function in terms):
            product = from_sympy(conjugate.exponential(sum(f * weight for f, weight in terms.items())))
        else:
            assert self.family.prior
            each = substitute(self.family.density.formula, {"x": Name("x_k")})
            product = Mul((self.family.prior.formula, Call("prod", (each,))))
        reason = phrase("estimation.proportional", parameter=self.letter)
        self.add("posterior_kernel", f"q({self.letter})", product, reason=reason, after=("log_likelihood",))
        kernel, posterior = board["posterior_kernel"], self.posterior
        size = posterior.log_evidence - posterior.likelihood.dropped(kernel, {name: posterior.typical})
        value = _decimal(exp(size)) if abs(size) < 700 else Call("exp", (decimal(size),))
        self._write_integral("normaliser", "Z", Name("posterior_kernel"), self._integral(kernel), value)
        if "normaliser" not in board:
            board.amend(["posterior_kernel"], boxed=True, remark=phrase("estimation.no-integral"))
            return
        where = latex(within(name, board.work(self.ends[0]), board.work(self.ends[1])))
        remark = None if self.ends == [Neg(INF), INF] else phrase("estimation.zero-elsewhere", where=where)
        self.add("posterior", self.label, parse("posterior_kernel/normaliser"), boxed=True, remark=remark)

    def _integral(self, body: Expr, low: Expr | None = None) -> Expr | None:
        """Return the closed form of an integral over the posterior's support, divided by Z once that is written."""
        board, (start, end) = self.board, (self.board.work(end, "kept") for end in self.ends)
        if "normaliser" in board.numerical:
            return None
        return integral(self.function, body, low or start, end, board.results.get("normaliser", ONE))

    def _write_integral(
        self, step: str, label: str, body: Expr, exact: Expr | None, value: Expr, **details: Any
    ) -> None:
        """Write an integral in closed form, or else as its numerical ``value``, or else not at all."""
        if not exact:
            details = {"reason": phrase("estimation.by-quadrature"), "numerical": True} | details
        if exact or (self.samples and not self.family.symbols):
            self.add(step, label, Integral(body, self.name, *self.ends), result=exact or value, **details)

    def write_mode(self) -> None:
        board, letter = self.board, self.letter
        board.section, formula = phrase("estimation.map"), Add((Name("log_likelihood"), from_sympy(self.function.once)))
        reason, definition = phrase("estimation.log-posterior"), rf"\ell({letter}) + \ln p({letter})"
        self.add("log_posterior", f"h({letter})", formula, definition=definition, reason=reason)
        try:
            estimates = write_maximum(self, POSTERIOR, "MAP")
        except NoMaximum:
            board.amend(["log_posterior"], boxed=True, remark=phrase("estimation.no-mode"))
            return
        if self.conjugate and estimates and estimates[0].place == "root":
            board.route(f"map_{self.name}", self.conjugate.mode)

    def write_mean(self) -> None:
        board, name, letter = self.board, self.name, self.letter
        board.section, step, label = phrase("estimation.mean"), f"bayes_{name}", indexed(name, "B")
        details: dict[str, Any] = {"boxed": True, "reason": phrase("estimation.squared-loss"), "after": ("posterior",)}
        if not self.conjugate:
            exact, value = self._integral(Mul((Name(name), board["posterior_kernel"]))), _decimal(self.posterior.mean)
            self._write_integral(step, label, Mul((Name(name), Name("posterior"))), exact, value, **details)
            return
        mean, variance = self.conjugate.moments
        self.add(step, label, mean, definition=rf"E[{letter} \mid D]", **details)
        if conjugate.VARIANCE not in board and isfinite(self.posterior.variance):
            self.add(conjugate.VARIANCE, rf"\operatorname{{Var}}[{letter} \mid D]", variance, range="positive")

    def write_predictive(self, model: Estimation) -> None:
        board, name, letter, density = self.board, self.name, self.letter, self.family.density
        if self.conjugate:
            formula = attempt(conjugate.predictive, log_likelihood(model.family), self.conjugate)
        else:
            formula = self._predictive_at_edge()
        if not formula:
            return
        board.section, p = phrase("estimation.prediction"), "P" if density.discrete else "p"
        self.add(
            "predictive",
            rf"{p}(x \mid D)",
            formula,
            form="kept" if conjugate.MEAN in board else "simple",
            definition=rf"\int {p}(x \mid {letter})\, {self.label}\, d{letter}",
            reason=phrase("estimation.predictive"),
            after=("posterior",),
            boxed=True,
        )
        if f"bayes_{name}" in board and not (density.discrete and isinstance(formula, Call)):
            self.mistake("plug-in", {"predictive": substitute(density.formula, {name: Name(f"bayes_{name}")})})

    def _predictive_at_edge(self) -> Expr | None:
        """Where the parameter is the upper end of the support, only its values above x count."""
        board, density, x = self.board, self.family.density, Name("x")
        if density.high != Name(self.name) or self.name in names(density.low) or density.discrete:
            return None
        found = self._integral(Mul((density.formula, board["posterior_kernel"])), Name("~start"))
        found = found and substitute(found, {"~start": Call("max", (x, board["posterior_low"]))})
        high = board.work(self.ends[1], "kept")
        return Call("cases", (Relation((x, high), ("<=",)), found, ZERO)) if found and high != INF else found


def _decimal(value: float) -> Expr:
    return decimal(float(f"{value:.10g}"))
