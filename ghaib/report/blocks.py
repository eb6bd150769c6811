"""The parts that a section of the page is made of. Each `kind` has its macro in the template."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from matplotlib.figure import Figure

from ghaib.printing import Table


@dataclass(frozen=True)
class Findings:
    """Sentences computed from the results. Empty ones are not shown."""

    kind: ClassVar = "findings"
    sentences: Sequence[str]
    heading: str = ""


@dataclass(frozen=True)
class Notice:
    kind: ClassVar = "notice"
    text: str
    command: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A table. `paper` names its counterpart in the study, and `whole` its uncut form for CSV."""

    kind: ClassVar = "exhibit"
    name: str
    table: Table
    signature: str
    paper: str = ""
    folded: bool = False
    published: bool = False
    whole: Table | None = None

    def signed(self) -> Table:
        return replace(self.table, signature=self.signature, name=self.name)


@dataclass(frozen=True)
class Chart:
    kind: ClassVar = "chart"
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]
    signature: str
    paper: str = ""


@dataclass(frozen=True)
class ExamplePost:
    about: str
    text: str
    translation: str


@dataclass(frozen=True)
class ExamplePosts:
    kind: ClassVar = "posts"
    title: str
    posts: Sequence[ExamplePost]


Block = Findings | Notice | Exhibit | Chart | ExamplePosts


@dataclass(frozen=True)
class Section:
    """`headline` is a figure and what it counts, for the top of the page."""

    id: str
    title: str
    question: str
    blocks: Sequence[Block]
    headline: tuple[str, str] | None = None


AUDIT_MISSING = Notice(
    "Missing: the literature audit has not run.", "ghaib audit run --out results/audit.json"
)
RELEASE_MISSING = Notice(
    "Missing: the corpora have not been built.",
    "ghaib corpora fetch\nghaib corpora build --out results/release",
)
RUN_MISSING = Notice(
    "Missing: the model experiment has not run, so there are no statistics.",
    "ghaib experiment run --corpus results/release --model NAME --out results/run",
)
