"""Asking a platform who is there, and checking its signed answer."""

from datetime import timedelta
from threading import Lock
from time import monotonic
from typing import Any, cast
from urllib.parse import urlencode

import jwt
import msgspec
from django.core import signing
from django.db import IntegrityError, transaction
from django.utils import timezone
from jwcrypto.common import JWException
from pylti1p3.exception import LtiException
from pylti1p3.message_launch import MessageLaunch
from pylti1p3.registration import Registration

from symbayes.web.access import Refusal
from symbayes.web.lti.calls import Failed, reading_replies, session_for
from symbayes.web.lti.claims import Claims, plain
from symbayes.web.lti.models import Launch, Platform, registered
from symbayes.wording import phrase

LEEWAY = 60  # seconds by which a platform's clock may differ
LOGIN_LIFE = 600  # seconds from the login to the launch
LAUNCH_LIFE = timedelta(hours=1)  # in which to be let in, and to choose an assignment
KEYS_LIFE = 3600  # seconds for which a platform's keys are kept
KEYS_PAUSE = 10  # and the least time between two calls for them

_SALT = "lti.state"


def login_address(platform: Platform, nonce: str, launch_url: str, hints: dict[str, str]) -> str:
    """Return the address that asks the platform who is there. Its state is signed, so a stranger writes nothing."""
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": launch_url,
        "state": signing.dumps([platform.pk, nonce], salt=_SALT),
        "nonce": nonce,
    }
    return platform.login_url + ("&" if "?" in platform.login_url else "?") + urlencode(query | hints)


class _KeySet(msgspec.Struct):
    keys: list[dict[str, Any]]


class _Keys:
    """A platform's public keys. They are fetched again when old, or when a launch names one that is not among them."""

    def __init__(self) -> None:
        self.keys: list[dict[str, Any]] = []
        self.failure: Failed | None = None
        self.fetched = self.asked = -float("inf")
        self.lock = Lock()

    def _has(self, kid: object) -> bool:
        return monotonic() < self.fetched + KEYS_LIFE and any(key.get("kid") == kid for key in self.keys)

    def including(self, platform: Platform, kid: object) -> list[dict[str, Any]]:
        if self._has(kid):
            return self.keys
        with self.lock:
            if not self._has(kid) and monotonic() >= self.asked + KEYS_PAUSE:
                try:
                    with reading_replies(), session_for(platform) as session:
                        self.keys = msgspec.convert(session.get(platform.keys_url).json(), _KeySet).keys
                    self.fetched, self.failure = monotonic(), None
                except Failed as failure:
                    self.failure = failure
                self.asked = monotonic()
            if self.failure:
                raise Refusal(502, phrase("lti.no-keys", cause=self.failure.cause))
            return self.keys


_keys: dict[str, _Keys] = {}


class _Message(MessageLaunch[Any, Any, Any, Any]):
    """The library's checks of a token. Its own state and nonce would let a token be used twice, so they are unused."""

    def __init__(self, platform: Platform, token: str) -> None:
        super().__init__(None, None, session_service=False, cookie_service=False)
        self.platform, self.token = platform, token
        self._registration = Registration().set_key_set_url(platform.keys_url)
        self.set_auto_validation(False)

    def _get_request_param(self, key: str) -> str:
        return self.token

    def fetch_public_key(self, key_set_url: str) -> Any:
        kid = self._jwt["header"].get("kid")
        return {"keys": _keys.setdefault(key_set_url, _Keys()).including(self.platform, kid)}

    def validate_jwt_signature(self) -> "_Message":
        """Check the token with PyJWT.

        The library allows clocks no difference, and checks no audience or missing expiry.
        """
        client = self.platform.client_id
        body = jwt.decode(
            self.token,
            self.get_public_key()[0],
            algorithms=["RS256"],
            audience=client,
            issuer=self.platform.issuer,
            leeway=LEEWAY,
            options={"require": ["exp", "iat", "nonce"]},
        )
        if body.get("azp", client if body["aud"] in (client, [client]) else None) != client:
            raise jwt.InvalidAudienceError
        return self


def accept(state: str, token: str) -> Launch:
    """Check a launch, and keep it until the browser shows that it is the one that began the login."""
    try:
        pk, nonce = signing.loads(state, salt=_SALT, max_age=LOGIN_LIFE)
    except signing.SignatureExpired:
        raise Refusal(403, phrase("lti.expired")) from None
    except signing.BadSignature:
        raise Refusal(403, phrase("lti.forged")) from None
    if not (platform := registered().filter(pk=pk).first()):
        raise Refusal(403, phrase("lti.forged"))
    claims = msgspec.json.encode(_verified(platform, token, nonce)).decode()
    try:
        with transaction.atomic():
            Launch.objects.filter(time__lt=timezone.now() - LAUNCH_LIFE).delete()
            return Launch.objects.create(nonce=nonce, platform=platform, time=timezone.now(), claims=claims)
    except IntegrityError:
        raise Refusal(403, phrase("lti.replayed")) from None


def _verified(platform: Platform, token: str, nonce: str) -> Claims:
    message = _Message(platform, token)
    try:
        jwt.decode(token, options={"verify_signature": False})  # the library takes both parts to be JSON objects
        message.validate_jwt_format().validate_jwt_signature()
    except (jwt.ExpiredSignatureError, jwt.ImmatureSignatureError):
        raise Refusal(403, phrase("lti.expired")) from None
    except (jwt.PyJWTError, JWException, LtiException):
        raise Refusal(403, phrase("lti.forged")) from None
    body = cast(dict[str, Any], message.get_launch_data())
    if body["nonce"] != nonce:
        raise Refusal(403, phrase("lti.forged"))
    try:
        claims = msgspec.convert(body, Claims)
        message.validate_message()
        if not (message.is_resource_launch() or message.is_deep_link_launch()):
            raise LtiException(claims.kind)
    except (msgspec.ValidationError, LtiException, AttributeError) as error:
        raise Refusal(400, phrase("lti.incomplete", cause=plain(error))) from None
    return claims if message.is_deep_link_launch() else msgspec.structs.replace(claims, choosing=None)


def claims_of(launch: Launch) -> Claims:
    return msgspec.json.decode(launch.claims, type=Claims)
