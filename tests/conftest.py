import os
import shutil

import pytest

from symbayes.course.exercises import library_files
from symbayes.subjects import read_model
from symbayes.subjects.solving import derive

NEEDS = {"tex": ("latexmk", "xelatex", "pdftotext"), "browser": ("chromium",)}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Give one process all the tests of a subject's exercises, or of a file, so that each shape is derived once."""
    subjects = {name: path.parent.name for name, path in library_files().items()}
    for item in items:
        name = item.callspec.params.get("name") if hasattr(item, "callspec") else None
        item.add_marker(pytest.mark.xdist_group(subjects.get(str(name), item.nodeid.partition("::")[0])))


def pytest_runtest_setup(item):
    for marker, programs in NEEDS.items():
        missing = [program for program in programs if item.get_closest_marker(marker) and not shutil.which(program)]
        if missing:
            pytest.skip(f"needs {', '.join(missing)} on the PATH")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs everything, so a skip there is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def solve():
    """Derive a model from its keys. A folder may have a shorthand of its own under this name."""
    return lambda model: derive(read_model(model))


@pytest.fixture(scope="session")
def nearest(solve):
    """A minimum-distance classifier, with a list of prototypes for each class."""
    return lambda *groups, **keys: solve({"class": [{"prototypes": group} for group in groups], **keys})
