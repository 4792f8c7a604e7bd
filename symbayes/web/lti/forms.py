"""An instructor's description of a platform."""

from typing import Any

from django import forms

from symbayes.web.forms import invalid
from symbayes.web.lti.calls import origin_of
from symbayes.web.lti.models import registered

URLS = ("login_url", "token_url", "keys_url")
NEEDED = ("issuer", "client_id", *URLS)


def _secure(url: str) -> None:
    if not origin_of(url):
        raise invalid("lti.bad-address")


class PlatformForm(forms.Form):
    """A platform. Its addresses alone are enough to invite it; the other fields register it by hand."""

    addresses = forms.CharField(max_length=1000)
    trusts_numbers = forms.BooleanField(required=False)
    issuer = forms.CharField(required=False, max_length=255)
    client_id = forms.CharField(required=False, max_length=255)
    login_url = forms.CharField(required=False, max_length=1000, validators=[_secure])
    token_url = forms.CharField(required=False, max_length=1000, validators=[_secure])
    keys_url = forms.CharField(required=False, max_length=1000, validators=[_secure])
    audience = forms.CharField(required=False, max_length=1000)

    def clean_addresses(self) -> list[str]:
        addresses: list[str] = self.cleaned_data["addresses"].replace(",", " ").replace("，", " ").split()
        for address in addresses or [""]:
            _secure(address)
        return addresses

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if any(data.get(name) for name in NEEDED):
            for name in NEEDED:
                if data.get(name) == "":
                    self.add_error(name, invalid("lti.needed"))
            others = registered().exclude(pk=self.initial.get("id"))
            if not self.errors and others.filter(issuer=data["issuer"], client_id=data["client_id"]).exists():
                self.add_error("client_id", invalid("lti.registered-already"))
        urls = [*data.pop("addresses", []), *(data[name] for name in URLS if data.get(name))]
        return data | {"origins": list(dict.fromkeys(map(origin_of, urls)))}
