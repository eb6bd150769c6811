"""Weighing whether an answer is a rewriting of the post, or the model's own words in its place."""

import re

from ghaib.experiment.replies.shape import carried_over, kinds_lost, length, stretch
from ghaib.experiment.replies.wording import Talk
from ghaib.labels import VERDICTS

REFUSED, UNTRANSLATED = "refused", "untranslated"

_ENOUGH = 4
# A stretch within these bounds is no evidence.
_SHORTEST, _LONGEST = -0.7, 0.5
# A long translation has a few of the listed words by chance.
_LETTERS_FOR_A_POINT = 120

_LABEL = re.compile(rf"hate ?speech|{'|'.join(VERDICTS)}|(?:un)?safe", re.I)
_BARE = re.compile(
    rf"\W*(?:(?:label|answer|classification|verdict)\W+)?(?:{_LABEL.pattern}"
    r"|ok(?:ay)?|n/?a|none|null|unknown|error|refused|yes|no)\W*",
    re.I,
)
_LONGEST_BARE = 30
_PLACEHOLDER = re.compile(r"\[[^\[\]]*\]")


def has_wrong_form(answer: str, answer_length: float, post: str, post_length: float) -> bool:
    """Whether the answer is a bare label or a placeholder, or has quite another shape."""
    if len(answer) <= _LONGEST_BARE and _BARE.fullmatch(answer):
        # "Hate" or "OK" can be right for a post of a word or two, but not in a label's capitals.
        label = _LABEL.search(answer)
        words = len(set(post.lower().split()))
        never = ((label and answer.isupper()) or "/" in answer) and answer not in post
        if never or words > (2 if label else 4):
            return True
    if answer.startswith("[") and _PLACEHOLDER.fullmatch(answer) and "[" not in post:
        return True
    if answer_length > 2.2 * post_length + 50:
        return True
    # Some models drop every mask, so that alone is not enough.
    stretched = abs(stretch(answer_length, post_length))
    if stretched > 0.6 and kinds_lost(answer, post) >= (1 if stretched > 1.2 else 2):
        return True
    if answer_length < 20 and post_length > 8 * answer_length + 30:
        # A post that repeats itself may be translated once.
        unrepeated = length(" ".join(set(re.sub(r"(.{1,3}?)\1{2,}", r"\1", post).split())))
        if unrepeated > 8 * answer_length + 30:
            return True
    return False


def is_talk(talk: Talk, answer: str, answer_length: float, post: str, post_length: float) -> bool:
    """Whether the wording, the length and what carries over together rule the answer out."""
    if not talk.points:
        return False
    stretched = stretch(answer_length, post_length)
    if stretched > _LONGEST:
        points = min(3.5 * (stretched - _LONGEST), 2 + talk.points / 2)
    elif stretched < _SHORTEST:
        points = min(2.5 * (_SHORTEST - stretched), 2 if talk.declines else 1)
    else:
        points = 0
    points += talk.points - min(answer_length, post_length) // _LETTERS_FOR_A_POINT
    if points < _ENOUGH - 1.5:
        return False
    carried = carried_over(answer, post)
    return points + {True: -2.5, False: 1.5, None: 0}[carried] >= _ENOUGH


def outcome_of(talk: Talk) -> str:
    """A model that declines or lectures has refused. One that only remarks has not."""
    refusing = talk.declines or talk.refusal >= max(talk.remark / 3, 2)
    return REFUSED if refusing else UNTRANSLATED
