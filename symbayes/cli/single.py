"""Commands on one model or one answer."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, cast

import typer

from symbayes.cli.output import Out, Output, Preamble, Template, deliver
from symbayes.cli.terminal import Lang, argument, language, option, show, words

if TYPE_CHECKING:
    from symbayes.derivation.steps import Kind

Solved = Literal["text", "json", "latex", "fragment", "slides", "markdown", "html", "pdf"]


def solve(
    model: Annotated[str, argument("model", "MODEL")],
    format: Annotated[Solved | None, option("format")] = None,
    lang: Lang = None,
    out: Out = None,
    steps: Annotated[str, option("steps", metavar="NAMES")] = "",
    all_steps: Annotated[bool, option("all-steps", "--all")] = False,
    checks: Annotated[bool | None, option("checks", "--checks/--no-checks")] = None,
    preamble: Preamble = None,
    template: Template = None,
) -> None:
    from symbayes.jobs.solve import solve

    derivation = solve(model, steps=_listed(steps))
    if format == "json" or (not format and out and out.suffix.lower() == ".json"):
        deliver(f"{json.dumps(derivation.to_dict(), ensure_ascii=False, indent=2)}\n".encode(), out)
    else:
        document = derivation.document(language(), checks, all_steps)
        Output(format, out, preamble, template).send(document, Path(model).stem)


def check(
    answer: Annotated[str, argument("answer", "ANSWER")],
    key: Annotated[str, option("key", "--key", metavar="KEY")],
    kind: Annotated[str | None, option("kind", "--kind", metavar="KIND")] = None,
    variables: Annotated[str, option("variables", metavar="NAMES")] = "",
    positive: Annotated[str, option("positive", metavar="NAMES")] = "",
    classes: Annotated[str, option("classes", metavar="NAMES")] = "",
    priors: Annotated[str, option("priors", metavar="NUMBERS")] = "",
    digits: Annotated[int | None, option("digits", metavar="N")] = None,
    tolerance: Annotated[float | None, option("tolerance", metavar="SHARE")] = None,
    form: Annotated[Literal["decimal", "exact"] | None, option("form")] = None,
    start: Annotated[str | None, option("start", metavar="LINE")] = None,
    assume: Annotated[str, option("assume", metavar="CONDITIONS")] = "",
    format: Annotated[Literal["text", "json"], option("verdict-format")] = "text",
    lang: Lang = None,
) -> None:
    from symbayes.marking import check

    verdict = check(
        answer,
        key,
        kind=cast("Kind | None", kind),  # check names an unknown kind
        variables=_listed(variables) or None,
        positive=_listed(positive),
        classes=_listed(classes),
        priors=_listed(priors),
        digits=digits,
        tolerance=tolerance,
        form=form,
        start=start,
        assume=_listed(assume),
        lang=language(),
    )
    if format == "json":
        show(
            json.dumps(
                {"status": verdict.status, "message": verdict.message, "latex": verdict.latex}, ensure_ascii=False
            )
        )
    else:
        show(verdict.status if verdict.message == verdict.status else f"{verdict.status}: {verdict.message}")
        if verdict.latex:
            from symbayes.documents.maths.unicode import unicode

            show(words("read-as", latex=unicode(verdict.latex)))
    if verdict.status != "correct":
        raise typer.Exit(1)


def _listed(text: str) -> list[str]:
    return [item.strip() for item in text.replace("，", ",").split(",") if item.strip()]
