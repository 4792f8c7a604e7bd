"""Normal models, written short: ``solve(([0, 0], cov, prior), ([1, 1], cov, prior), at=[0, 1])``."""

import pytest

from symbayes.subjects import read_model
from symbayes.subjects.solving import derive


def _class(mean, cov, prior=None):
    spread = {"cov": cov} if isinstance(cov, list) else {"variance": cov}
    return {"normal": {"mean": mean, **spread}} | ({"prior": prior} if prior else {})


@pytest.fixture
def read():
    return lambda *classes, **keys: read_model(
        {"class": [_class(*c) if type(c) is tuple else c for c in classes], **keys}
    )


@pytest.fixture
def solve(read):
    return lambda *classes, **keys: derive(read(*classes, **keys))
