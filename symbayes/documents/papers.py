"""What is printed from students' papers: sheets, worked solutions and keys."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Literal

from symbayes.course.records import ManualPart, Paper, Part, Problem, is_version, part_number
from symbayes.course.upgrades import with_intervals
from symbayes.course.workload import needs_normal_table
from symbayes.documents.answers import accepted_of, key_of
from symbayes.documents.blocks import Block, Document, Handout, Heading, Paragraph, Prose, Question, Table, single
from symbayes.documents.words import formula, in_brackets, ours, paragraphs, points_of, points_text, prose, text, word
from symbayes.documents.worked import picture, solution
from symbayes.marking.kinds import KINDS
from symbayes.wording import Language

_MANUAL_ROOM = 14  # Lines left free for a part that staff mark.


def sheets(papers: Sequence[Paper]) -> Document:
    """Return the questions, with room to work. Each paper starts a new leaf."""
    return _bound(papers, [handout(paper, tuple(_sheet(paper)), "sheet") for paper in papers])


def solutions(papers: Sequence[Paper]) -> Document:
    return _bound(papers, [handout(paper, tuple(_solved(paper)), "solutions") for paper in papers])


def keys(papers: Sequence[Paper]) -> Document:
    """Return the answers alone, one table a paper."""
    title, lang = text(papers[0].title), papers[0].language
    blocks = tuple(block for paper in papers for block in _key(paper))
    return single(Handout(title, lang, blocks, word("key", lang), owner=word("key", lang)))


def handout(paper: Paper, blocks: tuple[Block, ...], kind: Literal["sheet", "solutions", "feedback"]) -> Handout:
    """Put a paper's title and fields over the blocks. Only a sheet has the deadline, the total and lines to fill in."""
    lang, student = paper.language, paper.student
    if is_version(paper.student):
        fields = {"version": student.id, "name": "", "id": ""}
    else:
        fields = {"name": student.name, "id": student.id}
    if kind == "sheet":
        fields |= {"due": paper.due} if paper.due else {}
        fields |= {"time-allowed": word("minutes", lang, n=paper.minutes)} if paper.minutes else {}
        fields["total"] = points_of(paper.out_of, lang)
    named = tuple((word(name, lang), value) for name, value in fields.items() if value or kind == "sheet")
    return Handout(text(paper.title), lang, blocks, "" if kind == "sheet" else word(kind, lang), named, _owner(paper))


def statement(problem: Problem, lang: Language) -> list[Block]:
    figures = (picture(figure, lang) for figure in problem.derivation.figures if figure.name in problem.shown)
    return [*paragraphs(problem.statement, lang), *figures]


def prompt(part: Part | ManualPart, lang: Language) -> Prose:
    """Return the question, and what the part asks of the answer's form."""
    if isinstance(part, ManualPart):
        return prose(part.prompt, lang)
    asks = []
    if part.digits is not None:
        asks.append(word({0: "whole", 1: "one-place"}.get(part.digits, "places"), lang, n=part.digits))
    if part.form == "exact" or (part.form == "decimal" and part.digits is None):
        asks.append(word(part.form, lang))
    if part.tolerance:
        asks.append(word("tolerance", lang, percent=f"{100 * part.tolerance:.6g}"))
    if part.working_digits:
        asks.append(word("working-digits", lang, n=part.working_digits))
    space = " " if lang == "en" else ""
    return prose(part.prompt, lang) + (text(space + space.join(asks)) if asks else ())


def rubric(part: ManualPart, lang: Language) -> list[Prose]:
    return [ours("rubric-line", lang, text=line.text, points=points_of(line.points, lang)) for line in part.rubric]


def problem_heading(problem: Problem, place: int, lang: Language, aside: str = "") -> Heading:
    aside = aside or points_of(problem.out_of, lang)
    return Heading(ours("problem", lang, n=place + 1, title=problem.title), aside=aside, apart=True)


