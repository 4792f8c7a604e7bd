"""How an exercise treats students who do no work, honest ones, and those who slip once."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from math import sqrt
from random import Random
from statistics import fmean
from typing import NamedTuple

from symbayes.course.answers import right_answers, typed
from symbayes.course.help import possible
from symbayes.course.honest_student import HABITS, Habit, honest_answers
from symbayes.course.intervals import WIDEST
from symbayes.course.numbers import flat, is_ordered, refilled, rows_of
from symbayes.course.questions import question
from symbayes.course.records import Part, Problem
from symbayes.course.results import Mark
from symbayes.course.targets import Key
from symbayes.course.trials import marks_of
from symbayes.derivation.pins import spread
from symbayes.derivation.run import Run
from symbayes.derivation.values import as_tree
from symbayes.formula.arithmetic import Undefined, mul
from symbayes.formula.tree import Expr, number
from symbayes.marking import Answer, read, value

# The most that one sheet for everybody may earn: on any exercise, and on average over several.
MOST_FIXED, MOST_FIXED_ON_AVERAGE = 0.3, 0.15
# The least share of their marks that honest students keep, and of slips that cost only their own part.
LEAST_HONEST, LEAST_CONTAINED = 0.995, 0.98
# Numbers that someone who does no work might type, besides other students' keys.
IDLE_NUMBERS = ("0.1", "0.9", "1")
CANDIDATES = 3
# A fixed sheet that is scored on so many variants is held to its limit with no allowance for luck.
ENOUGH = 20
CAREFUL = Habit(12, 4)


class Share(NamedTuple):
    """An amount out of a total, in points or in students."""

    got: float = 0
    out_of: float = 0

    @property
    def share(self) -> float:
        return self.got / self.out_of if self.out_of else 1.0


class Fairness(NamedTuple):
    fixed: Share | None  # how many variants' worth of points the best sheet for all earns; None for one variant
    classmate: float | None  # the share of the points that a classmate's right answers earn
    honest: Share  # of the marks of students who round in several ways
    contained: Share  # of the students with one slip who lose only that part
    widest: float  # the furthest that an interval reaches from its key, as a share of the key


def total(shares: Sequence[Share]) -> Share:
    return Share(sum(share.got for share in shares), sum(share.out_of for share in shares))


def _score(problem: Problem, answers: Mapping[str, str]) -> float:
    return sum(mark.points for mark in marks_of(problem, answers)) / (sum(part.points for part in problem.parts) or 1)


def widest(problem: Problem) -> float:
    keys = (Key(part, Run(problem.derivation)) for part in problem.parts if part.is_usual)
    pairs = (pair for key in keys for pair in zip(flat(key.rows), key.intervals, strict=True))
    return max((max(x - low, high - x) / abs(x) for x, (low, high) in pairs if x), default=0.0)


def honest_marks(problem: Problem, habits: Sequence[Habit] = HABITS) -> Iterator[Mark]:
    """Yield the marks of students who round in these ways. A part that sets its own precision is worked in full."""
    usual = all(part.is_usual for part in problem.parts)
    for habit in habits:
        answers = honest_answers(problem, habit if usual else CAREFUL)
        exactly = {problem.part_id(part): typed(problem, part) for part in problem.parts if _is_copied(part)}
        yield from marks_of(problem, answers | exactly)


def honest_share(problem: Problem, turn: int) -> Share:
    """Return the parts' worth of marks that two honest students keep. Each ``turn`` has other habits."""
    habits = [HABITS[(2 * turn + n) % len(HABITS)] for n in range(2)]
    marks = [mark for mark in honest_marks(problem, habits) if mark.out_of]
    return Share(sum(mark.points / mark.out_of for mark in marks), len(marks))


def contained_share(problem: Problem, rng: Random) -> Share:
    """Return how many of the students with one slip lose no other part."""
    sheets = [marks[:n] + marks[n + 1 :] for n, marks in slipped_marks(problem, rng)]
    return Share(sum(all(mark.points == mark.out_of for mark in marks) for marks in sheets), len(sheets))


def _is_copied(part: Part) -> bool:
    """Return whether the simulated student cannot write this part's answer, and so is taken to have it right."""
    return part.form == "exact" or part.kind == "working"


def slipped_marks(problem: Problem, rng: Random) -> Iterator[tuple[int, list[Mark]]]:
    """Yield each part's place, and the marks of a student who slips there and does all the rest rightly."""
    for n, part in enumerate(problem.parts):
        if _is_copied(part) or (slip := _slip(problem, part, rng)) is None:
            continue
        with suppress(Undefined):
            answers = honest_answers(problem, CAREFUL, {part.name: slip})
            earlier = [other for other in problem.parts if _is_copied(other)] + list(problem.parts[:n])
            marks = marks_of(problem, answers | {problem.part_id(other): typed(problem, other) for other in earlier})
            # Nobody goes on from a probability of 1.2, and the marker expects that of them.
            run = Run(problem.derivation).but(spread(problem.derivation, {part.name: slip}))
            sane = all(possible(problem.derivation[other.name], run.value(other.name)) for other in problem.parts)
            if sane and marks[n].status == "incorrect":
                yield n, marks


