"""The card of a corpus release."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from ghaib.corpora.card import page, tables
from ghaib.corpora.card.combined import Makeup
from ghaib.corpora.card.leaderboard import LEADERBOARD, RecordedScores
from ghaib.corpora.card.settings import CardSettings
from ghaib.corpora.release import CARD, MANIFEST, SUBSET_SCHEMA, Manifest, Release
from ghaib.corpora.sources.licences import Decision, decide, open_licence
from ghaib.files import StrPath, write_file, write_json
from ghaib.outputs import locked_folder
from ghaib.printing import Table
from ghaib.text.masking import MASKS

DEFAULT_TITLE = "Urdu hate speech corpora, normalised and de-duplicated"
_LANGUAGE_TAGS = {
    "ur-Arab": ("nastaliq", "nastaliq_english"),
    "ur-Latn": ("roman_urdu", "roman_urdu_english"),
    "en": ("english", "nastaliq_english", "roman_urdu_english"),
}
_TERMS = (
    "This dataset holds hateful, obscene and threatening posts. Use it only to study or reduce "
    "online harm. Do not try to identify those who wrote the posts or are named in them. Keep to "
    "each source's licence, and cite the sources that you use."
)


def write_card(release: StrPath, card: CardSettings | None = None) -> Path:
    """Write a release's README.md again. `card` replaces its stored title and other text."""
    opened = Release.open(release)
    opened.verify()
    manifest = opened.manifest.model_copy(update={"card": card or opened.manifest.card})
    text = render_card(opened.path, manifest)
    if manifest != opened.manifest:
        write_json(opened.path / MANIFEST, manifest.model_dump(mode="json"))
    write_file(opened.path / CARD, text)
    return opened.path / CARD


def record_leaderboard(release: Release, tables: Sequence[Table]) -> Path:
    """Store scores with the release that they were measured on, and show them on its card.

    They replace any earlier ones. They are published with it, so they must hold no post or path.
    """
    with locked_folder(release.path):
        scores = RecordedScores.of(release.manifest, tables)
        write_file(release.path / LEADERBOARD, scores.to_json())
        now = Release.open(release.path)
        write_file(now.path / CARD, render_card(now.path, now.manifest))
    return now.path / CARD


def render_card(
    folder: Path,
    manifest: Manifest,
    *,
    repo: str | None = None,
    decisions: Sequence[Decision] = (),
    gated: bool = False,
    home: StrPath | None = None,
) -> str:
    """The card for the files in `folder`: as a private copy, unless `decisions` say otherwise.

    `home` is the folder that staged files will move to, whose leaderboard may still hold.
    """
    scores = RecordedScores.find(Path(home or folder), manifest)
    decisions = decisions or [
        decide(name, r.entry, private=True, permission=None, withheld=name in manifest.withheld)
        for name, r in manifest.sources.items()
    ]
    title = manifest.card.title or DEFAULT_TITLE
    configs = tables.every_config(manifest)
    entries = [record.entry for record in manifest.sources.values()]
    citations = [page.bibtex(title, manifest.card, repo, manifest.signature)]
    return page.render_page(
        "release",
        _metadata(folder, manifest, title) | (page.gate(_TERMS) if gated else {}),
        title=title,
        m=manifest,
        card=manifest.card,
        repo=repo,
        configs=configs,
        tables=tables,
        decisions=decisions,
        private=[d.source for d in decisions if d.ground == "private"],
        withheld=manifest.withheld,
        raw_rows=sum(record.raw_rows for record in manifest.sources.values()),
        kept_rows=sum(record.kept.rows for record in manifest.sources.values()),
        bases={basis for counts in configs.values() for basis in counts.bases},
        fields=page.fields("posts", SUBSET_SCHEMA),
        makeup=Makeup.of(Release(folder, manifest)),
        masks=MASKS,
        leaderboard=[page.titled(table) for table in scores.shown()] if scores else [],
        citations="\n\n".join(citations + [e.bibtex.strip() for e in entries if e.bibtex]),
    )


def _metadata(folder: Path, manifest: Manifest, title: str) -> dict[str, Any]:
    varieties: Counter[str] = Counter()
    for record in manifest.sources.values():
        varieties.update(record.kept.varieties)
    # A few posts are always tagged wrongly, so a language needs one in a hundred.
    tags = [
        tag
        for tag, kinds in _LANGUAGE_TAGS.items()
        if 100 * sum(varieties[kind] for kind in kinds) > varieties.total()
    ]
    paths = {
        config: {str(split): path for split, path in manifest.paths(config).items()}
        for config in tables.every_config(manifest)
    }
    checksums = {path: stored.sha256 for path, stored in manifest.files.items()}
    return {
        "pretty_name": title,
        "language": list(dict.fromkeys(tag[:2] for tag in tags)),
        "language_bcp47": tags,
        **_licence(manifest),
        "task_categories": ["text-classification"],
        "task_ids": ["hate-speech-detection"],
        "tags": ["not-for-all-audiences", "hate-speech", "content-moderation"],
        **page.configs(paths, lambda path: pq.read_metadata(folder / path), checksums),
    }


def _licence(manifest: Manifest) -> dict[str, str]:
    stated = [record.entry.licence for record in manifest.sources.values()]
    known = {open_licence(licence) for licence in stated}
    if len(known) == 1 and (only := known.pop()):
        return {"license": only[0]}
    if not any(stated):
        return {"license": "unknown"}
    return {"license": "other", "license_name": "terms-of-each-source"}
