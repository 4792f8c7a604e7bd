"""The plain-text file in which one student writes their answers."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from symbayes.tables.cells import BLANK, agreed
from symbayes.tables.headings import roles
from symbayes.tables.questions import PartFinder
from symbayes.tables.records import Cell, Notice, PartName, Student
from symbayes.tables.sheets import tidy
from symbayes.wording import Language, brief, phrase, say

_QUESTION = re.compile(r"# (\d+[a-z])  ")  # as the template writes it
_REMARK = re.compile(r"(?<=\s)[#＃](\s.*)?$")
_ENTRY = re.compile(r"([^:：]{1,200})[:：](.*)")
_LIKE_PART = re.compile(r"[\w-]+\.[^\W\d]\w*|\d+[a-z]", re.IGNORECASE)
_LOOSE_ENTRY = re.compile(r"([^\s=＝.]+\.[^\s=＝]+)\s*[=＝]?(.*)")

# "1a. ", "1a) " and "1(a) ", where what follows cannot carry a formula on.
_NUMBERED = re.compile(r"(\d+(?:[a-z](?:[.．)]\s|[、）])|[(（][a-z][)）][.．]?\s))\s*(?![\s+*/^=<>]|-\s)(.*)")


class AnswerFile(NamedTuple):
    """``student`` is the number on the ``id:`` line, as typed. ``answers`` has the parts that have a line."""

    student: str
    answers: dict[str, Cell]
    notices: list[Notice]


def template(student: Student, title: str, prompts: Mapping[PartName, str], lang: Language = "en") -> str:
    lines = [_comment(title), _comment(student.name), _comment(say(phrase("tables.how-to-answer"), lang))]
    lines += ["", f"id: {student.id}"]
    for part, prompt in prompts.items():
        lines += ["", _comment(f"{part.number}  {prompt}"), f"{part.id}: "]
    return "\n".join(line for line in lines if line != "#") + "\n"


def _comment(text: str) -> str:
    return "\n".join(f"# {line}".rstrip() for line in text.splitlines()) or "#"


def read_answers(text: str, parts: Sequence[PartName], place: str) -> AnswerFile:
    """An answer runs from its part's name to the next name or question. Lines that belong to no part become notices.

    What is typed between a question and its part's name is the answer if nothing follows the name.
    """
    finder = PartFinder(parts)
    given: dict[str, list[list[str]]] = {}
    under_question: dict[str, list[str]] = {}
    student, notices = "", []
    answer: list[str] | None = None
    for n, line in enumerate(text.splitlines(), 1):
        line = _REMARK.sub("", tidy(line)).strip()
        if (question := _QUESTION.match(line)) and (part := finder.exactly(question[1])):
            answer = under_question.setdefault(part, [])
        if not line or line.startswith(("#", "＃", "```")):
            continue
        name, value = _entry(line, finder)
        if part := finder.exactly(name):
            answer = [value]
            given.setdefault(part, []).append(answer)
        elif _is_about_student(name, answering=answer is not None and not any(answer)):
            if not student and "id" in roles([name]):
                student = value
            answer = None
        elif _LIKE_PART.fullmatch(name):
            notices.append(Notice("unread", "", "", phrase("tables.unknown-line", name=brief(name)), f"{place}:{n}"))
            answer = []
        elif answer is None:
            notices.append(Notice("unread", "", "", phrase("tables.stray-line", text=brief(line)), f"{place}:{n}"))
        else:
            answer.append(line)
    answers = {part: agreed([Cell("\n".join(filter(None, lines))) for lines in given[part]]) for part in given}
    for part, lines in under_question.items():
        if lines and not answers.get(part, BLANK).text:
            answers[part] = Cell("\n".join(lines))
    return AnswerFile(student, answers, notices)


def _is_about_student(name: str, answering: bool) -> bool:
    """Under a part that has no answer yet, ``Class: 2`` is the answer and not the student's section."""
    about = roles([name]).keys()
    return bool(about & {"id", "name", "email"}) or ("section" in about and not answering)


def _entry(line: str, finder: PartFinder) -> tuple[str, str]:
    """Return the name before the colon, or "", and the rest.

    After a part's id, the colon may be ``=`` or be left out.
    """
    if (numbered := _NUMBERED.fullmatch(line)) and finder.exactly(numbered[1]) and numbered[2][:1] not in ":：":
        return numbered[1], numbered[2]
    loose = _LOOSE_ENTRY.fullmatch(line)
    found = _ENTRY.fullmatch(line)
    if found and finder.exactly(found[1]):
        return found[1].strip(), found[2].strip()
    if loose and not loose[1][0].isdigit() and finder.exactly(loose[1]):
        return loose[1], loose[2].strip()
    return (found[1].strip(), found[2].strip()) if found else ("", line)
