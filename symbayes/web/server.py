"""Running the site on waitress: some processes for the pages, and one for long work."""

import gc
import logging
import multiprocessing
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait
from pathlib import Path
from threading import Event, Thread
from time import monotonic, sleep
from typing import Any
from urllib.parse import urlsplit

from django.core.handlers.wsgi import WSGIHandler
from django.db import DatabaseError, connection
from django.template import engines
from waitress.server import create_server

from symbayes.errors import InputError
from symbayes.jobs.parallel import all_cores, attach
from symbayes.web.layout import LONE, Layout
from symbayes.web.limits import MAX_BODY, MAX_UPLOAD
from symbayes.web.startup import database_errors, move_records, open_site, site
from symbayes.web.worker import MOST_WAITING, give_way
from symbayes.wording import Language, Phrase, phrase

THREADS = MOST_WAITING + 4
MOST_PROCESSES = 4  # unless more are asked for
MOST_CONNECTIONS = 900  # for each process
IDLE = 10  # seconds after which a silent connection is closed
UPKEEP = 3  # seconds between looks at the class folders


def serve(
    folder: Path | None,
    host: str,
    port: int,
    lang: Language,
    tell: Callable[[Phrase], None],
    url: str = "",
    new_secret: bool = False,
    database: str = "",
    processes: int | None = None,
) -> None:
    """Serve until interrupted. ``url`` is the site's public address, behind a proxy on this computer."""
    url = _public(url)
    if folder and not (Layout(folder).is_lone or Layout(folder).is_course):
        raise InputError(phrase("web.nothing-to-serve"), folder)
    with _listening(host, port) as listener:
        open_site(folder, lang, url)
        children: list[tuple[Callable[..., None], tuple[Any, ...]]] = []
        if folder:
            _prepare(tell, new_secret, database)
            more = (processes or min(all_cores(), MOST_PROCESSES)) - 1
            children = [(_work, (folder, lang, url)), *[(_assist, (listener, host, folder, lang, url))] * more]
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _kept_running(children):
            local = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            if url:
                tell(phrase("web.for-proxy", url=local))
            _run(listener, host, lambda: tell(phrase(f"web.serving{'' if folder else '-practice'}", url=url or local)))


def _prepare(tell: Callable[[Phrase], None], new_secret: bool, database: str) -> None:
    from symbayes.web import catalogue, people

    if database:
        move_records(database)
    with database_errors():
        if site.lone:
            catalogue.register(LONE)
        for fault in catalogue.take_stock():
            tell(fault.phrase)
        secret = people.make_secret(new_secret)  # it is shown as soon as it is made, since it cannot be shown later
    tell(phrase("web.secret", secret=secret) if secret else phrase("web.secret-known"))


@contextmanager
def _kept_running(children: list[tuple[Callable[..., None], tuple[Any, ...]]]) -> Iterator[None]:
    """Run each function in a process of its own, and start it again if it dies."""
    context, leaving = multiprocessing.get_context("spawn"), Event()
    running = [context.Process(target=target, args=arguments) for target, arguments in children]

    def watch() -> None:
        while not leaving.wait(1):
            for n, (target, arguments) in enumerate(children):
                if wait([running[n].sentinel], 0):
                    running[n] = context.Process(target=target, args=arguments)
                    running[n].start()

    for process in running:
        process.start()
    watcher = Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        leaving.set()
        watcher.join()
        for process in running:
            process.terminate()
        for process in running:
            process.join()


def _assist(listener: socket.socket, host: str, folder: Path, lang: Language, url: str) -> None:
    attach()
    open_site(folder, lang, url)
    _run(listener, host, lambda: None)


def _work(folder: Path, lang: Language, url: str) -> None:
    give_way()
    open_site(folder, lang, url)
    from django.contrib.sessions.backends.db import SessionStore

    from symbayes.web import catalogue, jobs
    from symbayes.web.lti.tasks import resume

    SessionStore.clear_expired()
    resume()
    looked = 0.0
    while True:
        try:
            if monotonic() > looked + UPKEEP:
                looked = monotonic()
                catalogue.queue_upkeep()
                jobs.clear_old()
            jobs.run_pending()
        except DatabaseError as error:
            logging.getLogger("django").error("%s", error)
            connection.close()
            sleep(UPKEEP)
        sleep(0.2)


def page_server(listener: socket.socket, host: str) -> Any:
    return create_server(
        WSGIHandler(),
        sockets=[listener.dup()],
        threads=THREADS,
        ident="",
        asyncore_use_poll=True,
        connection_limit=connection_limit(),
        channel_timeout=IDLE,
        cleanup_interval=2,
        max_request_header_size=MAX_BODY,
        max_request_body_size=2 * MAX_UPLOAD,  # up to here, the refusal is a page of ours
        **_proxied(site.url, host),
    )


def _run(listener: socket.socket, host: str, ready: Callable[[], None]) -> None:
    server, templates = page_server(listener, host), engines["jinja2"].env  # type: ignore[attr-defined]
    for name in templates.list_templates():  # compiling one later would hold up every request
        templates.get_template(name)
    gc.set_threshold(2000, 5, 1000)  # short, frequent collections of garbage: a long one holds up every request
    try:
        with suppress(KeyboardInterrupt):
            ready()
            server.run()
    finally:
        site.worker.close()


def connection_limit() -> int:
    """Return how many connections a process takes. Each may hold two files; Windows's ``select`` takes 512."""
    if sys.platform == "win32":
        return 480
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * MOST_CONNECTIONS + 128
    if 0 <= soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
    soft = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return MOST_CONNECTIONS if soft < 0 else max(16, min(MOST_CONNECTIONS, (soft - 128) // 2))


def _public(url: str) -> str:
    try:
        found = urlsplit(url)
        fit = found.scheme in ("http", "https") and found.hostname and not (found.query or found.fragment)
    except ValueError:
        fit = False
    if url and not fit:
        raise InputError(phrase("web.bad-url"), "--url")
    return url.rstrip("/")


def _proxied(url: str, host: str) -> dict[str, Any]:
    if not url:
        return {}
    return {
        "url_scheme": urlsplit(url).scheme,
        "url_prefix": urlsplit(url).path,
        "trusted_proxy": "::1" if ":" in host else "127.0.0.1",
        "trusted_proxy_headers": "x-forwarded-for",
    }


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise InputError(phrase("web.cannot-listen", cause=cause), f"{host}:{port}") from None
