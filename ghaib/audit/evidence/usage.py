"""What the words around a language's name say about its use."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from ghaib.audit.evidence.languages import LanguageCatalogue
from ghaib.audit.evidence.mentions import Mention
from ghaib.audit.evidence.phrases import Phrases, any_word
from ghaib.audit.evidence.scanned import StudiedRules
from ghaib.audit.evidence.table_rows import CITATION, Comparisons, is_row

Rule = Literal["authors", "data", "table"]

_LONGEST_SENTENCE = 500
_NEAR = 40
_SMALL_BELOW_SPEAKERS = 1_000_000

# A carriage return marks the end of a heading, which has no full stop.
_HEADING = re.compile(
    r"^(\d(?:\.\d)*\.? [A-Z][^\n]{2,50}|[A-Z][a-z]+(?: [A-Z][a-z]+)?)\n(?=[A-Z])", re.MULTILINE
)
_SENTENCE_END = re.compile(
    r"[.?!](?<!\bal.)(?<!\b[a-zA-Z].)(?<!\bvs.)(?<!\bcf.)\d? +(?=[A-Z\d(\[\N{BULLET}])|\r"
)
_AUTHOR = r"[A-Z][\w'-]+(?: et al\.?| (?:and|&) [A-Z][\w-]+)?"
_CITED_SUBJECT = re.compile(
    rf"^(?:In |\()?{_AUTHOR},? \(?(?:19|20)\d\d[a-z]?\)"
    rf"|(?:[,;]|\b(?:while|whereas|but|Recently|Later)) {_AUTHOR} \((?:19|20)\d\d[a-z]?\) [a-z]"
)
_OPEN_QUOTATION = re.compile(
    r'(?:\N{LEFT DOUBLE QUOTATION MARK}|(?<!\S)"(?=\w))[^"\N{RIGHT DOUBLE QUOTATION MARK}]{0,80}$'
)
_BETWEEN_NAMES = re.compile(r"(?:\([^()]{0,60}\)|\W|\b(?:and|or|to|into)\b){1,12}")
_CAPITALISED_AFTER = re.compile(r" ([A-Z][a-z]+)")
_CAPITALISED_BEFORE = re.compile(r"[a-z,] ([A-Z][a-z]+) $")


class Usage(NamedTuple):
    """`rule` is None for a mention that is neither passing nor, alone, a sign of study."""

    mention: Mention
    rule: Rule | None
    sentence: str


class UsageJudge:
    def __init__(self, catalogue: LanguageCatalogue, rules: StudiedRules) -> None:
        self._catalogue = catalogue
        self._phrases = Phrases(rules.phrases)
        self._languages = catalogue.names.keys() - set(catalogue.ambiguous)
        self.comparisons = Comparisons(rules)
        self._people = set(rules.people)
        self._passing, self._hypothetical = any_word(rules.passing), any_word(rules.hypothetical)
        self._own_examples = any_word(rules.own_examples)
        self._others, self._authors = any_word(rules.others), any_word(rules.authors)
        self._using, self._data = any_word(rules.using), any_word(rules.data)

    def usages(
        self, lines: str, mentions: Sequence[Mention], introduction: range
    ) -> Iterator[Usage]:
        """The mentions that are not passing, up to the first sign of study for each language.

        `introduction` holds the positions at which a paper mostly surveys the work of others.
        """
        text = _HEADING.sub("\\1\r", lines).replace("\n", " ")
        settled: set[str] = set()
        starts = {mention.start for mention in mentions}
        for names in _lists(text, mentions):
            start, end = names[0].start, names[-1].end
            names = [m for m in names if m.code not in settled and not self._other_thing(text, m)]
            if not names:
                continue
            opening, closing = _sentence(text, start, end)
            before, sentence = text[opening:start], text[opening:closing]
            near = max(opening, start - _NEAR), min(closing, end + _NEAR)
            rule: Rule | None = None
            if is_row(lines, start, end, starts):
                if self.comparisons.cover(lines, start, end):
                    continue
                rule = "table"
            elif self._is_passing(before, sentence, start in introduction):
                continue
            elif self._authors.search(sentence) and self._using.search(sentence):
                rule = "authors"
            elif start not in introduction and self._data.search(text, *near):
                rule = "data"
            if rule:
                settled.update(mention.code for mention in names)
            yield from (Usage(mention, rule, sentence) for mention in names)

    def _is_passing(self, before: str, sentence: str, in_introduction: bool) -> bool:
        own = {example.end() for example in self._own_examples.finditer(before)}
        passing = self._passing.finditer(before, max(0, len(before) - _NEAR))
        cues = (
            *(cue for cue in passing if cue.end() not in own),
            *self._others.finditer(before),
        )
        if any(not self._authors.search(before, cue.end()) for cue in cues):
            return True
        if self._hypothetical.search(sentence) or _OPEN_QUOTATION.search(before):
            return True
        cited = CITATION.search(sentence) if in_introduction else _CITED_SUBJECT.search(sentence)
        if not (cited or self._others.search(sentence)):
            return False
        return not self._authors.search(before if in_introduction else sentence)

    def _other_thing(self, text: str, mention: Mention) -> bool:
        """Whether the name is part of a person's or an institution's."""
        start, end, code = mention
        if self._phrases.cover(text[start:end], text, start, end):
            return True
        small = (self._catalogue.languages[code].speakers or 0) < _SMALL_BELOW_SPEAKERS
        if not (small or text[start:end] in self._people):
            return False
        beside = (
            _CAPITALISED_AFTER.match(text, end),
            _CAPITALISED_BEFORE.search(text, max(0, start - _NEAR), start),
        )
        words = (word[1] for word in beside if word)
        return any(w not in self._languages and not self._data.match(w) for w in words)


def _lists(text: str, mentions: Sequence[Mention]) -> Iterator[list[Mention]]:
    """Names that stand together, as in "Hindi, Tamil and Urdu", are judged together."""
    names: list[Mention] = []
    for mention in mentions:
        if names:
            gap = names[-1].end, mention.start
            if not _BETWEEN_NAMES.fullmatch(text, *gap) or "." in text[gap[0] : gap[0] + 1]:
                yield names
                names = []
        names.append(mention)
    if names:
        yield names


def _sentence(text: str, start: int, end: int) -> tuple[int, int]:
    earliest, latest = max(0, start - _LONGEST_SENTENCE), end + _LONGEST_SENTENCE
    ends = (stop.end() for stop in _SENTENCE_END.finditer(text, earliest, start + 1))
    stop = _SENTENCE_END.search(text, end, latest)
    return max(ends, default=earliest), stop.start() if stop else latest
