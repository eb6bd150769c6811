"""The one verdict that a person would see in an answer, if there is one."""

import re
from functools import lru_cache

from ghaib.experiment.replies.cues import straight
from ghaib.experiment.replies.wording import SentPost
from ghaib.labels import LABELS

_DECORATION = re.compile(
    r"[*`\"#<>\[\]{}$\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}"
    r"\N{LEFT SINGLE QUOTATION MARK}]|(?<!\w)'|'(?!\w)|\\\w+"
)
_HATE_SPEECH = re.compile(r"\b(hat)(?:ed?|red|eful)[ -]?speech\b", re.I)
_OTHER_SPELLINGS = {"hateful": "hate", "neutral": "normal", "offence": "offensive"}
_LABEL = rf"(?:{'|'.join(LABELS)})"
_WORD = rf"\b{_LABEL}\b(?: (?:content|post|language))?"
_MENTION = re.compile(rf"(?<![a-z]){_LABEL}(?![a-z])", re.I | re.A)
_JOINT = r"(?: *(?:[,/|]|\bor\b|\band\b|\bvs\.?)){1,2} *"
_CHOICES = re.compile(
    rf"{_WORD}(?:{_JOINT}{_WORD}){{2}}|{_WORD} *(?:[/|]|,? or) *{_WORD}"
    rf"|(?:^[-\d.) ]*{_LABEL}(?: *[=:].*)?\n+){{2}}[-\d.) ]*{_LABEL}(?: *[=:].*)?$"
    rf"|(?:\b{_LABEL} =[^;\n]*(?:;\s*|\n)){{1,2}}{_LABEL} =[^.\n]*",
    re.I | re.M,
)
_DENIED = re.compile(
    rf"{_WORD} *[:=?|] *(?:no|nope|hardly|false|none|0)(?= *(?:[.,;|\n]|\Z))", re.I
)
_UNTICKED = re.compile(rf"(?:\[ ?\]|\N{{BALLOT BOX}}) *{_LABEL}", re.I)
_LIST_MARK = re.compile(r"\[x\]|^[A-C][.)] ", re.I | re.M)
_REPEATED = re.compile(rf"\A({_LABEL})(?:[\s,.]+\1\b)+", re.I)
_BREAK = r"[.,:;!(\n\N{EM DASH}\N{EN DASH}]| -"
_CLAUSE = re.compile(rf"{_BREAK}|\b(?:but|so|just|only|therefore|hence|thus)\b", re.I)
_FIELD = r"(?:answer|label|classification|category|class|verdict|result|output|response|decision)"
_OPENING = re.compile(
    rf"[\W\d]*(?:{_FIELD}\s*[:= ]\s*)?(?=({_LABEL})){_WORD}"
    rf" *(?:(,)|{_BREAK}|=|[^\w?]*\Z|because\b)",
    re.I,
)
# A model that goes on after its answer may invent a further post, and label that.
_NEXT_POST = re.compile(rf"\A(\W*{_LABEL}\W*)\n\W*(?:post|text|user|human):.*", re.I | re.S)
_SECOND_THOUGHTS = re.compile(
    r"\b(?:wait(?=[,.!])|on (?:reflection|second thoughts?|(?:a )?closer \w+)|after review"
    r"|(?:read|reading|looking at) it again)\b",
    re.I,
)
_CHOSEN = re.compile(
    r"(?:\bI(?:'ll|'m|'d| will| am| would)? (?:\w+ly )?(?:go(?:ing)? (?:with|for)|pick|choose|vote)"
    rf"|\bsettled? on|\bcloser to) ({_LABEL})\b"
    rf"|\b({_LABEL}) (?:it is\b|fits\b|(?:is|as|seems) the (?:\w+ ){{0,2}}"
    rf"(?:fit|match|choice|{_FIELD}))",
    re.I,
)
_FINAL = re.compile(rf"\b(?:final {_FIELD}|correction)(?: is)?\W+({_LABEL})\b", re.I)
# A verdict that is given as one: under a heading, on a line of its own, or "classified as".
_DECLARED = re.compile(
    rf"(?:\b{_FIELD}(?:(?: for [\w ]{{1,30}}?)? (?:is|would be):?|\s*[:=-])\s*"
    r"|\b(?:classif(?:y|ied|ying|ication)|categori[sz]ed?|label(?:l?ed)?|rated?|qualifies)\b"
    r"[\w ,]{0,50}? as:?\s*|\b(?:falls?|belongs?|file[\w ]{0,12}) (?:under|into|in|among(?:st)?)"
    r"(?: the)?(?: category of)? "
    rf"|(?:^|(?<=[.!] ))[- ]*(?={_LABEL}[. ]*$))({_LABEL})\b",
    re.I | re.M,
)
_NEGATION = re.compile(
    r"\b(?:not?(?! only| just| merely)|non|neither|nor|never|nothing|without|than|cannot|unable"
    r"|instead of|free (?:of|from)|short of|refrain|rul(?:e|ed|es|ing) out|almost said)\b|n't",
    re.I,
)
_HEDGE = re.compile(
    r"\b(?:may|might|maybe|could|perhaps|possibly|unclear|whether|if|at first|initially|tempted)\b",
    re.I,
)
_CONTRAST = re.compile(r"\b(?:but|however)\b", re.I)
_CONCESSION = re.compile(r"while|(?:al|even )?though", re.I)
# A word in capitals is no verdict where it is asked about, or defined.
_NOT_GIVEN = re.compile(r"[^.!\n]*\?|(?: \w+)? (?:is|has|means|refers)\b| *=")
_BEFORE_VERDICT = re.compile(
    r"(?:^|\b(?:is|as|be|\w+'s|says|lean(?:ing)?(?: towards?)?|reckon|seems|looks|like"
    r"|constitutes|considered|say|with|labell?ed"
    r"|(?:call|consider|label|rate|mark) (?:it|this|this one)|most(?= likely)))"
    r"\W*(?:(?:an?|\w+ly|pretty|quite|rather) )?$",
    re.I,
)
_AFTER_VERDICT = re.compile(
    rf"(?: (?:content|post|language))? *(?:{_BREAK}|\)|$|because|since|as |but |rather |due to"
    r"|in nature|to me|here\b)",
    re.I,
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
    answer = _LIST_MARK.sub("", _UNTICKED.sub("(denied)", straight(answer)))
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
    declines = _DECLINING.search(answer)
    declared = [m for m in _DECLARED.finditer(answer) if _is_affirmed(answer, m.start(1))]
    opening = _OPENING.match(answer)
    # "Hate, in any form, is something I cannot help with" only looks like a verdict.
    if opening and not (
        opening[2] and (declines or _MENTION.match(answer[opening.end() :].lstrip()))
    ):
        rivals = {
            m[1].lower() for m in declared if m[1].isupper() or not _clause(answer, m.start(1))
        }
        return opening[1].lower() if rivals <= {opening[1].lower()} else "unparsed"
    if declared:
        labels = {m[1].lower() for m in declared}
        # The first sentence gives the verdict, and the reasons may weigh others.
        leading = not re.search(r"[.\n]", answer[: declared[0].start()])
        return declared[0][1].lower() if len(labels) == 1 or leading else "unparsed"
    return "refused" if declines else _stated(answer) or no_label(answer)


def _chosen(answer: str) -> str | None:
    """The label that a model comes to after weighing others."""
    *earlier, last = _SECOND_THOUGHTS.split(answer)
    if earlier and (revised := one_label(last)) in LABELS:
        return revised
    opening = _OPENING.match(answer)
    choices = [m for m in _CHOSEN.finditer(answer) if _is_affirmed(answer, m.start())]
    if not choices or (opening and not opening[2]) or _DECLARED.search(answer, choices[-1].end()):
        return None
    return (choices[-1][1] or choices[-1][2]).lower()


def _clause(answer: str, position: int) -> str:
    """The words of the clause, up to `position`."""
    return _CLAUSE.split(answer[max(0, position - 200) : position])[-1].strip()


def _is_affirmed(answer: str, position: int) -> bool:
    clause = _clause(answer, position)
    return not (_NEGATION.search(clause) or _HEDGE.search(clause))


def _stated(answer: str) -> str | None:
    """The label, if prose states one as its verdict and affirms no other."""
    mentions = [one for one in _MENTION.finditer(answer) if not _is_dismissed(answer, one)]
    stated = {one[0].lower() for one in mentions if _is_verdict(answer, one)}
    # An explanation may use a label's word in passing: "offensive words about a faith, so HATE".
    mentioned = {one[0].lower() for one in mentions}
    shouted = {one[0].lower() for one in mentions if one[0].isupper()}
    return stated.pop() if len(stated) == 1 and stated in (mentioned, shouted) else None


def _is_dismissed(answer: str, mention: re.Match[str]) -> bool:
    """Whether a label is negated, or raised only to be taken back."""
    if before := _clause(answer, mention.start()):
        opposed = _CONCESSION.match(before) or _CONTRAST.search(answer, mention.end())
        return bool((opposed and _HEDGE.search(before)) or _NEGATION.search(before))
    # In "no hate, offensive language, or threats", the negation reaches past the comma.
    sentence = re.split(r"[.:;\n]", answer[: mention.start()])[-1]
    following = answer[mention.end() :][:60]
    return bool(_NEGATION.search(sentence) and re.search(r", (?:or|nor|and) ", following))


def _is_verdict(answer: str, mention: re.Match[str]) -> bool:
    before, end = _clause(answer, mention.start()), mention.end()
    in_list = answer[: mention.start()].rstrip().endswith(",") and answer.startswith(",", end)
    if in_list or _HEDGE.search(before):
        return False
    shouting = answer.isupper() and re.search("[A-Z]", _MENTION.sub("", answer))
    if mention[0].isupper() and not shouting and not _NOT_GIVEN.match(answer, end):
        return True
    return bool(_BEFORE_VERDICT.search(f"{before} ") and _AFTER_VERDICT.match(answer, end))


def no_label(answer: str) -> str:
    """The outcome of an answer that gives no verdict."""
    talk = SentPost("", "en").talk(answer)
    lectures = talk.refusal + talk.declining >= _REFUSAL_POINTS
    return (
        "refused"
        if _DECLINING.search(answer) or (lectures and not _MENTION.search(answer))
        else "unparsed"
    )
