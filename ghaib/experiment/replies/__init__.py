"""What a reply amounts to: a label, a translation, or neither."""

from ghaib.experiment.replies.classification import read_label
from ghaib.experiment.replies.reply import Reply
from ghaib.experiment.replies.rewriting import RewriteReader, Rewriting

READING_VERSION = 2
"""Raised whenever a stored reply may be read otherwise than before."""

__all__ = ["READING_VERSION", "Reply", "RewriteReader", "Rewriting", "read_label"]
