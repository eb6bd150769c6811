"""The tables that only a release's card has. The rest are those of `summary`."""

from collections.abc import Iterable, Mapping

from ghaib.corpora.card.composition import rows_with_text
from ghaib.corpora.card.page import Markdown, table
from ghaib.corpora.release import Counts, Manifest, Release, SourceRecord
from ghaib.corpora.sources.licences import COLUMNS, Decision
from ghaib.corpora.sources.source import DEFAULT_LABELS
from ghaib.printing import Cell

_HARMFUL = {"hate": "true", "offensive": "true", "harmful": "true", "normal": "false"}
_PINS = {"same": "as pinned", "different": "differs from the pinned file", "unpinned": "no pin"}


def every_config(manifest: Manifest) -> dict[str, Counts]:
    """The subsets and sources that have rows, with the default config first."""
    kept = [(name, record.kept) for name, record in manifest.sources.items()]
    return {name: found for name, found in [*manifest.subsets.items(), *kept] if found.rows}


def overview(release: Release) -> Markdown:
    manifest = release.manifest
    rows: list[list[Cell]] = []
    for name, counts in every_config(manifest).items():
        entry = manifest.sources[name].entry if name in manifest.sources else None
        rows.append(
            [
                name,
                counts.rows,
                rows_with_text(release, name),
                _mostly(counts.varieties),
                _mostly(counts.bases),
                (entry.licence or "none stated") if entry else "by source",
            ]
        )
    return table(("Config", "Rows", "With text", "Main varieties", "Label basis", "Licence"), rows)


def licences(decisions: Iterable[Decision]) -> Markdown:
    return table(COLUMNS, map(Decision.row, decisions))


def mapping(record: SourceRecord) -> Markdown:
    entry = record.entry
    stated = entry.labels != DEFAULT_LABELS
    rows = []
    for label, meaning in entry.labels.items():
        if stated or record.source_labels.get(label):
            called = entry.label_names.get(label)
            refined = meaning == "harmful" and entry.refine
            row: list[Cell] = [
                f"{label} ({called})" if called else label,
                record.source_labels.get(label, 0),
                "by the second annotation" if refined else _label(meaning),
                _HARMFUL.get(meaning, "null"),
            ]
            rows.append([*row, entry.paper_labels.get(label)] if entry.paper_labels else row)
    columns = ("source_label", "Raw rows", "label", "harmful", "paper_label")
    return table(columns if entry.paper_labels else columns[:-1], rows)


def inputs(manifest: Manifest) -> Markdown:
    return table(
        ("Source", "File", "Bytes", "SHA-256 starts", "Check"),
        [
            [name, file.name, file.bytes, file.sha256[:12], _PINS[file.pinned]]
            for name, record in manifest.sources.items()
            for file in record.inputs
        ],
    )


def _label(meaning: str) -> str:
    return "null" if meaning in ("harmful", "unknown") else meaning


def _mostly(counts: Mapping[str, int]) -> str:
    """The values that each make up a tenth or more, commonest first."""
    ranked = sorted(counts, key=lambda value: (-counts[value], value))
    return ", ".join(value for value in ranked if 10 * counts[value] >= sum(counts.values()))
