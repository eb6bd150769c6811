"""The words that hand over to the result: "Here is the translation:", a label or a heading."""

import re

from ghaib.experiment.replies.commentary.enclosures import QUOTES
from ghaib.experiment.replies.commentary.notes import CLEAR_TALK, DASHES, MARKED, WHOLE
from ghaib.experiment.replies.wording import SentPost

_RESULT = (
    r"translat(?!or)\w+|transliterat\w+|rewrit\w+|render\w+|english|roman \w+|\w+ script|version"
    r"|here (?:you go|it is|goes)|(?:it|post|text) (?:says|means|reads)|the answer is"
    r"|(?:^|(?<=^\*\*)|(?<=# )|final )(?:answer|output|result|response|meaning|verbatim)"
)
_HANDOVER = re.compile(
    r"(?:\b(?:translat\w+ (?:in)?to(?: english as)?|translated as"
    r"|english,? (?:it |this )?(?:is|means)|(?:roughly|literally) means"
    rf"|translation[^:.!?\n]{{0,40}} (?:is|would be)) (?=[{QUOTES}*])"
    rf"|\b(?:{_RESULT})\b[^:.!?\n]{{0,80}}:(?:\*+(?=\s))?"
    rf"|^[#* ]*(?:(?:english |final )?translation|\w+ to english)[* ]*(?:$|[-{DASHES}] )"
    r"|\bhere(?:\Ws| is) (?:the|your|an?|my) [\w ]{0,30}translation"
    r"[^:.!?\n]{0,60}[.!](?=\s+\S))\s*",
    re.I | re.M,
)
_SIGN = re.compile(
    "transl|english|rewrit|render|roman|script|version|here|says|means|reads"
    "|answer|output|result|response|meaning|verbatim"
)
# In "[Translated] Time: noon", the colon is the post's.
_PAST_A_BRACKET = re.compile(r"[^(\[]*[)\]] +\w")
_LAST_CLAUSE = re.compile(r"[.!?\n]|\b(?:but|however)\b", re.I)
_SUBSTITUTE = re.compile(r"neutral|polite|respectful|sanit|soft|clean|censor|summar|paraphr", re.I)
_VARIANT = re.compile(r"note|remark|comment|literal|alternat|another|\bor\b|\bmore\b", re.I)
_LONGEST_LABEL = 25
_MOST_HANDOVERS = 20


def after_preamble(answer: str, post: SentPost) -> str:
    """What follows the handover. Of several, as from a model that drafts aloud, the last counts."""
    if not _SIGN.search(answer.lower()):
        return answer
    start = 0
    for handover in list(_HANDOVER.finditer(answer))[:_MOST_HANDOVERS]:
        lead = answer[start : handover.end()].rstrip()
        clause = _LAST_CLAUSE.split(lead.rstrip(".!"))[-1]
        bracketed = lead.count("(") > lead.count(")") or _PAST_A_BRACKET.match(handover[0])
        if bracketed or _is_the_posts(answer, handover, clause, post):
            continue
        earlier = lead[: lead.rfind(clause)].strip()
        if "final" not in clause.lower() and _is_result(earlier, clause, answer, handover, post):
            break
        # After a refusal, what a model offers is not the translation, unless it says so.
        if post.talk(lead).declines and (
            post.talk(clause).declines or _SUBSTITUTE.search(clause) or "transl" not in clause
        ):
            break
        start = handover.end()
    return answer[start:]


def _is_the_posts(answer: str, handover: re.Match[str], clause: str, post: SentPost) -> bool:
    """Whether these words are part of the rewriting, as in "Translation: ..." before a verse."""
    said = handover[0].strip().lower()
    if said in post.text.lower():
        return True
    label = len(clause) < _LONGEST_LABEL
    for word in ("translat", "english", "meaning"):
        if word in said and post.says(word) >= answer.lower().count(word):
            return True
    if post.talk(clause).points >= CLEAR_TALK - 1 or (
        "\n" in handover[0] and "\n" not in post.text
    ):
        return False
    if answer.count(":") <= post.text.count(":"):
        return True
    return not label and abs(post.stretch(answer)) < abs(post.stretch(answer[handover.end() :]))


def _is_result(
    earlier: str, clause: str, answer: str, handover: re.Match[str], post: SentPost
) -> bool:
    """Whether the text before a handover is the result already, and the handover part of a note."""
    first, _, others = earlier.partition("\n")
    if not first or post.text in first or MARKED.match(first) or post.talk(first).points >= 2:
        return False
    in_note = any(map(MARKED.match, [*others.splitlines(), clause])) or _VARIANT.search(clause)
    following = answer[handover.end() :].partition("\n")[0]
    if post.stretch(first) < (2 * WHOLE if in_note else WHOLE):
        return False
    talks = post.talk(following).points >= 2
    return bool(in_note) or talks or post.stretch(answer[handover.end() :]) < 2 * WHOLE
