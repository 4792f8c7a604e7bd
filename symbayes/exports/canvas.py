"""A Canvas QTI 1.2 zip: one quiz, whose groups each draw one question. A question has one box or one choice."""

import re
from collections.abc import Iterator
from decimal import ROUND_DOWN, Decimal
from functools import partial
from hashlib import sha256
from xml.etree.ElementTree import Element, SubElement, tostring

from symbayes.course.folder import ClassFolder
from symbayes.exports.archive import zipped
from symbayes.exports.asking import MAX_PLACES, Asked, Box, Choice, Field, Keypad
from symbayes.exports.intervals import at_places, merged, written
from symbayes.exports.markup import Pages, after_box, before_box, clean, plain, tex
from symbayes.exports.pools import Pool, Variant, pools
from symbayes.wording import Language, Phrase, phrase

# Four decimal places would not hold three digits of a smaller number.
KEYPAD = Keypad(smallest=0.01, coarse=True)
# Canvas refuses to save feedback of over 5,120 characters, and lengthens the addresses of images on import.
MAX_FEEDBACK = 4800
_RESPONSE = "response1"


def canvas(folder: ClassFolder, size: int) -> tuple[bytes, list[Phrase]]:
    found, losses = pools(folder, size, KEYPAD)
    losses.insert(1, phrase("exports.canvas"))
    # Importing the same identifier again replaces that quiz, so each class has its own.
    ident, title = "q" + sha256(f"canvas/{folder.secret}".encode()).hexdigest()[:16], clean(folder.rules.title)
    pages = Pages(folder.rules.language, "%24IMS-CC-FILEBASE%24/images/")
    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    quiz = _add(_add(root, "assessment", ident=ident, title=title), "section", ident="root_section")
    for pool in found:
        losses += _groups(quiz, ident, pool, pages)
    points = sum(asked.part.points for pool in found for asked in pool.variants[0].asked.values())
    used = {name for text in root.itertext() for name in re.findall(r'/images/([\w.]+)"', text)}
    images = {name: content for name, content in pages.images.items() if name in used}
    documents = {
        "imsmanifest.xml": _manifest(ident, list(images)),
        f"{ident}/{ident}.xml": root,
        f"{ident}/assessment_meta.xml": _settings(ident, title, points),
    }
    files = {name: tostring(element, "UTF-8", xml_declaration=True) for name, element in documents.items()}
    return zipped(files | {f"images/{name}": content for name, content in images.items()}), losses


def _add(parent: Element, path: str, text: str | None = None, /, **attributes: str) -> Element:
    """Add new elements, each inside the one before, and return the last, which has the text and the attributes."""
    for tag in path.split("/"):
        parent = SubElement(parent, tag)
    parent.text = text
    parent.attrib.update(attributes)
    return parent


def _telling(asked: Asked) -> tuple[list[Field], int]:
    """Rank a part's fields, and count how many of the first it takes to catch every known mistake.

    Each is a question of its own with new numbers, so asking all would have students work the problem many times.
    """
    left, chosen = asked.fields[::-1], list[Field]()
    missed = {mistake for field in left for mistake in field.wrong}

    def merit(field: Field) -> tuple[int, int]:
        """Score a field by the mistakes that it adds. Among equals, a number comes before a choice, and a zero last."""
        rank = 1 if isinstance(field, Choice) else 2 if field.key else 0
        return len(missed & field.wrong.keys()), rank

    while missed or not chosen:
        chosen.append(left.pop(left.index(max(left, key=merit))))
        missed -= chosen[-1].wrong.keys()
    return chosen + sorted(left, key=merit, reverse=True), len(chosen)


def _groups(quiz: Element, ident: str, pool: Pool, pages: Pages) -> Iterator[Phrase]:
    """Add a group for each field that is asked of each part, and yield what is lost."""
    texts = [(pages.statement(variant.problem), pages.solution(variant, pool.place)) for variant in pool.variants]
    problem, first = pool.variants[0]
    if any(len(solution.encode()) > MAX_FEEDBACK for _, solution in texts):
        yield phrase("exports.short-solutions", exercise=problem.name)
    for n, asked in first.items():
        number, ranked = (
            problem.number(pool.place, asked.part),
            [_telling(variant.asked[n]) for variant in pool.variants],
        )
        count = max(needed for _, needed in ranked)
        points = f"{asked.part.points / count:.10g}"
        for k in range(count):
            name = f"{number} {problem.part_id(asked.part)}" + (f" ({k + 1})" if count > 1 else "")
            group = _add(quiz, "section", ident=f"{ident}_{number}_{k}", title=name)
            selection = _add(group, "selection_ordering/selection")
            _add(selection, "selection_number", "1")
            _add(selection, "selection_extension/points_per_item", points)
            for v, variant in enumerate(pool.variants):
                (fields, _), (statement, solution) = ranked[v], texts[v]
                if k < len(fields):
                    if len(solution.encode()) > MAX_FEEDBACK:
                        solution = pages.short_solution(variant, pool.place, n, MAX_FEEDBACK)
                    item = _add(group, "item", ident=f"{ident}_{number}_{k}_{v}", title=f"{name} {v + 1:03}")
                    question = statement + "".join(_question(variant, pool.place, n, fields[k], pages))
                    _item(item, fields[k], points, question, solution, pages.lang)
        if (most := max(len(fields) for fields, _ in ranked)) > 1:
            yield phrase("exports.some-boxes", number=number, part=problem.part_id(asked.part), count=count, most=most)


