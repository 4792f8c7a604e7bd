"""One student's marked paper."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from symbayes.course.records import Paper, Part, Problem, part_number
from symbayes.course.results import Mark, Result
from symbayes.documents.answers import key_of
from symbayes.documents.blocks import Block, Document, Fact, Heading, Marked, Paragraph, Prose, Question, single
from symbayes.documents.papers import handout, problem_heading, prompt, rubric, statement
from symbayes.documents.words import formula, ours, points_text, prose, text, word
from symbayes.documents.worked import solution
from symbayes.wording import Language

# One of these that was read just as it was typed is not shown twice.
_DECIMAL = re.compile(r"-?[\d.]+")


def feedback(paper: Paper, result: Result) -> Document:
    """Return a marked paper. The marks come first, since a student looks for them; the worked solutions follow."""
    lang, marks = paper.language, {mark.part: mark for mark in result.marks}
    blocks: list[Block] = [] if result.submitted else [Paragraph(ours("not-submitted", lang))]
    for place, problem in enumerate(paper.problems):
        blocks += _marks(problem, place, [marks[problem.part_id(part)] for part in problem.all_parts], lang)
    for place, problem in enumerate(paper.problems):
        if working := solution(problem, lang, place)[1:]:
            blocks += [Heading(ours("solution-to", lang, n=place + 1, title=problem.title), apart=True), *working]
    page = handout(paper, tuple(blocks), "feedback")
    return single(replace(page, fields=(*page.fields, (word("score", lang), _score(result.marks)))))


def verdict(status: str, lang: Language) -> str:
    return word(f"is-{status}", lang)


def override_note(reason: str, lang: Language) -> str:
    return word("override-because", lang, reason=reason) if reason else word("override", lang)


def _score(marks: Sequence[Mark]) -> str:
    return f"{points_text(sum(mark.points for mark in marks))} / {points_text(sum(mark.out_of for mark in marks))}"


def _marks(problem: Problem, place: int, marks: list[Mark], lang: Language) -> Iterator[Block]:
    yield problem_heading(problem, place, lang, _score(marks))
    yield from statement(problem, lang)
    for n, (part, mark) in enumerate(zip(problem.all_parts, marks, strict=True)):
        question = Question(part_number(place, n), prompt(part, lang), _score([mark]))
        key = key_of(problem, part, lang) if isinstance(part, Part) and mark.status != "correct" else ()
        lines = () if isinstance(part, Part) else rubric(part, lang)
        facts = (*_facts(mark, key, lang), *(Fact(word("marked-for", lang), line) for line in lines))
        yield Marked(question, mark.status, verdict(mark.status, lang), facts)


def _facts(mark: Mark, key: Prose, lang: Language) -> Iterator[Fact]:
    if mark.answer:
        yield Fact(word("typed", lang), text(mark.answer), typed=True)
    if mark.latex and not (mark.latex == mark.answer and _DECIMAL.fullmatch(mark.answer)):
        yield Fact(word("read-as", lang), formula(mark.latex))
    if mark.comment:
        yield Fact(word("hint" if mark.status == "incorrect" else "comment", lang), prose(mark.comment, lang))
    if key:
        yield Fact(word("right-answer", lang), key)
    if mark.penalty:
        yield Fact(word("late", lang), ours("penalty", lang, points=points_text(mark.penalty)))
    if mark.status == "manual" and mark.override is None:
        yield Fact(word("staff", lang), ours("not-marked-yet", lang))
    elif mark.override or (mark.override is not None and mark.status != "manual"):
        yield Fact(word("staff", lang), text(override_note(mark.override, lang)))
