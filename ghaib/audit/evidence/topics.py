"""Whether a paper is on a topic."""

import re
from collections.abc import Callable, Sequence

from ahocorasick_rs import AhoCorasick

_BETWEEN_WORDS = re.compile(r"[\s\-\N{HYPHEN}\N{NON-BREAKING HYPHEN}\N{EN DASH}]+")


def topic_test(keywords: Sequence[str], not_topics: Sequence[str] = ()) -> Callable[[str], bool]:
    """A test for any of these whole words, in any case. A final * stands for any ending."""
    phrases = [_BETWEEN_WORDS.split(keyword.removesuffix("*")) for keyword in keywords]
    patterns = [
        re.compile(
            rf"(?<!\w){_BETWEEN_WORDS.pattern.join(map(re.escape, words))}"
            + ("" if keyword.endswith("*") else r"(?!\w)")
        )
        for keyword, words in zip(keywords, phrases, strict=True)
    ]
    first_words = AhoCorasick([words[0] for words in phrases]).find_matches_as_indexes

    def on_topic(text: str) -> bool:
        text = text.lower()
        hits = first_words(text, overlapping=True)
        return any(patterns[index].match(text, start) for index, start, _ in hits)

    return on_topic
