"""A table of students that can be searched, sorted and paged, with or without JavaScript."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from django.core.paginator import Page, Paginator

from symbayes.web import people
from symbayes.web.access import Request
from symbayes.web.models import Person

Row = TypeVar("Row")
ROWS_SHOWN = 100


def listing(
    request: Request,
    rows: Sequence[Row],
    who: Callable[[Row], Person | people.Enrolled],
    columns: Mapping[str, Callable[[Row], Any]],
) -> Page:
    """Return the page that the request asks for. ``columns`` has what each sorts by. Empty cells come last."""
    shown = list(rows)
    if words := request.GET.get("q", "").split():
        found = people.matching(words)
        shown = [row for row in rows if who(row).pk in found]
    order = request.GET.get("sort", "")
    keys = {"number": lambda row: who(row).number, "name": lambda row: who(row).name.casefold(), **columns}
    if key := keys.get(order.removeprefix("-")):
        filled = sorted((row for row in shown if key(row) is not None), key=key, reverse=order.startswith("-"))
        shown = filled + [row for row in shown if key(row) is None]
    return Paginator(shown, ROWS_SHOWN).get_page(request.GET.get("page"))
