"""Each language's papers, set against its speakers."""

from collections import Counter, defaultdict
from collections.abc import Collection

from ghaib.audit.evidence.languages import LanguageCatalogue, LanguageEntry
from ghaib.audit.result import LARGE_FROM_SPEAKERS, Audit, Evidence, LanguageCoverage, Paper

_GAPS_RANKED = 50

_Found = list[tuple[Paper, Evidence]]


def count_languages(
    papers: list[Paper], catalogue: LanguageCatalogue, asked: Collection[str], *, studied: bool
) -> tuple[list[LanguageCoverage], int]:
    """The rows, and the number of speakers from which every language has one."""
    named: dict[str, _Found] = defaultdict(list)
    studies: dict[str, list[Paper]] = defaultdict(list)
    for paper in papers:
        for evidence in paper.evidence:
            named[evidence.code].append((paper, evidence))
    for paper in papers if studied else ():
        for evidence in paper.studied:
            studies[evidence.code].append(paper)
    speakers = {c: known.speakers for c, known in catalogue.languages.items() if known.speakers}
    served = {code for code in named if any(e.level == "dedicated" for _, e in named[code])}
    gaps = sorted((speakers[code] for code in speakers.keys() - served), reverse=True)
    complete_from = min([*gaps[:_GAPS_RANKED], LARGE_FROM_SPEAKERS])
    large = {code for code, count in speakers.items() if count >= complete_from}
    per_speaker = sum(len(named.get(code, ())) for code in speakers) / sum(speakers.values())
    rows = [
        _row(
            catalogue.languages[code], named[code], studies[code] if studied else None, per_speaker
        )
        for code in {*named, *studies, *large, *asked}
    ]
    rows.sort(key=lambda r: (-len(r.mentioned), -len(r.studied or ()), -(r.speakers or 0), r.code))
    return rows, complete_from


def row_without_papers(language: LanguageEntry, audit: Audit) -> LanguageCoverage:
    shares = (r.fair_share / r.speakers for r in audit.languages if r.fair_share and r.speakers)
    return _row(language, [], [] if audit.has_studied else None, next(shares, 0.0))


def _row(
    language: LanguageEntry, named: _Found, studied: list[Paper] | None, per_speaker: float
) -> LanguageCoverage:
    dedicated = [(paper, evidence) for paper, evidence in named if evidence.level == "dedicated"]
    speakers = language.speakers
    return LanguageCoverage(
        code=language.code,
        name=language.name,
        mentioned=[paper.id for paper, _ in named],
        dedicated=[paper.id for paper, _ in dedicated],
        in_title=[paper.id for paper, evidence in dedicated if evidence.field == "title"],
        speakers=speakers,
        speakers_source=language.speakers_source,
        papers_per_100m=len(named) * 1e8 / speakers if speakers else None,
        fair_share=speakers * per_speaker if speakers else None,
        mentioned_by_year=dict(Counter([paper.year for paper, _ in named])),
        dedicated_by_year=dict(Counter(paper.year for paper, _ in dedicated)),
        studied=None if studied is None else [paper.id for paper in studied],
        studied_by_year=None if studied is None else dict(Counter(p.year for p in studied)),
    )
