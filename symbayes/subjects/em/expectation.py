"""The E step: each sample is shared among the components by Bayes' rule."""

from typing import Any

from symbayes.derivation.board import RESULT
from symbayes.derivation.rounds import Rounds, in_round
from symbayes.derivation.steps import Table, result_of
from symbayes.formula.tree import Div, Expr, Matrix, Name, vector
from symbayes.subjects.common.notation import filled
from symbayes.subjects.common.samples import SHOWN_SAMPLES, letter
from symbayes.subjects.em.model import Mixture
from symbayes.subjects.em.notation import ON_A_LINE, density, joint, total, write
from symbayes.wording import Phrase, maths, phrase


def _label(i: int, k: int) -> str:
    return rf"\gamma_{{{i}{',' * (i > 9)}{k}}}"


def expect(rounds: Rounds, model: Mixture) -> str:
    """Write the responsibilities. Return the step that shows them all, which later steps are to keep in view."""
    if rounds.count == 1 and model.responsibilities:
        for i, row in enumerate(model.responsibilities.rows, 1):
            for k, share in enumerate(row, 1):
                rounds.add(f"responsibility_{i}_{k}", _label(i, k), share, range="probability", hidden=True)
        _write_lists(rounds, model, ())
        rounds.board.amend([rounds.latest["responsibilities"]], hidden=False, reason=phrase("em.given"))
        return rounds.latest["responsibilities"]
    # The first sample's working is printed, and leads to the table of them all. So it is written last.
    for i in (*model.numbers[1:], 1):
        _share(rounds, model, i)
    last = rounds.latest[f"responsibility_1_{len(model.components)}"]
    rounds.board.amend([last], table=_table(rounds, model))
    _write_lists(rounds, model, (last,))
    return last


def _share(rounds: Rounds, model: Mixture, i: int) -> None:
    x, joints = f"{letter('x', model.size)}_{{{i}}}", [f"joint_{i}_{k}" for k in model.components]
    details: dict[str, Any] = {"hidden": i > 1 or rounds.count > rounds.shown}
    for k, name in enumerate(joints, 1):
        reason = rounds.board.once("em.expect") if i == rounds.count == 1 else None
        more: dict[str, Any] = _in_space(rounds, model, k, x) if i == 1 and model.size > 1 and not model.tosses else {}
        more |= {"mistakes": _slips(rounds, model, i, k), "reason": reason}
        write(rounds, name, rf"\pi_{{{k}}}\, f_{{{k}}}({x})", joint(model, i, k), **more, **details)
    write(rounds, f"evidence_{i}", f"p({x})", total(joints), **details)
    for k, name in enumerate(joints, 1):
        share, slips = Div(Name(name), Name(f"evidence_{i}")), {"em.not-normalized": name}
        if k < len(joints):
            formula: Expr = share
            slips["em.hard"] = f"cases({name} = max({', '.join(joints)}), 1, 0)"
        else:  # The last share is what the others leave, so it follows from a student's own.
            formula = filled("1 - s", s=total(f"responsibility_{i}_{j}" for j in range(1, k)))
        write(
            rounds,
            f"responsibility_{i}_{k}",
            _label(i, k),
            formula,
            share,
            mistakes=slips,
            range="probability",
            **details,
        )


def _in_space(rounds: Rounds, model: Mixture, k: int, x: str) -> dict[str, Any]:
    """The first sample's density is printed with its squared distance and the determinant worked out."""
    definition = rf"\pi_{k}\, \mathcal{{N}}({x};\, \boldsymbol{{\mu}}_{k}, \boldsymbol{{\Sigma}}_{k})"
    if rounds.count > 1:
        return {"definition": definition, "written": RESULT}
    offset, cov = f"(sample_1 - start_mean_{k})", f"start_variance_{k}"
    parts = {"q": f"transpose{offset}*inv({cov})*{offset}", "d": f"det({cov})", "w": f"start_weight_{k}"}
    numbers = {name: rounds.board.work(formula) for name, formula in parts.items()}
    factor = "2*pi*sqrt(d)" if model.size == 2 else f"sqrt((2*pi)^{model.size}*d)"
    return {"definition": definition, "written": filled(f"w/({factor})*exp(-q/2)", **numbers)}


def _slips(rounds: Rounds, model: Mixture, i: int, k: int) -> dict[str, Expr]:
    def differ(name: str) -> bool:
        return (rounds.count > 1 and name not in model.fixed) or len({own[name] for own in model.start}) > 1

    slips = {"em.weights-ignored": density(model, i, k)} if differ("weight") else {}
    if model.tosses:
        return slips
    exponent = "(x - m)^2/v" if model.size == 1 else "transpose(x - m)*inv(v)*(x - m)"
    slips["em.half-lost"] = joint(model, i, k, f"exp(-{exponent})/sqrt({'v' if model.size == 1 else 'det(v)'})")
    if model.size == 1:
        slips["em.variance-squared"] = joint(model, i, k, ON_A_LINE.replace("v", "v^2"))
    if differ("variance"):
        slips["em.factor-lost"] = joint(model, i, k, f"exp(-{exponent}/2)")
    return slips


def _table(rounds: Rounds, model: Mixture) -> Table:
    x = f"{letter('x', model.size)}_i"
    head = ["i", x, *(rf"\pi_{k}\, f_{k}({x})" for k in model.components), f"p({x})"]
    head += [rf"\gamma_{{i{k}}}" for k in model.components]
    rows: list[tuple[str | Phrase, ...]] = []
    for i in model.numbers[:SHOWN_SAMPLES]:
        names = [*(f"joint_{i}_{k}" for k in model.components), f"evidence_{i}"]
        names += [f"responsibility_{i}_{k}" for k in model.components]
        rows.append((str(i), result_of(f"sample_{i}"), *(result_of(in_round(name, rounds.count)) for name in names)))
    caption = phrase("em.table" if len(rows) == len(model.numbers) else "em.table-start", k=rounds.count)
    return Table(caption, tuple(map(maths, head)), tuple(rows))


def _write_lists(rounds: Rounds, model: Mixture, after: tuple[str, ...]) -> None:
    shares = tuple(tuple(Name(f"responsibility_{i}_{k}") for k in model.components) for i in model.numbers)
    details: dict[str, Any] = {"written": RESULT, "range": "probability", "hidden": True, "after": after}
    above = f"^{{({rounds.count})}}" if model.iterations > 1 else ""
    for k, column in enumerate(zip(*shares, strict=True), 1):
        label = rf"\boldsymbol{{\gamma}}_{{{k}}}{above}"
        write(rounds, f"responsibilities_{k}", label, vector(column), **details)
    write(rounds, "responsibilities", rf"\boldsymbol{{\Gamma}}{above}", Matrix(shares), **details)
