"""Question 1: how the literature covers the study's language."""

import re
from functools import partial

from ghaib.audit import Audit, LanguageCoverage, audit_tables, evidence_table, finding, focused_on
from ghaib.report.blocks import AUDIT_MISSING, Block, Chart, Exhibit, Findings, Section
from ghaib.report.figures import literature as figures
from ghaib.report.words import count, listed

_TOP_LANGUAGES = 12
_MOST_PAPERS_LISTED = 40

_section = partial(
    Section, "literature", "Coverage of the literature", "Which languages do the papers study?"
)


def literature(audit: Audit | None, language: str | None = None) -> Section:
    """The section leads with `language`, or else with the audit's own first language."""
    if not audit:
        return _section([AUDIT_MISSING])
    if language or not audit.focused():
        audit = focused_on(audit, language or "ur")
    focus = audit.focused()[0]
    papers = count(audit.papers, "paper")
    headline = f"{len(focus.dedicated):,}", f"of {papers} dedicated to {focus.name}"
    if not audit.papers:
        return _section([Findings(finding(audit))], headline)
    signature = audit.provenance.signature
    tables = audit_tables(audit, top=_TOP_LANGUAGES)
    whole = audit_tables(audit)["coverage"]
    counted = "uses data in" if audit.full_text else "names in its title or abstract"
    blocks: list[Block] = [
        Findings(_findings(audit, focus)),
        Chart(
            "papers_and_speakers",
            "Papers against speakers",
            "The most spoken and the most studied languages, by number of speakers. A paper "
            f"counts for each language that it {counted}.",
            partial(figures.papers_and_speakers, audit, focus),
            signature,
        ),
        Exhibit("coverage", tables["coverage"], signature, "Table 2", whole=whole),
    ]
    if "published" in tables:
        blocks.append(
            Exhibit("coverage_beside_published", tables["published"], signature, "Table 2")
        )
    blocks += [
        Chart(
            "papers_by_year",
            "Papers by year",
            f"Each paper counts once, by the languages that it {counted}.",
            partial(figures.papers_by_year, audit, focus),
            signature,
        ),
        Exhibit("years", tables["years"], signature, folded=True),
        Exhibit("gaps", tables["gaps"], signature, folded=True),
    ]
    evidence = evidence_table(audit, focus.code, focus.name)
    if len(evidence.rows) <= _MOST_PAPERS_LISTED:
        name = "_".join([*re.findall("[a-z]+", focus.name.lower()), "papers"])
        blocks.append(Exhibit(name, evidence, signature, folded=True))
    return _section(blocks, headline)


def _findings(audit: Audit, focus: LanguageCoverage) -> list[str]:
    main, *others = finding(audit)
    if focus.speakers and focus.fair_share:
        main += (
            f" {focus.name} has {focus.speakers / 1e6:,.0f} million speakers: if all mentions "
            f"were shared out by speakers, it would have {focus.fair_share:,.1f}."
        )
    rows = sorted(audit.languages, key=lambda row: -len(row.mentioned))
    third = max(min(len(row.mentioned) for row in rows[:3]), 1)
    most = listed(f"{r.name} ({len(r.mentioned):,})" for r in rows if len(r.mentioned) >= third)
    return [main, most and f"Named most often: {most}.", *others]
