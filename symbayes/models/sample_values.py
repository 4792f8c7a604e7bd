"""Numbers for a model's symbols, so that general formulas can be checked too."""

from collections.abc import Sequence
from fractions import Fraction
from random import Random

from symbayes.errors import InputError
from symbayes.formula.arithmetic import Undefined, div, neg, sub
from symbayes.formula.choices import holds
from symbayes.formula.plain import plain
from symbayes.formula.polynomial import coefficients
from symbayes.formula.reduce import reduce
from symbayes.formula.tree import ZERO, Expr, Num, Relation, names, natural, substitute
from symbayes.models.model import Model
from symbayes.wording import phrase

Numbers = dict[str, Expr]

MAX_DRAWS = 3000


def two_samples(model: Model, conditions: Sequence[Expr], positive: set[str], example: Numbers) -> list[Numbers]:
    """Return two sets of seeded values that meet the conditions.

    A subject's ``example`` is the first, and may be alone.
    """
    rng = Random(0)
    # A condition on a variable of the answers, such as an estimated parameter, is for marking only.
    conditions = [condition for condition in conditions if names(condition) <= set(model.symbols)]
    first = example or sample_values(model, conditions, positive, {}, rng)
    second, failed = _search(model, conditions, positive, {}, rng, MAX_DRAWS // 20 if example else MAX_DRAWS)
    return [first] if failed else [first, second]


def sample_values(model: Model, conditions: Sequence[Expr], positive: set[str], start: Numbers, rng: Random) -> Numbers:
    """Return values that meet the conditions, which keep to ``start`` where they can."""
    values, failed = _search(model, conditions, positive, start, rng, MAX_DRAWS)
    if failed:
        raise InputError(phrase("models.no-numbers", condition=plain(failed)), "assume")
    return values


def _search(
    model: Model, conditions: Sequence[Expr], positive: set[str], start: Numbers, rng: Random, draws: int
) -> tuple[Numbers, Expr | None]:
    """Return values, and a condition that they still fail.

    A symbol in a failed one is drawn again, on another scale.
    """

    def draw(name: str, scale: Fraction) -> Expr:
        size = scale * Fraction(rng.randint(101, 997), 1000)
        return Num(size if name in positive or rng.random() < 0.6 else -size)

    values, failed = {name: draw(name, Fraction(2)) for name in model.symbols} | start, None
    for attempt in range(draws):
        failed = next((c for c in conditions if not _settle(c, values)), None)
        failed = failed or next((c for c in conditions if not _met(c, values)), None)
        if failed is None:
            break
        scales = (0, 0, -1) if attempt < MAX_DRAWS // 10 else range(-2, 4)
        # A symbol that an equation fixes, as P3 = 1 − P1 − P2, changes only with the others in that equation.
        linked = [names(c) for c in conditions if _is_equation(c) and names(c) & names(failed)]
        values |= {
            name: draw(name, Fraction(10) ** rng.choice(scales)) for name in sorted(names(failed).union(*linked))
        }
    return values, failed


def _is_equation(condition: Expr) -> bool:
    return isinstance(condition, Relation) and condition.signs == ("=",)


def _settle(condition: Expr, values: dict[str, Expr]) -> bool:
    """Meet an equation, such as P1 + P2 = 1, by solving it for its last symbol. Return False if that cannot be done."""
    if not isinstance(condition, Relation) or condition.signs != ("=",) or _met(condition, values):
        return True
    for name in sorted(names(condition), key=natural, reverse=True):
        others = {other: value for other, value in values.items() if other != name}
        line = coefficients(reduce(substitute(sub(*condition.sides), others)), [name]) or {}
        if line.keys() - {()} == {(name,)}:
            values[name] = div(neg(line.get((), ZERO)), line[name,])
            return True
    return False


def _met(condition: Expr, values: dict[str, Expr]) -> bool:
    try:
        return holds(reduce(substitute(condition, values)))
    except Undefined:
        return False
