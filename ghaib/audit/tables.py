"""An audit's counts as tables."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from ghaib.audit.findings import scope
from ghaib.audit.published import published_table
from ghaib.audit.result import LARGE_FROM_SPEAKERS, Audit, LanguageCoverage
from ghaib.printing import Cell, Table

_GAPS_SHOWN = 10
_LANGUAGES_BY_YEAR = 6


def audit_tables(audit: Audit, top: int | None = None) -> dict[str, Table]:
    """The tables `coverage`, `gaps`, `years` and, for the study's papers, `published`.

    `top` cuts `coverage` to that many of the most named and of the most spoken languages, with
    the audit's focus.
    """
    asked = [row.code for row in audit.focused()]
    tables = {
        "coverage": _coverage(audit, top, asked),
        "gaps": _gaps(audit),
        "years": _years(audit, asked),
    }
    if published := published_table(audit):
        tables["published"] = published
    signature = audit.provenance.signature
    return {name: replace(table, signature=signature, name=name) for name, table in tables.items()}


def covered(audit: Audit) -> list[LanguageCoverage]:
    """The rows of `coverage`: all but those that are there only to be ranked as gaps."""
    return [
        row
        for row in audit.languages
        if row.mentioned
        or row.studied
        or not audit.complete_from <= (row.speakers or 0) < LARGE_FROM_SPEAKERS
        or row.code in audit.focus
    ]


def _coverage(audit: Audit, top: int | None, asked: Collection[str]) -> Table:
    every = covered(audit)
    largest = sorted(every, key=lambda row: -(row.speakers or 0))
    most_studied = sorted((r for r in every if r.studied), key=lambda r: -len(r.studied or ()))
    kept = {*asked, *(row.code for row in every[:top] + largest[:top] + most_studied[:top])}
    shown = [row for row in every if row.code in kept]
    studied = ["Studied"] * audit.has_studied
    columns = ["Language", "Code", "Mentioned", "Dedicated", "In title", *studied, "Speakers"]
    columns += ["Per 100M", "Fair share"]
    rows = [_coverage_row(row) for row in shown]
    for label, column, count in _remainders(audit):
        rows.append([label, *(count if name == column else None for name in columns[1:])])
    sources = sorted({row.speakers_source for row in shown if row.speakers_source})
    hidden = len(every) - len(shown)
    return Table(
        f"Languages named in {scope(audit)}",
        columns,
        rows,
        (f"{hidden} more languages are in the JSON and CSV. " if hidden else "")
        + "Mentioned: named in the title or abstract, which includes dedicated. "
        + ("Studied: the paper uses data in the language. " if studied else "")
        + "Per 100M: mentions per 100 million speakers. Fair share: the mentions that a language "
        f"would have if all were shared out by speakers. Speakers: {'; '.join(sources)}.",
    )


def _coverage_row(row: LanguageCoverage) -> list[Cell]:
    counts = [len(ids) for ids in (row.mentioned, row.dedicated, row.in_title)] + _studied(row)
    return [row.name, row.code, *counts, row.speakers, row.papers_per_100m, row.fair_share]


def _studied(row: LanguageCoverage) -> list[int]:
    return [] if row.studied is None else [len(row.studied)]


def _remainders(audit: Audit) -> list[tuple[str, str, int]]:
    rows = [
        ("(no language named)", "Mentioned", audit.no_language_named),
        ("(no abstract)", "Mentioned", audit.no_abstract),
        ("(retracted or removed, left out)", "Mentioned", len(audit.withdrawn)),
    ]
    if full := audit.full_text:
        rows.append(("(does not state its language)", "Studied", full.no_language_stated))
        rows.append(("(unread)", "Studied", full.unread))
    return rows


def _gaps(audit: Audit) -> Table:
    return Table(
        "The largest languages with no dedicated paper",
        ["Language", "Speakers", "Mentioned", *["Studied"] * audit.has_studied, "Fair share"],
        [
            [row.name, row.speakers, len(row.mentioned), *_studied(row), row.fair_share]
            for row in audit.gaps()[:_GAPS_SHOWN]
        ],
    )


def _years(audit: Audit, asked: Collection[str]) -> Table:
    full = audit.full_text
    counts = {
        row.code: (row.studied_by_year if full else row.mentioned_by_year) or {}
        for row in audit.languages
    }
    ranked = sorted(audit.languages, key=lambda row: -sum(counts[row.code].values()))
    shown = [row for row in ranked[:_LANGUAGES_BY_YEAR] if counts[row.code]]
    shown += [row for row in ranked if row.code in asked and row not in shown]
    groups = {"Papers": audit.records}
    if full:
        groups["Unread"] = [paper for paper in audit.records if paper.unread]
        groups["None stated"] = audit.without_language()
    else:
        groups["None named"] = [paper for paper in audit.records if not paper.evidence]
    totals = [Counter([paper.year for paper in papers]) for papers in groups.values()]
    return Table(
        f"Papers that {'study' if full else 'mention'} a language, by year",
        ["Year", *groups, *(row.name for row in shown)],
        [
            [year, *(t[year] for t in totals), *(counts[row.code].get(year, 0) for row in shown)]
            for year in sorted(totals[0])
        ],
    )
