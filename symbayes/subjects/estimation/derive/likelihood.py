"""The log-likelihood and its maximum, for the given samples and for any."""

from contextlib import suppress

from symbayes.derivation.board import Board
from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined
from symbayes.formula.latex import name_latex
from symbayes.formula.plain import plain
from symbayes.formula.samples import COUNT
from symbayes.formula.tree import INF, ZERO, Call, Name, Neg, decimal, number, substitute
from symbayes.subjects.common.samples import write_samples
from symbayes.subjects.estimation.derive.estimates import LIKELIHOOD, write_estimates, write_maximum, write_mistakes
from symbayes.subjects.estimation.derive.maximum import NoMaximum, maximise
from symbayes.subjects.estimation.derive.writing import Writer, described, within
from symbayes.subjects.estimation.family import End
from symbayes.subjects.estimation.figures import draw_likelihood
from symbayes.subjects.estimation.general.candidates import bounds
from symbayes.subjects.estimation.general.sums import log_likelihood
from symbayes.subjects.estimation.likelihood import likelihoods
from symbayes.subjects.estimation.model import Estimation
from symbayes.wording import phrase


def write_likelihood(board: Board, model: Estimation) -> None:
    _assume_ranges(board, model)
    board.section, family = phrase("estimation.likelihood"), model.family
    writer, given = Writer(board, family, model.samples), ", ".join(map(name_latex, family.parameters))
    function, (kind, letter) = writer.function, ("discrete", "P") if family.density.discrete else ("continuous", "p")
    if model.samples:
        write_samples(board, model.samples, phrase("estimation.samples"))
        board.given("count", COUNT, number(len(model.samples.rows)))
    edges = [bound for name in family.in_support for way in (-1, 1) for bound in bounds(function, name, way)]
    try:
        for formula in (function.total, *function.scores.values(), *sorted(edges, key=plain)):
            writer.over_steps(formula, adding=True)
    except Undefined:
        raise InputError(phrase("estimation.no-value"), "samples") from None
    then = phrase("estimation.edges" if family.in_support else "estimation.independent")
    reason = phrase(f"estimation.{kind}", given=given, then=then, **described(family.density))
    definition = rf"\sum_{{k=1}}^{{n}} \ln {letter}(x_k \mid {given})"
    writer.add("log_likelihood", rf"\ell({given})", function.total, definition=definition, reason=reason)
    product = Call("prod", (substitute(family.density.formula, {"x": Name("x_k")}),))
    writer.mistake("no-logarithm", {"log_likelihood": product})
    board.section = phrase("estimation.maximum")
    try:
        estimates = write_maximum(writer, LIKELIHOOD, "ML" if model.with_prior else "")
    except NoMaximum:
        if not model.with_prior:
            raise
        board.remark("log_likelihood", phrase("estimation.only-prior"))
        return
    write_mistakes(writer, estimates, "ml")
    if model.samples and len(family.parameters) == 1 and not (model.symbols or model.with_prior):
        draw_likelihood(board, likelihoods(family, model.samples)[0])


def write_general(board: Board, model: Estimation) -> None:
    """Write the estimators for any n samples, where the model gives some."""
    with suppress(NoMaximum):
        estimates, writer = maximise(model.family, None), Writer(board, model.family, None)
        board.section = phrase("estimation.general")
        after = ("log_likelihood", *(f"score_{name}" for name in writer.function.scores))
        write_estimates(writer, estimates, "estimator", "", after)
        write_mistakes(writer, estimates, "estimator")


def _assume_ranges(board: Board, model: Estimation) -> None:
    """Answers are compared only where the parameters and the samples can be."""
    family = model.with_prior or model.family
    board.positive |= log_likelihood(family).positive
    board.example = {name: decimal(family.examples[0][name]) for name in model.symbols}
    ranges = {name: family.ranges[name] for name in family.parameters}
    if not (family.in_support or model.samples):
        ranges["x_k"] = End(family.density.low, "closed"), End(family.density.high, "closed")
    for name, (low, high) in ranges.items():
        if (low.value, high.value) not in ((Neg(INF), INF), (ZERO, INF) if name in board.positive else None):
            board.assume(within(name, low.value, high.value, "<=" if "closed" in (low.kind, high.kind) else "<"))
