"""Deep Linking: a teacher picks an assignment inside the platform, which then makes its link and its grade column."""

from django.http import HttpResponse
from pylti1p3.deep_link import DeepLink
from pylti1p3.deep_link_resource import DeepLinkResource
from pylti1p3.lineitem import LineItem

from symbayes.web.access import Refusal, Request, not_found, page_for
from symbayes.web.lti import launches, tasks
from symbayes.web.lti.calls import Failed, registration_of, require_own
from symbayes.web.lti.marks import RESOURCE
from symbayes.web.lti.models import Account, Context, Launch
from symbayes.web.lti.views.pages import handing_back, page
from symbayes.web.rendering import course, public_address, speak
from symbayes.web.rooms import Room, all_rooms
from symbayes.wording import phrase


@page_for("staff", "GET POST")
def lti_choose(request: Request, nonce: str) -> HttpResponse:
    speak(request, course().language)
    fresh = Launch.objects.filter(nonce=nonce, entered=True, time__gt=request.now - launches.LAUNCH_LIFE)
    if not (launch := fresh.first()):
        raise Refusal(403, phrase("lti.expired"))
    claims, platform = launches.claims_of(launch), launch.platform
    own = Account.objects.filter(issuer=platform.issuer, subject=claims.sub, staff=request.person)
    if not (claims.choosing and own.exists()):
        not_found()
    rooms, back = all_rooms(faults=[]), claims.choosing.deep_link_return_url
    try:
        require_own(platform, back)
    except Failed as failure:
        raise Refusal(400, failure.cause) from None
    if request.method != "POST":
        return page(request, "choose", rooms=rooms)
    chosen = [_resource(request, room) for room in rooms if room.name == request.POST.get("assignment")]
    link = DeepLink(registration_of(platform), claims.deployment, {"data": claims.choosing.data})
    message = {claim: value for claim, value in link.get_message_jwt(chosen).items() if value is not None}
    for context in Context.objects.filter(platform=platform, key=claims.course.id, connected=True):
        tasks.read_soon(context, tasks.ROUND)  # by when the teacher has probably saved the new column
    signed = link.encode_jwt(message)  # type: ignore[no-untyped-call]
    return handing_back(request, platform, "chosen", address=back, message=signed)


def _resource(request: Request, room: Room) -> DeepLinkResource:
    """Return an assignment's link and column. They name only the assignment, so they hold in a copy of the course."""
    title = room.rules.title
    column = LineItem().set_label(title).set_score_maximum(room.out_of).set_resource_id(RESOURCE + room.name)
    resource = DeepLinkResource().set_title(title).set_url(f"{public_address(request)}/lti/launch")
    return resource.set_custom_params({"assignment": room.name}).set_lineitem(column)
