"""Commands on a class."""

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from symbayes.cli import terminal
from symbayes.cli.courses import confirm_losses
from symbayes.cli.output import Format, Out, Output, Preamble, Template
from symbayes.cli.terminal import Lang, adopt, argument, language, option, progress, prose, table, tell, words

if TYPE_CHECKING:
    from symbayes.course.folder import ClassFolder
    from symbayes.course.results import Report
    from symbayes.tables.records import Notice, Student

Folder = Annotated[Path, argument("folder", "DIR")]
# Of each kind of notice; review.csv and changes.csv have them all.
LINES_SHOWN = 20


def _opened(path: Path, private: Path | None = None) -> "ClassFolder":
    from symbayes.course.folder import ClassFolder

    folder = ClassFolder(path)
    adopt(folder.rules.language)
    if private:
        folder.keep_from_students(private)
    return folder


def demo(out: Annotated[Path, option("out-folder", metavar="DIR")] = Path("reports"), lang: Lang = None) -> None:
    from symbayes.jobs.demo import demo

    with progress() as report:
        done = demo(out, language(), report)
    terminal.show(words("simulated", students=len(done.graded.results)))
    terminal.show(_headline(done.graded.report) + "\n")
    table(("", ""), ((path, prose(what)) for path, what in done.to_open.items()))


def generate(
    assignment: Annotated[Path, argument("assignment", "ASSIGNMENT")],
    out: Annotated[Path, option("out-class", metavar="DIR")],
    roster: Annotated[Path | None, option("roster", metavar="FILE")] = None,
    count: Annotated[int | None, option("count", metavar="N")] = None,
    versions: Annotated[int | None, option("versions", metavar="N")] = None,
    repair: Annotated[bool, option("repair", "--repair")] = False,
    yes: Annotated[bool, option("yes", "--yes")] = False,
    lang: Lang = None,
) -> None:
    from symbayes.api import generate
    from symbayes.jobs.parallel import all_cores

    with progress() as report:
        issued = generate(
            assignment,
            out,
            roster=roster,
            count=count,
            versions=versions,
            repair=repair,
            yes=yes or confirm_losses,
            workers=all_cores(),
            progress=report,
        )
    adopt(issued.language)
    for notice in issued.notices:
        tell(prose(notice))
    terminal.show(
        words(
            "issued", added=len(issued.added), students=issued.students, handouts=out / "students", staff=out / "staff"
        )
    )


def show(
    folder: Folder,
    student: Annotated[str, argument("student", "STUDENT")],
    format: Format = None,
    out: Out = None,
    preamble: Preamble = None,
    template: Template = None,
    lang: Lang = None,
) -> None:
    from msgspec.structs import replace

    from symbayes.documents.papers import solutions
    from symbayes.tables.writing import file_name

    issued = _opened(folder, out)
    paper = issued.paper(issued.student(student))
    document = solutions([replace(paper, language=lang or paper.language)])
    Output(format, out, preamble, template).send(document, file_name(paper.student.id))


def print_class(
    folder: Folder,
    what: Annotated[Literal["sheets", "solutions", "keys"], option("what")] = "sheets",
    format: Format = None,
    out: Out = None,
    preamble: Preamble = None,
    template: Template = None,
    lang: Lang = None,
) -> None:
    from msgspec.structs import replace

    from symbayes.documents.papers import keys, sheets, solutions

    issued = _opened(folder, None if what == "sheets" else out)
    papers = [replace(paper, language=lang or paper.language) for paper in issued.papers(issued.students.values())]
    document = {"sheets": sheets, "solutions": solutions, "keys": keys}[what](papers)
    Output(format, out, preamble, template).send(document, what)


def grade(
    folder: Folder,
    responses: Annotated[list[Path], argument("responses", "RESPONSES")],
    out: Annotated[Path, option("out-folder", metavar="DIR")],
    roster: Annotated[Path | None, option("exam-roster", metavar="FILE")] = None,
    points: Annotated[bool, option("as-points", "--points")] = False,
    timezone: Annotated[str | None, option("timezone", metavar="ZONE")] = None,
    feedback: Annotated[bool | None, option("feedback", "--feedback/--no-feedback")] = None,
    lang: Lang = None,
) -> None:
    from symbayes.api import grade
    from symbayes.course.summary import alike
    from symbayes.jobs.grade import FEEDBACK_UP_TO
    from symbayes.jobs.parallel import all_cores

    _opened(folder)
    with progress() as bar:
        graded = grade(
            folder,
            responses,
            out,
            roster=roster,
            points=points,
            timezone=timezone,
            feedback=feedback,
            workers=all_cores(),
            progress=bar,
        )
    report, students = graded.report, {result.student.id: result.student for result in graded.results}
    for kind, found in groupby(alike(report.review), key=lambda same: same[0].kind):
        groups = list(found)
        lines = [_review_line(same, students) for same in groups]
        _tell_some(words(f"review-{kind}", count=sum(map(len, groups))), lines, out / "review.csv")
    changed = [
        f"{c.student}: {c.part}: {c.old_status} {c.old_points:g} → {c.status} {c.points:g}" for c in report.changes
    ]
    _tell_some(words("changed", count=len(changed)), changed, out / "changes.csv")
    if feedback is None and len(students) > FEEDBACK_UP_TO:
        tell(words("no-feedback", limit=FEEDBACK_UP_TO))
    if graded.zone:
        tell(words("zone-used", zone=getattr(graded.zone, "key", words("own-zone"))))
    tell(words("moodle-item", out_of=f"{report.out_of:g}"))
    terminal.show(_headline(report))
    terminal.show(words("graded", out=out, review=len(report.review)))


def _review_line(same: list["Notice"], students: dict[str, "Student"]) -> str:
    first = same[0]
    who = [f"{n.student} {students[n.student].name}".strip() if n.student else n.place for n in same]
    if len(same) == 1:
        return ": ".join(filter(None, (first.place, first.student and who[0], first.part, prose(first.cause))))
    named = ", ".join(who[:LINES_SHOWN]) + ", …" * (len(who) > LINES_SHOWN)
    return ": ".join(filter(None, (first.part, f"{prose(first.cause)} (×{len(same)})", named)))


def _tell_some(heading: str, lines: list[str], rest: Path) -> None:
    if lines:
        more = [words("more", count=len(lines) - LINES_SHOWN, path=rest)] * (len(lines) > LINES_SHOWN)
        tell("\n  ".join([heading, *lines[:LINES_SHOWN], *more]))


def _headline(report: "Report") -> str:
    mean = f"{sum(report.totals) / max(len(report.totals), 1):.1f}"
    return words(
        "headline", submitted=len(report.totals), enrolled=report.enrolled, mean=mean, out_of=f"{report.out_of:g}"
    )


def export(
    folder: Folder,
    to: Annotated[Literal["gradescope", "moodle", "canvas"], option("to")],
    out: Annotated[Path, option("out-export", metavar="FILE")],
    variants: Annotated[int, option("pool", metavar="N")] = 30,
    lang: Lang = None,
) -> None:
    from symbayes.exports import export

    _opened(folder, out)
    for loss in export(folder, to, out, variants):
        tell(prose(loss))
    terminal.show(words("wrote", path=out))
