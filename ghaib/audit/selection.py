"""Which of the scanned volumes an audit covers."""

import json
from collections import Counter
from pathlib import Path

from ghaib.audit.anthology.snapshot import Snapshot
from ghaib.audit.evidence.scanned import ScannedFile, ScannedVolume
from ghaib.audit.settings import AuditSettings, parse_years
from ghaib.errors import GhaibError, suggest
from ghaib.files import read_text


def select_volumes(
    files: dict[str, ScannedFile], settings: AuditSettings, snapshot: Snapshot
) -> list[ScannedVolume]:
    volumes = [volume for file in files.values() for volume in file.volumes]
    if not volumes:
        slugs = {slug for file in files.values() for slug in file.venues}
        raise _unknown_venue(settings.venue, slugs, snapshot.xml.parent)
    for identifier, count in Counter(volume.edition.id for volume in volumes).most_common(1):
        if count > 1:
            holders = (
                name
                for name, file in files.items()
                if identifier in (volume.edition.id for volume in file.volumes)
            )
            raise GhaibError(
                f"Volume {identifier} is there twice, in {' and '.join(holders)}. Remove one copy.",
                identifier,
            )
    years = parse_years(settings.years)
    chosen = sorted(
        (v for v in volumes if v.edition.year in years), key=lambda volume: volume.edition.year
    )
    if not chosen:
        held = [volume.edition.year for volume in volumes]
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
