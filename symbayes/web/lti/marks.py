"""Sending marks to platforms' gradebooks.

There is no queue of scores. What a cell should hold is read from the student's latest event, and compared with what the
platform is known to hold. So a crash loses nothing, and an old mark is never sent after a new one.
"""

from collections.abc import Iterator
from datetime import datetime, timedelta
from time import monotonic
from typing import NamedTuple

import msgspec
from django.db.models import F
from django.utils import timezone
from pylti1p3.assignments_grades import AssignmentsGradesService
from pylti1p3.grade import Grade

from symbayes.errors import InputError
from symbayes.web import jobs
from symbayes.web.events import read_summary
from symbayes.web.gradebook import latest
from symbayes.web.lti.calls import COLUMNS, SCORES, Connector, Failed, reading_replies
from symbayes.web.lti.claims import Url, plain
from symbayes.web.lti.models import Account, Column, Context, Delivery
from symbayes.web.models import Event
from symbayes.web.rooms import Room, issued_rows, room_of
from symbayes.web.timing import Window
from symbayes.wording import Phrase, phrase

RESOURCE = "symbayes:"  # begins the resourceId of a column, before the assignment's name
SPACING = timedelta(seconds=1)  # Moodle refuses a score whose timestamp is in the same second as the last
LEASE = timedelta(minutes=2)  # for which a server has a cell to itself
LONGEST_WAIT = 30  # minutes between tries
TURN = 10  # seconds of sending, after which the site's other long work has its turn
_ABOUT_ONE_MARK = (400, 403, 404, 409, 410, 422)


class Mark(NamedTuple):
    """What a cell should hold; no ``points`` clears it.

    ``submitted`` keeps a mark that is sent late from looking late.
    """

    points: float | None = None
    out_of: float = 1
    submitted: datetime | None = None

    @property
    def text(self) -> str:
        return msgspec.json.encode(self).decode()


class Owed(NamedTuple):
    """A mark that the platform does not hold. ``held`` says why it may not be sent yet."""

    account: Account
    mark: Mark
    held: Phrase | None
    delivery: Delivery | None


def _mark(room: Room, published: bool, event: Event | None, now: datetime) -> tuple[Mark, Phrase | None]:
    if not event or event.points is None:
        return Mark(), None
    summary = read_summary(event.summary)
    window = Window(room.rules, summary.extension, summary.started)
    # Marks that staff entered are not late work, whenever they were entered.
    submitted = None if room.is_exam else summary.last
    mark = Mark(event.points, room.out_of, submitted or window.deadline)
    if event.edition != room.edition:
        return mark, phrase("lti.held-regrade")
    if not (published and room.opened(now)):
        return mark, phrase("lti.held-hidden")
    if not window.tells(now):
        return mark, phrase("lti.held-never" if room.rules.verdicts == "never" else "lti.held-until-due")
    return mark, None


def owed(column: Column, only: Account | None = None) -> Iterator[Owed]:
    """Yield what the column lacks, for the learners of its own course."""
    row = issued_rows().get(pk=column.assignment_id)
    room, now = room_of(row), timezone.now()
    accounts = Account.objects.filter(member__context=column.context).exclude(student__is_active=False)
    deliveries, which = Delivery.objects.filter(column=column), {"assignment": room.pk}
    if only:
        accounts, deliveries = accounts.filter(pk=only.pk), deliveries.filter(account=only)
        which["person"] = only.student_id or 0
    events = {vars(event)["person_id"]: event for event in latest(**which).defer("action")}
    known = {delivery.account_id: delivery for delivery in deliveries}
    for account in accounts.order_by("pk"):
        mark, held = _mark(room, row.published, events.get(account.student_id), now)
        delivery = known.get(account.pk)
        if mark.text != (delivery.sent if delivery else Mark().text):
            yield Owed(account, mark, held, delivery)


def failing() -> int:
    """Count the marks that a platform has not taken, for those who are still in its course."""
    failed = Delivery.objects.filter(failures__gt=0, account__member__context=F("column__context"))
    return failed.exclude(account__student__is_active=False).count()


