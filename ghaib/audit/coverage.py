"""Run an audit: select the papers, count their languages, and set the counts against speakers."""

import json
from collections import Counter, defaultdict
from pathlib import Path

import msgspec
from xxhash import xxh3_128_hexdigest

from ghaib import __version__
from ghaib.audit.anthology.snapshot import Snapshot, open_snapshot
from ghaib.audit.evidence.languages import Catalogue, Language
from ghaib.audit.evidence.rules import Rules, load_rules
from ghaib.audit.overrides import overrule, read_overrides
from ghaib.audit.result import Audit, Coverage, Edition, Evidence, Paper, Provenance
from ghaib.audit.scan import Query, ScannedFile, ScannedVolume, catalogue_for, scan
from ghaib.audit.settings import AuditSettings, parse_years
from ghaib.errors import GhaibError, suggest
from ghaib.files import read_text
from ghaib.progress import Progress, silent
from ghaib.provenance import digest, signature

MATCHER_VERSION = 1
"""Raise this with any change to the code that can change a match, so that a diff reports it."""

LARGE_FROM_SPEAKERS = 50_000_000


def run_audit(
    settings: AuditSettings | None = None,
    *,
    snapshot: Snapshot | None = None,
    progress: Progress = silent,
) -> Audit:
    """Audit the Anthology. With no `snapshot`, the settings say where it is."""
    settings = settings or AuditSettings()
    rules = load_rules(settings.rules)
    catalogue = catalogue_for(rules)
    keywords = rules.keywords(settings.topic, settings.keywords)
    asked = {catalogue.find(name).code for name in settings.languages}
    overrides = read_overrides(settings.overrides, catalogue) if settings.overrides else []
    venues = rules.venues(settings.venue)
    snapshot = snapshot or open_snapshot(settings.anthology, settings.rev, progress=progress)

    query = Query(venues, keywords, catalogue, rules.not_languages, rules.common_words)
    files = scan(snapshot.xml, query, progress)
    volumes = _select(files, settings, snapshot)
    papers, overruled = overrule([p for volume in volumes for p in volume.papers], overrides)

    data = digest({name: file.checksum for name, file in files.items()})
    ruleset = _rules_id(rules, catalogue)
    decisions = digest([(o.paper, o.code, o.level) for o in overrides], 8) if overrides else None
    venue = rules.series_of(settings.venue)
    topic = settings.topic.casefold() if settings.topic else None
    clean_commit = snapshot.commit[:12] if snapshot.commit and not snapshot.modified else None
    return Audit(
        papers=len(papers),
        no_language_named=sum(not paper.evidence for paper in papers),
        no_abstract=sum(not paper.has_abstract for paper in papers),
        withdrawn=[identifier for volume in volumes for identifier in volume.withdrawn],
        provenance=Provenance(
            signature=signature(
                commit=clean_commit,
                data=data,
                venue=venue,
                years=settings.years,
                topic=f"{topic or 'keywords'}-{digest(keywords, 6)}" if keywords else None,
                rules=ruleset,
                overrides=decisions,
            ),
            ghaib=__version__,
            source=snapshot.source,
            commit=snapshot.commit,
            modified=snapshot.modified,
            data=data,
            rules=ruleset,
            overrides=decisions,
            venue=venue,
            years=settings.years,
            topic=topic,
            keywords=keywords,
        ),
        editions=[Edition(v.id, v.year, len(v.papers), v.title) for v in volumes if v.papers],
        languages=_coverage(papers, catalogue, asked),
        overruled=overruled,
        records=papers,
    )


def find_language(name: str, rules: Path | None = None) -> Language:
    """The language with this code, name or alias."""
    return catalogue_for(load_rules(rules)).find(name)


def _rules_id(rules: Rules, catalogue: Catalogue) -> str:
    names = xxh3_128_hexdigest(msgspec.json.encode(catalogue))
    return f"{MATCHER_VERSION}.{digest([names, rules.not_languages, rules.common_words], 8)}"


