"""The rules for text that a corpus's users need, for a language given by its name or code."""

from collections.abc import Sequence

from ghaib.text import LanguageChoice, load_profile


def clean(text: str, language: LanguageChoice = None) -> str:
    """The text to publish: look-alike letters mended, spacing evened, personal details masked."""
    return load_profile(language).clean(text)


def match_key(text: str, language: LanguageChoice = None) -> str:
    """A post's letters and numbers alone, folded. Raw and clean text give the same key."""
    return load_profile(language).match_keys([text])[0]


def varieties(
    texts: Sequence[str], language: LanguageChoice = None, *, cleaned: bool = False
) -> list[str]:
    """Each post's variety. `cleaned` promises that the texts come from `clean`, and saves time."""
    return load_profile(language).tag_varieties(texts, cleaned=cleaned)
