"""The command `list`: the library, the keys of a rule or a file, and the steps of a model or an exercise."""

from collections.abc import Collection
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import TYPE_CHECKING, Annotated

from symbayes.cli.terminal import Lang, argument, language, prose, show, table, words
from symbayes.wording import Phrase, brief

if TYPE_CHECKING:
    from symbayes.derivation.steps import Derivation, Step

LONGEST_FORMULA = 200
PROSE_WIDTH = 88


def look_up(name: Annotated[str | None, argument("listed", "NAME")] = None, lang: Lang = None) -> None:
    """List what a name stands for. It may be both an exercise's and a rule's, as huffman is."""
    from symbayes.course.exercises import library
    from symbayes.files import unknown
    from symbayes.subjects import subjects

    if not name:
        return _library()
    has_keys = name in subjects() or name in file_records()
    has_steps = name in library() or Path(f"{name}.toml").is_file() or Path(name).is_file()
    if not (has_keys or has_steps or Path(name).suffix):
        raise unknown("cli.nothing-to-list", name, [*library(), *subjects(), *file_records()])
    if has_steps or not has_keys:
        _steps_of(name)
    if has_steps and has_keys:
        show("")
    if has_keys:
        _keys_of(name)
    return None


def file_records() -> dict[str, type]:
    """Return the records, other than a rule's, whose keys can be listed."""
    from symbayes.course.assignments import AssignmentKeys
    from symbayes.course.exercises import ExerciseKeys
    from symbayes.models.keys import ClassKeys

    return {"class": ClassKeys, "exercise": ExerciseKeys, "assignment": AssignmentKeys}


def _library() -> None:
    from symbayes.course.exercises import in_course_order
    from symbayes.course.prose import in_language
    from symbayes.subjects import subjects, title_of

    for topic, exercises in groupby(in_course_order(), lambda each: in_language(each.keys.topic or "", language())):
        rows = [
            (each.name, words(f"difficulty-{each.keys.difficulty}"), in_language(each.keys.teaches or "", language()))
            for each in exercises
        ]
        table([topic, *words("library-head").split("|")], rows)
        show("")
    table(words("rules-head").split("|"), ((rule, prose(title_of(rule))) for rule in subjects()))
    show(f"\n{words('list-more')}")


def _keys_of(name: str) -> None:
    from symbayes.cli.keys import Key, keys_of
    from symbayes.subjects import MAX_POINTS, module_of, title_of

    head = words("keys-head").split("|")
    if record := file_records().get(name):
        return table(head, keys_of(record))
    keys = [key for key in keys_of(module_of(name, "model").KEYS[name]) if key.name != "rule"]
    if any(key.name == "at" for key in keys):
        keys.append(Key("points", words("key-optional"), words("takes-points", limit=MAX_POINTS)))
    show(f'{prose(title_of(name))}: rule = "{name}"\n')
    table(head, sorted(keys, key=lambda key: key.name in ("positive", "assume")))
    if examples := _exercises_with(name):
        show(f"\n{words('rule-examples', names=', '.join(examples))}")
    return None


def _exercises_with(rule: str) -> list[str]:
    from symbayes.course.exercises import in_course_order
    from symbayes.subjects import rule_of

    found = []
    for exercise in in_course_order():
        model = exercise.keys.model
        if model and rule in map(rule_of, model if isinstance(model, list) else [model]):
            found.append(exercise.name)
    return found


def _steps_of(use: str) -> None:
    from symbayes.course.examples import example
    from symbayes.course.exercises import load_exercise, locate
    from symbayes.files import read_toml
    from symbayes.jobs.solve import is_model, solve

    derivation: Derivation
    if is_model(read_toml(locate(use))):
        derivation = solve(use)
        answers = {step.name for step in derivation.steps if step.boxed}
    else:
        exercise = load_exercise(use)
        derivation, answers = example(exercise), {part.step for part in exercise.keys.parts}
    show("\n".join(_step_lines(derivation, answers)))
    if derivation.mistakes:
        show("")
        table(words("mistakes-head").split("|"), {m.code: prose(m.hint) for m in derivation.mistakes}.items())
    if derivation.figures:
        show("")
        table(words("figures-head").split("|"), ((figure.name, prose(figure.caption)) for figure in derivation.figures))


def _step_lines(derivation: "Derivation", answers: Collection[str]) -> list[str]:
    """Give each step a line, under its section's heading and its reason. A reason covers the steps that follow it."""
    from symbayes.documents.maths.unicode import padded

    head = words("steps-head").split("|")
    name_width = max([len(head[0]), *(len(step.name) for step in derivation.steps)])
    kind_width = max([len(head[2]), *(len(step.kind) for step in derivation.steps)])

    def line(name: str, answer: str, kind: str, meaning: str) -> str:
        return f"    {padded(name, name_width)}  {padded(answer, 6)}  {padded(kind, kind_width)}  {meaning}"

    lines = [line(*head)]
    for section, steps in groupby(derivation.steps, lambda step: step.section):
        lines += ["", prose(section)] if section != Phrase() else [""]
        for step in steps:
            lines += _wrapped(prose(step.reason)) if step.reason else []
            lines.append(line(step.name, "✓" * (step.name in answers), step.kind, _meaning(step)))
    return lines


def _wrapped(text: str) -> list[str]:
    return wrap(" ".join(text.split()), PROSE_WIDTH, initial_indent="  ", subsequent_indent="  ")


def _meaning(step: "Step") -> str:
    from symbayes.documents.maths.unicode import unicode

    printed = " = ".join(unicode(latex) for latex in (step.label, step.definition) if latex)
    formula = brief(step.formula.text, LONGEST_FORMULA)
    return f"{printed}:  {formula}" if printed else formula
