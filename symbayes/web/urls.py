"""The site's addresses."""

from collections.abc import Callable
from typing import Any

from django.urls import include, path

from symbayes.web.views import accounts, authoring, building, exams, files, marking, practice, roster, staff, student

handler400 = "symbayes.web.middleware.bad_request"
handler404 = "symbayes.web.middleware.no_such_page"
handler500 = "symbayes.web.middleware.fault"

_A, _STAFF_A = "a/<name>/", "staff/a/<name>/"
_PAGES: dict[str, Callable[..., Any]] = {
    "": student.home,
    "enter": student.enter,
    "leave": student.leave,
    "assets/<file>": files.asset,
    "uploads/<key>": student.own_upload,
    _A: student.assignment,
    _A + "start": student.start,
    _A + "<int:number>": student.problem,
    _A + "<int:number>/preview": student.preview,
    _A + "<int:number>/solution": student.solution,
    _A + "practice/<exercise>": practice.fresh,
    _A + "practice/<exercise>/<int:number>": practice.variant,
    _A + "practice/<exercise>/<int:number>/preview": practice.variant_preview,
    "practice": practice.exercises,
    "practice/<exercise>": practice.library_fresh,
    "practice/<exercise>/<int:number>": practice.library_variant,
    "practice/<exercise>/<int:number>/preview": practice.library_preview,
    "staff/": staff.assignments,
    "staff": staff.assignments,
    "staff/sign-in": accounts.sign_in,
    "staff/sign-out": accounts.sign_out,
    "staff/password": accounts.password,
    "staff/invitation/<int:pk>": accounts.invitation,
    "staff/accounts": accounts.accounts,
    "staff/accounts/<int:pk>": accounts.account,
    "staff/students": roster.students,
    "staff/students/roster": roster.read_roster,
    "staff/students/apply": roster.apply_roster,
    "staff/students/<int:pk>": roster.person,
    "staff/gradebook": staff.term,
    "staff/log": staff.log_page,
    "staff/files/<file>": files.course_file,
    "staff/uploads/<key>": files.upload,
    "staff/jobs/<int:pk>": files.job,
    "staff/jobs/<int:pk>/<file>": files.job_file,
    "staff/new": building.new,
    "staff/exercises": authoring.catalogue,
    "staff/exercises/show": authoring.show,
    "staff/exercises/edit": authoring.editor,
    "staff/derive": authoring.derive,
    _STAFF_A: staff.progress,
    _STAFF_A + "review": staff.review_list,
    _STAFF_A + "changes": staff.changes,
    _STAFF_A + "report": files.report,
    _STAFF_A + "files": files.files,
    _STAFF_A + "files/<file>": files.class_file,
    _STAFF_A + "print": files.print_papers,
    _STAFF_A + "edit": building.edit,
    _STAFF_A + "publish": building.publish,
    _STAFF_A + "manage": building.manage,
    _STAFF_A + "student/<int:pk>": marking.work_page,
    _STAFF_A + "student/<int:pk>/override": marking.override,
    _STAFF_A + "student/<int:pk>/extension": marking.extension,
    _STAFF_A + "mark": marking.queues,
    _STAFF_A + "mark/<part>": marking.mark_next,
    _STAFF_A + "mark/<part>/<int:pk>": marking.mark,
    _STAFF_A + "enter": exams.entries,
    _STAFF_A + "enter/<int:pk>": exams.entry,
}
# An address is named after its view.
urlpatterns: list[Any] = [path(route, view, name=view.__name__) for route, view in _PAGES.items()]
urlpatterns += [path("", include("symbayes.web.lti.urls"))]
