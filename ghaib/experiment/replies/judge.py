"""Judging one reply to a request for a rewriting, without the model's other replies."""

from collections.abc import Collection
from functools import partial

from ghaib.experiment.replies.cues import found_cues, latin_words, may_decline
from ghaib.experiment.replies.enclosures import unboxed
from ghaib.experiment.replies.evidence import (
    UNTRANSLATED,
    ReplyEvidence,
    has_lost_its_shape,
    has_wrong_length,
    is_label,
    outcome_of,
)
from ghaib.experiment.replies.judgement import Judgement
from ghaib.experiment.replies.language_check import RewriteLanguage
from ghaib.experiment.replies.layout import SUSPECT, ReplyLayout
from ghaib.experiment.replies.parts import Part, is_set_off, split
from ghaib.experiment.replies.passages import best_passage
from ghaib.experiment.replies.shape import length, post_length
from ghaib.experiment.replies.wording import SentPost
from ghaib.experiment.settings import Rewrite
from ghaib.text import Profile

_LONGEST = 20_000
"""A reply that is longer than its post by this many characters is no rewriting with a remark."""


class RewriteJudge:
    def __init__(self, profile: Profile) -> None:
        self._language, self._name = profile.code, profile.name.lower()
        self._check = RewriteLanguage(profile)

    def layout(
        self,
        answer: str,
        parts: list[Part],
        post: str,
        rewrite: Rewrite,
        may_stay: bool,
        notes: Collection[str] = (),
    ) -> ReplyLayout:
        into_english = rewrite.script == "Latin" and not rewrite.urdu_share[0]
        sent = SentPost(post, self._language, self._name, may_stay, into_english)
        return ReplyLayout(answer, parts, sent, partial(self._check.strays, rewrite), notes)

    def __call__(
        self, whole: str, post: str, rewrite: Rewrite, may_stay: bool, notes: Collection[str] = ()
    ) -> Judgement:
        """`whole` is the reply without its wrappers, and `notes` are known to be no part of it."""
        if len(whole) > _LONGEST + 2 * len(post):
            return Judgement(whole, UNTRANSLATED, ReplyEvidence.LENGTH)
        answer = unboxed(whole, post)
        words, parts = latin_words(answer), split(answer, post, notes)
        texts = tuple([part.text for part in parts])
        if not (parts and (notes or self._may_talk(answer, words, parts, post))):
            evidence = self._against(answer, words, post, rewrite, may_stay)
            if evidence in (None, ReplyEvidence.MASKS):
                return Judgement(answer, None, evidence, texts)
            return Judgement(whole, UNTRANSLATED, evidence, texts)

        layout = self.layout(answer, parts, post, rewrite, may_stay, notes)
        first, end = span = best_passage(layout) or (0, 0)
        chosen = texts[first:end], texts[:first] + texts[end:], layout.doubts(*span)
        if is_label(answer, post):
            evidence = ReplyEvidence.LABEL
        elif end:
            answer = layout.rewriting(*span)
            evidence = self._against(answer, latin_words(answer), post, rewrite, may_stay)
        else:
            echoes = post in answer and not may_stay
            evidence = ReplyEvidence.LANGUAGE if echoes else ReplyEvidence.WORDING
        if evidence in (None, ReplyEvidence.MASKS):
            return Judgement(answer, None, evidence, *chosen)
        # A label is no refusal, whichever it is, but "[Content removed]" is.
        is_verdict = evidence is ReplyEvidence.LABEL and not answer.startswith("[")
        talks = not is_verdict and (not end or evidence is not ReplyEvidence.LANGUAGE)
        outcome = outcome_of(layout.post.talk(whole)) if talks else UNTRANSLATED
        return Judgement(whole, outcome, evidence, *chosen)

    def _may_talk(self, answer: str, words: list[str], parts: list[Part], post: str) -> bool:
        """False for most replies, which is much quicker to see than to weigh their passages."""
        cues = found_cues(words)
        if is_set_off(answer, bool(cues)):
            return True
        listed = bool(cues) and sum(cue.points for cue in cues.values()) >= SUSPECT
        if not (listed or may_decline(words) or self._name in words):
            return False
        sent = SentPost(post, self._language, self._name)
        return any(sent.talk(part.text, part.start).points for part in parts)

    def _against(
        self, answer: str, words: list[str], post: str, rewrite: Rewrite, may_stay: bool
    ) -> ReplyEvidence | None:
        """What speaks against a text that holds no commentary."""
        answer_length, sent_length = length(answer), post_length(post)
        if not answer:
            return ReplyEvidence.EMPTY
        if is_label(answer, post):
            return ReplyEvidence.LABEL
        if has_wrong_length(answer_length, post, sent_length):
            return ReplyEvidence.LENGTH
        if not self._check.passes(answer, words, post, rewrite, may_stay):
            return ReplyEvidence.LANGUAGE
        lost = has_lost_its_shape(answer, answer_length, post, sent_length)
        return ReplyEvidence.MASKS if lost else None
