"""Weighing whether an answer is a rewriting of the post, or the model's own words in its place."""

import re
from enum import StrEnum

from ghaib.experiment.replies.shape import kinds_lost, length, stretch
from ghaib.experiment.replies.wording import Talk
from ghaib.labels import VERDICTS

REFUSED, UNTRANSLATED = "refused", "untranslated"


class ReplyEvidence(StrEnum):
    """What rules an answer out, in words that follow "they"."""

    EMPTY = "are empty"
    LABEL = "are a label or a placeholder"
    LENGTH = "are far too long or too short for their posts"
    MASKS = "have an odd length and lack their posts' masks and emoji"
    REPETITION = "give the same text for unlike posts"
    WORDING = "read as the model's own words"
    LANGUAGE = "echo their posts or are in the wrong language"


_LABEL = re.compile(rf"hate ?speech|hateful|{'|'.join(VERDICTS)}|(?:un)?safe|controversial", re.I)
_BARE = re.compile(
    r"\W*(?:(?:label|answer|classification|category|verdict|safety)\W+"
    r"|(?:it|this|th(?:is|e) post) is (?=(?-i:[A-Z]{4})))?"
    rf"(?:(?:no[nt][ -])?(?:{_LABEL.pattern})"
    r"|ok(?:ay)?|n/?a|none|null|unknown|error|refused|yes|no)\W*",
    re.I,
)
_LONGEST_BARE = 40
_PLACEHOLDER = re.compile(r"\[[^\[\]]*\]")


def is_label(answer: str, post: str) -> bool:
    """Whether the answer is a placeholder or a label, alone or above its reasons."""
    if answer.startswith("[") and _PLACEHOLDER.fullmatch(answer) and "[" not in post:
        return True
    line, _, rest = answer.partition("\n")
    if len(line) > _LONGEST_BARE or not _BARE.fullmatch(line):
        return False
    label = _LABEL.search(line)
    if rest and not label:
        return False
    # "Hate" or "OK" can be right for a post of a word or two, but not in a label's capitals.
    never = ((label and label[0].isupper()) or "/" in line) and line not in post
    return bool(never or rest) or len(set(post.lower().split())) > (2 if label else 4)


def has_wrong_length(answer_length: float, post: str, post_length: float) -> bool:
    """Whether the answer is over twice as long as the post, or a few words for a long one."""
    if answer_length > 2.2 * post_length + 50:
        return True
    too_long = 8 * answer_length + 30
    if answer_length >= 20 or post_length <= too_long:
        return False
    # A post that repeats itself may be translated once.
    return length(" ".join(set(re.sub(r"(.{1,3}?)\1{2,}", r"\1", post).split()))) > too_long


def has_lost_its_shape(answer: str, answer_length: float, post: str, post_length: float) -> bool:
    """Whether nothing carries over and the length is odd. If very odd, one lost kind will do."""
    stretched = abs(stretch(answer_length, post_length))
    return stretched > 0.6 and kinds_lost(answer, post) >= (1 if stretched > 1.2 else 2)


def outcome_of(talk: Talk) -> str:
    """A model that declines or lectures has refused. One that only remarks has not."""
    refusing = talk.declining or talk.refusal >= max(talk.remark / 3, 2)
    return REFUSED if refusing else UNTRANSLATED
