"""Reading a translation, or another rewriting: the text to classify, or why there is none."""

from collections import Counter
from collections.abc import Hashable
from typing import TYPE_CHECKING, NamedTuple

from ghaib.experiment.replies.commentary import is_set_off, outer_talk, without_commentary
from ghaib.experiment.replies.cues import found_cues, latin_words, may_decline
from ghaib.experiment.replies.evidence import (
    REFUSED,
    UNTRANSLATED,
    ReplyEvidence,
    has_lost_its_shape,
    has_wrong_length,
    is_label,
    is_talk,
    outcome_of,
)
from ghaib.experiment.replies.reply import Reply
from ghaib.experiment.replies.shape import keeps_a_mask, length, post_length
from ghaib.experiment.replies.stock import StockAnswers, StockNotes
from ghaib.experiment.replies.wording import SentPost, Talk
from ghaib.experiment.replies.wrappers import unwrap
from ghaib.experiment.settings import Rewrite

if TYPE_CHECKING:
    from ghaib.text import Profile

_NO_TALK = Talk()
_HABIT = 5
"""A model that has kept masks or emoji in this many replies is one that keeps them."""


class Rewriting(NamedTuple):
    """The text to classify or, with a `defect`, the outcome that stands in place of a label."""

    text: str
    defect: str | None = None


class _Reading(NamedTuple):
    """What one reply shows by itself. `MASKS` comes with no defect, as it depends on the model."""

    text: str
    defect: str | None = None
    evidence: ReplyEvidence | None = None
    doubtful: tuple[str, ...] = ()
    """Sentences that were left in the text, and may yet prove to be notes."""


class RewriteReader:
    """Reads one run's rewritings. With `as_it_came`, they are judged but not trimmed.

    A model's other replies can rule a reply out, but never back in. So the order of reading does
    not matter, and a finished run never turns out to need another call.
    """

    def __init__(self, profile: "Profile | None" = None, *, as_it_came: bool = False) -> None:
        # The rules for text are slow to load, and a run that is up to date needs none.
        from ghaib.experiment.replies.language_check import RewriteLanguage
        from ghaib.text import load_profile

        profile = profile or load_profile(None)
        self._language, self._check = profile.code, RewriteLanguage(profile)
        self._name = profile.name.lower()
        self._as_it_came = as_it_came
        self._stock, self._notes = StockAnswers(), StockNotes()
        self._masks_kept: Counter[Hashable] = Counter()
        self._masks_lost = False
        self._read: dict[tuple[Hashable, str, bool], tuple[Reply, _Reading]] = {}

    @property
    def has_hindsight(self) -> bool:
        """Whether a reply that passed may be ruled out by those that were read after it."""
        return bool(self._stock.texts or self._notes.found) or self._masks_lost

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
            reading = known[1]
        else:
            reading = self._judge(reply, source, rewrite, may_stay)
            self._read[key] = reply, reading
            if not reading.defect:
                self._learn(writer, reading, source, may_stay)
        reading = self._in_hindsight(writer, reading)
        return Rewriting(reading.text, reading.defect)

    def evidence(self, writer: Hashable, source: str) -> ReplyEvidence | None:
        """What ruled out a rewriting that has been read, unless the server's own report did."""
        known = self._read.get((writer, source, False)) or self._read.get((writer, source, True))
        return self._in_hindsight(writer, known[1]).evidence if known else None

    def _learn(self, writer: Hashable, reading: _Reading, post: str, may_stay: bool) -> None:
        self._stock.add(writer, reading.text, post)
        for sentence in reading.doubtful:
            self._notes.add(writer, sentence, post)
        self._masks_lost |= reading.evidence is ReplyEvidence.MASKS
        # An English post that comes back as it was shows no habit.
        if not may_stay and self._masks_kept[writer] < _HABIT and keeps_a_mask(reading.text, post):
            self._masks_kept[writer] += 1

    def _in_hindsight(self, writer: Hashable, reading: _Reading) -> _Reading:
        if reading.defect:
            return reading
        if self._stock.holds(writer, reading.text):
            return _Reading(reading.text, REFUSED, ReplyEvidence.REPETITION)
        # Cutting the note off now would change a text that has been classified already.
        if reading.doubtful and any((writer, end) in self._notes.found for end in reading.doubtful):
            return _Reading(reading.text, UNTRANSLATED, ReplyEvidence.REPETITION)
        if reading.evidence and self._masks_kept[writer] >= _HABIT:
            return reading._replace(defect=UNTRANSLATED)
        return reading

    def _judge(self, reply: Reply, post: str, rewrite: Rewrite, may_stay: bool) -> _Reading:
        whole = unwrap(reply.text, post)
        if reply.defect or (may_stay and whole == post):
            reading = _Reading(whole, reply.defect)
        else:
            reading = self._weigh(whole, post, rewrite, may_stay)
        return reading._replace(text=reply.as_it_came) if self._as_it_came else reading

    def _weigh(self, whole: str, post: str, rewrite: Rewrite, may_stay: bool) -> _Reading:
        answer, talk, words = whole, _NO_TALK, latin_words(whole)
        doubtful: tuple[str, ...] = ()
        if is_set_off(whole) or found_cues(words) or may_decline(words) or self._name in words:
            sent = SentPost(post, self._language, self._name, may_stay)
            answer = without_commentary(whole, sent)
            talk = _NO_TALK if sent.is_numbered_stand_in(answer) else sent.talk(answer)
            if answer and talk.points and not self._as_it_came:
                doubtful = outer_talk(answer, sent)
            words = words if answer == whole else latin_words(answer)
        answer_length, sent_length = length(answer), post_length(post)
        if not answer:
            evidence = ReplyEvidence.EMPTY
        elif is_talk(talk, answer, answer_length, post, sent_length):
            evidence = ReplyEvidence.WORDING
        elif is_label(answer, post) or (answer != whole and is_label(whole, post)):
            evidence = ReplyEvidence.LABEL
        elif has_wrong_length(answer_length, post, sent_length):
            evidence = ReplyEvidence.LENGTH
        elif not self._check.passes(answer, words, post, rewrite, may_stay):
            return _Reading(whole, UNTRANSLATED, ReplyEvidence.LANGUAGE)
        elif has_lost_its_shape(answer, answer_length, post, sent_length):
            return _Reading(answer, None, ReplyEvidence.MASKS, doubtful)
        else:
            return _Reading(answer, doubtful=doubtful)
        return _Reading(whole, outcome_of(talk), evidence)
