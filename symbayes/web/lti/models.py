"""Platforms, their courses and users, and what has been sent to their gradebooks."""

from typing import Any

from django.db import models

from symbayes.web.models import Assignment, Person


class ToolKey(models.Model):
    """There is one row, with the RSA key pair that signs what the site sends."""

    private = models.TextField()
    public = models.TextField()


class Platform(models.Model):
    """A platform. The site calls, and is framed by, only its ``origins``. It has no ``client_id`` until registered."""

    origins: "models.JSONField[list[str]]" = models.JSONField()
    invitation = models.CharField(max_length=32, blank=True)  # the key in the address for dynamic registration
    added = models.DateTimeField()
    issuer = models.TextField(blank=True)
    client_id = models.TextField(blank=True)
    login_url = models.TextField(blank=True)
    token_url = models.TextField(blank=True)
    keys_url = models.TextField(blank=True)
    audience = models.TextField(blank=True)  # of a request for a token, where that is not token_url
    trusts_numbers = models.BooleanField(default=False)  # its students cannot edit their own student numbers


class Context(models.Model):
    """A course on a platform. Any teacher there can launch the site, so nothing opens until it is ``connected``."""

    platform = models.ForeignKey(Platform, models.CASCADE)
    deployment = models.CharField(max_length=255)
    key = models.CharField(max_length=255)
    title = models.TextField()
    asked_by = models.TextField()
    code = models.CharField(max_length=8)  # shown on both sides, since two courses may have one title
    connected = models.BooleanField(default=False)
    members_url = models.TextField(blank=True)
    columns_url = models.TextField(blank=True)
    instructors: "models.JSONField[list[str]]" = models.JSONField(default=list)  # the users whom its roster calls so
    read_at = models.DateTimeField(null=True)  # when the roster and the columns were last asked for
    fault: "models.JSONField[dict[str, Any] | None]" = models.JSONField(null=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["platform", "deployment", "key"], name="lti_one_context")]


class Account(models.Model):
    """A user of a platform. It outlives a registration, so registering again loses nobody's work.

    ``number``, ``name`` and ``email`` are only what the platform says. A learner with no ``student`` is waiting to
    be matched with the roster.
    """

    issuer = models.TextField()
    subject = models.CharField(max_length=255)
    number = models.TextField(blank=True)
    name = models.TextField(blank=True)
    email = models.TextField(blank=True)
    student = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    staff = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="+")
    unmatched = models.BooleanField(default=False)  # staff undid its match, so its number no longer matches it
    left = models.BooleanField(default=False)  # its student was dropped for leaving the platform's course
    teaching = models.BooleanField(default=False)  # its last launch was a teacher's

    student_id: int | None

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="lti_one_account"),
            models.UniqueConstraint(fields=["issuer", "student"], name="lti_one_account_a_student"),
        ]


class Member(models.Model):
    """A learner in a platform's course."""

    context = models.ForeignKey(Context, models.CASCADE)
    account = models.ForeignKey(Account, models.CASCADE)
    seen = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["context", "account"], name="lti_one_member")]


class Launch(models.Model):
    """A launch whose signature was good. The unique ``nonce`` refuses a second use of it."""

    nonce = models.CharField(max_length=32, unique=True)
    platform = models.ForeignKey(Platform, models.CASCADE)
    time = models.DateTimeField(db_index=True)
    claims = models.TextField()  # JSON
    entered = models.BooleanField(default=False)


class Column(models.Model):
    """A line item: a column of a platform's gradebook."""

    context = models.ForeignKey(Context, models.CASCADE)
    url = models.TextField()
    assignment = models.ForeignKey(Assignment, models.CASCADE)

    assignment_id: int

    class Meta:
        constraints = [models.UniqueConstraint(fields=["context", "url"], name="lti_one_column")]


class Delivery(models.Model):
    """How one cell of a platform's gradebook stands. What it should hold follows from the student's events."""

    column = models.ForeignKey(Column, models.CASCADE)
    account = models.ForeignKey(Account, models.CASCADE)
    sent = models.TextField(blank=True)  # the mark that the platform is known to hold; empty while that is in doubt
    stamp = models.DateTimeField(null=True)  # the timestamp of the last try
    not_before = models.DateTimeField()
    failures = models.IntegerField(default=0)
    fault: "models.JSONField[dict[str, Any] | None]" = models.JSONField(null=True)

    account_id: int

    class Meta:
        constraints = [models.UniqueConstraint(fields=["column", "account"], name="lti_one_delivery")]


def registered() -> models.QuerySet[Platform]:
    return Platform.objects.exclude(client_id="")
