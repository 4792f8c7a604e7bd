"""A decision that symbols leave open. Its answer is the condition under which each action is best."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import sympy

from symbayes.calculus.tidy import tidy
from symbayes.derivation.board import Board
from symbayes.derivation.stage import Stage
from symbayes.formula.arithmetic import add, mul, sub
from symbayes.formula.choices import holds
from symbayes.formula.exact import from_sympy, to_sympy
from symbayes.formula.latex import latex
from symbayes.formula.plain import plain
from symbayes.formula.precedence import unsigned
from symbayes.formula.stored import Formula
from symbayes.formula.tree import EMPTY, ONE, Add, Div, Expr, Logic, Name, Relation, names, rebuild, size, substitute
from symbayes.models.values import plus_first
from symbayes.subjects.bayes.check.observation import check_conditions
from symbayes.subjects.bayes.model import Model
from symbayes.subjects.common.notation import SHOWN_CLASSES
from symbayes.wording import phrase

# A longer comparison is left as it stands.
MAX_SOLVED = 120
# Among more symbols than this, a book would solve for a prior's or for none.
FEW_SYMBOLS = 3


def _sides(board: Board, model: Model, a: int, b: int) -> tuple[Expr, Expr]:
    """Return two formulas, of which the first is the larger where action a is better than action b."""

    def joint(j: int) -> Expr:
        return Formula(f"likelihood_{j}*prior_{j}" if "likelihood_1" in board else f"prior_{j}").tree

    if not model.loss:
        return joint(a), joint(b)
    rows = model.loss.rows
    first, second = (add(mul((cost, joint(j))) for j, cost in enumerate(rows[k - 1], 1)) for k in (b, a))
    return first, second


def _sign(value: Any, model: Model) -> int:
    """Return the sign that SymPy can prove inside the symbols' ranges, or 0. A probability is written u/(1 + u)."""
    limited = {
        c.sides[0] for c in model.conditions if isinstance(c, Relation) and (c.signs, c.sides[1]) == (("<=",), ONE)
    }
    chances = {name for name in model.symbols if {Name(name), plus_first(sub(ONE, Name(name)))} & limited}
    odds = {symbol: sympy.Dummy(positive=True) for symbol in value.free_symbols if symbol.name in chances}
    value = sympy.factor(value.subs({symbol: u / (1 + u) for symbol, u in odds.items()}))
    return 1 if value.is_positive else -1 if value.is_negative else 0


def _in_order(value: Any) -> Expr:
    """Return a sum as a book writes it: the constant, and then the symbols in order."""
    tree = from_sympy(sympy.expand(value))
    return plus_first(Add(tuple(sorted(tree.terms, key=lambda t: sorted(names(t))))) if isinstance(tree, Add) else tree)


def _solved(board: Board, model: Model, larger: Expr, smaller: Expr) -> Relation | bool | None:
    """Return larger > smaller as a bound on one symbol; or its truth, if no symbol can change that; or else None.

    The priors' symbols are tried first. One will do if the inequality is linear in it, with a slope of known sign.
    """
    difference = sub(larger, smaller)
    if size(whole := board.work(difference, "kept")) > MAX_SOLVED:
        return None
    gap = sympy.expand(to_sympy(whole, board.positive))
    if (sign := _sign(gap, model)) or not gap.free_symbols:
        return sign > 0
    in_priors = {name for i in model.numbers for name in names(board[f"prior_{i}"])}
    likelihoods = [name for name in names(difference) if name.startswith("likelihood_") and names(board[name])]
    for symbol in sorted(gap.free_symbols, key=lambda symbol: (symbol.name not in in_priors, symbol.name)):
        wanted = symbol.name in in_priors or len(gap.free_symbols) <= FEW_SYMBOLS
        if not wanted or (slope := gap.diff(symbol)).has(symbol):
            continue
        # A likelihood without this symbol is positive, whatever else it holds.
        kept = [name for name in likelihoods if symbol.name not in names(board[name])]
        outline = substitute(difference, {name: value for name, value in board.results.items() if name not in kept})
        if sign := _sign(slope, model) or _sign(to_sympy(outline, [*board.positive, *kept]).diff(symbol), model):
            top, bottom = map(_in_order, sympy.fraction(sympy.cancel(-gap.subs(symbol, 0) / slope)))
            if unsigned(top)[0] and names(bottom):
                top, bottom = (_in_order(-to_sympy(side)) for side in (top, bottom))
            bound = Div(top, bottom) if names(bottom) else plus_first(tidy(Div(top, bottom), "factored"))
            return Relation((Name(symbol.name), bound), (">" if sign > 0 else "<",))
    return None


