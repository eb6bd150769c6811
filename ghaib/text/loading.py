"""From a language's code or name to its profile."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from ghaib.files import StrPath
from ghaib.text.profile import Profile

LanguageChoice = Profile | str | None


def load_profile(language: LanguageChoice = None, profiles: Sequence[StrPath] = ()) -> Profile:
    if isinstance(language, Profile):
        return language
    if language is None or language.casefold() in ("ur", "urdu"):
        return _profile("ur", "Urdu")
    import langcodes

    found = langcodes.get(language) if len(language) < 4 else langcodes.find(language, "en")
    return _profile(str(found), found.display_name())


def restore_profile(stored: Mapping[str, Any] | None) -> Profile:
    return _profile(stored["code"], stored["name"]) if stored else load_profile()


_profile = cache(Profile)
