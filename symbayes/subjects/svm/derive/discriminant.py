"""From the multipliers to the weights, the bias, the margin and the slacks."""

from collections.abc import Callable, Sequence
from typing import Any

from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.checking import floats
from symbayes.errors import InputError
from symbayes.formula.arithmetic import add, mul, neg, power, sub
from symbayes.formula.choices import order
from symbayes.formula.matrices import as_matrix
from symbayes.formula.numeric import evaluate
from symbayes.formula.tree import Call, Expr, Name, number
from symbayes.subjects.common.derive.training import function_label, mapped_features
from symbayes.subjects.common.notation import filled, vector_text
from symbayes.subjects.common.samples import letter
from symbayes.subjects.svm.active_set import Optimum
from symbayes.subjects.svm.derive.dual import DUAL, from_lagrangian, kernel
from symbayes.subjects.svm.model import SVM
from symbayes.wording import phrase

W = r"\mathbf{w}"
MAX_CANCELLED = 1e12


def write_discriminant(board: Board, model: SVM, points: list[str], found: Optimum) -> None:
    board.section, support = phrase("svm.widest"), found.support
    x, linear = mapped_features(board, model), model.kernel == "linear"

    def expansion(term: Callable[[int], str], over: Sequence[int]) -> str:
        return " ".join(f"{'-' if model.signs[k] < 0 else '+'} multiplier_{k + 1}*{term(k)}" for k in over).lstrip("+ ")

    everyone = range(model.count)
    if linear:
        formula = filled(from_lagrangian()[0], signed=f"diag(labels)*rows({', '.join(points)})")
        written, reason = expansion(points.__getitem__, support), phrase("svm.w")
        board.add("w", W, formula, written=written, reason=reason, boxed=True)
        board.mistake("svm.signs-left-out", {"w": f"columns({', '.join(points)})*multipliers"})
        products, squared = [f"transpose(w)*{point}" for point in points], "transpose(w)*w"
    else:
        products = [f"row(gram, {k + 1})*hadamard(labels, multipliers)" for k in everyone]
        squared = "transpose(multipliers)*Q*multipliers"
    _require_direction(board, model, evaluate(board.work(squared)))
    _bias(board, model, found, products)
    function, shown = f"transpose(w)*{x} + w_0", None
    if not linear:
        function, shown = (
            f"{expansion(lambda k: kernel(model, points[k], x), over)} + w_0" for over in (everyone, support)
        )
    details: dict[str, Any] = {"kind": "expression", "reason": phrase("svm.function" if linear else "svm.expansion")}
    if model.kernel == "rbf":
        details["result"] = add([*(_bump(board, model, k) for k in support), board["w_0"]])
    board.add("g", function_label(model), function, "collected", written=shown, boxed=not linear, **details)
    length = ("norm(w)" if model.size > 2 else "abs(w)") if linear else f"sqrt({squared})"
    routes = [f"sqrt(4/({squared}))", *["2/sqrt(total(multipliers))"] * (not model.cost)]
    reason = phrase("svm.margin" if linear else "svm.kernel-margin")
    board.add("margin", r"\rho", f"2/{length}", routes=routes, range="positive", reason=reason, boxed=True)
    board.mistake("svm.half-margin", {"margin": f"1/{length}"})
    board.mistake("svm.no-root", {"margin": f"2/({squared})"})
    reason = phrase("svm.objective")
    board.add("objective", "L^*", from_lagrangian()[1], written=RESULT, definition=DUAL, reason=reason)


def _require_direction(board: Board, model: SVM, squared: float) -> None:
    """Refuse a w of zero, and sums whose terms cancel so far that they cannot be checked. ``squared`` is ‖w‖²."""
    alphas = floats(board["multipliers"])
    terms = float((abs(floats(board["gram"])) @ alphas).max())
    if squared <= (1e-25 * terms * alphas.sum() if "multipliers" in board.numerical else 0):
        raise InputError(phrase("svm.no-direction"), "class")
    if terms * (1 if model.kernel == "linear" else max(1, alphas.sum() / squared)) > MAX_CANCELLED:
        raise InputError(phrase("svm.ill-conditioned"), "class")


def _bump(board: Board, model: SVM, k: int) -> Expr:
    """Return one support vector's term under a Gaussian kernel, with its distance left as a sum of squares."""
    pairs = zip(board.features, model.samples.rows[k], strict=True)
    distance = add(power(sub(Name(x), entry), number(2)) for x, entry in pairs)
    weight = board.work(f"{model.signs[k]}*multiplier_{k + 1}")
    return mul((weight, Call("exp", (neg(mul((model.gamma, distance))),))))


def _bias(board: Board, model: SVM, found: Optimum, products: list[str]) -> None:
    """``products`` are the formulas of wᵀx for the samples."""
    biases = [f"{sign} - {product}" for sign, product in zip(model.signs, products, strict=True)]
    if found.free:
        first, *others = (biases[k] for k in found.free)
        reason, mean = phrase("svm.bias", k=found.free[0] + 1), f"({' + '.join([first, *others])})/{len(found.free)}"
        result = as_matrix(board["solution"]).entries[-1]
        routes = [*others, mean, f"entry(solution, {model.count + 1})"]
        details: dict[str, Any] = {"result": result, "routes": routes, "reason": reason, "boxed": True}
        if model.kernel != "linear":
            k = found.free[0] + 1
            details |= {"written": RESULT, "definition": rf"y_{{{k}}} - \sum_i \alpha_i y_i K_{{i,{k}}}"}
        board.add("w_0", "w_0", first, **details)
        board.mistake("svm.bias-sign", {"w_0": f"-({first})"})
        board.mistake("svm.on-boundary", {"w_0": f"-{products[found.free[0]]}"})
        return
    # A sample with α = 0 must be on or outside its margin, and one with α = C on or inside it.
    lower = [(sign > 0) != (k in found.bounded) for k, sign in enumerate(model.signs)]
    low, high = (", ".join(bias for bias, side in zip(biases, lower, strict=True) if side == s) for s in (True, False))
    least = board.add("w_0_least", r"w_0^{\min}", f"max({low})", written=RESULT, reason=phrase("svm.bias-range"))
    tied = order(least, board.add("w_0_most", r"w_0^{\max}", f"min({high})", written=RESULT)) != 0
    remark = phrase("svm.bias-tied") if tied else None
    board.add("w_0", "w_0", "(w_0_least + w_0_most)/2", tied=tied, remark=remark, boxed=True)


def write_slacks(board: Board, model: SVM) -> None:
    shortfalls = (f"1 {'-' if sign > 0 else '+'} at(g, sample_{k})" for k, sign in enumerate(model.signs, 1))
    board.add(
        "slacks",
        r"\boldsymbol{\xi}",
        vector_text(f"max(0, {shortfall})" for shortfall in shortfalls),
        definition=rf"\left[\max(0,\ 1 - y_i\, g({letter('x', model.dimension)}_i))\right]",
        written=RESULT,
        range="nonnegative",
        reason=phrase("svm.slacks"),
        boxed=True,
    )