def _all_of(parts: Iterable[Expr]) -> Expr:
    distinct = tuple(dict.fromkeys(parts))
    return Logic("and", distinct) if len(distinct) > 1 else distinct[0]


def _tightest(conditions: list[Expr]) -> list[Expr]:
    """Leave out each numerical bound that another on the same symbol implies."""

    def implies(first: Expr, second: Expr) -> bool:
        match first, second:
            case Relation((symbol, bound), signs), Relation((other, limit), same) if (symbol, signs) == (other, same):
                return not (names(bound) or names(limit)) and holds(Relation((bound, limit), (signs[0][0],)))
        return False

    return [condition for condition in conditions if not any(implies(other, condition) for other in conditions)]


def _condition(board: Board, model: Model, a: int) -> tuple[Expr, Expr]:
    """Return the formula of the condition under which action a is the best, and its result."""
    formulas, results, idle = [], [], []
    for b in (b for b in model.actions if b != a):
        larger, smaller = _sides(board, model, a, b)
        formulas.append(Relation((smaller, larger), ("<",)) if model.loss else Relation((larger, smaller), (">",)))
        found, whole = _solved(board, model, larger, smaller), rebuild(formulas[-1], partial(_filled, board))
        if isinstance(found, Relation) and a < b:
            symbol, bound = found.sides
            name = f"critical_{plain(symbol)}" + (f"_{a}_{b}" if len(model.actions) > 2 else "")
            after = tuple(sorted(names(formulas[-1]) & board.steps.keys()))
            board.given(name, f"{{{latex(symbol)}}}^*", bound, hidden=True, after=after)
        if found is True:
            idle.append(whole)
        else:
            results.append(EMPTY if found is False else found or whole)
    return _all_of(formulas), EMPTY if EMPTY in results else _all_of(_tightest(results) or idle)


def _filled(board: Board, formula: Expr) -> Expr:
    return plus_first(board.work(formula, "kept"))


def _gathered(board: Board, formula: Expr, result: Expr) -> dict[str, Any]:
    """Return the fields that print one more line before a bound: the inequality with the symbol's terms gathered."""
    match formula, result:
        case Relation((left, right), (sign,)), Relation((Name() as symbol, Div()), (side,)) if (
            f"critical_{symbol.id}" in board
        ):
            gap = to_sympy(board.work(sub(left, right), "kept")) * (1 if sign == side else -1)
            unknown, labels = to_sympy(symbol), {name: step.label for name, step in board.steps.items()}
            sides = mul((_in_order(gap.diff(unknown)), symbol)), _in_order(-gap.subs(unknown, 0))
            start = latex(formula, labels), latex(rebuild(formula, partial(_filled, board)))
            return {"written": Relation(sides, (side,)), "definition": r" \Leftrightarrow ".join(start)}
    return {}


def _conditions(board: Board, model: Model) -> None:
    if "decision" not in board or not names(board["decision"]) or len(model.actions) > SHOWN_CLASSES:
        return
    board.amend(list(board.steps), boxed=False)
    board.section = phrase("observation.conditions")
    cause = "by-risks" if model.loss else "by-joints" if "likelihood_1" in board else "by-priors"
    for a in model.actions:
        label = rf"\hat\alpha = \alpha_{{{a}}}" if model.loss else rf"\hat\omega = \omega_{{{a}}}"
        (formula, result), reason = _condition(board, model, a), phrase(f"observation.{cause}") if a == 1 else None
        details = {"kind": "region", "reason": reason, "boxed": True, **_gathered(board, formula, result)}
        board.add(f"condition_{a}", label, formula, result=result, **details)
    if "likelihood_1" in board and len({pattern.prior for pattern in model.classes}) > 1:
        equal = {f"prior_{i}": ONE for i in model.numbers}
        steps = [board.steps[f"condition_{a}"] for a in model.actions]
        board.mistake("observation.priors-ignored", {s.name: substitute(s.formula.tree, equal) for s in steps})


def conditions(model: Model) -> list[Stage]:
    if not model.symbols or model.prior_free:
        return []
    return [Stage(_conditions, partial(check_conditions, model))]
