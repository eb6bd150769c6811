"""Tables of what each corpus says of itself."""

from collections import Counter
from collections.abc import Mapping

from ghaib.corpora import Manifest, SourceRecord
from ghaib.printing import Table


def sources_table(manifest: Manifest, titles: Mapping[str, str]) -> Table:
    return Table(
        "The corpora",
        ["Corpus", "Authors", "Released", "Script", "Label basis", "Licence", "Raw rows", "Kept"],
        [
            [
                titles[name] + (" (control)" if s.entry.control else ""),
                *(s.entry.authors, s.entry.released, s.entry.script, s.entry.label_basis),
                *(s.entry.licence or "none stated", s.raw_rows, s.kept.rows),
            ]
            for name, s in manifest.sources.items()
        ],
        "Direct labels tell hate, offence and normal apart; binary ones only harmful from normal; "
        "partial ones mark one kind of harm; proxy ones are not about harm.",
        manifest.signature,
        "sources",
    )


def harms_table(studied: Mapping[str, SourceRecord], signature: str) -> Table:
    kinds = Counter(harm for source in studied.values() for harm in source.entry.harms)
    scripts = sorted({source.entry.script or "Script not stated" for source in studied.values()})

    def corpora(harm: str, script: str) -> str:
        names = (
            source.entry.title or name
            for name, source in studied.items()
            if harm in source.entry.harms and (source.entry.script or "Script not stated") == script
        )
        return ", ".join(names) or "none"

    return Table(
        "Kinds of harm that the corpora label, by script",
        ["Harm", *scripts],
        [[harm, *(corpora(harm, script) for script in scripts)] for harm, _ in kinds.most_common()],
        "As each corpus describes its own labels. The control is left out.",
        signature,
        "harms",
    )
