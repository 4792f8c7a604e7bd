"""A window on each sample, their average as a density, and the decision that those densities give."""

from functools import cmp_to_key
from itertools import pairwise

from symbayes.calculus.pieces import piece_at
from symbayes.derivation.board import RESULT, Board
from symbayes.derivation.steps import Table, result_of
from symbayes.formula.choices import order
from symbayes.formula.tree import ZERO, Call, Expr, Name, Relation, substitute
from symbayes.subjects.common.hyperplane import feature_vector
from symbayes.subjects.common.notation import filled, omega
from symbayes.subjects.common.samples import SHOWN_SAMPLES, letter, write_observation
from symbayes.subjects.nonparametric.figures import draw_windows
from symbayes.subjects.nonparametric.model import Parzen
from symbayes.wording import Phrase, maths, phrase

X = Name("x")
# Each window on a line, and how far it reaches. In more dimensions it is the product over the features.
WINDOWS = {
    "box": ("cases(abs({u}) <= 1/2, 1, 0)", "1/2"),
    "triangular": ("cases(abs({u}) <= 1, 1 - abs({u}), 0)", "1"),
    "epanechnikov": ("cases(abs({u}) <= 1, 3/4*(1 - ({u})^2), 0)", "1"),
}


def _window(model: Parzen, point: str, k: int, width: str = "width") -> str:
    """Return the formula of φ((x − x_k)/h)."""
    size = model.dimension
    if model.window == "normal":
        square = f"({point} - sample_{k})^2" if size == 1 else f"norm({point} - sample_{k})^2"
        return f"exp(-({square}/(2*{width}^2)))/" + {1: "sqrt(2*pi)", 2: "(2*pi)"}.get(size, f"(2*pi)^({size}/2)")
    gaps = (
        [f"entry({point} - sample_{k}, {j})" for j in range(1, size + 1)] if size > 1 else [f"({point} - sample_{k})"]
    )
    return "*".join(WINDOWS[model.window][0].format(u=f"{gap}/{width}") for gap in gaps)


def derive(board: Board, model: Parzen) -> None:
    groups, size = model.members, model.dimension
    board.section, x = phrase("nonparametric.estimate"), letter("x", size)
    reason: Phrase | None = phrase(f"nonparametric.{model.window}")
    board.given("width", "h", model.width, range="positive")
    board.add("volume", "V", f"width^{size}" if size > 1 else "width", reason=reason, range="positive")
    indices = [f"_{i}" for i in model.numbers] if len(groups) > 1 else [""]
    for i, (index, own) in enumerate(zip(indices, groups, strict=True), 1):
        total = " + ".join(_window(model, feature_vector(board), k) for k in own)
        formula, given = f"({total})/({len(own)}*volume)", index and rf" \mid {omega(i)}"
        in_pieces = size == 1 and model.window != "normal" and len(own) <= SHOWN_SAMPLES
        board.add(
            f"density{index}",
            rf"\hat p({x}{given})",
            formula,
            "kept",
            result=_pieces(board, model, own, board.work(formula, "kept")) if in_pieces else None,
            written=RESULT,
            kind="expression",
            definition=rf"\frac{{1}}{{n{index} V}} \sum_k \varphi\left(\frac{{{x} - {x}_k}}{{h}}\right)",
            reason=board.once("nonparametric.average"),
            boxed=model.at is None or in_pieces,
            hidden=model.at is not None and not in_pieces,
        )
    if isinstance(model.at, Expr):
        _at_point(board, model, model.at, dict(zip(indices, groups, strict=True)))
    at_point = [f"density{index}_at" for index in indices if model.at is not None]
    steps = [*(f"density{index}" for index in indices), *at_point]
    board.mistake("nonparametric.no-volume", {step: f"{step}*volume" for step in steps})
    board.mistake(
        "nonparametric.no-count", {step: f"{step}*{len(own)}" for step, own in zip(steps, groups * 2, strict=False)}
    )
    if size > 1:
        board.mistake("nonparametric.side-for-volume", {"volume": "width"})
    draw_windows(board, model)


