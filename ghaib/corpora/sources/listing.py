"""The known sources as a table to print."""

from ghaib.corpora.sources.locations import missing_sources
from ghaib.corpora.sources.registry import CorporaSettings
from ghaib.corpora.sources.source import Source
from ghaib.printing import Cell, Table


def registry_table(settings: CorporaSettings) -> Table:
    """Every known source, and whether its raw files are in place."""
    known, chosen = settings.known(), settings.names()
    missing = missing_sources(known, settings.raw)
    rows: list[list[Cell]] = [
        [
            name,
            source.authors,
            source.script,
            source.label_basis + (", control" if source.control else ""),
            source.licence or "none stated",
            name in chosen,
            _where(source) if name in missing else "present",
        ]
        for name, source in known.items()
    ]
    columns = ["Source", "Authors", "Script", "Labels", "Licence", "Default", "Files"]
    return Table("Sources", columns, rows, f"Raw folder: {settings.raw}")


def _where(source: Source) -> str:
    return "to fetch" if source.files and all(pin.url for pin in source.files) else "get by hand"
