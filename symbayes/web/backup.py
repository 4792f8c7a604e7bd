"""Copies of a course: a zip that unpacks to a course folder, and its records in another database."""

import sqlite3
from contextlib import closing
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.core.management.color import no_style
from django.db import connection, connections, transaction

from symbayes.course.folder import record_path
from symbayes.errors import InputError
from symbayes.web.models import Course
from symbayes.web.rooms import issued_rows
from symbayes.web.startup import connect, disconnect, site
from symbayes.wording import phrase

_COPY = "copy"
BATCH = 2000


def copy_records(target: Path | str) -> None:
    """Copy the course's records, as they are at one moment, into an empty database."""
    # Foreign keys are checked at the commit, so the order of the tables does not matter.
    models: list[Any] = [model for model in apps.get_models() if model.__module__.startswith("symbayes.")]
    try:
        connect(_COPY, target)
        if Course.objects.using(_COPY).exists():
            raise InputError(phrase("web.database-taken"), "--database")
        with transaction.atomic(), transaction.atomic(_COPY):
            if connection.vendor == "postgresql":
                connection.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for model in models:
                rows = model._base_manager.order_by("pk").iterator(BATCH)
                while batch := list(islice(rows, BATCH)):
                    model._base_manager.using(_COPY).bulk_create(batch)
            for statement in connections[_COPY].ops.sequence_reset_sql(no_style(), models):
                connections[_COPY].cursor().execute(statement)
    finally:
        disconnect(_COPY)


def write_backup(out: Path) -> None:
    """Write the course as a zip, with its records in SQLite. Each database is copied between two transactions."""
    layout = site.layout
    with TemporaryDirectory(dir=out.parent) as scratch, ZipFile(out, "w", ZIP_DEFLATED) as archive:
        copy = Path(scratch, "copy.sqlite")

        def add(source: Path, place: Path) -> None:
            archive.write(source, place.relative_to(layout.root).as_posix())

        if connection.vendor == "sqlite":
            _snapshot(layout.database, copy)
        else:
            copy_records(copy)
        with closing(sqlite3.connect(copy)) as db, db:
            db.executescript("DELETE FROM web_job; DELETE FROM django_session; PRAGMA journal_mode = DELETE")
        add(copy, layout.database)
        for folder in (layout.folder(row.name) for row in issued_rows()):
            if record_path(folder).is_file():
                _snapshot(record_path(folder), copy)
                add(copy, record_path(folder))
            for path in (folder / "staff").glob("*.csv"):
                add(path, path)
        for path in (*layout.exercises.glob("*.toml"), *layout.uploads.glob("*")):
            add(path, path)


def _snapshot(source: Path, copy: Path) -> None:
    copy.unlink(missing_ok=True)
    with closing(sqlite3.connect(source, timeout=30)) as db:
        db.execute("VACUUM INTO ?", (str(copy),))
