"""Every call to a platform: only to its own origins, with no redirect, and within limits of time and size."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import msgspec
import requests
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pylti1p3.dynamic_registration import generate_key_pair
from pylti1p3.registration import Registration
from pylti1p3.service_connector import ServiceConnector
from requests.adapters import HTTPAdapter
from requests.utils import parse_header_links
from urllib3.exceptions import HTTPError

from symbayes.web.lti.claims import plain
from symbayes.web.lti.models import Platform, ToolKey
from symbayes.wording import Phrase, phrase

TIMEOUT = 10.0  # seconds of silence; a reply's body has as long again
MAX_REPLY = 16 * 2**20  # bytes
MOST_PAGES = 1000

SCORES = "https://purl.imsglobal.org/spec/lti-ags/scope/score"
COLUMNS = "https://purl.imsglobal.org/spec/lti-ags/scope/lineitem.readonly"
MEMBERS = "https://purl.imsglobal.org/spec/lti-nrps/scope/contextmembership.readonly"

_ORIGIN = re.compile(r"https://[a-z0-9.-]+(:\d{1,5})?|http://(localhost|127\.0\.0\.1)(:\d{1,5})?")


class Failed(Exception):
    """A call that did not succeed. ``status`` is 0 if the platform gave none."""

    def __init__(self, cause: Phrase, status: int = 0) -> None:
        super().__init__(cause)
        self.cause, self.status = cause, status


def origin_of(url: str) -> str:
    """Return the scheme, host and port; or "", unless the address is HTTPS or on this computer."""
    try:
        parts = urlsplit(url)
    except ValueError:
        return ""
    origin = f"{parts.scheme}://{parts.netloc.lower()}"
    return origin.removesuffix(":443" if parts.scheme == "https" else ":80") if _ORIGIN.fullmatch(origin) else ""


def require_own(platform: Platform, url: str) -> None:
    if origin_of(url) not in platform.origins:
        raise Failed(phrase("lti.foreign-address", url=plain(url.partition("?")[0])))


class _Adapter(HTTPAdapter):
    def __init__(self, platform: Platform) -> None:
        super().__init__()
        self.platform = platform

    def send(self, request: requests.PreparedRequest, *_: Any, **options: Any) -> requests.Response:
        url = request.url or ""
        require_own(self.platform, url)
        options["timeout"] = TIMEOUT
        try:
            with super().send(request, **options) as response:
                body, end = bytearray(), monotonic() + TIMEOUT
                while chunk := response.raw.read1(65536, decode_content=True):
                    body += chunk
                    if len(body) > MAX_REPLY or monotonic() > end:
                        raise Failed(phrase("lti.endless"))
        except (requests.RequestException, HTTPError) as error:
            raise Failed(phrase("lti.no-answer", origin=origin_of(url), cause=type(error).__name__)) from None
        response._content = bytes(body)
        if (status := response.status_code) >= 300:
            telling = len(body) > len("[]") and "html" not in response.headers.get("Content-Type", "")
            said = plain(response.text if telling else response.reason, 300)
            cause = phrase("lti.refused", status=status, path=urlsplit(url).path, said=said)
            raise Failed(cause, status)
        return response


def session_for(platform: Platform) -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = "symbayes"
    for scheme in ("http://", "https://"):
        session.mount(scheme, _Adapter(platform))
    return session


@contextmanager
def reading_replies() -> Iterator[None]:
    """Turn a reply that is not the JSON that LTI asks for into a failed call."""
    try:
        yield
    except (requests.RequestException, msgspec.ValidationError) as error:
        raise Failed(phrase("lti.unreadable", cause=plain(error))) from None


def tool_key() -> ToolKey:
    return ToolKey.objects.first() or ToolKey.objects.get_or_create(_new_key(), pk=1)[0]


def replace_tool_key() -> None:
    """Withdraw the site's key at once. Platforms fetch the new one when they first meet its id."""
    ToolKey.objects.update(**_new_key())


def _new_key() -> dict[str, str]:
    private, public = generate_key_pair(2048)
    return {"private": private, "public": public}


@lru_cache(4)
def _loaded(private: str) -> Any:
    """Load a private key once. Loading checks it, which takes far longer than signing with it."""
    return load_pem_private_key(private.encode(), None)


def registration_of(platform: Platform) -> Registration:
    key = tool_key()
    registration = Registration().set_issuer(platform.issuer).set_client_id(platform.client_id)
    registration.set_auth_token_url(platform.token_url).set_auth_audience(platform.audience)
    return registration.set_tool_private_key(_loaded(key.private)).set_tool_public_key(key.public)


class Connector(ServiceConnector):
    """Calls a platform's services. It is made for one short task, and keeps its access tokens for that long."""

    def __init__(self, platform: Platform) -> None:
        super().__init__(registration_of(platform), session_for(platform))
        self._tokens: dict[str, str] = {}

    def _get_cached_access_token(self, scope_key: str) -> str | None:
        return self._tokens.get(scope_key)

    def _cache_access_token(self, scope_key: str, access_token: str, expires_in: float) -> None:
        self._tokens[scope_key] = msgspec.convert(access_token, str)

    def get_access_token(self, scopes: Sequence[str]) -> str:
        try:
            with reading_replies():
                return super().get_access_token(scopes)
        except Failed as failure:
            raise Failed(failure.cause) from None  # its status says nothing about any one mark
        except (KeyError, TypeError):
            raise Failed(phrase("lti.unreadable", cause="access_token")) from None

    def pages(self, scope: str, url: str, accept: str) -> Iterator[object]:
        """Yield each page of a list.

        The library would miss a ``rel`` that has no quotes, and follow a loop for ever.
        """
        visited: set[str] = set()
        while url:
            if url in visited or len(visited) == MOST_PAGES:
                raise Failed(phrase("lti.endless"))
            visited.add(url)
            reply = self.make_service_request([scope], url, accept=accept, case_insensitive_headers=True)
            yield reply["body"]
            links = parse_header_links(reply["headers"].get("Link", ""))
            url = next((link["url"] for link in links if link.get("rel") == "next"), "")
