"""The sources that ghaib knows, and the `[corpora]` settings that choose and extend them."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import Field

from ghaib.corpora.card.settings import CardSettings
from ghaib.corpora.sources.source import Source, SourceName
from ghaib.errors import GhaibError, unknown
from ghaib.files import cache_dir
from ghaib.study import LocalPath, Settings, read_toml, validate

_REGISTRY = Path(__file__).with_name("sources.toml")


@cache
def registry() -> Mapping[str, Source]:
    """The packaged sources, with the study's six first."""
    entries = read_toml(_REGISTRY)
    return {name: validate(Source, entry, _REGISTRY, name) for name, entry in entries.items()}


class CorporaSettings(Settings):
    """`[corpora]` in a study file."""

    raw: LocalPath = Field(default_factory=lambda: cache_dir() / "raw")
    """The folder that holds a folder of raw files for each source."""
    include: tuple[str, ...] = ()
    """The sources to build. With none, the study's six and all of `sources`."""
    threshold: float = Field(default=90, ge=70, le=100)
    sources: dict[SourceName, Source] = {}
    """The user's corpora. Under a packaged source's name, the keys given replace its own."""
    card: CardSettings = CardSettings()

    @property
    def stated_card(self) -> CardSettings | None:
        """The card text, or None if the study gives none."""
        return self.card if "card" in self.model_fields_set else None

    def known(self) -> dict[str, Source]:
        """Every source, in an order that does not depend on how they were named."""
        known = dict(registry())
        for name, own in sorted(self.sources.items()):
            stated = known.get(name, own).stated() | own.stated()
            known[name] = validate(Source, stated, section=f"corpora.sources.{name}")
        return known

    def chosen(self) -> dict[str, Source]:
        known = self.known()
        if not self.include:
            return {n: entry for n, entry in known.items() if entry.in_study or n in self.sources}
        names = {name.strip().casefold() for name in self.include}
        if strangers := sorted(names - known.keys()):
            raise GhaibError(
                f"{unknown('source', strangers[0], known)} For a corpus of your own, give its "
                "`path` under [corpora.sources.NAME] in a study file, and pass --study.",
                strangers[0],
            )
        return {name: entry for name, entry in known.items() if name in names}
