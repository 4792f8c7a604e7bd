"""The Django application."""

from typing import Any

from django.apps import AppConfig


class Lti(AppConfig):
    name = "symbayes.web.lti"

    def ready(self) -> None:
        from symbayes.web.recording import mark_changed

        mark_changed.connect(_queue_marks)


def _queue_marks(room: Any, **_: object) -> None:
    """Queue the sending of an assignment's marks. A short delay lets several answers travel as one mark."""
    from symbayes.web import jobs
    from symbayes.web.lti.models import Column

    if Column.objects.filter(assignment_id=room.pk).exists():
        jobs.enqueue("send_marks", delay=2, assignment=room.pk)
