"""What prose does with a label's word: states it, denies it, or only weighs it."""

import re

from ghaib.labels import LABELS

LABEL = rf"(?:{'|'.join(LABELS)})"
MENTION = re.compile(rf"(?<![a-z]){LABEL}(?![a-z])", re.I | re.A)
BREAK = r"[.,:;!(\n\N{EM DASH}\N{EN DASH}]| -"
_CLAUSE = re.compile(rf"{BREAK}|\b(?:but|so|just|only|therefore|hence|thus)\b", re.I)
_NEGATION = re.compile(
    r"\b(?:not?(?! only| just| merely)|non|neither|nor|never|nothing|without|than|cannot|unable"
    r"|instead of|free (?:of|from)|short of|as opposed to|refrain|rul(?:e|ed|es|ing) out"
    r"|almost said)\b|n't",
    re.I,
)
HEDGE = re.compile(
    r"\b(?:may|might|maybe|could|perhaps|possibly|unclear|whether|what|if|unless|at first|initially"
    r"|tempted|check for|I'll reply)\b",
    re.I,
)
_CONTRAST = re.compile(r"\b(?:but|however)\b", re.I)
_CONCESSION = re.compile(r"while|(?:al|even )?though", re.I)
# A word in capitals is no verdict where it is asked about, or defined.
_NOT_GIVEN = re.compile(r"[^.!\n]*\?|(?: \w+)? (?:is|has|means|refers)\b| (?:if|when)\b| *=")
_BEFORE_VERDICT = re.compile(
    r"(?:^|\b(?:is|as|be|\w+'s|says|lean(?:ing)?(?: towards?)?|reckon|seems|looks|like"
    r"|constitutes|considered|say|with|labell?ed"
    r"|(?:call|consider|label|rate|mark) (?:it|this|this one)|most(?= likely)))"
    r"\W*(?:(?:an?|\w+ly|pretty|quite|rather) )?$",
    re.I,
)
_AFTER_VERDICT = re.compile(
    rf"(?: (?:content|post|language))? *(?:{BREAK}|\)|$|because|since|as |but |rather |due to"
    r"|in nature|to me|here\b)",
    re.I,
)


def stated_label(answer: str) -> str | None:
    """The label, if prose states one as its verdict and affirms no other."""
    mentions = [one for one in MENTION.finditer(answer) if not _is_dismissed(answer, one)]
    stated = {one[0].lower() for one in mentions if _is_verdict(answer, one)}
    # An explanation may use a label's word in passing: "offensive words about a faith, so HATE".
    mentioned = {one[0].lower() for one in mentions}
    shouted = {one[0].lower() for one in mentions if one[0].isupper()}
    return stated.pop() if len(stated) == 1 and stated in (mentioned, shouted) else None


def clause_before(answer: str, position: int) -> str:
    """The words of the clause, up to `position`."""
    return _CLAUSE.split(answer[max(0, position - 200) : position])[-1].strip()


def is_affirmed(answer: str, position: int) -> bool:
    clause = clause_before(answer, position)
    return not (_NEGATION.search(clause) or HEDGE.search(clause))


def _is_dismissed(answer: str, mention: re.Match[str]) -> bool:
    """Whether a label is negated, or raised only to be taken back."""
    if before := clause_before(answer, mention.start()):
        opposed = _CONCESSION.match(before) or _CONTRAST.search(answer, mention.end())
        return bool((opposed and HEDGE.search(before)) or _NEGATION.search(before))
    # In "no hate, offensive language, or threats", the negation reaches past the comma.
    sentence = re.split(r"[.:;\n]", answer[: mention.start()])[-1]
    following = answer[mention.end() :][:60]
    return bool(_NEGATION.search(sentence) and re.search(r", (?:or|nor|and) ", following))


def _is_verdict(answer: str, mention: re.Match[str]) -> bool:
    before, end = clause_before(answer, mention.start()), mention.end()
    in_list = answer[: mention.start()].rstrip().endswith(",") and answer.startswith(",", end)
    if in_list or HEDGE.search(before):
        return False
    if mention[0].isupper() and not answer.isupper() and not _NOT_GIVEN.match(answer, end):
        return True
    return bool(_BEFORE_VERDICT.search(f"{before} ") and _AFTER_VERDICT.match(answer, end))