def _pieces(board: Board, model: Parzen, own: range, total: Expr) -> Expr:
    """Return the sum as one formula between each two neighbouring places at which a window changes."""
    reach = WINDOWS[model.window][1]
    shifts = (f"-{reach}", reach, *(("0",) if model.window == "triangular" else ()))
    places = sorted({board.work(f"sample_{k} + ({s})*width") for k in own for s in shifts}, key=cmp_to_key(order))
    rows: list[tuple[Expr, str, str, Expr, Expr]] = []  # the lower end, its sign, the upper sign, its end, the value

    def value(formula: Expr, place: Expr) -> Expr:
        return board.work(substitute(formula, {"x": place}))

    for low, high in pairwise(places):
        middle = board.work(filled("(a + b)/2", a=low, b=high))
        piece = board.work(piece_at(total, lambda tree, middle=middle: value(tree, middle)), "collected")  # type: ignore[misc]
        taken = bool(rows) and rows[-1][2:4] == ("<=", low)
        below, above = ("<=" if not order(value(piece, end), value(total, end)) else "<" for end in (low, high))
        if below == "<" and not taken:  # Two boxes touch here, and both count.
            rows.append((low, "=", "<=", low, value(total, low)))
        if taken and rows[-1][4] == piece and rows[-1][1] != "=":
            rows[-1] = (*rows[-1][:2], above, high, piece)
        else:
            rows.append((low, "<" if taken else below, above, high, piece))
    cases = (
        (Relation((X, low), ("=",)) if below == "=" else Relation((low, X, high), (below, above)), piece)
        for low, below, above, high, piece in rows
        if piece != ZERO
    )
    return Call("cases", (*(part for case in cases for part in case), ZERO))


def _at_point(board: Board, model: Parzen, point: Expr, groups: dict[str, range]) -> None:
    board.section, x = phrase("nonparametric.at-point"), letter("x", model.dimension)
    write_observation(board, point, model.dimension, phrase("nonparametric.observation"))
    numbers = [k for own in groups.values() for k in own]
    for k in numbers:
        board.add(
            f"window_{k}", rf"\varphi_{{{k}}}", _window(model, "observation", k), hidden=True, range="nonnegative"
        )
    for i, (index, own) in enumerate(groups.items(), 1):
        # Books differ on whether a box holds its edge.
        tied = model.window == "box" and any(
            board[f"window_{k}"] != board.work(_window(model, "observation", k).replace("<=", "<")) for k in own
        )
        head = (maths("k"), maths(f"{x}_k"), maths(rf"\varphi(({x}_0 - {x}_k)/h)"))
        rows = tuple((str(k), result_of(f"sample_{k}"), result_of(f"window_{k}")) for k in own)
        board.add(
            f"window_sum{index}",
            ("K" if model.window == "box" else "S") + index,
            " + ".join(f"window_{k}" for k in own),
            written=RESULT,
            definition=r"\sum_k \varphi_k",
            reason=board.once("nonparametric.count" if model.window == "box" else "nonparametric.heights"),
            remark=phrase("nonparametric.on-edge") if tied else None,
            table=Table(phrase("nonparametric.windows"), head, rows, before=True)
            if len(own) <= SHOWN_SAMPLES
            else None,
            range="nonnegative",
            tied=tied,
        )
        given = index and rf" \mid {omega(i)}"
        label, formula = rf"\hat p({x}_0{given})", f"window_sum{index}/({len(own)}*volume)"
        board.add(f"density{index}_at", label, formula, range="nonnegative", boxed=True, tied=tied, after=("width",))
    if model.window == "box":
        board.mistake(
            "nonparametric.half-width", {f"window_{k}": _window(model, "observation", k, "(2*width)") for k in numbers}
        )
    if model.window == "normal":
        board.mistake(
            "nonparametric.variance", {f"window_{k}": _window(model, "observation", k, "sqrt(width)") for k in numbers}
        )
    if len(groups) > 1:
        _decide(board, model)


def _decide(board: Board, model: Parzen) -> None:
    board.section = phrase("nonparametric.decision")
    tied = any(board.steps[f"density_{i}_at"].tied for i in model.numbers)
    for i, pattern in enumerate(model.classes, 1):
        reason = board.once("nonparametric.shares" if pattern.count else "nonparametric.priors")
        board.given(f"prior_{i}", f"P({omega(i)})", pattern.prior, reason=reason, range="probability")
    for i in model.numbers:
        reason = board.once("nonparametric.bayes")
        board.add(
            f"joint_{i}", f"g_{{{i}}}", f"prior_{i}*density_{i}_at", reason=reason, range="nonnegative", tied=tied
        )
    joints = [f"joint_{i}" for i in model.numbers]
    if any(board[joint] != ZERO for joint in joints):
        for i in model.numbers:
            label = rf"\hat P({omega(i)} \mid {letter('x', model.dimension)}_0)"
            board.add(f"posterior_{i}", label, f"joint_{i}/({' + '.join(joints)})", range="probability", tied=tied)
    board.add("decision", r"\hat\omega", f"argmax({', '.join(joints)})", "kept", kind="class", boxed=True, tied=tied)
    board.mistake("nonparametric.no-priors-used", {f"joint_{i}": f"density_{i}_at" for i in model.numbers})
