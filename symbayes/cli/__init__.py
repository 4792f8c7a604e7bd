"""The commands. Each imports its job only when it runs, so that ``--help`` and ``check`` start at once."""

import io
import sys
from collections.abc import Callable

import typer

from symbayes.cli import authoring, classes, courses, listing, single
from symbayes.cli.terminal import told, words

app = typer.Typer(
    help=words("about"),
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": classes.demo,
    "solve": single.solve,
    "check": single.check,
    "list": listing.look_up,
    "new": authoring.new,
    "verify": authoring.verify,
    "init": courses.init,
    "generate": classes.generate,
    "show": classes.show,
    "print": classes.print_class,
    "grade": classes.grade,
    "export": classes.export,
    "gradebook": courses.gradebook,
    "serve": courses.serve,
}
for name, command in _COMMANDS.items():
    # An answer may begin with a minus sign.
    app.command(name, help=words(name), context_settings={"ignore_unknown_options": name == "check"})(told(command))


@app.callback(invoke_without_command=True)
def _version(version: bool = typer.Option(False, "--version", help=words("version"))) -> None:
    if version:
        from importlib.metadata import version as installed

        print(f"symbayes {installed('symbayes')}")
        raise typer.Exit


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    app(prog_name="symbayes", windows_expand_args=False)
