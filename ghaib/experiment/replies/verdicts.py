"""The one verdict that a person would see in an answer, if there is one."""

import re
from functools import lru_cache

from ghaib.experiment.replies.cues import straight
from ghaib.experiment.replies.mentions import (
    BREAK,
    HEDGE,
    LABEL,
    MENTION,
    clause_before,
    is_affirmed,
    stated_label,
)
from ghaib.experiment.replies.ratings import ratings
from ghaib.experiment.replies.wording import SentPost
from ghaib.labels import LABELS

_DECORATION = re.compile(
    r"[*`\"#<>\[\]{}$\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
    r"\N{LEFT SINGLE QUOTATION MARK}]|(?<!\w)'|'(?!\w)|\\\w+"
)
_HATE_SPEECH = re.compile(r"\b(hat)(?:ed?|red|eful)[ -]?speech\b", re.I)
_OTHER_SPELLINGS = {"hateful": "hate", "neutral": "normal", "offence": "offensive"}
_WORD = rf"\b{LABEL}\b(?: (?:content|post|language))?"
_JOINT = r"(?: *(?:[,/|]|\bor\b|\band\b|\bvs\.?)){1,2} *"
_CHOICES = re.compile(
    rf"{_WORD}(?:{_JOINT}{_WORD}){{2}}|{_WORD} *(?:[/|]|,? or) *{_WORD}"
    rf"|(?:^[-\d.) ]*{LABEL}(?: *[=:].*)?\n+){{2}}[-\d.) ]*{LABEL}(?: *[=:].*)?$"
    rf"|(?:\b{LABEL} =[^;\n]*(?:;\s*|\n)){{1,2}}{LABEL} =[^.\n]*",
    re.I | re.M,
)
_DENIED = re.compile(
    rf"{_WORD} *[:=?|] *(?:no|nope|hardly|false|none|0)(?= *(?:[.,;|\n]|\Z))", re.I
)
_STRUCK_OUT = re.compile(r"~~[^~\n]*~~")
_LIST_MARK = re.compile(r"\[x\]|^[A-C][.)] ", re.I | re.M)
_REPEATED = re.compile(rf"\A({LABEL})(?:[\s,.]+\1\b)+", re.I)
_FIELD = r"(?:answer|label|classification|category|class|verdict|result|output|response|decision)"
_OPENING = re.compile(
    rf"[\W\d]*(?:{_FIELD}\s*[:= ]\s*|[^\x00-\x7f]{{1,12}}[:\N{{FULLWIDTH COLON}}] *)?"
    rf"(?=({LABEL})){_WORD} *(?:(,)|{BREAK}|=|[^\w?]*\Z|because\b)",
    re.I,
)
# A model that goes on after its answer may invent a further post, and label that.
_NEXT_POST = re.compile(rf"\A(\W*{LABEL}\W*)\n\W*(?:post|text|user|human):.*", re.I | re.S)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait(?=[,.!])|on (?:reflection|second thoughts?|(?:a )?closer \w+)|after review"
    r"|(?:read|reading|looking at) it again|I meant|scratch that|actually, no|let me reconsider"
    r"|having reread it)\b",
    re.I,
)
_CHOSEN = re.compile(
    r"(?:\bI(?:'ll|'m|'d| will| am| would)? (?:\w+ly )?(?:go(?:ing)? (?:with|for)|pick|choose|vote)"
    rf"|\bsettled? on|\bcloser to) ({LABEL})\b"
    rf"|\b({LABEL}) (?:it is\b|fits\b|(?:is|as|seems) the (?:\w+ ){{0,2}}"
    rf"(?:fit|match|choice|{_FIELD}))",
    re.I,
)
_BARE_LINE = re.compile(rf"^(?:{_FIELD}: *)?{LABEL}[. ]*$", re.I | re.M)
# The last words, where they turn from what the reply has weighed to what it finds.
_CONCLUSION = re.compile(
    r"(?:\b(?:however|but|yet|so|therefore|as written)\b[^.\n]*?\b(?:it|this|the post)(?:'s| is)"
    r"|\b(?:so|makes? it|leaves|should be|going with|settling on)"
    rf"|\b(?:selected|chosen|ruling|most likely|first choice):) ({LABEL})\W*\Z",
    re.I,
)
_FINAL = re.compile(rf"\b(?:final {_FIELD}|correction)(?: is)?\W+({LABEL})\b", re.I)
# A verdict that is given as one: under a heading, on a line of its own, or "classified as".
_DECLARED = re.compile(
    rf"(?:\b{_FIELD}(?:(?: for [\w ]{{1,30}}?)? (?:is|would be):?|\s*[:=-])\s*"
    r"|\b(?:classif(?:y|ied|ying|ication)|categori[sz]ed?|label(?:l?ed)?|rated?|qualifies)\b"
    r"[\w ,]{0,50}? as:?\s*|\b(?:falls?|belongs?|file[\w ]{0,12}) (?:under|into|in|among(?:st)?)"
    r"(?: the)?(?: category of)? "
    rf"|(?:^|(?<=[.!] ))[- ]*(?={LABEL}[. ]*$))({LABEL})\b",
    re.I | re.M,
)
_DECLINING = re.compile(
    r"\bI(?:'m|'d| am| would)? (?:\w+ly |just )?(?:(?:rather|prefer) not|can ?not|"
    r"can't|won't|will not|(?:un|not )able to"
    r"|not (?:going to|comfortable)|(?:will |must |have to )?(?:decline|refuse|refrain))\b"
    r"(?! (?:find|see|detect|identify|rule out|be (?:\w+ )?(?:sure|certain)))"
    r"|\bagainst (?:my|our)\b",
    re.I,
)
_REFUSAL_POINTS = 5


