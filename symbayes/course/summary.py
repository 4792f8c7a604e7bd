"""What a class's results say: how each part went, the commonest mistakes, and what a regrade changed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from symbayes.course.results import Change, MistakeSummary, PartSummary, Result
from symbayes.tables.records import Notice, PartName
from symbayes.wording import Phrase


def part_summaries(parts: Mapping[PartName, float], results: Sequence[Result]) -> list[PartSummary]:
    submitted = [result for result in results if result.submitted]
    points = np.array([[mark.points for mark in result.marks] for result in submitted]).reshape(-1, len(parts))
    totals = points.sum(axis=1)
    summaries = []
    for n, (part, out_of) in enumerate(parts.items()):
        own, rest = points[:, n], totals - points[:, n]
        facility = float(own.mean() / out_of) if submitted and out_of else None
        varied = submitted and min(np.ptp(own), np.ptp(rest)) > 1e-9
        discrimination = float(np.corrcoef(own, rest)[0, 1]) if varied else None
        statuses = Counter(result.marks[n].status for result in submitted)
        summaries.append(PartSummary(part.id, part.number, out_of, facility, discrimination, dict(statuses)))
    return summaries


def mistake_summaries(results: Iterable[Result]) -> list[MistakeSummary]:
    students = Counter[tuple[str, str]]()
    hints: dict[tuple[str, str], Phrase] = {}
    for result in results:
        made = {
            (mark.part.partition(".")[0], mark.mistake): _hint(mark.comment)
            for mark in result.marks
            if mark.mistake and mark.comment and mark.status == "incorrect"
        }
        students.update(made.keys())
        hints = made | hints
    return [MistakeSummary(*mistake, hints[mistake], count) for mistake, count in students.most_common()]


def _hint(comment: Phrase) -> Phrase:
    """Return the mistake's hint, without what is said of one student's working."""
    second = comment.args.get("second") if comment.code == "course.both" else None
    return second if isinstance(second, Phrase) else comment


def changes(results: Iterable[Result], earlier: Mapping[tuple[str, str], tuple[str, float]]) -> Iterator[Change]:
    """Yield the marks that changed. ``earlier`` has the last grading's status and points, by student and part."""
    for result in results:
        for mark in result.marks:
            old = earlier.get((result.student.id, mark.part))
            if old and old != (mark.status, mark.points):
                yield Change(result.student.id, mark.part, *old, mark.status, mark.points)


def alike(notices: Iterable[Notice]) -> list[list[Notice]]:
    """Return the review list by kind, grouping the notices that say the same of the same part."""
    groups: dict[tuple[str, str, str], list[Notice]] = {}
    for notice in sorted(notices, key=lambda notice: notice.kind):
        groups.setdefault((notice.kind, notice.part, repr(notice.cause)), []).append(notice)
    return list(groups.values())
