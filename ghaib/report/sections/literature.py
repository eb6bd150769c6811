"""Question 1: how the literature covers the study's language."""

from dataclasses import replace
from functools import partial

from ghaib.audit import Audit, LanguageCoverage, audit_tables, evidence_table, finding, focused_on
from ghaib.report.blocks import (
    AUDIT_MISSING,
    Answer,
    Block,
    Chart,
    Exhibit,
    Findings,
    Folded,
    Section,
    exhibits,
)
from ghaib.report.figures import literature as figures
from ghaib.report.inputs import Inputs
from ghaib.report.words import count, listed, slug

_TOP_LANGUAGES = 12
_MOST_PAPERS_LISTED = 40

_section = partial(
    Section, "literature", "Coverage of the literature", "Which languages do the papers study?"
)


def literature(inputs: Inputs) -> Section:
    if not inputs.audit:
        return _section([AUDIT_MISSING])
    audit = focused_on(inputs.audit, inputs.language.code)
    focus, sentences = audit.focused()[0], finding(audit)
    if not audit.papers:
        return _section([Findings(sentences)], Answer(sentences[0]))
    tables = audit_tables(audit, top=_TOP_LANGUAGES)
    counted = "uses data in" if audit.full_text else "names in its title or abstract"
    chart = partial(Chart, signature=audit.provenance.signature)
    by_year = chart(
        "papers_by_year",
        "Papers by year",
        f"Each paper counts once, by the languages that it {counted}.",
        partial(figures.papers_by_year, audit, focus),
    )
    blocks: list[Block] = [
        Findings(_findings(audit, focus)),
        chart(
            "papers_and_speakers",
            "Papers against speakers",
            "The most spoken and the most studied languages, by number of speakers. A paper "
            f"counts for each language that it {counted}.",
            partial(figures.papers_and_speakers, audit, focus),
        ),
        Folded(
            "Each language, and the largest gaps",
            [
                Exhibit(tables["coverage"], audit_tables(audit)["coverage"]),
                *exhibits(tables, "gaps"),
            ],
        ),
        Folded("By year", [by_year, Exhibit(tables["years"])]),
    ]
    evidence = evidence_table(audit, focus.code, focus.name)
    if len(evidence.rows) <= _MOST_PAPERS_LISTED:
        name = f"{slug(focus.name)}_papers"
        table = replace(evidence, name=name, signature=audit.provenance.signature)
        blocks.append(Folded(f"The papers on {focus.name}, with the evidence", [Exhibit(table)]))
    if inputs.is_urdu and "published" in tables:
        table = replace(tables["published"], name="coverage_beside_published")
        blocks.append(Folded("The paper's own figures, for comparison", [Exhibit(table)]))
    return _section(blocks, Answer(sentences[0], _uncertainty(audit)))


def _uncertainty(audit: Audit) -> str:
    if full := audit.full_text:
        return (
            f"{full.read:,} of {count(audit.papers, 'paper')} could be read in full, and no "
            f"language is stated in {full.no_language_stated:,} of those."
        )
    return (
        "Only titles and abstracts were read, and no language is named in "
        f"{audit.no_language_named:,} of them."
    )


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
