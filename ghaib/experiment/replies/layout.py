"""A reply's parts, measured against its post. A passage is a run of parts."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate, compress, pairwise

from ghaib.experiment.replies.cues import latin_words, listed_words
from ghaib.experiment.replies.enclosures import ENCLOSING, QUOTES, unquoted
from ghaib.experiment.replies.parts import Part, is_prose, marks_between
from ghaib.experiment.replies.shape import length
from ghaib.experiment.replies.wording import SentPost

Span = tuple[int, int]
"""The index of a passage's first part, and that of the part after its last."""

SUSPECT = 2
"""The points for listed words below which they alone show nothing."""

_MARKS = {
    "colon": re.compile(r":(?!\d|/)"),
    "question": re.compile("[?\N{ARABIC QUESTION MARK}]+"),
    "bracket": re.compile(r"[()\[\]]"),
    "quote": re.compile(f"[{QUOTES}]"),
    "emphasis": re.compile(r"\*+|`+|\b_|_\b"),
}
_PAIRED = ("bracket", "quote", "emphasis")
_ENCLOSED = re.compile(rf"[{ENCLOSING}].*[{ENCLOSING}]\.?", re.S)
# Long reasoning has the rewriting near one of its ends.
_PARTS_AT_EACH_END = 30
_LONGEST_LABEL, _WORDS_IN_A_LABEL, _LONGEST_ASIDE = 30, 2, 12


@lru_cache(1 << 16)
def _count_marks(text: str) -> tuple[int, ...]:
    return tuple([len(mark.findall(text)) for mark in _MARKS.values()])


class Totals:
    """A figure for each part, summed over any passage."""

    def __init__(self, figures: Iterable[float]) -> None:
        self._sums = list(accumulate(figures, initial=0.0))
        self.all = self._sums[-1]

    def __call__(self, first: int, end: int) -> float:
        return self._sums[end] - self._sums[first]


class ReplyLayout:
    """`strays` tells a text in the wrong language. `notes` are known to be the model's own."""

    def __init__(
        self,
        answer: str,
        parts: list[Part],
        post: SentPost,
        strays: Callable[[str], bool],
        notes: Collection[str] = (),
    ) -> None:
        self.answer, self.parts, self.post, self.count = answer, parts, post, len(parts)
        texts = [part.text for part in parts]
        self.talk = [post.talk(part.text, part.start) for part in parts]
        self.cites = [not post.may_stay and (post.is_cited(t) or strays(t)) for t in texts]
        """Whether each part is the post's own words, or in the wrong language."""
        self.courtesies = list(map(self._is_courtesy, texts))
        self.noted = [text in notes and not self._is_the_posts(text) for text in texts]
        self.marks = [(), *(marks_between(answer, *pair) for pair in pairwise(parts))]
        """Those before each part."""
        self.length = Totals(map(length, texts))
        counts = map(Totals, zip(*map(_count_marks, texts), strict=True))
        in_post = _count_marks(post.text)
        self.punctuation = dict(zip(_MARKS, zip(counts, in_post, strict=True), strict=True))
        """How often the parts have each mark, and how often the post has."""
        self._telling = Totals(map(self._is_telling, range(self.count)))

    @property
    def is_suspect(self) -> bool:
        """Without listed words or the post's own, nothing shows that a reply is no rewriting."""
        return any(self.cites) or sum(talk.points for talk in self.talk) >= SUSPECT

    def text(self, first: int, end: int) -> str:
        return self.answer[self.parts[first].start : self.parts[end - 1].end]

    def rewriting(self, first: int, end: int) -> str:
        """The passage without the marks that set it off."""
        if end - first == self.count:
            return unquoted(self.answer, self.post.text)
        return unquoted(self.text(first, end).replace("\n> ", "\n"), self.post.text)

    def is_enclosed(self, first: int, end: int) -> bool:
        return bool(_ENCLOSED.fullmatch(self.text(first, end)))

    def doubts(self, first: int, end: int) -> tuple[float, ...]:
        """For each part of the passage, how far its words and marks are those of a note."""
        doubts = [min(talk.points / 2, 1) for talk in self.talk[first:end]]
        if end - first > 1:
            doubts[0] += not self._is_prose(first + 1)
            doubts[-1] += not self._is_prose(end - 1)
        return tuple(doubts)

    def passages(self) -> Iterator[Span]:
        """Those that could be the rewriting. The whole reply is one, unless it has a known note."""
        far = range(_PARTS_AT_EACH_END, self.count - _PARTS_AT_EACH_END)
        edges = [index for index in range(self.count + 1) if index not in far]
        longest = 3 * self.post.length + 100
        for place, first in enumerate(edges):
            for end in edges[place + 1 :]:
                if self.length(first, end) > longest:
                    break
                is_part = end - first < self.count and self._can_stand_alone(first, end)
                if is_part and not self._has_a_note(first, end):
                    yield first, end
        if not self._has_a_note(0, self.count):
            yield 0, self.count

    def _has_a_note(self, first: int, end: int) -> bool:
        """A word or two that the model often adds may also stand inside a rewriting."""
        noted = compress(range(first, end), self.noted[first:end])
        return any(i in (first, end - 1) or self.length(i, i + 1) > _LONGEST_ASIDE for i in noted)

    def _can_stand_alone(self, first: int, end: int) -> bool:
        """No cut parts two brackets or quotes, or takes words off a line that show no sign."""
        for name in _PAIRED:
            count = self.punctuation[name][0]
            if count(first, end) % 2 > count.all % 2:
                return False
        if self.marks[first] == ("no stop",) and not self.noted[first - 1]:
            return False  # a rewriting may end without a stop, but does not begin in mid-sentence
        opens = not first or self._telling(0, first) or "new line" in self.marks[first]
        closes = (
            end == self.count or self._telling(end, self.count) or "new line" in self.marks[end]
        )
        return bool(opens and closes) or self.is_enclosed(first, end)

    def _is_telling(self, index: int) -> bool:
        """Whether anything shows that this part may be the model's own."""
        signs = (
            self.talk[index].points,
            self.cites[index],
            self.courtesies[index],
            self.noted[index],
        )
        return any(signs) or self.is_label(index, "results", "notes")

    def is_label(self, index: int, *kinds: str) -> bool:
        """Whether the part has such a word, and leads on as a heading or by a colon or a dash."""
        text = self.parts[index].text
        marks = self.marks[index + 1] if index + 1 < self.count else ()
        heads = len(text) < _LONGEST_LABEL and "stop" not in marks
        leads = text.rstrip("*_").endswith(":") or (heads and {"new line", "dash"} & set(marks))
        return bool(leads) and any(self.post.lacks_word_in(kind, text) for kind in kinds)

    def _is_prose(self, index: int) -> bool:
        """Whether the marks before this part are those of any translation, or of the post."""
        own = [name for name, (count, in_post) in self.punctuation.items() if count.all <= in_post]
        return is_prose([mark for mark in self.marks[index] if mark.split()[-1] not in own])

    def _is_the_posts(self, text: str) -> bool:
        """Whether a label such as "Note:", which the model often adds, is this time the post's."""
        if not text.endswith(":") or len(words := latin_words(text)) > _WORDS_IN_A_LABEL:
            return False
        own = self.answer.count(":") <= self.post.text.count(":")
        said = (self.post.says(word) >= self.answer.lower().count(word) for word in words)
        return own or (bool(words) and all(said))

    def _is_courtesy(self, text: str) -> bool:
        found = listed_words("courtesies").fullmatch(text.rstrip("!.,:"))
        return bool(found) and not self.post.says("courtesy")
