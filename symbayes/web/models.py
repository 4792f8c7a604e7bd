"""The course's records. What was issued to each student is in the assignments' class folders."""

from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models
from django.utils import timezone

from symbayes.tables.records import Student


class Course(models.Model):
    """There is one row. ``language`` is the one that students get until they choose."""

    title = models.CharField(max_length=200, blank=True)
    language = models.CharField(max_length=2, blank=True)
    secret_key = models.CharField(max_length=64)


class Person(AbstractBaseUser):
    """A student has a ``number``, and staff have a ``username``. A student who was dropped is not active."""

    STUDENT, ASSISTANT, INSTRUCTOR = "student", "assistant", "instructor"
    USERNAME_FIELD = "username"

    role = models.CharField(max_length=10, default=STUDENT)
    username = models.CharField(max_length=60, unique=True, null=True)
    number = models.CharField(max_length=100, unique=True, null=True)
    name = models.TextField(blank=True)
    details: "models.JSONField[dict[str, str]]" = models.JSONField(default=dict)  # the rest of a roster's row
    is_active = models.BooleanField(default=True)

    objects: "BaseUserManager[Person]" = BaseUserManager()  # type: ignore[misc]

    @property
    def student(self) -> Student:
        return Student(self.number or self.username or "", self.name, **self.details)

    @property
    def label(self) -> str:
        return self.name or self.username or self.number or ""


class Link(models.Model):
    """A student's private link. They may have several, since a class that was once served alone brings its own."""

    key = models.CharField(max_length=32, unique=True)
    person = models.ForeignKey(Person, models.CASCADE)


class Assignment(models.Model):
    """An assignment, named as its class folder is. ``draft`` holds changes from the browser that are not issued yet."""

    name = models.CharField(max_length=255, unique=True)
    published = models.BooleanField(default=False)
    draft: "models.JSONField[dict[str, Any] | None]" = models.JSONField(null=True)
    identity = models.CharField(max_length=64, blank=True)  # a digest of the class's secret; empty until it is issued
    edition = models.CharField(max_length=16, blank=True)  # the keys and rules under which everyone was last marked
    ledgers: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)  # see ledgers.py


class Event(models.Model):
    """One thing that a student or staff did to the student's work on an assignment. Rows are only ever added.

    The unique ``number`` puts a student's events in one order, whichever server they reach. Each row also holds the
    marks as they stood after it, so that a gradebook marks nothing. ``action`` and ``summary`` are JSON: see events.py.
    """

    assignment = models.ForeignKey(Assignment, models.CASCADE, db_index=False)
    person = models.ForeignKey(Person, models.CASCADE, db_index=False)
    number = models.IntegerField()
    time = models.DateTimeField()
    author = models.TextField(null=True)  # null for the student's own actions; empty for the command line
    kind = models.CharField(max_length=12)
    action = models.TextField()
    summary = models.TextField()
    edition = models.CharField(max_length=16)
    points = models.FloatField(null=True)  # null while there is nothing to mark

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "person", "number"], name="one_order")]
        indexes = [
            models.Index(fields=["kind", "assignment"]),
            models.Index(fields=["assignment", "id", "person"], name="newest_event"),
        ]


class Upload(models.Model):
    """A photo or a PDF. Its file in the course's folder is named by ``key``."""

    key = models.CharField(max_length=32, unique=True)
    person = models.ForeignKey(Person, models.CASCADE)
    size = models.BigIntegerField()
    content_type = models.CharField(max_length=40)


class Seen(models.Model):
    """An entry of the review list that staff have dealt with."""

    assignment = models.ForeignKey(Assignment, models.CASCADE)
    key = models.CharField(max_length=16)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["assignment", "key"], name="seen_once")]


class LogEntry(models.Model):
    """What staff did, other than events. The sentence is ``web.logged-<action>``, with ``details`` as its arguments."""

    time = models.DateTimeField(db_index=True)
    author = models.TextField()
    action = models.CharField(max_length=40)
    assignment = models.CharField(max_length=255, blank=True)
    student = models.CharField(max_length=100, blank=True)
    details: "models.JSONField[dict[str, str]]" = models.JSONField(default=dict)


class Job(models.Model):
    """Long work. A running job whose ``pulse`` has stopped is taken up again."""

    WAITING, RUNNING, DONE, FAILED = "waiting", "running", "done", "failed"

    task = models.CharField(max_length=40)
    arguments: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)
    key = models.CharField(max_length=64, db_index=True)  # equal for jobs that do the same
    author = models.TextField(blank=True)
    state = models.CharField(max_length=8, default=WAITING, db_index=True)
    not_before = models.DateTimeField()
    pulse = models.DateTimeField(null=True)
    tries = models.IntegerField(default=0)
    progress: "models.JSONField[list[Any] | None]" = models.JSONField(null=True)  # a phrase, done and total
    result: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict)


def log(author: str, action: str, assignment: str = "", student: str = "", /, **details: object) -> None:
    words = {key: str(value) for key, value in details.items()}
    LogEntry.objects.create(
        time=timezone.now(), author=author, action=action, assignment=assignment, student=student, details=words
    )
