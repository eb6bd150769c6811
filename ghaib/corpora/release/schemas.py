"""The columns of a release's files."""

import pyarrow as pa

from ghaib.corpora.release.layout import GROUPS, OVERLAP, REMOVED
from ghaib.corpora.release.manifest import Manifest

_LABEL_FIELDS = [
    ("label", pa.string()),
    ("harmful", pa.bool_()),
    ("label_basis", pa.string()),
    ("source_label", pa.string()),
]
POST_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("split", pa.string()),
        ("text", pa.string()),
        *_LABEL_FIELDS,
        ("source_sublabel", pa.string()),
        ("paper_label", pa.string()),
        ("variety", pa.string()),
        ("control", pa.bool_()),
        ("label_conflict", pa.bool_()),
        ("near_conflict", pa.bool_()),
        ("text_sha256", pa.string()),
        ("language", pa.string()),
    ]
)
MEMBER = pa.struct([("id", pa.string()), ("source", pa.string()), *_LABEL_FIELDS])
SUBSET_SCHEMA = POST_SCHEMA.append(pa.field("members", pa.list_(pa.field("element", MEMBER))))
BENCHMARK_SCHEMA = SUBSET_SCHEMA.append(pa.field("group", pa.string()))
GROUPS_SCHEMA = pa.schema([(name, pa.string()) for name in ("id", "source", "group", "split")])
REMOVED_SCHEMA = pa.schema(
    [
        ("id", pa.string()),
        ("source", pa.string()),
        ("split", pa.string()),
        ("reason", pa.string()),
        ("kept_id", pa.string()),
        ("score", pa.float64()),
        ("text", pa.string()),
        *_LABEL_FIELDS,
        ("unknown_label", pa.string()),
        ("text_sha256", pa.string()),
    ]
)
OVERLAP_SCHEMA = pa.schema(
    [
        *[(f"{name}_{side}", pa.string()) for side in "ab" for name in ("id", "source", "split")],
        ("kind", pa.string()),
        ("score", pa.float64()),
        ("label_a", pa.string()),
        ("label_b", pa.string()),
    ]
)


def config_schema(manifest: Manifest, config: str) -> pa.Schema:
    """The columns that `Release.posts` gives for a source or subset."""
    if config not in manifest.subsets:
        return POST_SCHEMA
    return BENCHMARK_SCHEMA if config == "benchmark" else SUBSET_SCHEMA


def file_schema(manifest: Manifest, path: str) -> pa.Schema | None:
    """The columns that a file was written with, or None if a release has no such file."""
    for config in (*manifest.sources, *manifest.subsets):
        if path in manifest.paths(config).values():
            schema = config_schema(manifest, config)
            added = schema.get_field_index("language")
            return schema.remove(added) if manifest.table_format == 1 else schema
    return {REMOVED: REMOVED_SCHEMA, OVERLAP: OVERLAP_SCHEMA, GROUPS: GROUPS_SCHEMA}.get(path)
