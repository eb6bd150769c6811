"""The tables of a release's card."""

from collections.abc import Iterable, Mapping
from typing import get_args

from ghaib.corpora.card.page import Markdown, table
from ghaib.corpora.release import REASONS, SPLITS, Counts, Manifest, SourceRecord
from ghaib.corpora.sources.licences import COLUMNS, Decision
from ghaib.corpora.sources.source import Source, Variety
from ghaib.labels import Meaning
from ghaib.printing import Cell

_HARMFUL = {"hate": "true", "offensive": "true", "harmful": "true", "normal": "false"}
_PINS = {"same": "as pinned", "different": "differs from the pinned file", "unpinned": "no pin"}


def every_config(manifest: Manifest) -> dict[str, Counts]:
    """The subsets and sources that have rows, with the default config first."""
    kept = [(name, record.kept) for name, record in manifest.sources.items()]
    return {name: found for name, found in [*manifest.subsets.items(), *kept] if found.rows}


def with_text(counts: Counts, manifest: Manifest) -> int:
    return sum(rows for name, rows in counts.sources.items() if name not in manifest.withheld)


def overview(manifest: Manifest) -> Markdown:
    rows: list[list[Cell]] = []
    for name, counts in every_config(manifest).items():
        entry = manifest.sources[name].entry if name in manifest.sources else None
        rows.append(
            [
                name,
                counts.rows,
                with_text(counts, manifest),
                _mostly(counts.varieties),
                _mostly(counts.bases),
                (entry.licence or "none stated") if entry else "by source",
            ]
        )
    return table(("Config", "Rows", "With text", "Main varieties", "Label basis", "Licence"), rows)


def licences(decisions: Iterable[Decision]) -> Markdown:
    return table(COLUMNS, map(Decision.row, decisions))


def splits(manifest: Manifest) -> Markdown:
    return _by_config(manifest, "splits", {split: split for split in SPLITS})


def labels(manifest: Manifest) -> Markdown:
    names = {meaning: meaning for meaning in get_args(Meaning)}
    return _by_config(manifest, "labels", names | {"harmful": "harmful, kind not stated"})


def varieties(manifest: Manifest) -> Markdown:
    return _by_config(manifest, "varieties", {name: name for name in get_args(Variety)})


def reasons_used(manifest: Manifest) -> dict[str, str]:
    used = {reason for record in manifest.sources.values() for reason in record.removed}
    return {reason: meaning for reason, meaning in REASONS.items() if reason in used}


def funnel(manifest: Manifest) -> Markdown:
    reasons = reasons_used(manifest)
    counts = {
        name: [r.raw_rows, *(r.removed.get(reason, 0) for reason in reasons), r.kept.rows]
        for name, r in manifest.sources.items()
    }
    counts["Total"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    return table(("Source", "Raw", *reasons, "Kept"), [[n, *row] for n, row in counts.items()])


def overlap(manifest: Manifest) -> Markdown:
    """Columns are numbered, since ten names would not fit the page."""
    shared = {(pair.a, pair.b): pair.texts for pair in manifest.overlap}
    names = list(manifest.sources)
    return table(
        ("Source", *(f"({number})" for number in range(1, len(names) + 1))),
        [
            [f"({number}) {a}", *(None if a == b else shared.get((a, b), 0) for b in names)]
            for number, a in enumerate(names, 1)
        ],
    )


def conflicts(manifest: Manifest) -> Markdown:
    return table(
        ("Source", "Texts with conflicting labels", "Settled", "Tied", "Near conflicts"),
        [
            [name, r.conflicts.texts, r.conflicts.settled, r.conflicts.tied, r.kept.near_conflicts]
            for name, r in manifest.sources.items()
        ],
    )


def leakage(manifest: Manifest) -> Markdown | None:
    rows: list[list[Cell]] = [
        [name, r.leakage.test_rows, r.leakage.copies, r.leakage.near_copies]
        for name, r in manifest.sources.items()
        if r.leakage.test_rows and set(r.kept.splits) != {"test"}
    ]
    columns = ("Source", "Test rows with text", "Copy in another split", "Near copy only")
    return table(columns, rows) if rows else None


def mapping(record: SourceRecord) -> Markdown:
    entry = record.entry
    stated = entry.labels != Source.model_fields["labels"].default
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


def _by_config(manifest: Manifest, field: str, headings: Mapping[str, str]) -> Markdown:
    counts = {name: getattr(found, field) for name, found in every_config(manifest).items()}
    keys = [key for key in headings if any(key in found for found in counts.values())]
    return table(
        ("Config", *(headings[key] for key in keys)),
        [[name, *(found.get(key, 0) for key in keys)] for name, found in counts.items()],
    )
