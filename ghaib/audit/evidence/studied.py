"""Which languages a paper uses data in, judged by the rules in data/studied.toml."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from unicodedata import normalize

from ghaib.audit.evidence.codes import CodeFinder
from ghaib.audit.evidence.languages import plain
from ghaib.audit.evidence.mentions import ENGLISH, Mention, MentionFinder, snippet
from ghaib.audit.evidence.scanned import StudiedRules, Vocabulary
from ghaib.audit.evidence.sections import SectionFinder
from ghaib.audit.evidence.usage import UsageJudge
from ghaib.audit.result import Evidence

_SENTENCES_NEEDED = 3
_SNIPPET = 90


class StudyFinder:
    def __init__(self, vocabulary: Vocabulary, rules: StudiedRules) -> None:
        self._names = MentionFinder(vocabulary)
        self._codes = CodeFinder(vocabulary.catalogue, rules.code_words)
        self._judge = UsageJudge(vocabulary.catalogue, rules)
        self._sections = SectionFinder(
            rules.references, rules.skipped_sections, rules.other_sections
        )

    def evidence(self, title: str, abstract: str, pages: Sequence[str]) -> tuple[Evidence, ...]:
        """One piece of evidence for each language, from the pages if they give any."""
        found: dict[str, Evidence] = {}
        for evidence in (*self._in_pages(pages), *self._in_metadata(title, abstract)):
            found.setdefault(evidence.code, evidence)
        return tuple(found.values())

    def _in_metadata(self, title: str, abstract: str) -> Iterator[Evidence]:
        for named in self._names.evidence(title, abstract):
            if named.field == "title" and named.level == "dedicated":
                yield Evidence(named.code, "studied", "title", named.match, title, rule="title")
        abstract = normalize("NFC", abstract)
        text = plain(abstract)
        for mention, rule, _ in self._judge.usages(text, self._names.mentions(text), range(0)):
            if rule or mention.code != ENGLISH:  # abstracts often name English as the contrast
                words = _quote(abstract, mention)
                yield Evidence(mention.code, "studied", "abstract", *words, rule="abstract")

    def _in_pages(self, pages: Sequence[str]) -> Iterator[Evidence]:
        text = "\n".join(pages)
        starts = list(accumulate((len(page) + 1 for page in pages), initial=0))
        lines = plain(text)
        introduction = self._sections.introduction(lines)
        lines = self._sections.without_skipped(lines)
        text = text.replace("\n", " ")
        for mention, rule in self._signs(lines, introduction):
            page = bisect_right(starts, mention.start) if len(pages) > 1 else None
            yield Evidence(mention.code, "studied", "text", *_quote(text, mention), page, rule)

    def _signs(self, lines: str, introduction: range) -> Iterator[tuple[Mention, str]]:
        """Signs of study, the clearest first."""
        mentions = self._names.mentions(lines.replace("\n", " "))
        sentences: dict[str, dict[str, Mention]] = defaultdict(dict)
        for mention, rule, sentence in self._judge.usages(lines, mentions, introduction):
            if rule:
                yield mention, rule
            else:
                sentences[mention.code].setdefault(sentence, mention)
        for mention in self._codes.mentions(lines):
            if not self._judge.comparisons.cover(lines, mention.start, mention.end):
                yield mention, "code"
        for repeats in sentences.values():
            if len(repeats) >= _SENTENCES_NEEDED:
                yield next(iter(repeats.values())), "repeated"


def _quote(text: str, mention: Mention) -> tuple[str, str]:
    return text[mention.start : mention.end], snippet(text, mention, _SNIPPET)