def _slip(problem: Problem, part: Part, rng: Random) -> Expr | None:
    """Return the key with a wrong second digit, sign or factor in one of its numbers."""
    key = Key(part, Run(problem.derivation))
    numbers = flat(key.rows)
    if not any(numbers):
        return mul((number(2), key.tree)) if part.kind == "expression" else None
    n = rng.choice([n for n, x in enumerate(numbers) if x])
    digits = f"{numbers[n]:.3e}"
    place = digits.index(".") + 1
    changed = float(f"{digits[:place]}{(int(digits[place]) + rng.choice((1, 2, 8, 9))) % 10}{digits[place + 1 :]}")
    if part.kind != "number" and all(x.is_integer() for x in flat(rows_of(key.value))):
        changed = numbers[n] + 1
    slipped = list(numbers)
    slipped[n] = rng.choice((changed, changed, changed, -numbers[n], 2 * numbers[n], numbers[n] / 10))
    # Members and ends that change places are another answer altogether.
    kept_order = all((a < numbers[n]) == (a < slipped[n]) for k, a in enumerate(numbers) if k != n)
    return as_tree(refilled(key.value, slipped)) if kept_order or is_ordered(key.rows) else None


def classmates_score(problems: Sequence[Problem]) -> float:
    """Return the mean score of the right answers of the next student in the list."""
    pairs = zip(problems, [*problems[1:], problems[0]], strict=True)
    return fmean(_score(own, right_answers(other)) for own, other in pairs)


def best_fixed_sheet(known: Sequence[Problem], unseen: Sequence[Problem]) -> tuple[dict[str, str], Share]:
    """Return the sheet that does best on the ``known`` variants, and its score on the ``unseen`` ones.

    It is built part by part, from the commonest keys, idle numbers, and whatever follows from its own earlier answers.
    """
    sheet: dict[str, str] = {}
    first = known[0]
    for n, part in enumerate(first.parts):
        name = first.part_id(part)
        keys = Counter(typed(problem, problem.parts[n], digits=4) for problem in known)
        options = [text for text, _ in keys.most_common(CANDIDATES)]
        options += [*IDLE_NUMBERS, *list(sheet.values())[-1:]] if part.number is not None else []
        options += _following(first, part, sheet)
        scores = {
            text: sum(marks_of(problem, sheet | {name: text})[n].points for problem in known)
            for text in dict.fromkeys(options)
        }
        sheet[name] = max(scores, key=scores.__getitem__)
    sheets = [sheet, *(sheet | {first.part_id(p): x for p in first.parts if p.number} for x in IDLE_NUMBERS[:2])]
    best = max(sheets, key=lambda sheet: sum(_score(problem, sheet) for problem in known))
    return best, Share(sum(_score(problem, best) for problem in unseen), len(unseen))


def _following(problem: Problem, part: Part, sheet: Mapping[str, str]) -> list[str]:
    """Return the answer that agrees with the sheet so far, in this variant."""
    pins = {}
    for other in problem.parts:
        asked = question(problem, other)
        answer = read(sheet.get(problem.part_id(other), ""), asked)
        if isinstance(answer, Answer):
            pins[other.name] = value(answer, asked)
    tree = Run(problem.derivation).but(spread(problem.derivation, pins)).tree(part.name)
    return [] if tree is None else [typed(problem, part, tree, 4)]


def shortfalls(fairness: Fairness) -> list[str]:
    """Return the names of the figures that miss their targets by more than the luck of the draws explains."""
    fixed, honest, contained = fairness.fixed, fairness.honest, fairness.contained
    missed = {
        "fixed": fixed is not None and _is_guessable(fixed),
        "honest": _exceeds(honest.out_of - honest.got, honest.out_of, 1 - LEAST_HONEST),
        "contained": _exceeds(contained.out_of - contained.got, contained.out_of, 1 - LEAST_CONTAINED),
        "widest": fairness.widest > WIDEST * (1 + 1e-9),
    }
    return [name for name, miss in missed.items() if miss]


def _is_guessable(fixed: Share) -> bool:
    return fixed.share > MOST_FIXED if fixed.out_of >= ENOUGH else _exceeds(fixed.got, fixed.out_of, MOST_FIXED)


def _exceeds(count: float, trials: float, rate: float) -> bool:
    """Return whether the count is over the rate by more than two standard deviations and one trial."""
    return count > rate * trials + 2 * sqrt(trials * rate * (1 - rate)) + 1
