"""The tables in cases/, whose verdicts are model-labelled.

A line at the margin gives the arguments of ``check``. Each line under it is a verdict and an answer; ⏎ ends a line.
"""

import tomllib
from pathlib import Path

import pytest

from symbayes import check


def tables():
    for path in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            head, *rows = block.splitlines()
            cases = [(row[14:].replace("⏎", "\n"), row[:14].strip()) for row in rows]
            yield pytest.param(tomllib.loads(f"given = {{{head}}}")["given"], cases, id=f"{path.stem}: {head[6:60]}")


@pytest.mark.parametrize(("given", "cases"), list(tables()))
def test_verdicts(given, cases):
    assert cases
    assert [(answer, check(answer, **given).status) for answer, _ in cases] == cases
