"""Staff's forms. A field's label is the wording entry ``web.field-<name>``."""

import re
from datetime import datetime
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.contrib.auth.password_validation import validate_password

from symbayes.course.exercises import NAME
from symbayes.course.prose import in_language
from symbayes.web.layout import RESERVED
from symbayes.web.models import Assignment, Person
from symbayes.web.rendering import language, word
from symbayes.web.startup import site
from symbayes.wording import phrase, say

MAX_REASON = 500


def invalid(code: str) -> forms.ValidationError:
    return forms.ValidationError(say(phrase(code), language()))


def _choice(name: str, *values: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=lambda: [(v, word(f"{name}-is-{v}", language())) for v in values])


def _matching(pattern: str, longest: int, fault: str) -> forms.CharField:
    def check(text: str) -> None:
        if not re.match(pattern, text):
            raise invalid(f"web.{fault}")

    return forms.CharField(max_length=longest, validators=[check])


def _moment() -> forms.CharField:
    """Return a field for a date and time. It stays text, since the assignment's own zone gives it its meaning."""
    return forms.CharField(required=False, max_length=40, widget=forms.TextInput({"type": "datetime-local"}))


def _reason() -> forms.CharField:
    return forms.CharField(required=False, max_length=MAX_REASON)


def _share(required: bool = False) -> forms.FloatField:
    return forms.FloatField(required=required, min_value=0, max_value=100)


class StudentForm(forms.Form):
    number = _matching(r"^\S+\Z", 100, "bad-number")
    name = forms.CharField(required=False, max_length=200)
    email = forms.EmailField(required=False)


class AccountForm(forms.Form):
    username = _matching(r"^[\w.@+-]+\Z", 60, "bad-username")
    name = forms.CharField(required=False, max_length=200)
    role = _choice("role", Person.ASSISTANT, Person.INSTRUCTOR)

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"].lower()
        if Person.objects.filter(username=username).exists():
            raise invalid("web.name-taken")
        return username


class PasswordForm(forms.Form):
    password = forms.CharField(max_length=200, widget=forms.PasswordInput({"autocomplete": "new-password"}))

    def clean_password(self) -> str:
        validate_password(self.cleaned_data["password"])
        return str(self.cleaned_data["password"])


class TitleForm(forms.Form):
    course = forms.CharField(required=False, max_length=200)


class NewAssignmentForm(forms.Form):
    title = forms.CharField(max_length=200)
    folder = forms.CharField(max_length=60)
    kind = _choice("kind", "online", "paper")

    def clean_folder(self) -> str:
        name: str = self.cleaned_data["folder"]
        if not NAME.fullmatch(name):
            raise invalid("web.bad-name")
        used = [*Assignment.objects.values_list("name", flat=True), *(path.name for path in site.layout.root.iterdir())]
        if name.casefold() in {other.casefold() for other in (*used, *RESERVED)}:
            raise invalid("web.name-taken")
        return name


class OverrideForm(forms.Form):
    points = forms.FloatField(min_value=0)
    reason = _reason()


class ExtensionForm(forms.Form):
    until = _moment()
    extra = forms.IntegerField(required=False, min_value=0, max_value=100_000)
    reason = _reason()


class RulesForm(forms.Form):
    """The keys of an assignment file, but for its exercises. Shares are asked for as percentages."""

    title = forms.CharField(max_length=200)
    language = _choice("language", "en", "zh")
    instructions = forms.CharField(required=False, max_length=10_000, widget=forms.Textarea({"rows": 3}))
    weight = forms.FloatField(required=False, min_value=0, max_value=1e6)
    total = forms.FloatField(required=False, min_value=0.01, max_value=1000)
    versions = forms.IntegerField(min_value=1, max_value=26)
    opens = _moment()
    due = _moment()
    timezone = forms.ChoiceField(
        required=False,
        choices=lambda: [("", word("own-zone", language()))] + [(zone, zone) for zone in sorted(available_timezones())],
    )
    minutes = forms.IntegerField(required=False, min_value=1, max_value=100_000)
    per_day = _share()
    days = forms.IntegerField(required=False, min_value=1, max_value=366)
    attempts = forms.IntegerField(min_value=1, max_value=1000)
    verdicts = _choice("verdicts", "at-once", "after-due", "never")
    solutions = _choice("solutions", "after-due", "after-attempts", "never")
    follow_through = _share(required=True)
    imprecise = _share(required=True)

    ONLINE_ONLY = ("opens", "per_day", "days", "attempts")

    def __init__(self, data: Any, draft: dict[str, Any]) -> None:
        self.keys = keys = draft["keys"]
        late, credit = keys.get("late", {}), {"follow-through": 1, "imprecise": 0.5} | keys.get("credit", {})
        initial = {"attempts": 3, "verdicts": "at-once", "solutions": "after-due"} | keys
        initial |= {key: datetime.fromisoformat(keys[key]).isoformat()[:16] for key in ("opens", "due") if key in keys}
        initial |= {key.replace("-", "_"): f"{100 * share:g}" for key, share in credit.items()}
        initial |= {"per_day": f"{100 * late['per_day']:g}", "days": late["days"]} if late else {}
        initial |= {"instructions": in_language(keys.get("instructions", ""), keys["language"])}
        super().__init__(data, initial=initial | {"versions": draft["versions"]})
        for name in self.ONLINE_ONLY if draft["versions"] else ("versions",):
            del self.fields[name]
        if draft["versions"] and draft.get("issued"):  # a version that was printed cannot be taken back
            self.fields["versions"] = forms.IntegerField(min_value=draft["issued"], max_value=26)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if (data.get("per_day") is None) != (data.get("days") is None):
            self.add_error("days", invalid("web.late-needs-both"))
        for key in ("opens", "due"):
            try:
                if data.get(key):
                    datetime.fromisoformat(data[key])
            except ValueError:
                self.add_error(key, invalid("web.bad-time"))
        return data

    def as_keys(self) -> dict[str, Any]:
        """Return the assignment's keys.

        What the form cannot show in full, such as two languages, is kept unless edited.
        """
        data = self.cleaned_data
        plain = ("title", "language", "weight", "total", "timezone", "minutes", "attempts", "verdicts", "solutions")
        keys = self.keys | {key: data[key] for key in plain if key in data}
        edited = {"opens", "due", "instructions"} & {*self.changed_data}
        keys |= {key: data[key].replace("\r\n", "\n") for key in edited}
        if "timezone" in self.changed_data:
            keys |= {key: data[key] for key in ("opens", "due") if key in data}
        if "days" in data:
            keys["late"] = data["days"] and {"per_day": data["per_day"] / 100, "days": data["days"]}
        keys["credit"] = {"follow-through": data["follow_through"] / 100, "imprecise": data["imprecise"] / 100}
        return {key: value for key, value in keys.items() if value not in (None, "")}


class UseForm(forms.Form):
    """One exercise of an assignment."""

    numbers = _choice("numbers", "drawn", "textbook")
    points = forms.FloatField(required=False, min_value=0.01, max_value=1000)
    parts = forms.MultipleChoiceField()

    def __init__(self, data: Any, prefix: str, use: dict[str, Any], parts: list[str]) -> None:
        super().__init__(data, prefix=prefix, initial={"numbers": "drawn", "parts": parts} | use)
        self.use, self.all_parts = use, parts
        self.fields["parts"].choices = [(part, part) for part in parts]

    def as_use(self) -> dict[str, Any]:
        data = self.cleaned_data
        use = self.use | data | ({"parts": None} if len(data["parts"]) == len(self.all_parts) else {})
        return {key: value for key, value in use.items() if value is not None}
