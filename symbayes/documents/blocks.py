"""The document model. Its words are in one language already. A ``str`` is plain text unless it is said to be LaTeX."""

from typing import NamedTuple

from msgspec import Struct

from symbayes.course.results import Status
from symbayes.derivation.figures import Figure
from symbayes.wording import Language, Span

Prose = tuple[Span, ...]


class Heading(Struct, frozen=True):
    text: Prose
    minor: bool = False
    aside: str = ""  # at the right margin, as points are
    apart: bool = False  # earlier figures do not float past it


class Paragraph(Struct, frozen=True):
    text: Prose
    small: bool = False


class Link(NamedTuple):
    """A sign and what follows it, both LaTeX."""

    sign: str
    latex: str


class Equation(Struct, frozen=True):
    """A LaTeX label and a chain of links. ``stacked`` puts each link on a line of its own."""

    label: str
    links: tuple[Link, ...]
    note: str = ""
    boxed: bool = False
    stacked: bool = False
    tag: str = ""  # stands in place of its number, as the number of the part that it answers
    spare: bool = False  # the last link only repeats the one before it, in decimals

    @property
    def box(self) -> int | None:
        """Return the place of the link that is boxed."""
        return len(self.links) - 1 - self.spare if self.boxed else None


class Display(Struct, frozen=True):
    """Numbered equations, aligned on their first signs."""

    equations: tuple[Equation, ...]


class Formulas(Struct, frozen=True):
    """Unnumbered LaTeX formulas that share a line where they fit."""

    items: tuple[str, ...]


class Table(Struct, frozen=True):
    """``align`` has an "l", "c" or "r" for each column, or a "t" for what is typed."""

    head: tuple[Prose, ...]
    rows: tuple[tuple[Prose, ...], ...]
    align: str
    caption: Prose = ()


class Picture(Struct, frozen=True):
    figure: Figure
    caption: Prose


class Question(Struct, frozen=True):
    """A part on a sheet. ``room`` is the number of lines left free to work in; ``id`` is its name in an answer file."""

    number: str
    prompt: Prose
    points: str = ""
    room: int = 0
    id: str = ""


class Fact(NamedTuple):
    name: str
    text: Prose
    typed: bool = False  # shown just as it was typed


class Marked(Struct, frozen=True):
    """A part with its verdict."""

    question: Question
    status: Status
    verdict: str
    facts: tuple[Fact, ...]


Block = Heading | Paragraph | Display | Formulas | Table | Picture | Question | Marked


class Handout(Struct, frozen=True):
    """The pages for one reader. It starts a page, and numbers its own pages, equations and figures.

    ``fields`` stand under the title, and one with no value is a line to write on. ``owner`` heads each page.
    """

    title: Prose
    lang: Language
    blocks: tuple[Block, ...]
    subtitle: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    owner: str = ""
    excerpt: bool = False  # chosen steps of a derivation, whose slides keep to the mathematics


class Document(Struct, frozen=True):
    title: Prose
    lang: Language
    handouts: tuple[Handout, ...]


def single(handout: Handout) -> Document:
    return Document(handout.title, handout.lang, (handout,))
