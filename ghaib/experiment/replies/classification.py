"""Reading the reply to a request for a label."""

import re
from collections.abc import Mapping

from ghaib.experiment.replies.cues import straight
from ghaib.experiment.replies.label_maps import mapped_label
from ghaib.experiment.replies.reply import Reply
from ghaib.experiment.replies.verdicts import no_label, one_label
from ghaib.experiment.replies.wrappers import unwrap
from ghaib.experiment.settings import Parser
from ghaib.labels import LABELS, VERDICTS

_PAPER_LABEL = re.compile("|".join(LABELS), re.I | re.A)
_LONGEST = 20_000


def read_label(
    reply: Reply, classified: str, parser: Parser, labels: Mapping[str, str] | None = None
) -> str:
    """The outcome of asking for the label of the text `classified`.

    `labels` maps a model's own words, such as "unsafe", to our verdicts.
    """
    defect = reply.defect
    if not (defect or labels) and reply.text.lower() in VERDICTS:
        return reply.text.lower()
    if parser == "paper" and not labels and defect in (None, "truncated"):
        first = _PAPER_LABEL.search(reply.as_it_came)
        return first[0].lower() if first else defect or "refused"
    if defect:
        return defect
    answer = unwrap(reply.text)[:_LONGEST]
    if " " in classified:  # words of the post, quoted back, are not the model's verdict
        answer = answer.replace(classified, "...")
    if labels:
        return mapped_label(answer, tuple(labels.items())) or no_label(straight(answer))
    return one_label(answer)