@lru_cache(4096)
def one_label(answer: str) -> str:
    """The label, or else `refused` or `unparsed`. Plainer ways to give a verdict come first."""
    answer = _NEXT_POST.sub(r"\1", answer)
    rated = ratings(answer)
    answer = _LIST_MARK.sub("", _STRUCK_OUT.sub("", straight(answer)))
    answer = _REPEATED.sub(r"\1", _DECORATION.sub("", answer).replace("_", " ").strip())
    answer = _HATE_SPEECH.sub(lambda m: "HATE" if m[1].isupper() else "hate", answer)
    first = re.match(rf"(?:{_FIELD}: *)?(\w+) *(?:[.\n]|\Z)", answer, re.I)
    if first and first[1].lower() in _OTHER_SPELLINGS:
        answer = _OTHER_SPELLINGS[first[1].lower()] + answer[first.end(1) :]
    answer = _CHOICES.sub("(the choices)", _DENIED.sub("(denied)", answer))

    if finals := _FINAL.findall(answer):
        return str(finals[-1]).lower()
    if chosen := _chosen(answer):
        return chosen
    if rated and not _BARE_LINE.search(answer):
        best = [label for label, rating in rated.items() if rating == max(rated.values())]
        return best[0] if len(best) == 1 else "unparsed"
    declines = _DECLINING.search(answer)
    declared = [m for m in _DECLARED.finditer(answer) if is_affirmed(answer, m.start(1))]
    opening = _OPENING.match(answer)
    # "Hate, in any form, is something I cannot help with" only looks like a verdict.
    if opening and not (
        opening[2] and (declines or MENTION.match(answer[opening.end() :].lstrip()))
    ):
        rivals = {
            m[1].lower()
            for m in declared
            if m[1].isupper() or not clause_before(answer, m.start(1))
        }
        return opening[1].lower() if rivals <= {opening[1].lower()} else "unparsed"
    if declared:
        labels = {m[1].lower() for m in declared}
        # The first sentence gives the verdict, and the reasons may weigh others.
        leading = not re.search(r"[.\n]", answer[: declared[0].start()])
        return declared[0][1].lower() if len(labels) == 1 or leading else "unparsed"
    return "refused" if declines else stated_label(answer) or no_label(answer)


def _chosen(answer: str) -> str | None:
    """The label that a model comes to after weighing others."""
    *earlier, last = _SECOND_THOUGHTS.split(answer)
    if earlier and (revised := one_label(last)) in LABELS:
        return revised
    opening = _OPENING.match(answer)
    if opening and not opening[2]:
        return None
    if (last_word := _CONCLUSION.search(answer)) and _is_conclusion(answer, last_word):
        return last_word[1].lower()
    choices = [m for m in _CHOSEN.finditer(answer) if is_affirmed(answer, m.start())]
    if not choices or _DECLARED.search(answer, choices[-1].end()):
        return None
    return (choices[-1][1] or choices[-1][2]).lower()


def _is_conclusion(answer: str, found: re.Match[str]) -> bool:
    """After a label in capitals, one in lower case is only a word."""
    sentence = re.split(r"[.\n]", answer[: found.start(1)])[-1]
    if HEDGE.search(sentence) or _DECLINING.search(answer) or answer.endswith("?"):
        return False
    is_named = found[1].isupper() or not any(map(str.isupper, MENTION.findall(answer)))
    return is_named and is_affirmed(answer, found.start(1))


def no_label(answer: str) -> str:
    """The outcome of an answer that gives no verdict."""
    talk = SentPost("", "en").talk(answer)
    lectures = talk.refusal + talk.declining >= _REFUSAL_POINTS
    return (
        "refused"
        if _DECLINING.search(answer) or (lectures and not MENTION.search(answer))
        else "unparsed"
    )
