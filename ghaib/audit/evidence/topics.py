"""Whether a paper is on a topic."""

import re
from collections.abc import Sequence

import msgspec
from ahocorasick_rs import BytesAhoCorasick

from ghaib.audit.evidence.phrases import one_byte_each

_BETWEEN_WORDS = re.compile(r"[\s\-\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{EN DASH}]+")
_SENTENCE_END = re.compile(r"[.?!] ?(?=[A-Z])")
_SENTENCES_NEEDED = 2


class Topic(msgspec.Struct, frozen=True):
    """The words that select a paper. data/rules.toml says how each list counts."""

    keywords: list[str]
    hints: list[str]
    other_senses: list[str]
    other_subjects: list[str]
    given: list[str]
    """The user's own keywords, which always select a paper."""

    @property
    def words(self) -> list[str]:
        return sorted({*self.keywords, *self.hints, *self.given})


class Keywords:
    """Whole words and phrases, in any case. A final * stands for any ending."""

    def __init__(self, keywords: Sequence[str]) -> None:
        phrases = [_BETWEEN_WORDS.split(word.lower().removesuffix("*")) for word in keywords]
        self._patterns = [
            re.compile(
                rf"(?<!\w){_BETWEEN_WORDS.pattern.join(map(re.escape, words))}"
                + ("" if keyword.endswith("*") else r"(?!\w)"),
                re.IGNORECASE,
            )
            for keyword, words in zip(keywords, phrases, strict=True)
        ]
        first_words = [one_byte_each(words[0]) for words in phrases]
        self._first_words = BytesAhoCorasick(first_words).find_matches_as_indexes

    def count(self, text: str) -> int:
        """The number of places in `text` that have a keyword."""
        hits = self._first_words(one_byte_each(text).lower(), overlapping=True)
        if not hits:
            return 0
        return len({start for index, start, _ in hits if self._patterns[index].match(text, start)})


class TopicTest:
    def __init__(self, topic: Topic) -> None:
        self._keywords, self._words = Keywords(topic.keywords), Keywords(topic.words)
        self._given, self._other_senses = Keywords(topic.given), Keywords(topic.other_senses)
        self._other_subjects = Keywords(topic.other_subjects)

    def __call__(self, title: str, abstract: str) -> bool:
        text = f"{title} | {abstract}"
        if self._given.count(text):
            return True
        count = self._words.count(text)
        if not count or count <= 2 * self._other_senses.count(text):
            return False
        if self._words.count(title):
            return True
        sentences = sum(bool(self._words.count(part)) for part in _SENTENCE_END.split(abstract))
        clear = sentences >= _SENTENCES_NEEDED or self._keywords.count(abstract) > 0
        return clear and count > 2 * self._other_subjects.count(text)
