"""Running the site on waitress."""

import gc
import logging
import multiprocessing
import signal
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from multiprocessing.connection import wait
from pathlib import Path
from random import uniform
from time import sleep
from typing import Any
from urllib.parse import urlsplit

from waitress.server import create_server

from symbayes.errors import InputError
from symbayes.jobs.parallel import all_cores, attach
from symbayes.web.app import create_app
from symbayes.web.limits import MAX_BODY, MOST_CONNECTIONS
from symbayes.web.site import Site
from symbayes.web.worker import MOST_WAITING, Worker
from symbayes.wording import Language, Phrase, phrase

THREADS = MOST_WAITING + 4


def serve(
    folder: Path | None,
    host: str,
    port: int,
    lang: Language,
    tell: Callable[[Phrase], None],
    url: str = "",
    new_secret: bool = False,
) -> None:
    """Serve until interrupted. ``url`` is the site's public address, behind a proxy on this computer."""
    url = _public(url)
    with _listening(host, port) as listener, closing(Site(folder, lang, url, Worker())) as site:
        if site.watch:  # the secret is shown as soon as it is made, since it cannot be shown later
            secret = site.watch.store.make_secret(new_secret)
            tell(phrase("web.secret", secret=secret) if secret else phrase("web.secret-known"))
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with _second_process(listener, folder, host, lang, url) if folder and all_cores() > 1 else nullcontext():
            local = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
            if url:
                tell(phrase("web.for-proxy", url=local))
            tell(phrase("web.serving" if folder else "web.serving-practice", url=url or local))
            _run(site, listener, host)


@contextmanager
def _second_process(listener: socket.socket, folder: Path, host: str, lang: Language, url: str) -> Iterator[None]:
    """Python marks on one core at a time, so a second process takes its share of the connections."""
    context = multiprocessing.get_context("spawn")
    started, starting = context.Pipe(duplex=False)
    second = context.Process(target=_assist, args=(starting, listener, folder, host, lang, url))
    second.start()
    starting.close()
    try:
        wait([started])  # until the other end is closed there too
        yield
    finally:
        second.terminate()
        second.join()


def _assist(starting: Any, listener: socket.socket, folder: Path, host: str, lang: Language, url: str) -> None:
    attach()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(Site(folder, lang, url, Worker())) as site:
        starting.close()
        _run(site, listener, host)


class _Shared(socket.socket):
    def accept(self) -> tuple[socket.socket, Any]:
        """After a short, random wait, or the process that wakes first would take nearly every connection."""
        sleep(uniform(0, 0.001))
        return super().accept()


def _run(site: Site, listener: socket.socket, host: str) -> None:
    server = create_server(
        create_app(site),
        sockets=[_Shared(fileno=listener.detach())],
        threads=THREADS,
        ident="",
        asyncore_use_poll=True,
        connection_limit=MOST_CONNECTIONS,
        channel_timeout=30,
        cleanup_interval=5,
        max_request_header_size=MAX_BODY,
        max_request_body_size=4 * MAX_BODY,  # up to here, the refusal is a page of ours
        **_proxied(site.url, host),
    )
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it warns of every request that waits
    # Short, frequent collections of garbage: a long one holds up every request. A full one is seldom needed.
    gc.set_threshold(2000, 5, 1000)
    server.run()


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
