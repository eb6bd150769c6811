"""Building a release: read, match, choose the rows, and write them with their manifest and card."""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from ghaib import __version__
from ghaib.corpora import card
from ghaib.corpora.build.combined import Combined, combine
from ghaib.corpora.build.counts import count_leakage, count_posts, count_shared, tally
from ghaib.corpora.build.duplicates import Outcome, sift
from ghaib.corpora.build.rows import Rows, load_rows
from ghaib.corpora.build.tables import Link, Store
from ghaib.corpora.matching import Matcher
from ghaib.corpora.overlap import overlap_among
from ghaib.corpora.release import (
    CARD,
    MANIFEST,
    OVERLAP,
    REASONS,
    REMOVED,
    Counts,
    Leakage,
    Manifest,
    Release,
    SharedTexts,
    SourceRecord,
    StoredFile,
    data_path,
    write_table,
)
from ghaib.corpora.sources.locations import describe_inputs, require_sources
from ghaib.corpora.sources.registry import CorporaSettings, registry
from ghaib.corpora.sources.source import Source
from ghaib.files import StrPath, write_file, write_json
from ghaib.labels import MEANINGS
from ghaib.outputs import staged_folder
from ghaib.progress import Progress, silent
from ghaib.provenance import digest, signature
from ghaib.study import Protocol
from ghaib.text.normalise import RULES_VERSION, clean
from ghaib.text.variety import code_switch_precision, is_code_switched

_SIDE_BY_SIDE_ROWS = 300_000
"""Up to here the two searches run at once. For more rows, that takes too much memory."""


@dataclass(frozen=True)
class _Findings:
    """All that needs the matcher, which can then be freed before the tables are made."""

    outcomes: dict[str, Outcome]
    leakage: dict[str, Leakage]
    combined: Combined
    shared: list[SharedTexts]
    links: list[Link]


def build_release(
    settings: CorporaSettings,
    out: StrPath,
    *,
    protocol: Protocol = "default",
    progress: Progress = silent,
) -> Release:
    """Build the chosen sources into the folder `out`, which replaces an earlier release there.

    The paper protocol keeps raw text and repeats, and its release cannot be published.
    """
    require_sources(settings.chosen(), settings.raw)
    with staged_folder(out, "release") as folder:
        manifest = _build(folder, settings, protocol, progress)
        write_json(folder / MANIFEST, manifest.model_dump(mode="json"))
        write_file(folder / CARD, card.render_card(folder, manifest))
    return Release(Path(out), manifest)


def _load(sources: Mapping[str, Source], raw: Path, protocol: Protocol, progress: Progress) -> Rows:
    parts: list[Rows] = []
    for name, source in sources.items():
        progress("Reading sources", len(parts), len(sources))
        parts.append(load_rows(name, source, raw, protocol))
    progress("Reading sources", len(parts), len(sources))
    return Rows.join(parts)


def _find(
    rows: Rows,
    sources: Mapping[str, Source],
    threshold: float,
    protocol: Protocol,
    progress: Progress,
) -> _Findings:
    matcher = Matcher(rows.texts, threshold=threshold, progress=progress, cleaned=True)
    if len(rows.texts) <= _SIDE_BY_SIDE_ROWS:
        with ThreadPoolExecutor(1) as pool:
            across_scripts = pool.submit(lambda: matcher.cross_script)
            _ = matcher.index, across_scripts.result()
    outcomes = {name: sift(name, rows, matcher, protocol) for name in sources}
    pooled = [name for name, s in sources.items() if not s.control and s.label_basis != "proxy"]
    groups = {name: rows.with_text(name).tolist() for name in sources}
    links = [
        (groups[p.source_a][p.row_a], groups[p.source_b][p.row_b], p.kind, p.score)
        for p in overlap_among(matcher, groups).pairs
    ]
    return _Findings(
        outcomes,
        {name: count_leakage(name, rows, matcher) for name in sources},
        combine(rows, matcher, [outcomes[name].kept for name in pooled]),
        count_shared(rows, matcher),
        sorted(links),
    )


