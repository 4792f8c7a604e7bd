"""Marks one submission inside Gradescope, by the same road as ``symbayes grade``."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec

from symbayes.course.folder import ClassFolder
from symbayes.course.grading import mark_submission, overrides_in
from symbayes.course.results import Mark, Result
from symbayes.course.submissions import Counted, choose
from symbayes.documents.feedback import override_note, verdict
from symbayes.documents.maths.unicode import phrase_text, unicode
from symbayes.documents.words import word
from symbayes.exports.submissions import LOST, Metadata, User, history, read_files
from symbayes.files import read_bytes, write
from symbayes.tables.answerfile import AnswerFile
from symbayes.tables.deadlines import deadline_of, read_extensions
from symbayes.tables.matching import Directory
from symbayes.tables.records import Submission
from symbayes.wording import Phrase, brief, phrase

Json = dict[str, Any]
MAX_NOTICES = 20


def results(root: Path) -> Json:
    """Return the content of results.json, for Gradescope's folders under ``root``."""
    folder = ClassFolder(root / "source" / "class")
    metadata = msgspec.json.decode(read_bytes(root / "submission_metadata.json"), type=Metadata)
    return _Run(folder, metadata, read_files(root / "submission", list(folder.parts), folder.rules.language)).results()


class _Run:
    def __init__(self, folder: ClassFolder, metadata: Metadata, written: AnswerFile) -> None:
        self.folder, self.metadata, self.written = folder, metadata, written
        self.lang = folder.rules.language
        self.directory = Directory(folder.students.values())
        self.named = self.directory.find(written.student).student
        self.rows = history(metadata, written.answers, list(folder.parts))
        self.as_sent = Counted(self.rows[-1])
        self.said = [phrase("common.placed", place=n.place, cause=n.cause) for n in written.notices[:MAX_NOTICES]]
        if not written.answers:
            self.said.append(phrase("exports.no-file"))

    def results(self) -> Json:
        marked = self.for_users(self.metadata.users) if self.metadata.users else self.for_staff()
        output = "\n".join([self.folder.rules.title, *map(self.text, self.said)])
        formats = dict.fromkeys(("output_format", "test_output_format", "test_name_format"), "text")
        return {**marked, "output": output, **formats, "extra_data": {"submissions": self.rows}}

    def for_staff(self) -> Json:
        """Mark a test run, which has no user, as the student on the file's id line and with no deadline."""
        if not self.named:
            self.said.append(phrase("exports.test-nobody"))
            return {"score": 0}
        self.said.append(phrase("exports.test-run", student=self.named))
        result = self.marked(self.named, self.as_sent)
        return {"score": result.total, "tests": [*self.readings(result), *self.verdicts(result, self.visibility(None))]}

    def for_users(self, users: Sequence[User]) -> Json:
        """Mark the submission of the student whom Gradescope names.

        The id line only chooses among the members of a group.
        """
        matches = [(self.directory.find(str(user.sid or ""), user.email or ""), user) for user in users]
        known = {match.student: user for match, user in matches if match.student}
        if not known:
            self.said.append(phrase("exports.unknown-student", cause=matches[0][0].remark))
            # Staff who upload under their own names see hidden tests.
            tests = self.verdicts(self.marked(self.named, self.as_sent), "hidden") if self.named else ()
            return {"score": 0, "tests": list(tests)}
        student = self.named if self.named in known else next(iter(known))
        if self.written.student and self.named != student:
            self.said.append(phrase("exports.other-id", number=brief(self.written.student), student=student))
        return self.for_student(student, self.deadline(student, known[student]))

    def for_student(self, student: str, deadline: datetime | None) -> Json:
        chosen, notices = choose(self.rows, self.folder.rules, {"": deadline} if deadline else {})
        own, latest = chosen.get("", Counted()), self.rows[-1]
        counted = own.merged
        late = [notice.cause for notice in notices if notice.kind == "late" and notice.place == latest.place]
        self.said += [phrase("exports.late", cause=cause) for cause in late]
        if counted and any(cell.damage == LOST for cell in counted.answers.values()):
            self.said.append(LOST)
            return {}
        self.said += _which_counts(counted, latest)
        result = self.marked(student, own)
        sent = result if own == self.as_sent else self.marked(student, self.as_sent)
        readings = self.readings(sent) if latest.answers else ()
        return {"score": result.total, "tests": [*readings, *self.verdicts(result, self.visibility(deadline))]}

    def deadline(self, student: str, user: User) -> datetime | None:
        """Return the assignment's deadline, or a later one from the class's extensions or from Gradescope's."""
        rules, everyones = self.folder.rules, self.metadata.assignment.due_date
        if not rules.deadline:
            return None
        extensions = read_extensions(self.folder.extensions, list(self.folder.students.values()), rules.zone)
        own = user.assignment.due_date if user.assignment else None
        granted = own if own and everyones and own > everyones else rules.deadline
        return deadline_of(student, max(rules.deadline, granted), extensions)

    def visibility(self, deadline: datetime | None) -> str:
        """Return when Gradescope may show the marks, which must not be while the student may still answer."""
        closes = self.metadata.assignment.late_due_date or self.metadata.assignment.due_date
        grace = timedelta(days=self.folder.rules.late.days if self.folder.rules.late else 0)
        early = deadline and closes and (deadline + grace - closes).total_seconds() >= 60
        return "after_published" if early or self.folder.rules.verdicts == "never" else "after_due_date"

    def marked(self, student: str, counted: Counted) -> Result:
        paper = self.folder.paper(self.folder.students[student])
        return mark_submission(paper, counted, self.folder.rules, overrides_in(self.folder).get(student, {}))

    def readings(self, result: Result) -> Iterator[Json]:
        """Yield how each answer was read. Nothing in these depends on whether it is right."""
        for part, mark in zip(self.folder.parts, result.marks, strict=True):
            readable = mark.status not in ("invalid", "blank")
            lines = self.as_read(mark) + ([] if readable else self.judged(mark))
            yield {
                "name": self.text(phrase("exports.reading", number=part.number, part=part.id)),
                "status": "passed" if readable else "failed",
                "output": "\n".join(lines),
                "visibility": "visible",
            }

    def verdicts(self, result: Result, visibility: str) -> Iterator[Json]:
        for part, mark in zip(self.folder.parts, result.marks, strict=True):
            lines = self.as_read(mark) + self.judged(mark)
            if mark.penalty:
                lines.append(
                    word("late", self.lang)
                    + word("colon", self.lang)
                    + word("penalty", self.lang, points=f"{mark.penalty:g}")
                )
            if mark.override is not None:
                lines.append(override_note(mark.override, self.lang))
            yield {
                "name": f"{part.number} {part.id}",
                "score": mark.points,
                "max_score": mark.out_of,
                "output": "\n".join(lines),
                "visibility": visibility,
            }

    def as_read(self, mark: Mark) -> list[str]:
        facts = {"typed": brief(mark.answer, 1000), "read-as": unicode(mark.latex) if mark.latex else ""}
        return [word(name, self.lang) + word("colon", self.lang) + text for name, text in facts.items() if text]

    def judged(self, mark: Mark) -> list[str]:
        return [verdict(mark.status, self.lang), *([self.text(mark.comment)] if mark.comment else [])]

    def text(self, said: Phrase) -> str:
        return phrase_text(said, self.lang)


def _which_counts(counted: Submission | None, latest: Submission) -> list[Phrase]:
    if counted is None or not counted.answers:
        return []
    if counted.answers == latest.answers:
        return [phrase("exports.check-readings")]
    return [phrase("exports.earlier-counts", numbers=counted.place)]


if __name__ == "__main__":
    write(Path("results", "results.json"), msgspec.json.encode(results(Path())))
