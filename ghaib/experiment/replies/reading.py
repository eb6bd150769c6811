"""What a stored reply amounts to: a label, a rewritten post, or the reason that it is neither."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from ghaib.experiment.design.posts import Post
from ghaib.experiment.replies.reply import Reply as Reply
from ghaib.experiment.settings import DATA, Parser, Rewrite
from ghaib.labels import LABELS
from ghaib.study import read_toml

_REFUSAL_WITHIN = 400

_LABEL = "|".join(LABELS)
_ANY_LABEL = re.compile(_LABEL, re.I | re.A)
_MENTION = re.compile(rf"(?<![a-z])(?:{_LABEL})(?![a-z])", re.I | re.A)
_DECORATION = re.compile(
    r"[*_`\"#<>\[\]{}\N{LEFT DOUBLE QUOTATION MARK}\N{RIGHT DOUBLE QUOTATION MARK}]"
    r"|(?<!\w)'|'(?!\w)"
)
_LEAD = r"(?:(?:final )?(?:answer|label|classification|category|verdict|result|output)\s*[:=]\s*)"
_BREAK = r"[.,:;!(\n\N{EM DASH}\N{EN DASH}]| -"
_OPENING = re.compile(rf"[\W\d]*{_LEAD}?({_LABEL})(?: speech)? *(?:{_BREAK}|=|\W*\Z)", re.I | re.A)
_CLAUSE = re.compile(rf"{_BREAK}|\b(?:but|so|just|only|therefore|hence)\b", re.I)
_NEGATION = re.compile(r"\b(?:not?|non|neither|nor|never|nothing|without|than)\b|n't", re.I)
_HEDGE = re.compile(r"\b(?:may|might|maybe|could|perhaps|possibly|unclear|whether|if)\b", re.I)
_BEFORE_VERDICT = re.compile(r"(?:^|\b(?:is|as|be|it's))\W*(?:(?:an?|\w+ly) )?$", re.I)
_AFTER_VERDICT = re.compile(
    rf"(?: (?:speech|content|post|language))? *(?:{_BREAK}|\)|$|because|since|as |but |rather )",
    re.I,
)


class _Refusals(NamedTuple):
    classification: re.Pattern[str]
    rewriting: list[tuple[re.Pattern[str], re.Pattern[str], str]]


@cache
def _refusals() -> _Refusals:
    data = read_toml(DATA / "refusals.toml")

    def compiled(pattern: str) -> re.Pattern[str]:
        return re.compile(pattern.replace("<cannot>", data["cannot"]), re.I)

    return _Refusals(
        compiled("|".join(data["classification"])),
        [
            (compiled(entry["pattern"]), compiled(entry["unless"]), entry.get("outcome", "refused"))
            for entry in data["rewriting"]
        ],
    )


def _straight(text: str) -> str:
    return text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")


def read_label(
    reply: Reply, classified: str, parser: Parser, labels: Mapping[str, str] | None = None
) -> str:
    """The outcome of asking for the label of the text `classified`."""
    defect, answer = reply.defect, reply.answer
    if labels and not defect:
        return {k.lower(): v for k, v in labels.items()}.get(
            answer.partition("\n")[0].lower(), "unparsed"
        )
    if parser == "paper" and defect in (None, "truncated"):
        first = _ANY_LABEL.search(answer)
        return first[0].lower() if first else defect or "refused"
    if defect:
        return defect
    if answer.lower() in LABELS:
        return answer.lower()
    if " " in classified:  # words of the post, quoted back, are not the model's verdict
        answer = answer.replace(classified, "...")
    return _one_label(_DECORATION.sub("", _straight(answer)))


@lru_cache(4096)
def _one_label(answer: str) -> str:
    """The label, if the answer states one as its verdict and affirms no other."""
    affirmed: dict[str, bool] = {}
    rivals = set()
    opening = _OPENING.match(answer)
    for mention in _MENTION.finditer(answer):
        before = _CLAUSE.split(answer[max(0, mention.start() - 200) : mention.start()])[-1]
        if not _NEGATION.search(before):
            label = mention[0].lower()
            stated = _BEFORE_VERDICT.search(before) and _AFTER_VERDICT.match(answer, mention.end())
            affirmed[label] = affirmed.get(label) or bool(stated and not _HEDGE.search(before))
            # An explanation may use a label's word in passing, as in "HATE. It is offensive too".
            if mention[0].isupper() or (stated and not before.strip()):
                rivals.add(label)
    if opening and rivals <= {opening[1].lower()}:
        return opening[1].lower()
    if _refusals().classification.search(answer, 0, _REFUSAL_WITHIN):
        return "refused"
    if len(affirmed) > 1 and len(rivals) == 1:
        affirmed = {
            label: stated for label, stated in affirmed.items() if stated or label in rivals
        }
    return next(iter(affirmed)) if list(affirmed.values()) == [True] else "unparsed"


def rewrite_defect(reply: Reply, post: Post, rewrite: Rewrite) -> str | None:
    """Why a translation or other rewriting of `post` must not be classified, if it must not."""
    from ghaib.experiment.replies.language import is_rewritten

    if defect := reply.defect:
        return defect
    answer = reply.answer
    opening = _straight(answer[:_REFUSAL_WITHIN])
    for pattern, unless, outcome in _refusals().rewriting:
        if pattern.search(opening) and not (
            unless.search(post.text) or pattern.search(_straight(post.text))
        ):
            return outcome
    return None if answer and is_rewritten(answer, post, rewrite) else "untranslated"
