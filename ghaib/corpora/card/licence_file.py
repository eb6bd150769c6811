"""LICENSE: the terms of each source of a release, with the notices that they require."""

import textwrap
from collections.abc import Sequence
from functools import cache

from ghaib.corpora.card.markdown import without_tex
from ghaib.corpora.card.page import TEMPLATES
from ghaib.corpora.release import Manifest, SourceEntry
from ghaib.corpora.sources.licences import Decision, open_licence
from ghaib.corpora.sources.registry import registry
from ghaib.study import read_toml

LICENCE = "LICENSE"

_WIDTH = 80
_OPENING = (
    "Each source of this dataset keeps its own terms, which are below. The dataset grants no "
    "further right, and the platforms' terms may also apply. The `source` column says whose each "
    "row is. The text has been changed: it is normalised, and personal details are masked. "
    "Repeated posts are removed, and labels are mapped to one scheme."
)


def render_licence(manifest: Manifest, decisions: Sequence[Decision]) -> str:
    included_first = sorted(decisions, key=lambda decision: not decision.ground)
    sections = [_wrapped(_OPENING), *(_terms(manifest, d) for d in included_first)]
    return f"\n\n{'-' * _WIDTH}\n\n".join(sections) + "\n"


def lacking_a_notice(manifest: Manifest, decisions: Sequence[Decision]) -> list[str]:
    """The included sources whose licence needs a copyright line that is not known."""
    return [
        d.source
        for d in decisions
        if d.ground and _notice(manifest.sources[d.source].entry)
        if not _copyright(manifest, d.source)
    ]


def _terms(manifest: Manifest, decision: Decision) -> str:
    name, licence, text, why = decision.row()
    entry = manifest.sources[name].entry
    facts = {
        "Source": f"{name} ({entry.title})" if entry.title else name,
        "Credit": without_tex(entry.citation or entry.authors or ""),
        "Origin": entry.homepage,
        "Licence": licence,
        "Text": f"{text}. {why}",
    }
    lines = "\n".join(_wrapped(f"{key}: {fact}", "  ") for key, fact in facts.items() if fact)
    parts = [lines, entry.licence_note, _copyright(manifest, name), _notice(entry)]
    return "\n\n".join(part.strip() for part in parts if part)


def _copyright(manifest: Manifest, name: str) -> str | None:
    """A release of 0.1.0 stored no copyright line, so a packaged source's is the registry's."""
    record = manifest.sources[name]
    packaged = None if record.own else registry().get(name)
    return record.entry.copyright or (packaged.copyright if packaged else None)


def _notice(entry: SourceEntry) -> str | None:
    known = open_licence(entry.licence)
    return _notices().get(known[0]) if known else None


@cache
def _notices() -> dict[str, str]:
    return read_toml(TEMPLATES / "notices.toml")


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
