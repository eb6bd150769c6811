"""A release's manifest as tables to print."""

from ghaib.corpora.matching import KINDS
from ghaib.corpora.release import REASONS, Manifest
from ghaib.labels import MEANINGS
from ghaib.printing import Table


def release_tables(manifest: Manifest) -> dict[str, Table]:
    """A release's `funnel`, `labels`, `conflicts` and `overlap`."""
    sources = manifest.sources
    reasons = [r for r in REASONS if any(r in source.removed for source in sources.values())]
    kept = {name: source.kept for name, source in sources.items()} | manifest.subsets
    return {
        "funnel": Table(
            "Raw rows, rows removed for each reason, and rows kept",
            [
                "Source",
                "Raw",
                *(reason.replace("_", " ").capitalize() for reason in reasons),
                "Kept",
            ],
            [
                [name, s.raw_rows, *(s.removed.get(reason, 0) for reason in reasons), s.kept.rows]
                for name, s in sources.items()
            ],
            manifest.signature,
        ),
        "labels": Table(
            "Labels of the kept rows",
            ["Source", "Rows", *map(str.capitalize, MEANINGS)],
            [
                [name, counts.rows, *(counts.labels.get(meaning, 0) for meaning in MEANINGS)]
                for name, counts in kept.items()
            ],
            "Harmful: hate or offensive, but the source does not say which.",
        ),
        "conflicts": Table(
            "Label conflicts and test leakage in the raw files",
            ["Source", "Texts in conflict", "Tied", "Test rows", "Leaked", "Leaked, near"],
            [
                [
                    name,
                    s.conflicts.texts,
                    s.conflicts.tied,
                    leak.test_rows,
                    leak.copies,
                    leak.near_copies,
                ]
                for name, s in sources.items()
                if (leak := s.leakage).test_rows or s.conflicts.texts
            ],
            "Leaked: test rows with a copy in another split.",
        ),
        "overlap": _overlap(manifest),
    }


def _overlap(manifest: Manifest) -> Table:
    kinds = [kind for kind in KINDS if any(kind in shared.kinds for shared in manifest.overlap)]
    return Table(
        "Distinct raw texts that another source also has",
        ["Source", "Found in", "Texts", *map(str.capitalize, kinds)],
        [
            [shared.a, shared.b, shared.texts, *(shared.kinds.get(kind, 0) for kind in kinds)]
            for shared in sorted(manifest.overlap, key=lambda shared: -shared.texts)
        ],
    )
