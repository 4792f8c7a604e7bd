"""Late work: what a late answer keeps of its points. The site and grading from files both use this."""

from collections.abc import Iterable
from datetime import datetime
from math import ceil

from symbayes.course.assignments import Late

DAY = 24 * 60 * 60


def days_late(sent: datetime, deadline: datetime | None) -> int:
    """Count each day of 24 hours that has begun since the deadline."""
    return max(0, ceil((sent.timestamp() - deadline.timestamp()) / DAY)) if deadline else 0


def kept_share(sent: datetime, deadline: datetime | None, late: Late | None) -> float:
    """Return the share that is kept of points earned at this time: 1 on time, and 0 once nothing counts."""
    days = days_late(sent, deadline)
    if not days:
        return 1
    return max(0, 1 - days * late.per_day) if late and days <= late.days else 0


def after_penalty(earned: Iterable[tuple[datetime, float]], deadline: datetime | None, late: Late | None) -> float:
    """Return one part's points, given what each of its answers earned and when it was sent.

    The last answer that was on time counts in full. A late answer is charged only on what it adds, so it never lowers
    the mark.
    """
    best = kept = 0.0
    for sent, points in sorted(earned, key=lambda answer: answer[0]):
        if not days_late(sent, deadline):
            best = kept = points
        elif points > best:
            best, kept = points, kept + (points - best) * kept_share(sent, deadline, late)
    return round(kept, 6)
