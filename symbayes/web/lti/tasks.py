"""Work with platforms that goes on in the background."""

from collections.abc import Callable
from datetime import timedelta

import msgspec
from django.db.models import Q
from django.utils import timezone

from symbayes.web import jobs
from symbayes.web.lti import marks, members
from symbayes.web.lti.calls import Connector, Failed, reading_replies
from symbayes.web.lti.models import Column, Context

ROUND = 60  # seconds between looks for marks that are owed
READ_EVERY = timedelta(minutes=15)


def keep_going() -> None:
    jobs.enqueue("visit_platforms", delay=ROUND)


def resume() -> None:
    """Start the rounds if a course is connected. A course that was restored from a backup has no jobs."""
    if Context.objects.filter(connected=True).exists():
        keep_going()


def read_soon(context: Context, delay: float = 0) -> None:
    """Queue a reading of the roster. One that is queued for later does not stand in for one that is wanted now."""
    jobs.enqueue("read_platform", delay=delay, context=context.pk, later=bool(delay))
    keep_going()


@jobs.task
def visit_platforms(job: jobs.Running) -> None:
    """Queue retries, marks whose time has come, and rosters that are old. It repeats while a course is connected."""
    resume()
    connected = Context.objects.filter(connected=True)
    for context in connected.filter(Q(read_at=None) | Q(read_at__lt=timezone.now() - READ_EVERY)):
        read_soon(context)
    queue_marks()


def queue_marks() -> None:
    for pk in set(Column.objects.filter(context__connected=True).values_list("assignment_id", flat=True)):
        jobs.enqueue("send_marks", assignment=pk)


@jobs.task
def send_marks(job: jobs.Running, assignment: int) -> None:
    keep_going()
    marks.send_owed(assignment)


@jobs.task
def read_platform(job: jobs.Running, context: int, later: bool = False) -> None:
    """Read a course's roster and its grade columns. The one may fail without the other."""
    rows = Context.objects.filter(pk=context, connected=True)
    if not (found := rows.select_related("platform").first()):
        return
    connector, fault = Connector(found.platform), None
    steps: list[tuple[str, Callable[[Context, Connector], None]]] = [
        (found.members_url, members.read_roster),
        (found.columns_url, marks.read_columns),
    ]
    for url, read in steps:
        try:
            with reading_replies():
                if url:
                    read(found, connector)
        except Failed as failure:
            fault = fault or msgspec.to_builtins(failure.cause)
    rows.update(read_at=timezone.now(), fault=fault)
