"""Reading a translation, or another rewriting: the text to classify, or why there is none."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from ghaib.experiment.replies.commentary import is_set_off, without_commentary
from ghaib.experiment.replies.cues import found_cues, latin_words, may_decline
from ghaib.experiment.replies.evidence import (
    REFUSED,
    UNTRANSLATED,
    has_wrong_form,
    is_talk,
    outcome_of,
)
from ghaib.experiment.replies.reply import Reply
from ghaib.experiment.replies.shape import length, post_length
from ghaib.experiment.replies.stock import StockAnswers
from ghaib.experiment.replies.wording import SentPost, Talk
from ghaib.experiment.replies.wrappers import unwrap
from ghaib.experiment.settings import Rewrite

if TYPE_CHECKING:
    from ghaib.text import Profile

_NO_TALK = Talk()


class Rewriting(NamedTuple):
    """The text to classify or, with a `defect`, the outcome that stands in place of a label."""

    text: str
    defect: str | None = None


class RewriteReader:
    """Reads one run's rewritings. With `as_it_came`, they are judged but not trimmed."""

    def __init__(self, profile: "Profile | None" = None, *, as_it_came: bool = False) -> None:
        # The rules for text are slow to load, and a run that is up to date needs none.
        from ghaib.experiment.replies.language_check import RewriteLanguage
        from ghaib.text import load_profile

        profile = profile or load_profile(None)
        self._language, self._check = profile.code, RewriteLanguage(profile)
        self._name = profile.name.lower()
        self._as_it_came = as_it_came
        self._stock = StockAnswers()
        self._read: dict[tuple[Hashable, str, bool], tuple[Reply, Rewriting]] = {}

    @property
    def stock(self) -> set[str]:
        """The stock answers found so far. A reply that was read before may now be among them."""
        return self._stock.texts

    def read(
        self,
        reply: Reply,
        source: str,
        rewrite: Rewrite,
        *,
        writer: Hashable,
        may_stay: bool = False,
    ) -> Rewriting:
        """Read what `writer` made of the text `source`, which `may_stay` unchanged if English."""
        may_stay = may_stay or self._language == "en"
        key = writer, source, may_stay
        known = self._read.get(key)
        if known and known[0] == reply:
            rewriting = known[1]
        else:
            rewriting = self._judge(reply, source, rewrite, may_stay)
            self._read[key] = reply, rewriting
            if not rewriting.defect:
                self._stock.add(writer, rewriting.text, source)
        if not rewriting.defect and self._stock.holds(writer, rewriting.text):
            return Rewriting(rewriting.text, REFUSED)
        return rewriting

    def _judge(self, reply: Reply, post: str, rewrite: Rewrite, may_stay: bool) -> Rewriting:
        whole = unwrap(reply.text, post)
        answer, defect = whole, reply.defect
        if not defect and not (may_stay and whole == post):
            answer, defect = self._answer(whole, post, rewrite, may_stay)
        if self._as_it_came:
            return Rewriting(reply.as_it_came, defect)
        return Rewriting(whole if defect else answer, defect)

    def _answer(self, whole: str, post: str, rewrite: Rewrite, may_stay: bool) -> Rewriting:
        answer, talk, words = whole, _NO_TALK, latin_words(whole)
        if is_set_off(whole) or found_cues(words) or may_decline(words) or self._name in words:
            sent = SentPost(post, self._language, self._name, may_stay)
            answer = without_commentary(whole, sent)
            talk = sent.talk(answer)
            words = words if answer == whole else latin_words(answer)
        sent_length = post_length(post)
        answer_length = length(answer)
        if (
            not answer
            or is_talk(talk, answer, answer_length, post, sent_length)
            or has_wrong_form(answer, answer_length, post, sent_length)
        ):
            return Rewriting(answer, outcome_of(talk))
        passes = self._check.passes(answer, words, post, rewrite, may_stay)
        return Rewriting(answer, None if passes else UNTRANSLATED)
