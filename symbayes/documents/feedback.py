"""One student's marked paper."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from symbayes.course.records import Paper, Problem, part_number
from symbayes.course.results import Mark, Result
from symbayes.documents.answers import key_of
from symbayes.documents.blocks import Block, Document, Fact, Marked, Paragraph, Prose, Question, single
from symbayes.documents.equations import Equations
from symbayes.documents.papers import handout, problem_heading, prompt, statement
from symbayes.documents.words import figure_of, formula, ours, prose, text, word
from symbayes.documents.worked import solution
from symbayes.wording import Language


def feedback(paper: Paper, result: Result) -> Document:
    lang, marks = paper.language, {mark.part: mark for mark in result.marks}
    blocks: list[Block] = [] if result.submitted else [Paragraph(ours("not-submitted", lang))]
    for place, problem in enumerate(paper.problems):
        blocks += _problem(problem, place, [marks[problem.part_id(part)] for part in problem.parts], lang)
    page = handout(paper, tuple(blocks), "feedback")
    return single(replace(page, fields=(*page.fields, (word("score", lang), _score(result.marks)))))


def verdict(status: str, lang: Language) -> str:
    return word(f"is-{status}", lang)


def _score(marks: Sequence[Mark]) -> str:
    return f"{figure_of(sum(mark.points for mark in marks))} / {figure_of(sum(mark.out_of for mark in marks))}"


def _problem(problem: Problem, place: int, marks: list[Mark], lang: Language) -> Iterator[Block]:
    equations = Equations(problem.derivation, lang)
    yield problem_heading(problem, place, lang, _score(marks))
    yield from statement(problem, lang)
    for n, (part, mark) in enumerate(zip(problem.parts, marks, strict=True)):
        question = Question(part_number(place, n), prompt(part, lang), _score([mark]))
        key = key_of(equations, part) if mark.status != "correct" else ()
        yield Marked(question, mark.status, verdict(mark.status, lang), tuple(_facts(mark, key, lang)))
    yield from solution(problem, lang, place)


def _facts(mark: Mark, key: Prose, lang: Language) -> Iterator[Fact]:
    if mark.answer:
        yield Fact(word("typed", lang), text(mark.answer), typed=True)
    if mark.latex:
        yield Fact(word("read-as", lang), formula(mark.latex))
    if mark.comment:
        yield Fact(word("hint" if mark.status == "incorrect" else "comment", lang), prose(mark.comment, lang))
    if key:
        yield Fact(word("right-answer", lang), key)
    if mark.override is not None:
        said = ours("override-because" if mark.override else "override", lang, reason=mark.override)
        yield Fact(word("staff", lang), said)
