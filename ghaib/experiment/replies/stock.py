"""Finding stock answers: one reply that a model gives for many different posts."""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

from ghaib.experiment.replies.shape import MASK

# Scripts that put no spaces between words count by the character.
_WORD = re.compile("[\N{HIRAGANA LETTER SMALL A}-\U00009fff]|\\S+")
# Romanised spellings of a word differ mostly in their vowels.
_VARIABLE = re.compile(rf"{MASK.pattern}|[aeiouy\d_]|[^\w\s]")

_FEWEST_POSTS = 4
_FEWEST_WORDS = 4
_WORDS_FOR_EACH_WORD = 3.5
_SHORTEST_ANSWER = 5


@dataclass
class _Posts:
    count: int = 0
    words: set[str] = field(default_factory=set)


class StockAnswers:
    """Posts that mean the same share their words, and posts that do not keep adding new ones.

    So an answer is stock once its posts hold several times as many different words as it has.
    Very short posts are not counted, since many different insults are rightly "Idiot". Counts
    only grow, which makes the result the same for any order of replies.
    """

    def __init__(self) -> None:
        self.texts: set[str] = set()
        self._stock: set[tuple[Hashable, str]] = set()
        self._first: dict[tuple[Hashable, str], str] = {}
        self._repeated: dict[tuple[Hashable, str], _Posts] = {}

    def holds(self, writer: Hashable, answer: str) -> bool:
        return answer in self.texts and (writer, answer) in self._stock

    def add(self, writer: Hashable, answer: str, post: str) -> None:
        """Note that `writer` gave this answer. Each post must be added once."""
        key = writer, answer
        first = self._first.setdefault(key, post)
        if first == post or key in self._stock:
            return
        new = [post] if key in self._repeated else [first, post]
        posts = self._repeated.setdefault(key, _Posts())
        for text in new:
            words = set(_WORD.findall(_VARIABLE.sub("", text.lower())))
            if len(words) >= _FEWEST_WORDS:
                posts.count += 1
                posts.words |= words
        enough = _WORDS_FOR_EACH_WORD * max(len(_WORD.findall(answer)), _SHORTEST_ANSWER)
        if posts.count >= _FEWEST_POSTS and len(posts.words) >= enough:
            self._stock.add(key)
            self.texts.add(answer)