def _question(variant: Variant, place: int, n: int, field: Field, pages: Pages) -> Iterator[str]:
    """Yield the HTML that asks for one field. The earlier parts come too, since a part may speak of them."""
    yield pages.unasked(variant.problem, place, range(n))
    yield pages.prompt(variant, place, n)
    if isinstance(field, Box):
        if field.power:
            yield f"<p>{before_box(field)} {tex('N')} {after_box(field)}</p>"
        label = "N" if field.power else field.label
        said = phrase("exports.enter", label=label) if label else phrase("exports.enter-it")
        yield f"<p><strong>{pages.said(said)}</strong></p>{pages.how_to_type()}"


def _item(item: Element, field: Field, points: str, question: str, solution: str, lang: Language) -> None:
    choosing = "multiple_answers" if isinstance(field, Choice) and field.many else "multiple_choice"
    about = _add(item, "itemmetadata/qtimetadata")
    kind = "numerical" if isinstance(field, Box) else choosing
    for label, entry in (("question_type", f"{kind}_question"), ("points_possible", points)):
        pair = _add(about, "qtimetadatafield")
        _add(pair, "fieldlabel", label)
        _add(pair, "fieldentry", entry)
    shown, marking = _add(item, "presentation"), _add(item, "resprocessing")
    _add(shown, "material/mattext", question, texttype="text/html")
    _add(marking, "outcomes/decvar", varname="SCORE", vartype="Decimal", minvalue="0", maxvalue="100")
    always = _add(marking, "respcondition", **{"continue": "Yes"})
    _add(always, "conditionvar/other")
    _add(always, "displayfeedback", feedbacktype="Response", linkrefid="general_fb")
    if isinstance(field, Box):
        _numerical(shown, marking, field)
    else:
        _choice(shown, marking, field, lang)
    _add(_add(item, "itemfeedback", ident="general_fb"), "flow_mat/material/mattext", solution, texttype="text/html")


def _right_if(marking: Element) -> Element:
    condition = _add(marking, "respcondition", **{"continue": "No"})
    test = _add(condition, "conditionvar")
    _add(condition, "setvar", "100", action="Set", varname="SCORE")
    return test


def _numerical(shown: Element, marking: Element, box: Box) -> None:
    """Add a numerical answer. The importer takes every condition for a right answer, so no mistake is listed."""
    response = _add(shown, "response_str", ident=_RESPONSE, rcardinality="Single")
    _add(_add(response, "render_fib", fibtype="Decimal"), "response_label", ident="answer1")
    # Canvas rounds an entry to four places before marking it, and its app cuts it there.
    stored = partial(at_places, places=MAX_PLACES)
    kept = [(stored(box.right[0]), stored(box.right[1])), (stored(box.key, mode=ROUND_DOWN),) * 2]
    ranges = merged(kept, Decimal(1).scaleb(-MAX_PLACES))
    for low, high in sorted(ranges, key=lambda ends: not ends[0] <= stored(box.key) <= ends[1]):
        either = _add(_right_if(marking), "or")
        _add(either, "varequal", written((low + high) / 2), respident=_RESPONSE)
        both = _add(either, "and")
        _add(both, "vargte", written(low), respident=_RESPONSE)
        _add(both, "varlte", written(high), respident=_RESPONSE)


def _choice(shown: Element, marking: Element, choice: Choice, lang: Language) -> None:
    response = _add(shown, "response_lid", ident=_RESPONSE, rcardinality="Multiple" if choice.many else "Single")
    options, test = _add(response, "render_choice"), _right_if(marking)
    test = _add(test, "and") if choice.many else test
    for n, option in enumerate(choice.options):
        label = _add(options, "response_label", ident=f"option{n + 1}")
        _add(label, "material/mattext", plain(option, lang), texttype="text/plain")
        if n in choice.right or choice.many:
            _add(test, "varequal" if n in choice.right else "not/varequal", f"option{n + 1}", respident=_RESPONSE)


def _settings(ident: str, title: str, points: float) -> Element:
    quiz = Element("quiz", identifier=ident, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    settings = {"title": title, "quiz_type": "assignment", "points_possible": f"{points:g}", "shuffle_answers": "false"}
    for tag, text in (settings | {"hide_results": "always", "show_correct_answers": "false"}).items():
        _add(quiz, tag, text)
    return quiz


def _manifest(ident: str, images: list[str]) -> Element:
    root = Element("manifest", identifier=f"m{ident}", xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1")
    about = _add(root, "metadata")
    _add(about, "schema", "IMS Content")
    _add(about, "schemaversion", "1.1.3")
    _add(root, "organizations")
    resources = _add(root, "resources")
    quiz = _add(resources, "resource", identifier=ident, type="imsqti_xmlv1p2")
    _add(quiz, "file", href=f"{ident}/{ident}.xml")
    _add(quiz, "dependency", identifierref=f"s{ident}")
    others = {
        f"s{ident}": ("associatedcontent/imscc_xmlv1p1/learning-application-resource", f"{ident}/assessment_meta.xml")
    }
    others |= {f"i{name.removesuffix('.png')}": ("webcontent", f"images/{name}") for name in images}
    for name, (kind, href) in others.items():
        _add(_add(resources, "resource", identifier=name, type=kind, href=href), "file", href=href)
    return root
