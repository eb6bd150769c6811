"""Earlier names for reading replies."""

from ghaib.experiment.design.posts import Post
from ghaib.experiment.replies import Reply, RewriteReader, read_label
from ghaib.experiment.settings import Rewrite

__all__ = ["Reply", "read_label", "rewrite_defect"]


def rewrite_defect(reply: Reply, post: Post, rewrite: Rewrite) -> str | None:
    may_stay = bool(rewrite.unchanged and (post.control or post.variety in rewrite.unchanged))
    return RewriteReader().read(reply, post.text, rewrite, writer="", may_stay=may_stay).defect
