"""The user's own judgements, which replace the matcher's."""

import re
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from ghaib.audit.evidence.languages import Catalogue
from ghaib.audit.result import Evidence, Level, Overruled, Paper
from ghaib.errors import GhaibError, unknown

_PAPER = re.compile(
    r"(?:https?://\S+/)?([a-z]\d\d-\d{4}|\d{4}\.[a-z\d]+-[a-z\d]+\.\d+)(?:/|\.pdf)?"
)
_LEVELS: dict[str, Level | Literal["none"]] = {
    "dedicated": "dedicated",
    "mentioned": "mentioned",
    "none": "none",
}


def read_overrides(path: Path, catalogue: Catalogue) -> list[Overruled]:
    from ghaib.labels import fold
    from ghaib.reading import read_table

    table = read_table(path, ("paper", "language", "level"))
    notes = table.get("note") or [""] * len(table)
    decided: dict[tuple[str, str], Overruled] = {}
    for paper, language, level, note in zip(
        table["paper"], table["language"], map(fold, table["level"]), notes, strict=True
    ):
        try:
            if not (parts := _PAPER.fullmatch(paper.strip().lower())):
                raise GhaibError("Give a paper's Anthology id, such as W17-3004, or its link.")
            if level not in _LEVELS:
                raise unknown("level", level, _LEVELS)
            code = catalogue.find(language).code
            line = Overruled(
                parts[1].capitalize(), code, _LEVELS[level], None, " ".join(note.split())
            )
            if decided.setdefault((line.paper, code), line).level != level:
                raise GhaibError(f"Two rows give {language} different levels. Remove one.")
        except GhaibError as error:
            raise GhaibError(f"{path}, paper {paper!r}: {error}", paper) from None
    return [decided[key] for key in sorted(decided)]


def overrule(papers: list[Paper], lines: list[Overruled]) -> tuple[list[Paper], list[Overruled]]:
    """The papers with the overrides applied, and the overrides with what each replaced."""
    if not lines:
        return papers, []
    by_id = {paper.id: paper for paper in papers}
    applied = []
    for line in lines:
        if paper := by_id.get(line.paper):
            was = next((found for found in paper.evidence if found.code == line.code), None)
            evidence = [found for found in paper.evidence if found is not was]
            if line.level != "none":
                evidence.append(Evidence(line.code, line.level, "override", "", line.note))
            by_id[paper.id] = replace(paper, evidence=tuple(evidence))
            line = replace(line, was=was.level if was else "none")
        applied.append(line)
    return list(by_id.values()), applied
