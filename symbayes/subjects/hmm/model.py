"""The keys and the record of a hidden Markov model with one observed sequence."""

from typing import Annotated, Literal

from msgspec import Meta

from symbayes.errors import InputError
from symbayes.formula.tree import Matrix
from symbayes.models.keys import Labels, ModelKeys, Rows, Value
from symbayes.models.model import Model
from symbayes.models.symbols import require_numbers
from symbayes.models.values import Values
from symbayes.wording import brief, phrase

MAX_STATES, MAX_SYMBOLS, MAX_LENGTH = 8, 30, 60


class HMMKeys(ModelKeys, kw_only=True):
    initial: Annotated[list[Value], Meta(min_length=2, max_length=MAX_STATES)]
    transition: Rows
    emission: Rows
    observed: Annotated[list[int | str], Meta(min_length=1, max_length=MAX_LENGTH)]
    states: list[str] = []
    states_zh: list[str] = []
    alphabet: list[str] = []
    initial_time: Literal[0, 1] = 1
    hidden: Labels | None = None
    reestimate: bool = False


KEYS = {"hmm": HMMKeys}


class HMM(Model, frozen=True, kw_only=True):
    initial: Matrix
    transition: Matrix
    emission: Matrix
    observed: tuple[int, ...]  # symbols and states count from 1
    names: tuple[tuple[str, str], ...]  # of each state, in English and in Chinese
    alphabet: tuple[str, ...]
    initial_time: int
    hidden: tuple[int, ...]
    reestimate: bool

    @property
    def choices(self) -> list[tuple[str, str, str]]:
        return [(f"S_{{{i}}}", en, zh) for i, (en, zh) in enumerate(self.names, 1)]

    @property
    def states(self) -> range:
        return range(1, len(self.names) + 1)

    @property
    def times(self) -> range:
        return range(1, len(self.observed) + 1)


def read(rule: str, keys: HMMKeys, values: Values) -> HMM:
    initial = values.vector(keys.initial, "initial")
    transition, emission = values.rows(keys.transition, "transition"), values.rows(keys.emission, "emission")
    require_numbers(values, "models.only-numbers", rule)
    count, symbols = len(initial.rows), emission.shape[1]
    if transition.shape != (count, count):
        raise InputError(phrase("hmm.transition-size", count=count), "transition")
    if len(emission.rows) != count or symbols > MAX_SYMBOLS:
        raise InputError(phrase("hmm.emission-size", count=count, limit=MAX_SYMBOLS), "emission")
    values.distribution(initial.entries, "initial")
    for place, matrix in (("transition", transition), ("emission", emission)):
        values.row_distributions(matrix, place)
    lists = (("states", keys.states, count), ("states_zh", keys.states_zh, count), ("alphabet", keys.alphabet, symbols))
    for place, names, size in lists:
        if names and not len(names) == len(set(names)) == size:
            raise InputError(phrase("hmm.names", count=size), place)
    if keys.hidden and len(keys.hidden) != len(keys.observed):
        raise InputError(phrase("hmm.hidden-size", count=len(keys.observed)), "hidden")
    if keys.reestimate and (len(keys.observed) < 2 or keys.initial_time == 0):
        raise InputError(phrase("hmm.no-reestimate"), "reestimate")
    english = keys.states or keys.states_zh or [""] * count
    return HMM(
        rule=rule,
        initial=initial,
        transition=transition,
        emission=emission,
        observed=_numbers(keys.observed, keys.alphabet, symbols, "observed"),
        names=tuple(zip(english, keys.states_zh or english, strict=True)),
        alphabet=tuple(keys.alphabet),
        initial_time=keys.initial_time,
        hidden=_numbers(keys.hidden or [], keys.states, count, "hidden"),
        reestimate=keys.reestimate,
    )


def _numbers(given: list[int | str], names: list[str], count: int, place: str) -> tuple[int, ...]:
    """Each item is a name, or a number from 1. Where the names are themselves numbers, it is a name."""
    numbers = {name: k for k, name in enumerate(names, 1)}
    if not any(name.isdigit() for name in names):
        numbers |= {str(k): k for k in range(1, count + 1)}
    for t, item in enumerate(given, 1):
        if str(item) not in numbers:
            cause = phrase("files.one-of", name=brief(str(item)), choices=", ".join(numbers))
            raise InputError(cause, f"{place}[{t}]")
    return tuple(numbers[str(item)] for item in given)
