"""Stress-test an exercise on many variants."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from os import PathLike, fspath
from random import Random
from statistics import fmean, median
from typing import NamedTuple

from symbayes.course.draws import ways
from symbayes.course.examples import example
from symbayes.course.exercises import load_exercise
from symbayes.course.fairness import (
    ENOUGH,
    LEAST_CONTAINED,
    LEAST_HONEST,
    MOST_FIXED_ON_AVERAGE,
    Fairness,
    Share,
    best_fixed_sheet,
    classmates_score,
    contained_share,
    honest_share,
    shortfalls,
    total,
    widest,
)
from symbayes.course.folder import freeze, numbers_key, thaw
from symbayes.course.trials import Trial, trials
from symbayes.course.variants import Variants, textbook
from symbayes.course.vetting import vet
from symbayes.documents.answers import printed_answers
from symbayes.errors import InputError
from symbayes.jobs.parallel import Crew, Progress
from symbayes.wording import Phrase, phrase

MAX_DRAWS = 100_000
# The best fixed sheet is chosen on the first few variants and scored on the others, up to so many in all.
STUDIED, MOST_SHEETS = 10, 100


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
    fairness: Fairness
    shortfalls: list[str]  # the figures of ``fairness`` that miss their targets

    @property
    def passed(self) -> bool:
        return not self.failures and not self.shortfalls


class _Tried(NamedTuple):
    numbers: str
    ways: int
    keys: list[tuple[str, str, float | None]]  # each part's kind, text and number
    trials: list[Trial]
    redrawn: list[tuple[Phrase, int]]
    honest: Share
    contained: Share
    widest: float
    problem: str  # as it is stored, if fixed sheets are to be tried on it


def verify(
    exercise: str | PathLike[str], draws: int = 100, *, workers: int | None = None, progress: Progress | None = None
) -> Verified:
    """Try an exercise on many variants, and on the textbook's numbers where it has them."""
    if not 1 <= draws <= MAX_DRAWS:
        raise InputError(phrase("jobs.out-of-range", most=MAX_DRAWS), "draws")
    loaded = load_exercise(fspath(exercise))
    vet(loaded)
    task = phrase("jobs.verifying", name=loaded.name)
    places = list(range(draws if loaded.keys.varies else 1))
    drawn = list(Crew(workers, progress).map(task, partial(_tried, Variants(loaded)), places))
    results = [(tried.numbers, trial) for tried in drawn for trial in tried.trials]
    if loaded.keys.has_textbook:
        problem = textbook(loaded)
        results += [(numbers_key(problem), trial) for trial in trials(problem, printed_answers)]
    causes = {repr(cause): cause for tried in drawn for cause, _ in tried.redrawn}
    redrawn = sum((Counter({repr(cause): count for cause, count in tried.redrawn}) for tried in drawn), Counter[str]())
    distinct = len({tried.numbers for tried in drawn})
    fair = sum(tried.ways for tried in drawn) // (len(drawn) + redrawn.total())
    fairness = _fairness(drawn)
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
        fairness=fairness,
        shortfalls=shortfalls(fairness),
    )


def _fairness(drawn: list[_Tried]) -> Fairness:
    problems = [thaw(tried.problem) for tried in drawn if tried.problem]
    studied = min(STUDIED, len(problems) // 2)
    several = studied > 0 and bool(problems[0].parts)
    return Fairness(
        fixed=best_fixed_sheet(problems[:studied], problems[studied:])[1] if several else None,
        classmate=classmates_score(problems) if several else None,
        honest=total([tried.honest for tried in drawn]),
        contained=total([tried.contained for tried in drawn]),
        widest=max(tried.widest for tried in drawn),
    )


def overall(results: Sequence[Verified]) -> tuple[Phrase, bool]:
    """Return a line of the figures over all these exercises, and whether they meet their targets.

    An exercise with one variant gives a fixed sheet all its points. A few draws say too little to fail.
    """
    fixed = fmean(found.fairness.fixed.share if found.fairness.fixed else 1 for found in results)
    honest = total([found.fairness.honest for found in results]).share
    contained = total([found.fairness.contained for found in results]).share
    met = fixed <= MOST_FIXED_ON_AVERAGE and honest >= LEAST_HONEST and contained >= LEAST_CONTAINED
    passed = met or max(found.draws for found in results) < ENOUGH
    line = phrase("fairness.overall", fixed=f"{fixed:.1%}", honest=f"{honest:.2%}", contained=f"{contained:.1%}")
    return line if passed else phrase("fairness.overall-missed", line=line), passed


def figures(found: Verified) -> Iterator[Phrase]:
    """Yield a line for each figure of fairness, which says so if the figure misses its target."""
    fixed, classmate, honest, contained, reach = found.fairness
    lines = {
        "fixed": fixed and phrase("fairness.fixed", share=f"{fixed.share:.0%}"),
        "classmate": classmate is not None and phrase("fairness.classmate", share=f"{classmate:.0%}"),
        "honest": phrase("fairness.honest", share=f"{honest.share:.1%}"),
        "contained": contained.out_of and phrase("fairness.contained", got=contained.got, of=contained.out_of),
        "widest": phrase("fairness.widest", share=f"{reach:.2%}"),
    }
    for name, line in lines.items():
        if isinstance(line, Phrase):
            yield phrase(f"fairness.{name}-missed", line=line) if name in found.shortfalls else line


def _tried(variants: Variants, places: Sequence[int]) -> Iterator[_Tried]:
    for place in places:
        variants.rejected.clear()
        problem = variants.draw(f"verify/{place}")
        results = [(part, problem.derivation[part.name].result) for part in problem.parts]
        yield _Tried(
            numbers_key(problem),
            ways(variants.exercise.keys, {name: value.tree for name, value in problem.numbers.items()}),
            [(part.kind, key.text, part.number) for part, key in results],
            list(trials(problem, printed_answers)),
            [(variants.cause(reason), count) for reason, count in variants.rejected.items()],
            honest_share(problem, place),
            contained_share(problem, Random(place)),
            widest(problem),
            freeze(problem).problem if place < MOST_SHEETS else "",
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
