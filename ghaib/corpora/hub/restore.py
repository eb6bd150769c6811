"""Putting withheld text back into a published release, from the user's own raw files."""

import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ghaib.corpora.build.rows import load_rows
from ghaib.corpora.card.release import render_card
from ghaib.corpora.hub.settings import REPO
from ghaib.corpora.hub.withhold import with_column
from ghaib.corpora.release import CARD, MANIFEST, Manifest, Release, write_table
from ghaib.corpora.sources.locations import require_sources
from ghaib.corpora.sources.registry import CorporaSettings
from ghaib.corpora.sources.source import Source
from ghaib.errors import GhaibError, unknown
from ghaib.files import StrPath, write_file, write_json
from ghaib.outputs import staged_folder
from ghaib.printing import Table
from ghaib.progress import Progress, silent


@dataclass(frozen=True)
class Restoration:
    """The new release, and for each source its raw rows that were and were not found."""

    release: Release
    restored: dict[str, int]
    missing: dict[str, int]

    def table(self) -> Table:
        rows = [(name, count, self.missing.get(name, 0)) for name, count in self.restored.items()]
        left = self.release.manifest.withheld
        note = f"Still withheld, in whole or in part: {', '.join(left)}." if left else ""
        columns = ("Source", "Restored", "Not found")
        return Table(f"Text restored into {self.release.path}", columns, rows, note)


def restore_text(
    release: StrPath,
    out: StrPath,
    settings: CorporaSettings | None = None,
    *,
    sources: Sequence[str] = (),
    revision: str | None = None,
    token: str | None = None,
    progress: Progress = silent,
) -> Restoration:
    """Write a copy of `release`, a folder or OWNER/NAME on the Hub, with its withheld text.

    `settings` says where the raw files are. A text is used only where its hash is the row's.
    """
    with tempfile.TemporaryDirectory(prefix="ghaib-") as temporary:
        folder = Path(release)
        if not folder.exists() and REPO.fullmatch(folder.as_posix()):
            _download(folder.as_posix(), revision, token, Path(temporary), progress)
            folder = Path(temporary)
        elif revision:
            raise GhaibError(f"{release} is not OWNER/NAME on the Hub, so leave out the revision.")
        if folder.resolve() == Path(out).resolve():
            raise GhaibError(f"{out} is the release that is read. Give a new folder.", out)
        opened = Release.open(folder)
        opened.verify()
        settings = settings or CorporaSettings()
        entries = _entries(opened.manifest, sources, settings, release)
        return _restore(opened, _read_raw(entries, settings.raw, progress), [*entries], Path(out))


def _download(
    repo: str, revision: str | None, token: str | None, folder: Path, progress: Progress
) -> None:
    from ghaib.corpora.hub.connection import connect

    with connect(repo, token, write=False) as repository:
        commit = repository.head(revision)
        if MANIFEST not in repository.tree(commit):
            raise GhaibError(f"{repo} is not a corpus release: it has no {MANIFEST}.", repo)
        repository.download(commit, MANIFEST, folder)
        names = Release.open(folder).manifest.files
        for done, name in enumerate(names):
            progress("Downloading", done, len(names))
            repository.download(commit, name, folder)


def _entries(
    manifest: Manifest, wanted: Sequence[str], settings: CorporaSettings, shown: StrPath
) -> dict[str, Source]:
    """How to read each source: as the release did, but for what the user's study changes."""
    if not manifest.withheld:
        raise GhaibError(f"{shown} withholds no text, so there is nothing to restore.", shown)
    entries = {}
    for name in wanted or manifest.withheld:
        if name not in manifest.withheld:
            raise unknown("withheld source", name, manifest.withheld)
        changes = settings.sources.get(name, Source()).stated()
        entries[name] = manifest.sources[name].entry.model_copy(update=changes)
    require_sources(entries, settings.raw)
    return entries


def _read_raw(entries: dict[str, Source], raw: Path, progress: Progress) -> pa.Table:
    """The words that each raw row can put back."""
    tables = []
    for done, (name, entry) in enumerate(entries.items()):
        progress("Reading raw files", done, len(entries))
        rows = load_rows(name, entry, raw)
        columns = {
            "id": rows.ids,
            "text_sha256": rows.hashes,
            "text": pa.array(rows.texts, pa.string()),
            "unknown_label": pa.array([tag.unknown_label for tag in rows.tags], pa.string()),
        }
        tables.append(pa.table(columns))
    return pa.concat_tables(tables)


def _restore(release: Release, raw: pa.Table, names: Sequence[str], out: Path) -> Restoration:
    manifest = release.manifest
    chosen = pa.array(names, pa.string())
    subsets = {path for config in manifest.subsets for path in manifest.paths(config).values()}
    absent: Counter[str] = Counter()
    files = {}
    with staged_folder(out, "release") as stage:
        for name in manifest.files:
            table = pq.read_table(release.path / name, partitioning=None)
            if "text" in table.column_names:
                table = _filled(table, raw, chosen)
                if name not in subsets:
                    lacking = table.filter(pc.field("text").is_null())
                    absent.update(lacking["source"].to_pylist())
            files[name] = write_table(table, stage / name)
        restored = {name: manifest.sources[name].raw_rows - absent[name] for name in names}
        if not any(restored.values()):
            raise GhaibError(
                "None of the withheld posts is in the raw files. Check that they are the files "
                f"that the card lists, and use ghaib {manifest.ghaib}, which built the release."
            )
        withheld = [name for name in manifest.withheld if absent[name]]
        manifest = manifest.model_copy(update={"files": files, "withheld": withheld})
        write_json(stage / MANIFEST, manifest.model_dump(mode="json"))
        write_file(stage / CARD, render_card(stage, manifest))
    missing = {name: absent[name] for name in names if absent[name]}
    return Restoration(Release(out, manifest), restored, missing)


def _filled(table: pa.Table, raw: pa.Table, sources: pa.Array) -> pa.Table:
    ours = pc.is_in(table["source"], sources)
    for column, key in (("text", "text_sha256"), ("unknown_label", "id")):
        if column in table.column_names:
            found = raw[column].take(pc.index_in(table[key], raw[key]))
            filled = pc.coalesce(table[column], pc.if_else(ours, found, None))
            table = with_column(table, column, filled)
    return table
