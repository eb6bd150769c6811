"""What an audit found, in sentences."""

from ghaib.audit.result import Audit, LanguageCoverage, Unread
from ghaib.printing import with_and

UNREAD_REASONS: dict[Unread, str] = {
    "missing": "no file",
    "elsewhere": "hosted outside the Anthology",
    "not_downloaded": "download failed, so run it again",
    "wrong_hash": "download differs from the Anthology's hash",
    "oversized": "too large",
    "broken": "broken file, or text that is not UTF-8",
    "encrypted": "locked with a password",
    "scanned": "no readable text, as in a scan",
    "not_english": "garbled, or not written in English",
}
_LISTED = 5


def finding(audit: Audit) -> list[str]:
    """The main finding, on the audit's first language, and then the others."""
    if not audit.papers:
        return ["The audit's selection holds no paper."]
    focused = [_language(audit, row) for row in audit.focused()]
    gaps = with_and([row.name for row in audit.gaps()[:_LISTED]])
    return [
        *focused,
        *_silent(audit),
        *([f"The most spoken languages with no dedicated paper are {gaps}."] if gaps else []),
    ]


def scope(audit: Audit) -> str:
    """Such as "205 papers in 9 editions of WOAH, 2017-2025"."""
    origin = audit.provenance
    years = sorted({edition.year for edition in audit.editions})
    span = "-".join(map(str, dict.fromkeys(years[:1] + years[-1:])))
    venue = "all venues" if origin.venue == "all" else origin.venue.upper()
    topic = f" on {origin.topic or 'the given keywords'}" if origin.keywords else ""
    editions = _count(len(audit.editions), "edition")
    return f"{_count(audit.papers, 'paper')}{topic} in {editions} of {venue}, {span}".rstrip(", ")


def _language(audit: Audit, row: LanguageCoverage) -> str:
    named = (
        f"{row.name} is named in the title or abstract of {len(row.mentioned):,}, and is the "
        f"subject of {len(row.dedicated):,}."
        if row.mentioned
        else f"none names {row.name} in its title or abstract."
    )
    sentence = f"Of {scope(audit)}, {named}"
    if audit.full_text and not audit.full_text.read:
        return sentence
    if row.studied is not None:
        papers = _count(len(row.studied), "paper") if row.studied else "no paper"
        sentence += f" Going by {_basis(audit)}, it is studied in {papers}."
    return sentence


def _basis(audit: Audit) -> str:
    if not audit.full_text:
        return "your overrides"
    if audit.full_text.unread:
        return f"the {_count(audit.full_text.read, 'full text')} that could be read"
    return "the full texts"


def _silent(audit: Audit) -> list[str]:
    named = audit.no_language_named
    sentences = [
        f"No language is named in the title or abstract of {_count(named, 'paper')} "
        f"({named / audit.papers:.0%})."
    ]
    if (full := audit.full_text) and full.read:
        sentences.append(
            f"Of the {_count(full.read, 'paper')} read in full, {full.no_language_stated:,} "
            f"({full.no_language_stated / full.read:.0%}) never "
            f"{'states its' if full.no_language_stated == 1 else 'state their'} language."
        )
    if full and full.unread:
        reasons = "; ".join(f"{UNREAD_REASONS[why]}: {n:,}" for why, n in full.reasons.items())
        sentences.append(f"{_count(full.unread, 'paper')} could not be read ({reasons}).")
    return sentences


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
