"""An invented audit, saved by the audit stage's own writer."""

from ghaib.audit.result import (
    Audit,
    AuditProvenance,
    Edition,
    Evidence,
    LanguageCoverage,
    Override,
    Paper,
)

PRIVATE = "qzxprivate"


def language(code, name, papers, speakers):
    return LanguageCoverage(
        code, name, papers, papers[:1], [], speakers, "invented", None, None, {}, {}
    )


def write_audit(folder):
    found = Evidence("de", "dedicated", "abstract", "German", f"{PRIVATE} German posts")
    added = Evidence("de", "mentioned", "override", PRIVATE, PRIVATE)
    Audit(
        papers=3,
        no_language_named=1,
        no_abstract=0,
        withdrawn=[],
        provenance=AuditProvenance(
            signature="data:abc|ghaib:0",
            ghaib="0",
            source=f"/home/{PRIVATE}",
            commit="a" * 40,
            modified=False,
            data="abc",
            rules="1",
            overrides=f"/home/{PRIVATE}.csv",
            venue="woah",
            years="2030",
            topic=None,
            keywords=[],
        ),
        editions=[Edition("2030.woah-1", 2030, 3, "An invented volume")],
        languages=[
            language("de", "German", ["2030.woah-1.1", "2030.woah-1.2"], 1000),
            language("ur", "Urdu", [], 200_000_000),
        ],
        overruled=[Override("2030.woah-1.2", "de", "mentioned", "none", PRIVATE)],
        records=[
            Paper("2030.woah-1.1", 2030, "A first paper", True, (found,)),
            Paper("2030.woah-1.2", 2030, "A second paper", True, (added,)),
        ],
    ).save(folder / "audit.json")
    return folder / "audit.json"
