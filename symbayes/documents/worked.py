"""A derivation as a worked solution."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby, takewhile

from msgspec.structs import replace

from symbayes.course.records import Part, Problem
from symbayes.derivation import steps
from symbayes.derivation.excerpt import answers_only
from symbayes.derivation.figures import Figure
from symbayes.derivation.steps import Derivation, Step
from symbayes.documents.answers import answer
from symbayes.documents.blocks import (
    Block,
    Display,
    Document,
    Equation,
    Formulas,
    Handout,
    Heading,
    Paragraph,
    Picture,
    Prose,
    Question,
    Table,
    single,
)
from symbayes.documents.checks import check_summary, check_table
from symbayes.documents.equations import Equations
from symbayes.documents.givens import by_class, is_short_given, stated_values, without_stated
from symbayes.documents.words import formula, joined, ours, paragraphs, prose, text, word
from symbayes.wording import Language, Phrase

# The part that a step answers, and its number on the sheet.
Asked = Mapping[str, tuple[Part, str]]


def derivation_document(
    derivation: Derivation,
    lang: Language = "en",
    checks: bool | None = None,
    all_steps: bool = False,
    problem: Problem | None = None,
    excerpt: bool = False,
) -> Document:
    """Print the answers and what leads to them, or ``all_steps``.

    ``checks`` asks for the table of checks or for nothing of them; left out, they take one line. With the ``problem``
    that the derivation solves, its questions are printed too, and each answer has its question's letter.
    """
    if not all_steps:
        derivation = problem.derivation if problem else answers_only(derivation)
    statement, note = (problem.statement, problem.note) if problem else (derivation.preface, derivation.note)
    letters = [(part, problem.number(0, part)[1:]) for part in problem.all_parts] if problem else []
    asked = {part.name: (part, letter) for part, letter in letters if isinstance(part, Part)}
    shown = problem.shown if problem else ()
    figures = [figure for figure in derivation.figures if figure.name not in shown]
    working = list(_working(derivation, lang, figures, asked, statement))
    if problem and working and not isinstance(working[0], Heading):
        working.insert(0, Heading(ours("solution", lang)))
    blocks = [
        *([Heading(prose(problem.title, lang))] if problem else ()),
        *(paragraphs(statement, lang) if statement else ()),
        *(picture(figure, lang) for figure in derivation.figures if figure.name in shown),
        *(Question(f"({letter})", prose(part.prompt, lang)) for part, letter in letters),
        *working,
        *_remark(note, lang),
    ]
    if checks is not False:
        blocks += (check_table if checks else check_summary)(derivation, lang)
    return single(Handout(prose(derivation.title, lang), lang, tuple(blocks), excerpt=excerpt))


def solution(problem: Problem, lang: Language, place: int | None = None) -> list[Block]:
    """Return the worked solution. Given the problem's ``place`` on the sheet, from 0, answers carry their numbers."""
    derivation = problem.derivation
    asked = {part.name: (part, "" if place is None else problem.number(place, part)) for part in problem.parts}
    figures = [figure for figure in derivation.figures if figure.name not in problem.shown]
    blocks = [
        replace(block, minor=True) if isinstance(block, Heading) else block
        for block in _working(derivation, lang, figures, asked, problem.statement)
    ]
    if place is not None:
        if blocks and isinstance(blocks[0], Heading):
            del blocks[0]  # Two headings in a row would say no more than one.
        blocks.insert(0, Heading(ours("solution", lang), minor=True))
    return [*blocks, *_remark(problem.note, lang)]


def picture(figure: Figure, lang: Language) -> Picture:
    return Picture(figure, prose(figure.caption, lang))


def _remark(note: Phrase | None, lang: Language) -> list[Block]:
    """An exercise's note is about the whole of it, so it does not stand under the last section's heading."""
    return [Heading(ours("remark", lang), minor=True), *paragraphs(note, lang)] if note else []


