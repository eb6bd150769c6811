"""The files of a release, and their columns."""

from typing import Literal, get_args

import pyarrow as pa

MANIFEST = "manifest.json"
REMOVED = "removed.parquet"
OVERLAP = "overlap.parquet"
GROUPS = "groups.parquet"
CARD = "README.md"

Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = get_args(Split)
SUBSETS = ("benchmark", "combined", "code_switched")

REASONS = {
    "empty": "The row has no text.",
    "spreadsheet_error": "The cell holds a spreadsheet's error, such as #NAME?, and not the post.",
    "no_split": "The post is in none of the source's official splits.",
    "unknown_label": "The label is missing, or is not one that the source defines.",
    "label_tie": "Copies of the text have different labels, and none has the most votes.",
    "outvoted": "Most copies of the text have another label.",
    "exact": "A kept row has the same text.",
    "same_key": "A kept row differs only in spacing, punctuation, case or the like.",
    "near": "A kept row with the same label is a near copy.",
}
"""Why a row can be removed, in the order in which the build decides."""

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
TEXT_COLUMNS = ("text", "unknown_label")
"""The only columns, in any file, that can hold words of a post. `source` says whose they are."""


def data_path(config: str, split: str, *, subset: bool) -> str:
    return f"{'subsets' if subset else 'data'}/{config}/{split}.parquet"
