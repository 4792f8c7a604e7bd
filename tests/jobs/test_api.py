"""Python's generate and grade inside a course."""

from pathlib import Path

import pytest

import symbayes
from symbayes.web import commands


def test_they_use_the_courses_roster_and_enter_its_marks(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("roster.csv").write_text("id,name\n1001,Ann\n1002,Bo\n")
    Path("hw.toml").write_text('title = "HW"\nexercise = [{ use = "cell" }]')
    commands.init(Path("term"), Path("roster.csv"), "", "", None)

    assert symbayes.generate("hw.toml", "term/hw").added == ["1001", "1002"]
    symbayes.grade("term/hw", "term/hw/staff/answers.csv", "marks", feedback=False)
    head, rows = commands.gradebook(Path("term"), lambda *_: None, print)
    assert [row[head.index("hw")] for row in rows] == [4, 4]

    Path("hw.toml").write_text('title = "HW"\nexercise = [{ use = "cell", parts = ["evidence"] }]')
    with pytest.raises(symbayes.InputError, match=r"is taken out.*yes=True"):
        symbayes.generate("hw.toml", "term/hw", repair=True)
    assert symbayes.generate("hw.toml", "term/hw", repair=True, yes=True).students == 2