def send_owed(assignment: int) -> None:
    """Send what is due. While a platform is down, one mark for each column finds that out."""
    end = monotonic() + TURN
    columns = Column.objects.filter(assignment_id=assignment, context__connected=True)
    for column in columns.select_related("context__platform"):
        connector = Connector(column.context.platform)
        try:
            lacking = [item for item in owed(column) if not item.held]
        except InputError:
            return  # staff's first page names the assignment that cannot be read
        due = [item for item in lacking if not item.delivery or item.delivery.not_before <= timezone.now()]
        for done, item in enumerate(due, 1):
            failure = _send(column, item.account, connector)
            if failure and failure.status not in _ABOUT_ONE_MARK:
                for other in due[done:]:
                    _postpone(_delivery(column, other.account), failure)
                break
            if monotonic() > end:
                jobs.enqueue("send_marks", assignment=assignment)
                return


def _delivery(column: Column, account: Account) -> Delivery:
    fresh = {"not_before": timezone.now(), "sent": Mark().text}
    return Delivery.objects.get_or_create(fresh, column=column, account=account)[0]


def _postpone(delivery: Delivery, failure: Failed) -> None:
    wait = timedelta(minutes=min(2 ** min(delivery.failures, 10) / 2, LONGEST_WAIT))
    Delivery.objects.filter(pk=delivery.pk, stamp=delivery.stamp).update(
        failures=delivery.failures + 1, fault=msgspec.to_builtins(failure.cause), not_before=timezone.now() + wait
    )


def _send(column: Column, account: Account, connector: Connector) -> Failed | None:
    """Send one mark. The cell is claimed before the mark is read, so a later timestamp always carries a later mark."""
    delivery, now = _delivery(column, account), timezone.now()
    cell = Delivery.objects.filter(pk=delivery.pk)
    if delivery.stamp and now < delivery.stamp + SPACING:
        jobs.enqueue("send_marks", delay=SPACING.seconds, assignment=column.assignment_id)
        return None
    if not cell.filter(stamp=delivery.stamp, not_before__lte=now).update(stamp=now, not_before=now + LEASE, sent=""):
        return None
    delivery.stamp, cell = now, cell.filter(stamp=now)
    item = next(owed(column, account), None)
    if not item or item.held:
        cell.update(sent=delivery.sent, not_before=now)
        return None
    try:
        with reading_replies():
            service = AssignmentsGradesService(connector, {"scope": [SCORES], "lineitem": column.url})  # type: ignore[list-item]
            service.put_grade(_grade(item.mark, account.subject, now))
    except Failed as failure:
        if failure.status in (400, 422):
            failure.cause = phrase("lti.not-gradable", cause=failure.cause)
        _postpone(delivery, failure)
        return failure
    cell.update(sent=item.mark.text, not_before=now, failures=0, fault=None)
    return None


def _grade(mark: Mark, subject: str, now: datetime) -> Grade:
    """Return the score to send. A mark so far is called fully graded, since Moodle shows no other kind."""
    grade = Grade().set_user_id(subject).set_timestamp(now.isoformat(timespec="milliseconds"))
    grade.set_score_maximum(mark.out_of)
    if mark.points is None:
        return grade.set_activity_progress("Initialized").set_grading_progress("NotReady")
    if mark.submitted:
        submitted = min(mark.submitted, now).isoformat(timespec="milliseconds")
        grade.set_extra_claims({"submission": {"submittedAt": submitted}})
    return grade.set_score_given(mark.points).set_activity_progress("Completed").set_grading_progress("FullyGraded")


def keep_column(context: Context, url: str, name: str) -> None:
    """Note that a column of the platform's gradebook is for the assignment of this name."""
    row = issued_rows().filter(name=name).first()
    if row and not Column.objects.filter(context=context, url=url, assignment=row).exists():
        Column.objects.update_or_create({"assignment": row}, context=context, url=url)
        jobs.enqueue("send_marks", assignment=row.pk)


class _LineItem(msgspec.Struct, rename="camel"):
    id: Url
    resource_id: str | None = None


def read_columns(context: Context, connector: Connector) -> None:
    """Find the columns that nobody has launched, such as a paper exam's, and forget those that were deleted."""
    pages = connector.pages(COLUMNS, context.columns_url, "application/vnd.ims.lis.v2.lineitemcontainer+json")
    items = [item for page in pages for item in msgspec.convert(page, list[_LineItem])]
    for item in items:
        if (resource := plain(item.resource_id, 300)).startswith(RESOURCE):
            keep_column(context, item.id, resource.removeprefix(RESOURCE))
    Column.objects.filter(context=context, delivery__failures__gt=0).exclude(url__in=[i.id for i in items]).delete()
