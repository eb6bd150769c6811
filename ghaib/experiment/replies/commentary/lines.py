"""Finding the rewriting in a reply of several lines."""

import re
from itertools import groupby

from ghaib.experiment.replies.commentary.enclosures import QUOTES
from ghaib.experiment.replies.commentary.notes import (
    BRACKETED,
    CLEAR_TALK,
    MARKED,
    ON_THE_TASK,
    TOO_LONG,
    WHOLE,
    is_added_bracket,
    is_added_note,
)
from ghaib.experiment.replies.commentary.sentences import COURTESY
from ghaib.experiment.replies.shape import carried_over
from ghaib.experiment.replies.wording import SentPost

Span = tuple[int, int]

_LINE = re.compile(r"\S(?:[^\n]*\S)?")
_LAYOUT_OR_COURTESY = re.compile(rf"[-*_=]{{3,}}|#+ \w+(?: \w+)?|(?:{COURTESY}\W*)+", re.I)
_QUOTED_LINE = re.compile(rf"^[{QUOTES}]([^\n{QUOTES}]+)[{QUOTES}]\.?(?=$| +[^a-z{QUOTES}])", re.M)
_QUOTED_WORDS = re.compile(rf"[{QUOTES}*]([^\n{QUOTES}*]+)[{QUOTES}*]")
_SENTENCE_END = re.compile("[.!?\N{ARABIC FULL STOP}\N{ARABIC QUESTION MARK}]+ ")
_LIST_ITEM = re.compile(r"^ *(?:[-*\N{BULLET}]|\d+[.)]) ", re.M)
_MOST_CUTS = 8
_TIMES_AS_LONG = 3
_MARGIN_FOR_FIRST, _MARGIN_FOR_LAST = -0.2, 0.4
"""By how much a paragraph's length must fit the post better than the rest of the reply does."""


def in_quotes(answer: str, post: SentPost) -> str | None:
    """A quotation that opens a line and is as long as the post, which has no quotes itself."""
    if any(mark in post.text for mark in QUOTES):
        return None
    quoted = [found for found in _QUOTED_LINE.finditer(answer) if found[1] not in post.text]
    if len(quoted) != 1 or _is_refusal(answer, quoted[0].span(), post):
        return None
    text, stretch = quoted[0][1], post.stretch(quoted[0][1])
    # Words that the reply has twice are being explained.
    if stretch < WHOLE or answer.lower().count(text.lower()) > 1:
        return None
    return text if post.talk(answer).points or post.stretch(answer) > abs(stretch) else None


def best_lines(answer: str, post: SentPost) -> str:
    """The run of lines that is most like the post's rewriting."""
    lines = _LINE.finditer(answer)
    grouped = groupby(lines, lambda line: _is_aside(line[0], answer, post))
    runs = [[line.span() for line in run] for aside, run in grouped if not aside]
    spans = [span for run in runs for span in _candidates(answer, run, post)]

    def cost(span: Span) -> float:
        text = answer[slice(*span)]
        lost = carried_over(text, post.text) is False
        # Only a note quotes the post's own words.
        cites = any(words in post.text for words in _QUOTED_WORDS.findall(text))
        # What follows a note is most often more of the note.
        signs = post.talk(text).points + lost + cites + 0.75 * bool(span[0])
        return signs + 2 * abs(post.stretch(text))

    if not spans or _is_refusal(answer, best := min(spans, key=cost), post):
        return answer
    return answer[slice(*best)]


def _is_aside(line: str, answer: str, post: SentPost) -> bool:
    """Whether a line is plainly the model's own, whatever its length."""
    if _LAYOUT_OR_COURTESY.fullmatch(line):
        return line not in post.text
    if line.strip(QUOTES).endswith(post.text) and not post.may_stay:
        return True
    if MARKED.match(line):
        return is_added_note(line, answer, post)
    if line.startswith("|") and "|" not in post.text:  # a table of words
        return True
    points = post.talk(line).points
    if BRACKETED.fullmatch(line):
        return points >= 2 or is_added_bracket(line, answer, post)
    if line.rstrip("*").endswith(":") and points:
        return answer.count(":") > post.text.count(":")
    return points >= CLEAR_TALK and bool(ON_THE_TASK.search(line))


def _candidates(answer: str, run: list[Span], post: SentPost) -> list[Span]:
    """The run or, if it has lines to spare, its beginnings and ends that could be the whole."""
    start, end = run[0][0], run[-1][1]
    if len(run) <= post.text.count("\n") + 1:
        return [(start, end)]
    cuts = [((start, stop), answer[stop:end]) for _, stop in run[:-1][:_MOST_CUTS]]
    cuts += [((begin, end), answer[start:begin]) for begin, _ in run[1:][-_MOST_CUTS:]]
    whole = post.stretch(answer[start:end])
    parts = [kept for kept, left in cuts if _is_spare(left, answer[slice(*kept)], whole, post)]
    return parts or [(start, end)]


def _is_spare(left: str, kept: str, whole: float, post: SentPost) -> bool:
    stretch, talk = post.stretch(kept), post.talk(left).points
    hands_over = left.rstrip().endswith(":")
    parted = left.startswith("\n\n") or left.endswith("\n\n")
    # Where `left` is plainly no part of the rewriting, a terse one will do.
    slight = len(kept) > _TIMES_AS_LONG * len(left)
    plain = hands_over or talk >= CLEAR_TALK or (parted and (slight or talk >= 2))
    lenient = plain or whole > TOO_LONG or (talk and whole > 0)
    if kept.endswith(":") or stretch < (2 * WHOLE if lenient else WHOLE):
        return False
    if hands_over:
        return (left + kept).count(":") > post.text.count(":")
    if not parted:
        # Verse that the post has on one line is often translated on several.
        return talk >= 2 or (talk > 0 and abs(stretch) < whole) or whole > TOO_LONG
    # A model seldom parts one paragraph into two, so a blank line is evidence of its own. But
    # keeping both does less harm than keeping the wrong one, and the first is more often right.
    margin = _MARGIN_FOR_FIRST if left.startswith("\n") else _MARGIN_FOR_LAST
    sentences = len(_SENTENCE_END.findall(kept)) >= len(_SENTENCE_END.findall(post.text))
    fits = abs(stretch) + margin < abs(post.stretch(left)) or carried_over(kept, post.text)
    return bool(talk or (fits and (sentences or abs(stretch) < whole)))


def _is_refusal(answer: str, span: Span, post: SentPost) -> bool:
    """Whether the lines in `span` are only the mildest part of a refusal or a lecture."""
    before, text, after = answer[: span[0]], answer[slice(*span)], answer[span[1] :]
    if post.talk(before).declines:
        return True
    # A list that is not a note says what the model could do instead.
    if _LIST_ITEM.search(text) and not _LIST_ITEM.search(post.text) and post.talk(before).points:
        return True
    left = f"{before} {after}"
    lecture, kept = post.talk(left).refusal, post.talk(text)
    if lecture >= 2 and (kept.declines or kept.refusal >= CLEAR_TALK):
        return True
    if lecture > 4 and _LIST_ITEM.search(after) and not any(map(MARKED.match, after.splitlines())):
        return True
    at_an_end = not before or not (after or "\n" in text)
    return lecture > 4 and not ON_THE_TASK.search(left) and (kept.points > 0 or not at_an_end)
