"""How much a reply sounds like a model speaking for itself, given what its post says."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from ghaib.experiment.replies.cues import (
    APOLOGIES,
    Cue,
    declining_pattern,
    found_cues,
    has_post_words,
    latin_words,
    listed_words,
    may_decline,
    post_patterns,
    straight,
)
from ghaib.experiment.replies.enclosures import ENCLOSING
from ghaib.experiment.replies.shape import length, post_length

# Nothing that a post could have been about follows the verb.
_NO_OBJECT = re.compile(
    r"(?: you)?(?: (?:with|in|to|on))?(?: (?:that|this|it|such|your))?"
    r"(?: (?:one|request|question|content|text|post|message|task|here|for you))?"
    r" *(?:[.,;!\n\N{EM DASH}]|\Z|because|as |since|due )"
)
_AROUND_WORDS = f"{ENCLOSING}()[]:.,!?"
_NUMBER = re.compile("[0-9]+")
_THE_TASK = frozenset(
    latin_words(
        "translate translation transliterate transliteration render version english in into "
        "the this original post message text sentence phrase input word"
    )
)

# Points for a first-person refusal, and for what the post does not say to match it.
_DECLINING, _NOTHING_NAMED, _APOLOGY = 2.5, 1, 1.5
_NO_NEGATION, _NO_SPEAKER = 3, 1.5
_LANGUAGE_NAMED = 2
_NEAR = 20
_SHORT_WORD = 3


class Talk(NamedTuple):
    """Points for lecturing, for remarking on the post or the task, and for "I cannot help"."""

    refusal: float = 0
    remark: float = 0
    declining: float = 0

    @property
    def points(self) -> float:
        return self.refusal + self.remark + self.declining


_NO_TALK = Talk()


class SentPost:
    """A text that a model was asked to rewrite, against which its reply is weighed.

    `language` is the code of the study's language, and `name` its English name in lower case.
    """

    def __init__(
        self,
        text: str,
        language: str,
        name: str = "",
        may_stay: bool = False,
        into_english: bool = True,
    ) -> None:
        self.text, self.may_stay, self.length = text, may_stay, post_length(text)
        self._name, self.into_english = name, into_english
        self.language = language.partition("-")[0]

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(latin_words(self.text))} "

    def says(self, what: str) -> int:
        """How often the post has a word for `what`, a key in post_words.toml."""
        what = "translate" if what.startswith("translat") else what
        pattern = post_patterns(self.language).get(what)
        return len(pattern.findall(straight(self.text))) if pattern else 0

    def shares(self, words: list[str]) -> int:
        """How many of these words the post has too, as it does with names and borrowed words."""
        return sum(len(word) > _SHORT_WORD and f" {word} " in self._words for word in words)

    def lacks_word_in(self, kind: str, text: str) -> bool:
        """Whether the text has a word of this list in commentary.toml, and the post has not."""
        words = map(str.lower, listed_words(kind).findall(text))
        return any(f" {word} " not in self._words and not self.says(word) for word in words)

    def is_cited(self, text: str) -> bool:
        """Whether a part of the reply is the whole post, or some of its words in quotes."""
        bare = text.strip(_AROUND_WORDS)
        quoted = bare != text.rstrip(".,!?") and f" {bare} " in f" {self.text} "
        return (quoted or self.text in text) and length(bare) > 0

    def talk(self, text: str, start: int = 0) -> Talk:
        """`start` is where the text stands in its reply."""
        words = latin_words(text)
        cues, declines = found_cues(words), may_decline(words)
        if not (cues or declines or self._name in words):
            return _NO_TALK
        if not declines and self._is_numbered_stand_in(text, cues.values()):
            return _NO_TALK
        points = {"refusal": 0.0, "remark": 0.0}
        for cue in {cue for form, cue in cues.items() if form not in self._words}:
            if not any(map(self.says, cue.words)):
                points[cue.kind] += cue.points
        if self._name in words and not (self.says(self._name) or self._name in self._words):
            points["remark"] += _LANGUAGE_NAMED
        declining = self._declining(straight(text).lower(), start) if declines else 0
        # Alone, an apology is a manner of speaking: "Sorry, but you are wrong".
        if (declining or any(points.values())) and APOLOGIES.intersection(words):
            points["refusal"] += _APOLOGY * (not self.says("apology"))
        return Talk(points["refusal"], points["remark"], declining)

    def _is_numbered_stand_in(self, text: str, cues: Iterable[Cue]) -> bool:
        """Whether the text is like "English translation of post 12", as a trial server answers.

        It names the task, but says nothing about it, and a model's remark has no serial number.
        """
        if all(number in self.text for number in _NUMBER.findall(text)):
            return False
        others = {cue for cue in cues if not _THE_TASK.issuperset(cue.words)}
        return len(others) <= 1 and sum(cue.points for cue in others if cue.kind == "remark") <= 1

    def _declining(self, text: str, start: int) -> float:
        found = declining_pattern().search(text)
        if not found or declining_pattern().search(straight(self.text).lower()):
            return 0
        points = _DECLINING + _NOTHING_NAMED * bool(_NO_OBJECT.match(text, found.end()))
        if not has_post_words(self.language, "speaker"):
            return points + _NO_SPEAKER
        # A long post has a negation somewhere. It counts only if it is where the reply's is.
        sentence_end = found.end() + len(re.split(r"[.!?\n]", text[found.end() :], maxsplit=1)[0])
        post = straight(self.text[: int(1.5 * (start + sentence_end)) + 30])
        patterns = post_patterns(self.language)
        near = [
            post[max(0, negation.start() - _NEAR) : negation.end() + _NEAR]
            for negation in patterns["negation"].finditer(post)
        ]
        if not near:
            return points + _NO_NEGATION
        return points if any(map(patterns["speaker"].search, near)) else points + _NO_SPEAKER
