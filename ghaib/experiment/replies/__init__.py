"""What a reply amounts to: a label, a translation, or neither."""

from ghaib.experiment.replies.classification import read_label
from ghaib.experiment.replies.reply import CUT_INPUT, Reply
from ghaib.experiment.replies.rewriting import RewriteReader, Rewriting

READING_VERSION = 2
"""Raised whenever a stored reply may be read otherwise than before."""

__all__ = ["CUT_INPUT", "READING_VERSION", "Reply", "RewriteReader", "Rewriting", "read_label"]
