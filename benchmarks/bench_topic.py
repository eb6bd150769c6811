"""How many papers `--topic harm` finds, by words alone, in volumes whose names say that they are
on the topic."""

import shutil

from ghaib.audit import AuditSettings, run_audit
from ghaib.printing import Table
from tests.audit.anthology import unpack

DEVELOPMENT = {
    "WOAH 2017-2025": [
        *("W17-30", "W18-51", "W19-35", "2020.alw-1"),
        *(f"{year}.woah-1" for year in range(2021, 2026)),
    ],
    "TRAC": ["W18-44", "2020.trac-1", "2022.trac-1", "2024.trac-1"],
    "CS4OA, MCG and ResT-UP": ["2023.cs4oa-1", "2025.mcg-1", "2020.restup-1", "2022.restup-1"],
    "STOC": ["2020.stoc-1"],
}
# Chosen by name before any title was read. Move a volume above once a rule is written for it.
HELD_OUT = {
    "WOAH 2026": ["2026.woah-1"],
    "GermEval 2021, toxic comments": ["2021.germeval-1"],
    "GermEval 2024, sexism": ["2024.germeval-2"],
    "ICON 2021, gender-biased and communal language": ["2021.icon-multigen"],
    "ICON 2024, Faux-Hate": ["2024.icon-fauxhate"],
    "CONSTRAINT 2022, hostile posts": ["2022.constraint-1"],
    "ART of Safety": ["2023.artofsafety-1"],
    "Safety4ConvAI": ["2024.safety4convai-1"],
    "TAL 65(3), abusive language": ["2024.tal-3"],
}


def run(data, work):
    anthology = unpack(data, "full-2026-05", work / "topic")
    shutil.copy(data / "anthology/2026.woah.xml", anthology / "data/xml")
    papers, found = (_papers_by_volume(anthology, topic) for topic in (None, "harm"))
    all_held_out = {"All held out": [volume for ids in HELD_OUT.values() for volume in ids]}
    rows = []
    for use, venues in (("Development", DEVELOPMENT), ("Held out", HELD_OUT | all_held_out)):
        for name, ids in venues.items():
            total, hits = (sum(counts[volume] for volume in ids) for counts in (papers, found))
            rows.append([name, use, total, hits, hits / total])
    return [
        Table(
            "Recall of the topic harm",
            ["Venue", "Use", "Papers", "Found", "Recall"],
            rows,
            "Every paper of a volume counts, even if it is on another subject.",
        )
    ]


def _papers_by_volume(anthology, topic):
    audit = run_audit(AuditSettings(anthology=anthology, venue="all", topic=topic))
    return {edition.id: edition.papers for edition in audit.editions}
