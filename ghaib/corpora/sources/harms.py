"""The kinds of harm that a source looked for, and so what its labels claim and deny."""

from functools import cache
from pathlib import Path
from typing import Any

from ghaib.corpora.sources.source import Source
from ghaib.labels import Meaning, fold
from ghaib.study import read_toml

_BY_MEANING = {"hate": "hate", "offensive": "offence", "harmful": "offence"}
"""The kind that a label is taken to mark, if the source lists none that fits it."""


def claimed(source: Source, meaning: Meaning) -> frozenset[str]:
    """The kinds of harm, one of which a post has if `source` gives it a harmful label."""
    kinds = {_kind(harm) for harm in source.harms}
    fitting = {k for k in kinds if meaning == "harmful" or _meaning(k) in (meaning, None)}
    return frozenset(fitting or [_BY_MEANING[meaning]])


def denied(source: Source) -> frozenset[str]:
    """The kinds of harm that a post lacks if `source` calls it normal."""
    meanings = {*source.labels.values(), *(source.refine.labels.values() if source.refine else ())}
    kinds = {kind for m in meanings if m in _BY_MEANING for kind in claimed(source, m)}
    narrower = (_kinds().get(kind, {}).get("narrower", ()) for kind in kinds)
    return frozenset(kinds.union(*narrower))


@cache
def _kinds() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("harms.toml"))


def _kind(harm: str) -> str:
    word = fold(harm)
    return next((kind for kind, known in _kinds().items() if word in known["spellings"]), word)


def _meaning(kind: str) -> str | None:
    wider = (k for name, k in _kinds().items() if kind in (name, *k.get("narrower", ())))
    return next((known["meaning"] for known in wider), None)
