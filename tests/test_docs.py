"""The manual's examples run, its links lead somewhere, and the names in it are the code's."""

import doctest
import inspect
import re
import shlex
from pathlib import Path
from pkgutil import resolve_name

import pytest
from typer.testing import CliRunner

import symbayes
from symbayes.cli import app
from symbayes.cli.keys import keys_of
from symbayes.cli.listing import file_records
from symbayes.documents.notebook import DisplayedStep
from symbayes.subjects import module_of, subjects

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: ([\w./-]+))?\n(.*?)^```", re.DOTALL | re.MULTILINE)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    """A block that names a file is saved as that file; a pycon block is a doctest, and so is a console block.

    On a subject's page, each file is a model, and is solved.
    """
    monkeypatch.chdir(tmp_path)
    names, failures = {}, []
    for language, name, text in BLOCK.findall(page.read_text(encoding="utf-8")):
        if saved := name or (language == "toml" and (found := re.match(r"# ([\w-]+\.toml)\n", text)) and found[1]):
            Path(saved).write_text(text, encoding="utf-8")
            if page.parent.name == "subjects":
                failures += filter(None, [_run(f"symbayes solve {saved}", "")])
        elif language == "pycon":
            example = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
            doctest.DocTestRunner(optionflags=FLAGS).run(example, out=failures.append, clear_globs=False)
            names = example.globs
        elif language == "console":
            failures += filter(None, (_run(*pair) for pair in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M)))
    assert not failures, "\n".join(failures)


def _run(command, shown):
    program, *arguments = shlex.split(command, comments=True)
    assert program == "symbayes", command
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    agrees = not shown or doctest.OutputChecker().check_output(shown, result.output, FLAGS)
    return "" if agrees and (shown or result.exit_code == 0) else f"$ {command}\n{result.output}"


def _prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def _links(page):
    """Yield the file and the anchor of each link and picture that stays in the repository."""
    for target in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', re.sub(r"`[^`]*`", "", _prose(page))):
        file, _, anchor = target.partition("#")
        yield (page.parent / file).resolve() if file else page, anchor


def _anchors(page):
    """GitHub drops a heading's punctuation, and joins its words with hyphens."""
    headings = re.findall(r"^#+ (.*)", _prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    assert [file for file, _ in _links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in _links(page) if anchor and anchor not in _anchors(file)] == []


def test_every_page_is_linked_from_the_readme_or_the_list_of_subjects():
    linked = {file for index in ("README.md", "docs/models.md") for file, _ in _links(ROOT / index)}
    assert [page.name for page in PAGES[1:] if page.resolve() not in linked] == []


def _named_in_tables(heading, column=0):
    """Return the code in one column of the manual's tables that have this first heading."""
    text = "\n".join(map(_prose, PAGES))
    tables = re.findall(rf"^\| {heading} \|.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    cells = [row.split("|")[column + 1] for rows in tables for row in rows.splitlines()]
    return {name for cell in cells for name in re.findall(r"`([^`]+)`", cell)}


def test_tables_name_what_the_code_has():
    records = [*file_records().values(), *(module_of(rule, "model").KEYS[rule] for rule in subjects())]
    keys = {key.name.rpartition(".")[2] for record in records for key in keys_of(record)}
    assert set() < _named_in_tables("Key") <= keys
    assert set() < _named_in_tables("Property") <= set(dir(DisplayedStep))
    assert _named_in_tables("Argument") == inspect.signature(symbayes.check).parameters.keys() - {"answer", "key"}
    assert _named_in_tables("Subject", column=1) == set(subjects())


def test_the_documents_that_python_users_are_told_of_exist():
    names = _named_in_tables("In `symbayes.documents`")
    assert names
    for name in names:
        assert resolve_name(f"symbayes.documents.{name.partition('(')[0]}")


def test_steps_and_mistakes_are_left_to_the_command_list():
    assert _named_in_tables("(?:Step|Mistake)") == set()
