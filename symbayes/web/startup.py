"""Opening a course: Django is set up, the database is brought up to date, and the site's options are kept."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import DatabaseError, connections

from symbayes.errors import InputError
from symbayes.files import make_folder, read_text, write
from symbayes.web import settings as defaults
from symbayes.web.hashers import digest
from symbayes.web.layout import Layout
from symbayes.web.limits import Limiter
from symbayes.web.worker import Worker
from symbayes.wording import Language, phrase


@dataclass
class Site:
    """What this process serves. With no ``root`` it is the library alone. ``url`` is the public address."""

    root: Path | None = None
    lang: Language = "en"
    url: str = ""
    lone: bool = False
    inode: int = 0  # of the SQLite file when it was opened
    cookie: str = ""  # ends the names of cookies, which know no ports
    limiter: Limiter = field(default_factory=Limiter)
    worker: Worker = field(default_factory=Worker)

    @property
    def layout(self) -> Layout:
        assert self.root
        return Layout(self.root)


site = Site()


def configure() -> None:
    if not settings.configured:
        values = {name: getattr(defaults, name) for name in dir(defaults) if name.isupper()}
        settings.configure(**values, SECRET_KEY=secrets.token_hex(32))
        django.setup()


def open_site(root: Path | None, lang: Language = "en", url: str = "") -> None:
    """Open the course in ``root``, making its database if it has none. A process has one course open at a time."""
    configure()
    site.root, site.lang, site.url = root and root.resolve(), lang, url
    site.lone, site.cookie = bool(root) and site.layout.is_lone, "library"
    if root:
        _open_records(site.layout)
    public = urlsplit(url)
    settings.CSRF_TRUSTED_ORIGINS = [f"{public.scheme}://{public.netloc}"] if url else []
    for kind in ("SESSION", "CSRF"):
        setattr(settings, f"{kind}_COOKIE_NAME", f"{kind.lower()}-{site.cookie}")
        setattr(settings, f"{kind}_COOKIE_PATH", public.path or "/")
        setattr(settings, f"{kind}_COOKIE_SECURE", public.scheme == "https")


def _open_records(layout: Layout) -> None:
    from symbayes.web import rooms, work
    from symbayes.web.models import Course

    make_folder(layout.root)
    make_folder(layout.staff, private=True)
    with database_errors():
        connect("default", records_of(layout))
        course = Course.objects.get_or_create(pk=1, defaults={"secret_key": secrets.token_hex(32)})[0]
    settings.SECRET_KEY = course.secret_key
    site.cookie = digest(f"cookie/{course.secret_key}")[:12]
    site.inode = 0 if layout.database_url.is_file() else layout.database.stat().st_ino
    rooms.forget()
    work.kept.cache_clear()


def records_of(layout: Layout) -> Path | str:
    """Return the course's SQLite file, or the URL of its PostgreSQL database."""
    return read_text(layout.database_url).strip() if layout.database_url.is_file() else layout.database


@contextmanager
def database_errors() -> Iterator[None]:
    try:
        yield
    except (DatabaseError, sqlite3.DatabaseError) as error:
        raise InputError(phrase("web.database", cause=" ".join(str(error).split())), site.root) from None


def connect(alias: str, database: Path | str) -> None:
    """Point an alias at a SQLite file or a PostgreSQL URL, and apply the migrations that it lacks."""
    from django.db.migrations.executor import MigrationExecutor

    disconnect(alias)
    connections.settings[alias] = connections.configure_settings({"default": _options(database)})["default"]
    try:
        executor = MigrationExecutor(connections[alias])
    except ImproperlyConfigured:
        raise InputError(phrase("web.no-driver")) from None
    loader = executor.loader
    if any(name not in loader.disk_migrations for name in loader.applied_migrations if name[0] in loader.migrated_apps):
        raise InputError(phrase("web.newer-database"), site.root)
    if executor.migration_plan(targets := loader.graph.leaf_nodes()):
        executor.migrate(targets)


def disconnect(alias: str) -> None:
    for connection in connections.all(initialized_only=True):
        if connection.alias == alias:
            connection.close()
            del connections[alias]
    if alias != "default":
        connections.settings.pop(alias, None)


def _options(database: Path | str) -> dict[str, Any]:
    if isinstance(database, str):
        try:
            if urlsplit(database).scheme in ("postgres", "postgresql"):
                return dict(dj_database_url.parse(database, conn_max_age=None))
        except ValueError:
            pass
        raise InputError(phrase("web.bad-database"), "--database")
    # A commit returns only once it is on the disk, and no reader waits for a writer.
    pragmas = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON"
    options = {"timeout": 30, "transaction_mode": "IMMEDIATE", "init_command": pragmas}
    return {"ENGINE": "django.db.backends.sqlite3", "NAME": database, "CONN_MAX_AGE": None, "OPTIONS": options}


def move_records(url: str) -> None:
    """Copy the open course's records to an empty PostgreSQL database, which is the course's from then on."""
    from symbayes.web.backup import copy_records

    layout = site.layout
    if records_of(layout) != url:
        with database_errors():
            copy_records(url)
        write(layout.database_url, f"{url}\n")
        layout.database_url.chmod(0o600)
        open_site(site.root, site.lang, site.url)
        if layout.database.exists():
            layout.database.replace(layout.database.with_suffix(".moved.sqlite"))
