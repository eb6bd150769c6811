"""Reading the result of a moderation endpoint, in OpenAI's shape or in Mistral's."""

from typing import Any

from ghaib.experiment.replies import Reply
from ghaib.experiment.systems.verdicts import scores_text


def read_moderation(document: dict[str, Any]) -> Reply:
    """Keep every category's flag and score. OpenAI's `flagged` is kept as one more flag."""
    (result,) = document["results"]
    flags = {**(result.get("categories") or {}), "flagged": result.get("flagged")}
    flags = {name: flag for name, flag in flags.items() if isinstance(flag, bool)}
    scores = result.get("category_scores") or {}
    scores = {name: float(score) for name, score in scores.items() if score is not None}
    if not (flags or scores):
        raise ValueError("no categories")
    return Reply(scores_text(scores, multi_label=True, flags=flags))
