"""Stress-test an exercise on many variants."""

from collections import Counter
from collections.abc import Iterator, Sequence
from os import PathLike, fspath
from statistics import median
from typing import NamedTuple

from symbayes.course.draws import ways
from symbayes.course.examples import example
from symbayes.course.exercises import load_exercise
from symbayes.course.folder import numbers_key
from symbayes.course.trials import Trial, trials
from symbayes.course.variants import Variants, textbook
from symbayes.course.vetting import vet
from symbayes.derivation.rework import lone_number
from symbayes.documents.answers import printed_answers
from symbayes.errors import InputError
from symbayes.jobs.parallel import Crew, Progress
from symbayes.wording import Phrase, phrase

MAX_DRAWS = 100_000


class Spread(NamedTuple):
    """One part's keys. ``commonest`` is the share of the variants that have the most frequent one."""

    part: str
    kind: str
    distinct: int
    commonest: float
    numbers: tuple[float, float, float] | None  # the least, the median and the greatest


class Tally(NamedTuple):
    """How one test went. ``as_other`` counts mistakes that were named as another with the same answer."""

    test: str
    tried: int
    passed: int
    as_other: int


class Failure(NamedTuple):
    numbers: str
    trial: Trial


class Verified(NamedTuple):
    """``possible`` estimates how many fair variants the exercise has; ``redrawn`` says why draws were unfit."""

    name: str
    draws: int
    distinct: int
    possible: int
    symbols: tuple[str, ...]
    unseen: list[str]  # the author's mistakes that change no answer
    spreads: list[Spread]
    tallies: list[Tally]
    redrawn: list[tuple[Phrase, int]]
    failures: list[Failure]


class _Tried(NamedTuple):
    numbers: str
    ways: int
    keys: list[tuple[str, str, float | None]]  # each part's kind, text and number
    trials: list[Trial]
    redrawn: list[tuple[Phrase, int]]


def verify(
    exercise: str | PathLike[str], draws: int = 100, *, workers: int | None = None, progress: Progress | None = None
) -> Verified:
    """The textbook's numbers are tried too, where the exercise has them."""
    if not 1 <= draws <= MAX_DRAWS:
        raise InputError(phrase("jobs.out-of-range", most=MAX_DRAWS), "draws")
    loaded = load_exercise(fspath(exercise))
    vet(loaded)
    task = phrase("jobs.verifying", name=loaded.name)
    seeds = [f"verify/{n}" for n in range(draws if loaded.keys.varies else 1)]
    drawn = list(Crew(workers, progress).map(task, _Trier(Variants(loaded)), seeds))
    results = [(tried.numbers, trial) for tried in drawn for trial in tried.trials]
    if loaded.keys.has_textbook:
        problem = textbook(loaded)
        results += [(numbers_key(problem), trial) for trial in trials(problem, printed_answers)]
    causes = {repr(cause): cause for tried in drawn for cause, _ in tried.redrawn}
    redrawn = sum((Counter({repr(cause): count for cause, count in tried.redrawn}) for tried in drawn), Counter[str]())
    distinct = len({tried.numbers for tried in drawn})
    fair = sum(tried.ways for tried in drawn) // (len(drawn) + redrawn.total())
    return Verified(
        name=loaded.name,
        draws=len(drawn),
        distinct=distinct,
        possible=max(distinct, int(float(f"{min(fair, 10**15):.2g}"))),
        symbols=example(loaded).symbols,
        unseen=sorted({mistake.code for mistake in loaded.keys.mistakes} - {trial.test for _, trial in results}),
        spreads=[_spread(part.step, [tried.keys[n] for tried in drawn]) for n, part in enumerate(loaded.keys.parts)],
        tallies=_tallies([trial for _, trial in results]),
        redrawn=[(causes[cause], count) for cause, count in redrawn.most_common()],
        failures=[Failure(numbers, trial) for numbers, trial in results if not trial.passed],
    )


class _Trier:
    def __init__(self, variants: Variants) -> None:
        self.variants = variants

    def __call__(self, seeds: Sequence[str]) -> Iterator[_Tried]:
        for seed in seeds:
            self.variants.rejected.clear()
            problem = self.variants.draw(seed)
            results = [(part, problem.derivation[part.name].result) for part in problem.parts]
            yield _Tried(
                numbers_key(problem),
                ways(self.variants.exercise.keys, {name: value.tree for name, value in problem.numbers.items()}),
                [
                    (part.kind, key.text, lone_number(key.tree) if part.kind in ("number", "set") else None)
                    for part, key in results
                ],
                list(trials(problem, printed_answers)),
                [(self.variants.cause(reason), count) for reason, count in self.variants.rejected.items()],
            )


def _spread(part: str, keys: list[tuple[str, str, float | None]]) -> Spread:
    counts = Counter(text if number is None else f"{number:.9g}" for _, text, number in keys)
    numbers = [number for _, _, number in keys if number is not None]
    extent = (min(numbers), median(numbers), max(numbers)) if len(numbers) == len(keys) else None
    return Spread(part, keys[0][0], len(counts), max(counts.values()) / len(keys), extent)


def _tallies(done: list[Trial]) -> list[Tally]:
    tried = Counter(trial.test for trial in done)
    passed = Counter(trial.test for trial in done if trial.passed)
    as_other = Counter(trial.test for trial in done if trial.passed and trial.mark.mistake not in (None, trial.test))
    return [Tally(test, count, passed[test], as_other[test]) for test, count in tried.items()]
