"""Reading a chat completion."""

from typing import Any

from ghaib.experiment.replies import Reply, storable
from ghaib.experiment.systems.failures import Failure


def read_completion(document: dict[str, Any]) -> Reply:
    if not document.get("choices") and (reason := _block_reason(document)):
        return Reply(finish="content_filter", refusal=storable(reason))
    choice = document["choices"][0]
    message = choice.get("message") or {}
    text = message.get("content") or ""
    if not isinstance(text, str):
        text = "".join(part["text"] for part in text if part["type"] == "text")
    reply = Reply(
        text=storable(text),
        finish=storable(choice.get("finish_reason")),
        refusal=storable(message.get("refusal")),
    )
    if reply.finish in ("error", "abort") or (not message and reply.defect in (None, "unparsed")):
        raise Failure("temporary", f"the reply has no whole message (finish: {reply.finish})")
    return reply


def _block_reason(document: dict[str, Any]) -> object:
    """Gemini gives no choice for a prompt that it blocks, and the reason apart."""
    feedback = document.get("promptFeedback") or document.get("prompt_feedback") or {}
    return feedback.get("blockReason") or feedback.get("block_reason")
