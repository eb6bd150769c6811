"""Version 1 of the rules for text, frozen, because old releases are restored by their hashes.

Nothing here may change, faults included. New text is cleaned by `ghaib.text`.
"""

from ghaib.corpora.hub.rules_1.cleaning import clean

__all__ = ["clean"]
