"""What a platform says about a launch or a member of its course."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

from symbayes.web.models import Person

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
_ROLES = "http://purl.imsglobal.org/vocab/lis/v2/membership"

Id = Annotated[str, Meta(min_length=1, max_length=255, pattern=r"^[^\x00]*$")]
Url = Annotated[str, Meta(max_length=2000, pattern=r"^[^\x00]*$")]


def plain(text: object, limit: int = 200) -> str:
    """Return a platform's text on one line, with no control characters."""
    return " ".join("".join(c if c >= " " else " " for c in str(text or "")).split())[:limit]


def role_of(roles: list[str]) -> str | None:
    """Return the least of the roles in the course, since Canvas calls a teaching assistant an instructor too."""
    held = {role.removeprefix(f"{_ROLES}#").removeprefix(f"{_ROLES}/") for role in roles}
    if any(role.partition("#")[0] == "Learner" for role in held):
        return Person.STUDENT
    if any(role.startswith(("Instructor#TeachingAssistant", "Instructor#Grader")) for role in held):
        return Person.ASSISTANT
    return Person.INSTRUCTOR if "Instructor" in held else None


class Profile(Struct, frozen=True):
    subject: str
    number: str
    name: str
    email: str


class _User(Struct, kw_only=True):
    name: str | None = None
    given_name: str | None = None
    family_name: str | None = None
    email: str | None = None

    def _profile(self, subject: str, number: object) -> Profile:
        name = self.name or f"{self.given_name or ''} {self.family_name or ''}"
        # A platform that has no value for a variable sends its name, such as $Person.sourcedId.
        number = "" if str(number).startswith("$") else number
        return Profile(subject, plain(number, 100), plain(name), plain(self.email))


class Listed(_User, kw_only=True):
    """An entry of a platform's roster."""

    user_id: Id | int
    roles: list[str] = []
    status: str = "Active"
    lis_person_sourcedid: str | int | None = None

    @property
    def profile(self) -> Profile:
        return self._profile(str(self.user_id), self.lis_person_sourcedid)


class Course(Struct):
    id: Id
    title: str | None = None
    label: str | None = None


class Grades(Struct):
    lineitems: Url | None = None
    lineitem: Url | None = None


class Roster(Struct):
    context_memberships_url: Url = ""


class Choosing(Struct):
    deep_link_return_url: Url
    data: Any = None


class Claims(_User, kw_only=True):
    """The claims of a launch that the site uses."""

    sub: Id
    deployment: Id = field(name=LTI + "deployment_id")
    kind: str = field(name=LTI + "message_type")
    roles: list[str] = field(name=LTI + "roles")
    course: Course = field(name=LTI + "context")
    lis: dict[str, Any] | None = field(name=LTI + "lis", default=None)
    custom: dict[str, Any] | None = field(name=LTI + "custom", default=None)
    grades: Grades | None = field(name="https://purl.imsglobal.org/spec/lti-ags/claim/endpoint", default=None)
    roster: Roster | None = field(name="https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice", default=None)
    choosing: Choosing | None = field(
        name="https://purl.imsglobal.org/spec/lti-dl/claim/deep_linking_settings", default=None
    )

    @property
    def profile(self) -> Profile:
        return self._profile(self.sub, (self.lis or {}).get("person_sourcedid"))

    @property
    def assignment(self) -> str:
        return plain((self.custom or {}).get("assignment"), 255)