@dataclass(frozen=True)
class _Writer:
    folder: Path
    store: Store
    spans: dict[str, range]
    found: _Findings
    files: dict[str, StoredFile]

    def source(self, name: str, source: Source, raw: Path) -> SourceRecord:
        outcome = self.found.outcomes[name]
        tags = [self.store.tags[row] for row in self.spans[name]]
        return SourceRecord(
            entry=source.model_copy(update={"path": None}),
            own=name not in registry(),
            inputs=describe_inputs(name, source, raw),
            raw_rows=len(tags),
            raw_labels=tally((tag.meaning for tag in tags), MEANINGS),
            source_labels=tally((tag.source_label for tag in tags), source.labels),
            removed=tally((removal.reason for removal in outcome.removed.values()), REASONS),
            kept=self._posts(name, self.store.posts(outcome.kept)),
            conflicts=outcome.conflicts,
            leakage=self.found.leakage[name],
        )

    def subsets(self) -> dict[str, Counts]:
        outcomes = self.found.outcomes.values()
        settled = {row: tag for outcome in outcomes for row, tag in outcome.kept.settled.items()}
        combined = self.store.combined(self.found.combined, settled)
        mixed = combined.filter(pc.field("variety") == "nastaliq_english")
        texts = self.store.with_text(mixed)["text"].to_pylist()
        switched = [is_code_switched(clean(text)) for text in texts]
        subsets = {
            "combined": combined,
            "code_switched": mixed.filter(pa.array(switched, pa.bool_())),
        }
        return {name: self._posts(name, posts) for name, posts in subsets.items()}

    def accounts(self) -> None:
        outcomes = self.found.outcomes.values()
        removed = {row: why for outcome in outcomes for row, why in outcome.removed.items()}
        self._file(REMOVED, self.store.removed(removed))
        overlap = self.store.overlap(self.found.links)
        self.files[OVERLAP] = write_table(overlap, self.folder / OVERLAP)

    def _posts(self, config: str, posts: pa.Table) -> Counts:
        counts = count_posts(posts, self.spans)
        for split, rows in counts.splits.items():
            part = posts if rows == counts.rows else posts.filter(pc.field("split") == split)
            self._file(data_path(config, split), part)
        return counts

    def _file(self, name: str, table: pa.Table) -> None:
        self.files[name] = write_table(table, self.folder / name, self.store.with_text)


def _build(
    folder: Path, settings: CorporaSettings, protocol: Protocol, progress: Progress
) -> Manifest:
    sources = settings.chosen()
    rows = _load(sources, settings.raw, protocol, progress)
    found = _find(rows, sources, settings.threshold, protocol, progress)
    writer = _Writer(folder, Store.of(rows, sources), rows.spans, found, {})
    records: dict[str, SourceRecord] = {}
    for name, source in sources.items():
        progress("Writing the release", len(records), len(sources) + 1)
        records[name] = writer.source(name, source, settings.raw)
    subsets = writer.subsets()
    writer.accounts()
    progress("Writing the release", len(sources) + 1, len(sources) + 1)
    data = digest({name: stored.sha256 for name, stored in writer.files.items()})
    near = f"{settings.threshold:g}"
    return Manifest(
        signature=signature(data=data, rules=RULES_VERSION, near=near, protocol=protocol),
        ghaib=__version__,
        protocol=protocol,
        publishable=protocol != "paper",
        rules=str(RULES_VERSION),
        threshold=settings.threshold,
        command=_command(settings, protocol),
        card=settings.card,
        sources=records,
        subsets=subsets,
        code_switch_precision=dict(code_switch_precision()),
        overlap=found.shared,
        files=writer.files,
    )


def _command(settings: CorporaSettings, protocol: Protocol) -> str:
    """The command that makes this release again, without the paths of this machine."""
    usual = CorporaSettings()
    words = ["ghaib corpora build", *settings.chosen()]
    if settings.sources or settings.card != usual.card:
        words.append("--study study.toml")
    if settings.threshold != usual.threshold:
        words.append(f"--threshold {settings.threshold:g}")
    if protocol != "default":
        words.append(f"--protocol {protocol}")
    return " ".join([*words, "--out release"])
