"""Whether a reply is the translation, or other rewriting, that was asked for."""

from collections.abc import Hashable
from typing import NamedTuple

from ghaib.experiment.design.posts import Post
from ghaib.experiment.replies.reading import rewrite_defect
from ghaib.experiment.replies.reply import Reply
from ghaib.experiment.settings import Rewrite


class Rewriting(NamedTuple):
    """The text to classify, or with a `defect`, the outcome that stands in place of a label."""

    text: str
    defect: str | None = None


class RewriteReader:
    """Reads one run's rewritings."""

    def __init__(self, profile: object = None, *, as_it_came: bool = False) -> None:
        self.stock: set[str] = set()

    def read(
        self,
        reply: Reply,
        source: str,
        rewrite: Rewrite,
        *,
        writer: Hashable,
        may_stay: bool = False,
    ) -> Rewriting:
        post = Post("", "", source, None, None, None, may_stay, "")
        return Rewriting(reply.answer, rewrite_defect(reply, post, rewrite))
