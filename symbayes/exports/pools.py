"""For each exercise, the variants from which a quiz draws, and what it cannot ask."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from symbayes.course.assignments import Entry
from symbayes.course.folder import ClassFolder, numbers_key, seed
from symbayes.course.records import Problem
from symbayes.course.upgrades import with_intervals
from symbayes.errors import InputError
from symbayes.exports.asking import Asked, Keypad, ask
from symbayes.wording import Phrase, phrase

# After this many draws in a row that give nothing new, the exercise is taken to have no more variants.
PATIENCE = 50


class Variant(NamedTuple):
    """A problem as a quiz asks it. ``asked`` is keyed by the part's place in the problem."""

    problem: Problem
    asked: dict[int, Asked]

    @property
    def blind(self) -> bool:
        return any(asked.blind for asked in self.asked.values())


class Pool(NamedTuple):
    """The variants of the exercise at this ``place`` in the assignment. All of them ask the same parts."""

    place: int
    variants: list[Variant]


def pools(folder: ClassFolder, size: int, keypad: Keypad) -> tuple[list[Pool], list[Phrase]]:
    """Return the pools of the exercises that have a part to ask, and what is lost."""
    found, losses = [], [phrase("exports.quiz")]
    for place, entry in enumerate(folder.assignment.entries):
        pool = Pool(place, _alike((_variant(folder, p, keypad) for p in _problems(folder, entry, size)), size))
        losses += _losses(pool)
        if pool.variants[0].asked:
            found.append(pool)
            if len(pool.variants) < size and not entry.textbook:
                losses.append(phrase("exports.few-variants", exercise=entry.exercise.name, count=len(pool.variants)))
    if not found:
        raise InputError(phrase("exports.nothing-to-ask"), folder.path)
    return found, losses


def _problems(folder: ClassFolder, entry: Entry, size: int) -> Iterator[Problem]:
    """Give the variants that were issued, then new ones, with some to spare."""
    name, most = entry.exercise.name, 3 * size + 10
    issued = folder.variants(name, most)
    yield from issued
    if not entry.varies:
        return
    from symbayes.course.variants import Variants  # loads SymPy, which a large class's own variants do not need

    seen, variants, idle, n = set(map(numbers_key, issued)), Variants(entry.exercise), 0, 0
    while len(seen) < most and idle < PATIENCE:
        problem = variants.draw(seed(folder.secret, f"pool:{name}/{n}"))
        n, idle = n + 1, idle + 1
        if numbers_key(problem) not in seen:
            seen.add(numbers_key(problem))
            idle = 0
            yield problem


def _variant(folder: ClassFolder, problem: Problem, keypad: Keypad) -> Variant:
    problem = with_intervals(problem)
    asked = (ask(problem, part, folder.rules.language, keypad) for part in problem.parts)
    return Variant(problem, {n: one for n, one in enumerate(asked) if one})


def _alike(variants: Iterator[Variant], size: int) -> list[Variant]:
    """Choose variants that ask the usual parts, without those in which a mistake passes, unless that is all of them."""
    first = list(islice(variants, size))
    [(usual, _)] = Counter(tuple(variant.asked) for variant in first).most_common(1)
    fit = (variant for variant in chain(first, variants) if tuple(variant.asked) == usual and not variant.blind)
    return list(islice(fit, size)) or [variant for variant in first if tuple(variant.asked) == usual]


def _losses(pool: Pool) -> Iterator[Phrase]:
    problem, asked = pool.variants[0]
    for manual in problem.manual:
        names = {"number": problem.number(pool.place, manual), "part": problem.part_id(manual)}
        yield phrase("exports.manual", points=f"{manual.points:g}", **names)
    for n, part in enumerate(problem.parts):
        names = {"number": problem.number(pool.place, part), "part": problem.part_id(part)}
        if n not in asked:
            yield phrase("exports.left-out", points=f"{part.points:g}", **names)
            continue
        if part.kind == "working":
            yield phrase("exports.last-line", **names)
        if part.form == "exact" or part.digits != asked[n].part.digits:
            yield phrase("exports.as-decimal", **names)
        if any(variant.asked[n].blind for variant in pool.variants):
            yield phrase("exports.blind", **names)
