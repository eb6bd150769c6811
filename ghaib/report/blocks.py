"""The parts that a section of the page is made of. Each `kind` has its macro in the template."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from matplotlib.figure import Figure

from ghaib.printing import Table


@dataclass(frozen=True)
class Findings:
    """Sentences computed from the results. Empty ones are not shown."""

    kind: ClassVar = "findings"
    sentences: Sequence[str]


@dataclass(frozen=True)
class Notice:
    """What a reader must know to read the findings, or what is missing and its command."""

    kind: ClassVar = "notice"
    sentences: Sequence[str]
    command: str = ""


@dataclass(frozen=True)
class Exhibit:
    """A table, whose name is that of its files. `whole` is its uncut form, for the CSV."""

    kind: ClassVar = "exhibit"
    table: Table
    whole: Table | None = None
    published: bool = False


@dataclass(frozen=True)
class Chart:
    kind: ClassVar = "chart"
    name: str
    title: str
    caption: str
    draw: Callable[[], Figure]
    signature: str


@dataclass(frozen=True)
class Folded:
    """A topic that stays closed until the reader opens it."""

    kind: ClassVar = "folded"
    title: str
    blocks: Sequence["Block"]


Block = Findings | Notice | Exhibit | Chart | Folded


@dataclass(frozen=True)
class Answer:
    """A section's sentence on the first screen. `detail` says how sure it is."""

    sentence: str
    detail: str = ""


@dataclass(frozen=True)
class Section:
    """One whose stage has not run has no `answer`."""

    id: str
    title: str
    question: str
    blocks: Sequence[Block]
    answer: Answer | None = None

    @property
    def signatures(self) -> list[str]:
        signed = (
            block.signature if isinstance(block, Chart) else block.table.signature
            for block in unfolded(self.blocks)
            if isinstance(block, Chart) or (isinstance(block, Exhibit) and not block.published)
        )
        return list(dict.fromkeys(filter(None, signed)))


def has_content(block: Block) -> bool:
    if isinstance(block, Folded):
        return any(map(has_content, block.blocks))
    if isinstance(block, Exhibit):
        return bool(block.table.rows)
    return isinstance(block, Chart) or any(block.sentences)


def unfolded(blocks: Iterable[Block]) -> Iterator[Block]:
    """Every block that is shown, with each folded topic's blocks in its place."""
    for block in filter(has_content, blocks):
        yield from unfolded(block.blocks) if isinstance(block, Folded) else [block]


def exhibits(tables: Mapping[str, Table], *names: str) -> list[Block]:
    """Those of the named tables that these results have."""
    return [Exhibit(tables[name]) for name in names if name in tables]


AUDIT_MISSING = Notice(
    ["Missing: the literature audit has not run."], "ghaib audit run --out results/audit.json"
)
RELEASE_MISSING = Notice(
    ["Missing: the corpora have not been built."],
    "ghaib corpora fetch\nghaib corpora build --out results/release",
)
RUN_MISSING = Notice(
    ["Missing: the model experiment has not run, so there are no statistics."],
    "ghaib experiment run --corpus results/release --model NAME --out results/run",
)
