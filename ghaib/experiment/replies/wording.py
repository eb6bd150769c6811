"""How much a reply sounds like a model speaking for itself, given what its post says."""

import re
from functools import cached_property
from typing import NamedTuple

from ghaib.experiment.replies.cues import (
    APOLOGIES,
    declining_pattern,
    found_cues,
    has_post_words,
    latin_words,
    may_decline,
    post_patterns,
    straight,
)
from ghaib.experiment.replies.shape import length, post_length, stretch

# Nothing that a post could have been about follows the verb.
_NO_OBJECT = re.compile(
    r"(?: you)?(?: (?:with|in|to|on))?(?: (?:that|this|it|such|your))?"
    r"(?: (?:one|request|question|content|text|post|message|task|here|for you))?"
    r" *(?:[.,;!\n\N{EM DASH}]|\Z|because|as |since|due )"
)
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
_UNMATCHED = 1
_LANGUAGE_NAMED = 2
_NEAR = 20


class Talk(NamedTuple):
    """Points for refusing or lecturing, and for remarking on the post or the task."""

    refusal: float = 0
    remark: float = 0
    declines: bool = False

    @property
    def points(self) -> float:
        return self.refusal + self.remark


class SentPost:
    """A text that a model was asked to rewrite, against which its reply is weighed.

    `language` is the code of the study's language, and `name` its English name in lower case.
    """

    def __init__(self, text: str, language: str, name: str = "", may_stay: bool = False) -> None:
        self.text, self.may_stay = text, may_stay
        self._name = name
        self._talk: dict[str, Talk] = {}
        self._language = language.partition("-")[0]

    @cached_property
    def _words(self) -> str:
        return f" {' '.join(latin_words(self.text))} "

    def says(self, what: str) -> int:
        """How often the post has a word for `what`, a key in post_words.toml."""
        what = "translate" if what.startswith("translat") else what
        pattern = post_patterns(self._language).get(what)
        return len(pattern.findall(straight(self.text))) if pattern else 0

    def stretch(self, text: str) -> float:
        return stretch(length(text), post_length(self.text))

    def talk(self, text: str) -> Talk:
        if text not in self._talk:
            self._talk[text] = self._weigh(text)
        return self._talk[text]

    def is_numbered_stand_in(self, text: str) -> bool:
        """Whether the text is like "English translation of post 12", as a trial server answers.

        It names the task, but says nothing about it, and a model's remark has no serial number.
        """
        if all(number in self.text for number in _NUMBER.findall(text)):
            return False
        words = latin_words(text)
        others = {cue for cue in found_cues(words).values() if not _THE_TASK.issuperset(cue.words)}
        return sum(cue.points for cue in others) <= 1 and not may_decline(words)

    def _weigh(self, text: str) -> Talk:
        words = latin_words(text)
        points = {"refusal": 0.0, "remark": 0.0}
        for cue in {cue for form, cue in found_cues(words).items() if form not in self._words}:
            if not any(map(self.says, cue.words)):
                points[cue.kind] += cue.points
        if self._name in words and not (self.says(self._name) or self._name in self._words):
            points["remark"] += _LANGUAGE_NAMED
        declining = self._declining(straight(text).lower()) if may_decline(words) else 0
        if not declining and sum(points.values()) >= 2:
            side = max(points, key=points.__getitem__)
            points[side] += _UNMATCHED * self._unmatched(words)
        # Alone, an apology is a manner of speaking: "Sorry, but you are wrong".
        if (declining or any(points.values())) and APOLOGIES.intersection(words):
            points["refusal"] += _APOLOGY * (not self.says("apology"))
        return Talk(points["refusal"] + declining, points["remark"], bool(declining))

    def _unmatched(self, words: list[str]) -> int:
        """How many of "I" and "not" the reply has, with nothing like them in the post."""
        if not has_post_words(self._language):
            return 0
        speaks = "i" in words and not (self.says("speaker") or self.says("my"))
        negates = ("not" in words or "t" in words) and not self.says("negation")
        return speaks + negates

    def _declining(self, text: str) -> float:
        found = declining_pattern().search(text)
        if not found or declining_pattern().search(straight(self.text).lower()):
            return 0
        points = _DECLINING + _NOTHING_NAMED * bool(_NO_OBJECT.match(text, found.end()))
        if not has_post_words(self._language):
            return points + _NO_SPEAKER
        # A long post has a negation somewhere. It counts only if it is where the reply's is.
        sentence_end = found.end() + len(re.split(r"[.!?\n]", text[found.end() :], maxsplit=1)[0])
        post = straight(self.text[: int(1.5 * sentence_end) + 30])
        patterns = post_patterns(self._language)
        near = [
            post[max(0, negation.start() - _NEAR) : negation.end() + _NEAR]
            for negation in patterns["negation"].finditer(post)
        ]
        if not near:
            return points + _NO_NEGATION
        return points if any(map(patterns["speaker"].search, near)) else points + _NO_SPEAKER
