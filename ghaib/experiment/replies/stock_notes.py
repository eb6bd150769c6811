"""Finding stock notes: a sentence that a model adds to its replies for many different posts."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable

from ghaib.experiment.replies.judgement import Judgement
from ghaib.experiment.replies.stock_answers import distinct_words, word_count

_OTHER_LETTER = re.compile(r"[^\W\d\x00-\x7f]")

_ENOUGH = 3
_MOST_PARTS = 100
"""A reply with more is a model running on, and would be slow to weigh."""
_FOR_A_WORD, _WORDS_THAT_COUNT, _REPEATS_THAT_COUNT = 0.35, 7, 8
"""A long sentence is seldom repeated by chance. With many uses, the replies' lengths decide."""
_MOST_POSTS, _TIMES_AS_COMMON, _BEYOND_CHANCE, _UNSEEN_POSTS = 0.6, 2, 5, 20
"""A word explains a sentence if most of its posts have it, and far fewer of the others."""


class _Vocabulary:
    """How many of some posts have each word. Each script's posts are counted apart."""

    def __init__(self) -> None:
        self._waiting: list[str] = []
        self._words: Counter[str] = Counter()
        self._posts: Counter[bool] = Counter()
        self._common: set[str] = set()

    def add(self, post: str) -> None:
        self._waiting.append(post)

    def share(self, word: str, unseen: int = 0) -> float:
        self._count()
        return self._words[word] / (self._posts[word.isascii()] + unseen)

    def common(self) -> list[tuple[str, int]]:
        """The words that most posts have, and in how many they are."""
        if self._waiting:
            self._count()
            posts = max(self._posts.values(), default=0)
            most = max(_MOST_POSTS * posts, min(posts, 3))
            self._common = {word for word in self._common if self._words[word] >= most}
        return [(word, self._words[word]) for word in self._common]

    def _count(self) -> None:
        while self._waiting:
            words = distinct_words(self._waiting.pop())
            self._words.update(words)
            self._posts.update(set(map(str.isascii, words)))
            self._common |= words


class _Uses:
    """The replies that hold one sentence."""

    def __init__(self, sentence: str) -> None:
        self.posts, self._sentence, self._evidence = _Vocabulary(), sentence, 0.0
        self._for_a_repeat = _FOR_A_WORD * (min(word_count(sentence), _WORDS_THAT_COUNT) - 1)
        self._by_script = [0, 0]

    def add(self, post: str, judgement: Judgement) -> None:
        self.posts.add(post)
        self._by_script[bool(_OTHER_LETTER.search(post))] += 1
        self._evidence += judgement.evidence_of_a_note(self._sentence, post)

    def are_enough(self) -> bool:
        # A post and its copy in the other script are one post.
        repeats = min(max(self._by_script) - 1, _REPEATS_THAT_COUNT)
        return repeats > 0 and self._evidence + repeats * self._for_a_repeat >= _ENOUGH


def _explains(count: int, share: float, usual: float) -> bool:
    """Whether a word's share of some posts is above its `usual` one, by a likelihood ratio."""
    if share < _TIMES_AS_COMMON * usual:
        return False
    without = count / share - count
    ratio = count * math.log(share / usual)
    return ratio + (without and without * math.log((1 - share) / (1 - usual))) >= _BEYOND_CHANCE


class StockNotes:
    """A sentence that a model gives for several posts is judged on all those replies together.

    It is a note if the replies fit their posts better without it, and the posts share no word that
    it could render. The result is the same in any order.
    """

    def __init__(self) -> None:
        self.suspected: set[str] = set()
        """Sentences that have looked like notes. Only `holds` says which still do."""
        self._posts: defaultdict[Hashable, _Vocabulary] = defaultdict(_Vocabulary)
        self._first: defaultdict[Hashable, dict[str, tuple[str, Judgement]]] = defaultdict(dict)
        self._repeated: dict[tuple[Hashable, str], _Uses] = {}

    def holds(self, writer: Hashable, sentence: str) -> bool:
        uses = self._repeated.get((writer, sentence))
        if not (uses and uses.are_enough()):
            return False
        for word, count in uses.posts.common():
            if _explains(
                count, uses.posts.share(word), self._posts[writer].share(word, _UNSEEN_POSTS)
            ):
                return False
        return True

    def add(self, writer: Hashable, post: str, judgement: Judgement) -> None:
        """Note the parts of one reply. Each post must be added once."""
        self._posts[writer].add(post)
        if len(judgement.kept) > _MOST_PARTS:
            return
        firsts, use = self._first[writer], (post, judgement)
        for sentence in {*judgement.kept, *judgement.left_out}:
            if sentence in post or (first := firsts.setdefault(sentence, use))[0] == post:
                continue
            if not (uses := self._repeated.get((writer, sentence))):
                uses = self._repeated[writer, sentence] = _Uses(sentence)
                uses.add(*first)
            uses.add(*use)
            if uses.are_enough():
                self.suspected.add(sentence)
