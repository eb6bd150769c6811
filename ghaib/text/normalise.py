"""Urdu's rules under their earlier names."""

from collections.abc import Sequence

from ghaib.text.limits import check_lengths
from ghaib.text.loading import load_profile
from ghaib.text.masking import without_masks

__all__ = ["check_lengths", "clean", "keys_of_clean", "match_keys", "without_masks"]

clean, match_keys = load_profile().clean, load_profile().match_keys


def keys_of_clean(texts: Sequence[str]) -> list[str]:
    return match_keys(texts, cleaned=True)
