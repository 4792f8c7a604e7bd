"""A machine's discriminants: as they are given, or from the prototypes of a minimum-distance classifier."""

from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.affine import Row, function_of, pieces_of, row_of
from symbayes.formula.arithmetic import mul
from symbayes.formula.matrices import as_matrix
from symbayes.formula.tree import Call, Expr, number, vector
from symbayes.subjects.bayes.derive.decisions.boundaries import from_coefficients
from symbayes.subjects.bayes.derive.decisions.classes import gather
from symbayes.subjects.common.derive.hyperplanes import for_classes, from_prototype, in_dimension
from symbayes.subjects.common.derive.linear_functions import indexed, shown, weight_of
from symbayes.subjects.common.notation import SHOWN_CLASSES, feature, point
from symbayes.subjects.machines.check.machines import check_functions
from symbayes.subjects.machines.model import Model
from symbayes.wording import Phrase, phrase


def collected(board: Board, model: Model, tree: Expr) -> Row:
    return tuple(map(board.work, row_of(tree, model.features)))


def _functions(board: Board, model: Model) -> None:
    board.section = phrase("machines.discriminants")
    (_from_prototypes if model.families == {"prototypes"} else _as_given)(board, model)
    for i in model.numbers if model.piecewise else ():
        own = [f"g_{suffix}" for suffix, owner in model.suffixes.items() if owner == i]
        board.add(
            f"g_{i}",
            f"g_{{{i}}}({feature(model)})",
            f"max({', '.join(own)})" if len(own) > 1 else own[0],
            result=Call("max", tuple(board[name] for name in own)) if len(own) > 1 else board[own[0]],
            kind="expression",
            reason=phrase("machines.piecewise") if i == 1 else None,
            hidden=board.steps[own[-1]].hidden,
        )
    gather(board, model)
    if len(model.suffixes) > len(printed := shown(model)):
        board.remark(f"g_{printed[-1]}", phrase("machines.others-alike", count=len(model.suffixes) - len(printed)))


def _openings(model: Model, code: str) -> list[tuple[str, Phrase | None, bool]]:
    """Return each suffix, with the reason that comes before its line and whether that line is hidden."""
    printed = len(shown(model))
    return [(suffix, None if n else phrase(code), n >= printed) for n, suffix in enumerate(model.suffixes)]


def _symbols(model: Model, suffix: str) -> tuple[str, str, str]:
    """Return the labels of a linear function's weight, constant and value."""
    weight = indexed(r"\mathbf{w}" if model.dimension > 1 else "w", suffix)
    return weight, indexed("w", suffix, tail="0"), f"{indexed('g', suffix)}({feature(model)})"


def _as_given(board: Board, model: Model) -> None:
    pieces = [piece for pattern in model.classes for piece in pieces_of(pattern.params["discriminant"])]
    rows = [collected(board, model, piece) for piece in pieces]
    kind = "vector" if model.dimension > 1 else "number"
    for (suffix, reason, hidden), row in zip(_openings(model, "machines.given"), rows, strict=True):
        tree = function_of(row, model.features)
        board.given(f"g_{suffix}", _symbols(model, suffix)[2], tree, kind="expression", reason=reason, hidden=hidden)
    for (suffix, reason, hidden), row in zip(_openings(model, "machines.weights"), rows, strict=True):
        weight, constant, _ = _symbols(model, suffix)
        details = {"after": (f"g_{suffix}",), "hidden": hidden}
        board.given(f"w_{suffix}", weight, weight_of(row), kind=kind, reason=reason, **details)
        board.given(f"w_{suffix}_0", constant, row[-1], **details)


def _from_prototypes(board: Board, model: Model) -> None:
    centres = [row for pattern in model.classes for row in as_matrix(pattern.params["prototypes"]).rows]
    many = model.dimension > 1
    kind = "vector" if many else "number"
    _, slope, offset = (in_dimension(part, model.dimension) for part in from_prototype())
    for (suffix, reason, hidden), centre in zip(_openings(model, "machines.prototypes"), centres, strict=True):
        label, tree = indexed(r"\mathbf{m}" if many else "m", suffix), vector(centre) if many else centre[0]
        board.given(f"prototype_{suffix}", label, tree, kind=kind, reason=reason, hidden=hidden)
    for suffix, reason, hidden in _openings(model, "machines.nearest"):
        weight, constant, _ = _symbols(model, suffix)
        board.add(f"w_{suffix}", weight, for_classes(slope, suffix), kind=kind, reason=reason, hidden=hidden)
        board.add(f"w_{suffix}_0", constant, for_classes(offset, suffix), hidden=hidden)
    for suffix, reason, hidden in _openings(model, "machines.so"):
        board.add(
            f"g_{suffix}",
            _symbols(model, suffix)[2],
            from_coefficients(board, model, suffix, point(model)),
            result=function_of((*as_matrix(board[f"w_{suffix}"]).entries, board[f"w_{suffix}_0"]), model.features),
            kind="expression",
            reason=reason,
            hidden=hidden,
        )
    if len(model.classes) <= SHOWN_CLASSES:
        for code, factor in (("mean-term-dropped", 0), ("half-lost", 2), ("mean-term-sign", -1)):
            formulas = {
                f"w_{suffix}_0": mul((number(factor), for_classes(offset, suffix))) for suffix in model.suffixes
            }
            board.mistake(f"machines.{code}", formulas)


FUNCTIONS = Stage(_functions, check_functions)
