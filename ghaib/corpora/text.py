"""The rules for text that a corpus's users need, under this package's name."""

from ghaib.text.normalise import clean, match_key
from ghaib.text.variety import varieties

__all__ = ["clean", "match_key", "varieties"]