def _working(
    derivation: Derivation, lang: Language, figures: Sequence[Figure], asked: Asked, statement: Phrase | None
) -> Iterator[Block]:
    equations, opened = Equations(derivation, lang), False
    stated = stated_values(statement, equations) - asked.keys()
    for section, group in groupby(derivation.steps, lambda step: step.section):
        members = list(group)
        blocks = list(_section(without_stated(members, stated), equations, asked))
        names = {step.name for step in members}
        blocks += [picture(figure, lang) for figure in figures if figure.after in names]
        # After a statement, a few more givens need no heading of their own.
        slight = statement and not opened and all(isinstance(block, Paragraph | Formulas) for block in blocks)
        if section != Phrase() and not slight and not all(isinstance(block, Picture) for block in blocks):
            yield Heading(prose(section, lang))
        if blocks and not opened:
            yield from _opening(equations, named=not statement)
            opened = True
        yield from blocks
    yield from (picture(figure, lang) for figure in figures if figure.after not in derivation)


def _opening(equations: Equations, named: bool) -> Iterator[Block]:
    """Return the classes' names, unless a statement has given them, and the conditions on the symbols."""
    derivation, lang = equations.derivation, equations.lang
    names = [(choice.label, getattr(choice, lang)) for choice in derivation.choices if named]
    items = [ours("named", lang, label=label, name=name) for label, name in names if name]
    said = (*ours("notation", lang), *joined(items, word("comma", lang)), *ours("stop", lang)) if items else ()
    if derivation.assumptions:
        items = [formula(equations.latex(condition.tree)) for condition in derivation.assumptions]
        if said and lang == "en":
            said += text(" ")
        said += (*ours("assume", lang), *joined(items, word("comma", lang)), *ours("stop", lang))
    if said:
        yield Paragraph(said)


def _section(members: Iterable[Step], equations: Equations, asked: Asked) -> Iterator[Block]:
    """Equations share a display until prose or a table comes between them. A hidden step passes its reason on."""
    lang = equations.lang
    waiting: dict[str, Equation] = {}
    reason = None
    for step in members:
        reason = step.reason or reason
        if step.hidden and step.name not in asked:
            if step.table and step.table.alone:
                yield from _displays(waiting)
                yield from paragraphs(reason, lang) if reason else ()
                yield _table(step.table, equations)
                yield from paragraphs(step.remark, lang) if step.remark else ()
                waiting, reason = {}, None
            continue
        table_before = step.table if step.table and step.table.before else None
        if reason or table_before:
            yield from _displays(waiting)
            yield from paragraphs(reason, lang) if reason else ()
            yield from [_table(table_before, equations)] if table_before else ()
            waiting, reason = {}, None
        waiting[step.name] = _equation(step, equations, asked, list(waiting)[-2:])
        if step.table or step.remark:
            yield from _displays(waiting)
            waiting = {}
        if step.table and not table_before:
            yield _table(step.table, equations)
        if step.remark:
            yield from paragraphs(step.remark, lang)
    yield from _displays(waiting)


def _equation(step: Step, equations: Equations, asked: Asked, above: Sequence[str]) -> Equation:
    """A formula that stands just ``above`` for another class is not written out in symbols again."""
    if step.name in asked:
        part, number = asked[step.name]
        return replace(answer(equations, part, working=True), tag=number, boxed=True)
    repeated = not step.boxed and any(equations.is_like(step, equations.derivation[name]) for name in above)
    return equations.equation(step, brief=repeated)


def _displays(by_step: dict[str, Equation]) -> Iterator[Block]:
    """Givens at the head share a line, and have no numbers. If one chain of statements is stacked, all are."""
    givens = dict(takewhile(lambda item: is_short_given(item[1]), by_step.items()))
    if givens:
        yield Formulas(tuple(by_class(givens)))
    rest = list(by_step.values())[len(givens) :]
    if any(equation.stacked for equation in rest):
        rest = [replace(equation, stacked=equation.stacked or equation.links[0].sign == ":") for equation in rest]
    if rest:
        yield Display(tuple(rest))


def _table(table: steps.Table, equations: Equations) -> Table:
    lang = equations.lang

    def cell(content: str | Phrase) -> Prose:
        if name := steps.shown_step(content):
            return formula(equations.in_table(equations.derivation[name]))
        return prose(content, lang) if isinstance(content, Phrase) else text(content)

    rows = tuple(tuple(map(cell, row)) for row in table.rows)
    return Table(tuple(map(cell, table.head)), rows, "c" * len(table.head), prose(table.caption, lang))
