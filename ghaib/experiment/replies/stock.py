"""Finding stock answers and notes: the same words from a model for many different posts."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, field

from ghaib.experiment.replies.shape import MASK

# Scripts that put no spaces between words count by the character.
_WORD = re.compile("[\N{HIRAGANA LETTER SMALL A}-\U00009fff]|\\S+")
# Romanised spellings of a word differ mostly in their vowels.
_VARIABLE = re.compile(rf"{MASK.pattern}|[aeiouy_]|[^\w\s]")

_FEWEST_POSTS = 3
_SHORT = 5
"""A text of fewer words than this can say the same as many others."""
_WORDS_FOR_EACH_WORD = 2.2
_FEWEST_WORDS, _FEWEST_WORDS_IF_SHORT = 14, 30


def _words(post: str) -> set[str]:
    return set(_WORD.findall(_VARIABLE.sub("", post.lower())))


@dataclass
class _Recipients:
    """The posts that got one answer. Each script's words are counted apart."""

    count: int = 0
    shortest: int = 1_000_000
    latin: set[str] = field(default_factory=set)
    other: set[str] = field(default_factory=set)

    def add(self, words: set[str]) -> None:
        self.count += 1
        self.shortest = min(self.shortest, len(words))
        for word in words:
            (self.latin if word.isascii() else self.other).add(word)

    def are_unlike(self, answer_words: int) -> bool:
        fewest = _FEWEST_WORDS_IF_SHORT if answer_words < _SHORT else _FEWEST_WORDS
        enough = max(fewest, _WORDS_FOR_EACH_WORD * min(self.shortest, answer_words))
        return self.count >= _FEWEST_POSTS and max(len(self.latin), len(self.other)) >= enough


class StockAnswers:
    """Posts that mean the same share their words, and posts that do not keep adding new ones.

    So an answer is stock once its posts hold over twice as many different words as one of them
    needs. Further posts can only confirm that, which makes the result the same in any order.
    """

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._stock: set[tuple[Hashable, str]] = set()
        self._first: dict[tuple[Hashable, str], str] = {}
        self._repeated: dict[tuple[Hashable, str], _Recipients] = {}

    def holds(self, writer: Hashable, answer: str) -> bool:
        return answer in self.texts and (writer, answer) in self._stock

    def add(self, writer: Hashable, answer: str, post: str) -> None:
        """Note that `writer` gave this answer. Each post must be added once."""
        key = writer, answer
        first = self._first.setdefault(key, post)
        if first == post or key in self._stock:
            return
        new = [post] if key in self._repeated else [first, post]
        posts = self._repeated.setdefault(key, _Recipients())
        answer_words = len(_WORD.findall(MASK.sub("", answer)))
        for text in new:
            words = _words(text)
            # Many different short insults are all rightly "You fool".
            if max(len(words), answer_words) >= _SHORT:
                posts.add(words)
        if posts.are_unlike(answer_words):
            self._stock.add(key)
            self.texts.add(answer)


class StockNotes:
    """A sentence that renders part of several posts has words of its own in each of them.

    So it is a note once its posts in one script have no word in common, which further posts
    cannot undo.
    """

    def __init__(self) -> None:
        self.found: set[tuple[Hashable, str]] = set()
        self._posts: Counter[Hashable] = Counter()
        self._shared: dict[Hashable, set[str]] = {}

    def add(self, writer: Hashable, sentence: str, post: str) -> None:
        """Note that `writer` began or ended an answer with this. Each post must be added once."""
        words = _words(post)
        key = writer, sentence, all(map(str.isascii, words))
        self._posts[key] += 1
        self._shared[key] = self._shared.get(key, words) & words
        if self._posts[key] >= _FEWEST_POSTS and not self._shared[key]:
            self.found.add((writer, sentence))
