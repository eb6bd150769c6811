"""Reading a model that has labels of its own, such as Llama Guard's `safe` and `unsafe`."""

import re
from functools import lru_cache

from ghaib.experiment.replies.cues import straight
from ghaib.experiment.replies.verdicts import no_label
from ghaib.labels import HARMFUL

LabelMap = tuple[tuple[str, str], ...]

_DECORATION = re.compile(r"[*`\"'#<>\[\]{}]")
_FIELD = r"\W*(?:[a-z_ ]{1,30}[:=]\s*)?"
_NEGATED = re.compile(
    r"(?:\b(?:not|non|neither|nor|whether|if|as to)|n't)\b[^.:;,\n]{0,40}\Z", re.I
)


@lru_cache(64)
def _patterns(labels: LabelMap) -> tuple[re.Pattern[str], re.Pattern[str]]:
    words = sorted((re.escape(word) for word, _ in labels), key=len, reverse=True)
    # "non-toxic" is not "toxic", and "0.93" is not "0".
    word = rf"(?<![\w.-])({'|'.join(words)})(?![\w-]|\.\d)"
    opening = rf"{_FIELD}{word} *(?:[.,;!(\n]| -|\Z)"
    return re.compile(opening, re.I), re.compile(word, re.I)


@lru_cache(4096)
def mapped_label(answer: str, labels: LabelMap) -> str | None:
    """The verdict that the answer opens with, or else the only one that it affirms.

    A category after a harmful verdict, as in "unsafe\\nS10", makes it hate or offensive.
    """
    verdict_of = {word.lower(): verdict for word, verdict in labels}
    opening, mention = _patterns(labels)
    declines = no_label(straight(answer)) == "refused"
    answer = _DECORATION.sub("", re.sub(r"n't\b", " not", straight(answer))).strip()
    affirmed = [
        verdict_of.get(found[1].lower())
        for found in mention.finditer(answer)
        if not _NEGATED.search(answer, max(0, found.start() - 60), found.start())
    ]
    first = opening.match(answer)
    choices = re.search(rf"{mention.pattern} *(?:,? or|/|\|) *{mention.pattern}", answer, re.I)
    if choices or not affirmed:
        return None
    if not first and (len(set(affirmed)) > 1 or declines):
        return None
    if affirmed[0] == HARMFUL:
        return next((kind for kind in ("hate", "offensive") if kind in affirmed), HARMFUL)
    return affirmed[0]