def typing_help(problems: Sequence[Problem], lang: Language) -> tuple[Block, ...]:
    """Return the table of how answers are typed. Multiple-choice questions need none."""
    kinds = {part.kind for p in problems for part in p.parts if part.kind != "class" or not p.derivation.has_options}
    if not kinds:
        return ()
    rows = []
    for kind in filter(kinds.__contains__, KINDS):
        examples = KINDS[kind].examples
        # On a narrow page, examples with spaces in them would run together.
        lines = examples if any(" " in example for example in examples) else ["   ".join(examples)]
        rows += [(() if n else ours(f"type-{kind}", lang), text(line)) for n, line in enumerate(lines)]
    head = (ours("answer", lang), ours("examples", lang))
    table = Table(head, tuple(rows), "lt")
    return Heading(ours("typing", lang), minor=True), Paragraph(ours("typing-how", lang), True), table


def _owner(paper: Paper) -> str:
    if is_version(paper.student):
        return word("version-of", paper.language, id=paper.student.id)
    return f"{paper.student.name} {paper.student.id}".strip()


def _bound(papers: Sequence[Paper], handouts: list[Handout]) -> Document:
    return Document(text(papers[0].title), papers[0].language, tuple(handouts))


def _sheet(paper: Paper) -> Iterator[Block]:
    """An exam is written by hand, so it says nothing of typing."""
    lang = paper.language
    if paper.instructions:
        yield from paragraphs(paper.instructions, lang)
    if is_version(paper.student):
        yield Paragraph(ours("writing-how", lang), True)
    for place, problem in enumerate(paper.problems):
        yield problem_heading(problem, place, lang)
        yield from statement(problem, lang)
        for n, part in enumerate(problem.all_parts):
            name = "" if is_version(paper.student) else problem.part_id(part)
            points = points_of(part.points, lang)
            room = _MANUAL_ROOM if isinstance(part, ManualPart) else KINDS[part.kind].room
            yield Question(part_number(place, n), prompt(part, lang), points, room, name)
    if is_version(paper.student):
        if any(needs_normal_table(problem) for problem in paper.problems):
            yield from _normal_table(lang)
    else:
        yield from typing_help(paper.problems, lang)
        first = paper.problems[0]
        yield Paragraph(ours("part-names", lang, name=first.part_id(first.all_parts[0])), small=True)


def _normal_table(lang: Language) -> Iterator[Block]:
    head = (formula("z"), *(text(f"0.0{n}") for n in range(10)))
    rows = tuple(
        (text(f"{tenths / 10:.1f}"), *(text(f"{NormalDist().cdf(tenths / 10 + n / 100):.4f}") for n in range(10)))
        for tenths in range(35)
    )
    yield Heading(ours("phi-table", lang), apart=True)
    yield Paragraph(ours("phi-how", lang), True)
    yield Table(head, rows, "r" * 11)


def _solved(paper: Paper) -> Iterator[Block]:
    lang = paper.language
    for place, problem in enumerate(paper.problems):
        yield problem_heading(problem, place, lang)
        yield from statement(problem, lang)
        for n, part in enumerate(problem.all_parts):
            yield Question(part_number(place, n), prompt(part, lang), points_of(part.points, lang))
            if isinstance(part, ManualPart):
                yield from (Paragraph(line, small=True) for line in rubric(part, lang))
        if problem.parts:
            yield from solution(problem, lang, place)


def _key(paper: Paper) -> Iterator[Block]:
    lang = paper.language
    rows = []
    for place, problem in enumerate(map(with_intervals, paper.problems)):
        for n, part in enumerate(problem.all_parts):
            lines = (
                [key_of(problem, part, lang), *accepted_of(problem, part, lang)]
                if isinstance(part, Part)
                else rubric(part, lang)
            )
            first, *rest = lines or [ours("is-manual", lang)]
            rows.append((text(part_number(place, n)), first, text(points_text(part.points))))
            rows += [((), line, ()) for line in rest]
    yield Heading(text(_owner(paper)), aside=points_of(paper.out_of, lang))
    # The head names the paper again, since it is repeated where a long table runs on to another page.
    answers = text(word("answer", lang) + in_brackets(_owner(paper), lang))
    yield Table((ours("part", lang), answers, ours("points-column", lang)), tuple(rows), "llr")
