"""The model's own sentences, where they run on before or after the rewriting."""

import re

from ghaib.experiment.replies.commentary.enclosures import QUOTES
from ghaib.experiment.replies.commentary.notes import (
    CLEAR_TALK,
    DASHES,
    ON_THE_TASK,
    TOO_LONG,
    WHOLE,
)
from ghaib.experiment.replies.shape import EMOJI
from ghaib.experiment.replies.wording import SentPost

COURTESY = r"(?:sure|certainly|of course|absolutely|understood|alright|okay|no problem)(?: thing)?"

_EXCLAIMED = re.compile(rf"{COURTESY}! +", re.I)
# A sentence ends at its stop, at signs between spaces, or where another plainly begins.
_BREAK = re.compile(
    rf" (?:[-{DASHES}/|<>=]+ +|(?<=\w[.!] ) *"
    rf"|(?:(?<=[.!?>{QUOTES}] )|(?<={EMOJI} )) *(?=[A-Z<{QUOTES}])"
    r"|(?<=[\w)] ) *(?=(?:Th(?:e|is|at|ese)|It?|Please|Let)\b))"
)
_ASKS = re.compile(r"\?|\b(?:context|provide|unclear|cannot|unable)\b")
_MOST_BREAKS = 20
_FEWEST_WORDS = 4


def without_sentences(answer: str, post: SentPost) -> str:
    """The part that is free of the model's words and about as long as the post, if there is one."""
    courtesy = "!" not in post.text and _EXCLAIMED.match(answer)
    if courtesy and post.stretch(answer[courtesy.end() :]) > 2 * WHOLE:
        answer = answer[courtesy.end() :]
    points = post.talk(answer).points
    if not points or (points < 2 and not ON_THE_TASK.search(answer)):
        return answer
    if ON_THE_TASK.search(post.text):
        return answer
    breaks = list(_BREAK.finditer(answer))[:_MOST_BREAKS]
    halves = [(answer[: gap.start()], answer[gap.end() :]) for gap in breaks]
    cuts = [(kept, left, _BREAK.split(left)[0]) for kept, left in halves]
    cuts += [(kept, left, _BREAK.split(left)[-1]) for left, kept in reversed(halves)]
    found = (kept for kept, left, beside in cuts if _is_note(left, beside, kept, answer, post))
    return next(found, answer)


def _is_note(left: str, beside: str, kept: str, answer: str, post: SentPost) -> bool:
    """Whether `left`, whose sentence next to `kept` is `beside`, can be cut off."""
    stretch, talk = post.stretch(kept), post.talk(left)
    # A model that declines, or asks for more, has not translated.
    if not talk.points or talk.declines or _ASKS.search(left) or stretch >= TOO_LONG:
        return False
    if ON_THE_TASK.search(beside):
        return stretch > WHOLE and post.talk(kept).points < 2
    # In ordinary words, it is one sentence that makes the reply too long, and holds all its talk.
    surplus = post.stretch(answer) > (0 if talk.points >= CLEAR_TALK else abs(stretch))
    alone = left == beside and talk.points >= 2 and not post.talk(kept).points
    return alone and surplus and stretch > WHOLE


def outer_talk(answer: str, post: SentPost) -> tuple[str, ...]:
    """The first and last of several sentences, if they could be the model's own."""
    first, *others = (part for line in answer.splitlines() for part in _BREAK.split(line))
    ends = {first, others[-1]} if others else set()
    return tuple(end for end in ends if len(end.split()) >= _FEWEST_WORDS and post.talk(end).points)