def _select(
    files: dict[str, ScannedFile], settings: AuditSettings, snapshot: Snapshot
) -> list[ScannedVolume]:
    volumes = [volume for file in files.values() for volume in file.volumes]
    if not volumes:
        slugs = {slug for file in files.values() for slug in file.venues}
        raise _unknown_venue(settings.venue, slugs, snapshot.xml.parent)
    for identifier, count in Counter(volume.id for volume in volumes).most_common(1):
        if count > 1:
            holders = (n for n, file in files.items() if identifier in (v.id for v in file.volumes))
            raise GhaibError(
                f"Volume {identifier} is there twice, in {' and '.join(holders)}. Remove one copy.",
                identifier,
            )
    years = parse_years(settings.years)
    chosen = sorted((v for v in volumes if v.year in years), key=lambda volume: volume.year)
    if not chosen:
        held = [volume.year for volume in volumes]
        raise GhaibError(
            f"There is no {settings.venue} volume in {settings.years}: this Anthology has "
            f"{min(held)}-{max(held)}. Change the years, or get newer data with --update.",
            settings.years,
        )
    return chosen


def _unknown_venue(venue: str, slugs: set[str], data: Path) -> GhaibError:
    import yaml

    if not slugs:
        return GhaibError(
            f"No volume in this Anthology states its venue, so {venue!r} cannot be selected. "
            "Use a later revision, or --venue all.",
            venue,
        )
    listed = data / "json" / "venues.json"
    entries = json.loads(read_text(listed)) if listed.exists() else {}
    entries |= {f.stem: yaml.safe_load(read_text(f)) for f in data.glob("yaml/venues/*.yaml")}
    named = [
        f"{slug!r} ({entry['name']})"
        for slug, entry in sorted(entries.items())
        if slug in slugs and venue.casefold() in f"{entry['acronym']} {entry['name']}".casefold()
    ]
    advice = f"Did you mean {' or '.join(named[:3])}?" if named else suggest(venue, sorted(slugs))
    return GhaibError(f"Unknown venue {venue!r}. {advice}", venue)


def _coverage(papers: list[Paper], catalogue: Catalogue, asked: set[str]) -> list[Coverage]:
    found: dict[str, list[tuple[Paper, Evidence]]] = defaultdict(list)
    for paper in papers:
        for evidence in paper.evidence:
            found[evidence.code].append((paper, evidence))
    speakers = {c: known.speakers for c, known in catalogue.languages.items() if known.speakers}
    large = {code for code, count in speakers.items() if count >= LARGE_FROM_SPEAKERS}
    per_speaker = sum(len(found.get(code, ())) for code in speakers) / sum(speakers.values())
    rows = [
        _row(catalogue.languages[code], found.get(code, []), per_speaker)
        for code in {*found, *large, *asked}
    ]
    return sorted(rows, key=lambda row: (-len(row.mentioned), -(row.speakers or 0), row.code))


def _row(language: Language, found: list[tuple[Paper, Evidence]], per_speaker: float) -> Coverage:
    dedicated = [(paper, evidence) for paper, evidence in found if evidence.level == "dedicated"]
    speakers = language.speakers
    return Coverage(
        code=language.code,
        name=language.name,
        mentioned=[paper.id for paper, _ in found],
        dedicated=[paper.id for paper, _ in dedicated],
        in_title=[paper.id for paper, evidence in dedicated if evidence.field == "title"],
        speakers=speakers,
        speakers_source=language.speakers_source,
        papers_per_100m=len(found) * 1e8 / speakers if speakers else None,
        fair_share=speakers * per_speaker if speakers else None,
        mentioned_by_year=dict(Counter(paper.year for paper, _ in found)),
        dedicated_by_year=dict(Counter(paper.year for paper, _ in dedicated)),
    )
