"""From an exercise and some numbers to its derivation, and to the problem that asks for some of its steps."""

import re

from symbayes.course import draws
from symbayes.course.draws import Numbers
from symbayes.course.exercises import Exercise, ExerciseKeys, PartKeys
from symbayes.course.own_steps import additions, over_steps
from symbayes.course.prose import authored, placeholders
from symbayes.course.records import ManualPart, Part, Problem, RubricLine
from symbayes.course.standalone import standalone, with_options
from symbayes.derivation.excerpt import excerpt
from symbayes.derivation.steps import Derivation
from symbayes.errors import InputError, within
from symbayes.files import unknown
from symbayes.formula.reduce import reduce
from symbayes.formula.stored import Formula
from symbayes.formula.tree import substitute
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive
from symbayes.wording import phrase


def derivation_for(exercise: Exercise, numbers: Numbers, whole: bool = False) -> Derivation:
    """Derive the exercise for these numbers. Unless it is to be ``whole``, stop at the last step that it names."""
    keys = exercise.keys
    if not keys.model:
        return standalone(keys, numbers)
    with within("model"):
        model = read_model(draws.model_with(keys.model, numbers))
    return derive(model, () if whole or keys.figures else _named_steps(keys), additions(keys, numbers))


def step_words(formula: str) -> list[str]:
    """Return the words of an author's formula that may name steps. It cannot be parsed until the steps are known."""
    return re.findall(r"\b(?:[A-Za-z]\w*_\w+|[a-z]{4,})\b(?!\()", formula)


def _named_steps(keys: ExerciseKeys) -> set[str]:
    """Return the subject's steps that the exercise names. A word that turns out to be no step only costs time."""
    formulas = [*keys.require, *(part.start or "" for part in keys.parts)]
    formulas += [text for step in keys.steps for text in (step.formula, *step.routes)]
    formulas += [text for mistake in keys.mistakes for pair in mistake.formulas.items() for text in pair]
    words = {word for text in formulas for word in step_words(text)}
    words |= {part.step for part in keys.parts} | placeholders(keys.statement) | placeholders(keys.note)
    texts = [text for part in keys.all_parts for text in (part.prompt, *(line.text for line in part.rubric))]
    words |= {name for text in texts for name in placeholders(text)}
    return words - keys.draws.keys() - {step.name for step in keys.steps}


def posed(exercise: Exercise, numbers: Numbers, whole: Derivation, note: bool) -> Problem:
    """Return the problem, still without its mark scheme. The ``note`` speaks of the textbook's numbers."""
    keys = exercise.keys
    values = {step.name: step.result.tree for step in whole.steps} | numbers
    listed = list(enumerate(keys.all_parts))
    parts = tuple(_part(part, whole, numbers, values, f"part[{n + 1}]") for n, part in listed if part.kind != "manual")
    figures = {figure.name: figure for figure in whole.figures}
    for name in keys.figures:
        if name not in figures:
            raise unknown("course.no-figure", name, list(figures), "figures")
    return Problem(
        name=exercise.name,
        title=authored(keys.title, {}, "title"),
        statement=authored(keys.statement, values, "statement"),
        parts=parts,
        derivation=excerpt(whole, [part.name for part in parts], keys.figures),
        numbers={name: Formula(value) for name, value in numbers.items()},
        note=authored(keys.note, values, "note") if note and keys.note else None,
        shown=tuple(keys.figures),
        manual=tuple(_manual(part, values, n) for n, part in listed if part.kind == "manual"),
    )


def _manual(keys: PartKeys, values: Numbers, position: int) -> ManualPart:
    place = f"part[{position + 1}]"
    rubric = tuple(RubricLine(line.points, authored(line.text, values, f"{place}.rubric")) for line in keys.rubric)
    return ManualPart(keys.step, authored(keys.prompt, values, f"{place}.prompt"), keys.points, position, rubric)


def _part(keys: PartKeys, whole: Derivation, numbers: Numbers, values: Numbers, place: str) -> Part:
    if keys.step not in whole:
        raise unknown("course.no-step", keys.step, list(whole.named), f"{place}.step")
    step = whole[keys.step]
    if step.kind == "class" and (symbols := sorted(step.result.names)):
        raise unknown("course.undrawn", symbols[0], list(numbers), f"{place}.step")
    natural = "expression" if step.kind == "number" and step.result.names else step.kind
    kind = natural if keys.kind is None or keys.kind == "manual" else keys.kind
    if kind != natural and (kind != "working" or natural not in ("number", "expression", "boundary", "region")):
        raise InputError(phrase("course.wrong-kind", step=keys.step, kind=natural), f"{place}.kind")
    if keys.start and kind != "working":
        raise InputError(phrase("course.start-needs-working"), f"{place}.start")
    if keys.form == "exact" and (step.numerical or keys.digits is not None or keys.tolerance):
        raise InputError(phrase("course.not-exact"), f"{place}.form")
    start = None
    if keys.start:
        tree = over_steps(keys.start, whole.named, (*whole.features, *whole.symbols), numbers, f"{place}.start")
        start = Formula(reduce(substitute(tree, values)))
    prompt = authored(with_options(keys), values, f"{place}.prompt")
    return Part(keys.step, prompt, kind, keys.points, keys.digits, keys.tolerance, keys.form, start, step.priors)
