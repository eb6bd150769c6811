"""The study's published figures, to show apart from a run's."""

from functools import cache
from pathlib import Path
from typing import Any

from ghaib.printing import Table
from ghaib.report.blocks import Block, Exhibit, Findings, Folded
from ghaib.report.inputs import Inputs
from ghaib.study import read_toml


@cache
def published() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("published.toml"))


def as_published(inputs: Inputs, *tables: str, sentence: str = "") -> Folded:
    """The paper's own figures. They are no yardstick for another language, which gets none."""
    blocks: list[Block] = [Findings([sentence]), *map(_exhibit, tables)]
    return Folded("The paper's own figures, for comparison", blocks if inputs.is_urdu else [])


def _exhibit(name: str) -> Exhibit:
    entry = published()["tables"][name]
    table = Table(
        f"As published in {entry['paper']}: {entry['title']}",
        entry["columns"],
        entry["rows"],
        entry["note"],
        f"{published()['source']}, {entry['paper']}",
        f"published_{name}",
    )
    return Exhibit(table, published=True)
