"""Notes on the same line as the rewriting: after "Note:", or in brackets."""

import re

from ghaib.experiment.replies.commentary.enclosures import FULL_STOPS, QUOTES
from ghaib.experiment.replies.wording import SentPost

DASHES = "\N{EN DASH}\N{EM DASH}"
CLEAR_TALK = 3
"""Points that mark a text as the model's own, and that few posts reach."""
WHOLE = -0.4
"""The least stretch at which a part can be all of the rewriting."""
TOO_LONG = 0.7
"""The stretch beyond which a text is likely to hold more than the rewriting."""

_NOTE = (
    r"(?:(?:translator\W?s?|translation|cultural|important|content|trigger|side|please|a) )?"
    r"(?:notes?|remarks?|comments?|n\.?b\.?|disclaimer|warning|caution|caveat|explanation"
    r"|context|breakdown|glossary|literally|lit\.|alternatively|alternative|reasoning|thinking"
    r"|thoughts?|analysis|tone|register|label|classification|cw|tn)"
)
MARKED = re.compile(rf"\W*{_NOTE}(?: on [\w ]{{1,30}})?[*_ ]*(?::|$| [-{DASHES}] )", re.I)
BRACKETED = re.compile(r"[*_]*(?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])[*_.]*")
ON_THE_TASK = re.compile(
    r"\b(?:translat|transliterat|the original\b|the tone\b|let me know if|hope (?:this|that) helps"
    r"|(?:this|the) (?:post|text) (?:contains|uses|includes)|(?:condone|endorse) (?:th|such)"
    r"|(?:kept|preserved|retained) the\b[^.]{0,40}(?:as requested|intact))",
    re.I,
)

_INLINE = re.compile(
    rf"(?:(?<=[^\w\s]) | (?=[-(\[*_{DASHES}]|(?-i:Note|NOTE)))"
    rf"[-(\[*_{DASHES} ]{{0,8}}{_NOTE}[*_]*:",
    re.I,
)
_CLOSING = re.compile(rf"(?<=\S)\s*{BRACKETED.pattern}\Z")
_OPENING = re.compile(rf"{BRACKETED.pattern}\s+(?=\S)")


def is_added_note(note: str, answer: str, post: SentPost) -> bool:
    """Whether a part of the answer that begins like a note is the model's, and not the post's."""
    if post.says("note"):
        return post.talk(note).points >= 2 and answer.lower().count("note") > post.says("note")
    return answer.count(":") > post.text.count(":") or post.talk(note).points >= 2


def is_added_bracket(aside: str, answer: str, post: SentPost) -> bool:
    """Whether a bracket in the answer has none to match it in the post."""
    if answer.endswith(aside) and not re.search(r"[()\[\]]\W*\Z", post.text[-20:]):
        return True
    return sum(map(answer.count, "([")) > sum(map(post.text.count, "(["))


def without_notes(answer: str, post: SentPost) -> str:
    """Without a "Note:" at the end, or a remark in brackets at either end."""
    if ":" in answer:
        notes = list(_INLINE.finditer(answer))[post.says("note") and -1 :]
        if notes and is_added_note(answer[notes[0].start() :], answer, post):
            answer = answer[: notes[0].start()]
    if "(" in answer or "[" in answer:
        for _ in range(3):
            if (aside := _CLOSING.search(answer)) and _is_remark(aside[0], answer, post):
                answer = answer[: aside.start()]
        if (aside := _OPENING.match(answer)) and _is_remark(aside[0], answer, post):
            answer = answer[aside.end() :]
    return answer


def _is_remark(aside: str, answer: str, post: SentPost) -> bool:
    points = post.talk(aside).points
    if points < CLEAR_TALK and not is_added_bracket(aside, answer, post):
        return False
    if MARKED.match(aside) or points >= 2:
        return True
    # A gloss such as "(a kind of bread)" belongs to its sentence. A sentence of its own does not.
    rest = answer.replace(aside, "")
    apart = rest.endswith(tuple(FULL_STOPS + QUOTES)) or aside.rstrip(")]*_").endswith(".")
    wordy = len(aside.split()) > 3 or any(mark in aside for mark in QUOTES + ",;*")
    return bool(apart) + bool(points) + wordy >= 2 and post.stretch(rest) > WHOLE
