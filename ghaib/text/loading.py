"""From a language's code or name to its profile."""

import json
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from ghaib.files import StrPath, check_format
from ghaib.study import read_toml, validate
from ghaib.text.profile import BUILT_IN, Profile
from ghaib.text.rules import FORMAT, ProfileRules

LanguageChoice = Profile | str | None
"""A profile, a BCP 47 code or an English name. None stands for Urdu."""

_BUILT_IN_CODES = ("ur", "hi")


def load_profile(language: LanguageChoice = None, profiles: Sequence[StrPath] = ()) -> Profile:
    """A language's profile: the user's own among `profiles`, a built-in one, or safe handling."""
    if isinstance(language, Profile):
        return language
    given = "ur" if language is None else language.strip()
    own = [_from_data(read_toml(path), path) for path in profiles]
    if found := _among(own, given):
        return found

    from ghaib.text.naming import find_language, name_of, scripts_of

    named = find_language(given)
    code = named.language or ""
    return _among(own, code) or _safe(code, name_of(named), tuple(scripts_of(named)))


def restore_profile(stored: Mapping[str, Any] | None) -> Profile:
    """The profile that `Profile.stored` describes. What was stored without one is Urdu."""
    if stored and "scripts" in stored:
        return _from_data(dict(stored), "The stored language profile")
    return load_profile(stored["code"] if stored else None)


def _among(own: Sequence[Profile], given: str) -> Profile | None:
    def candidates() -> Iterator[Profile]:
        yield from own
        yield from map(_built_in, _BUILT_IN_CODES)

    for profile in candidates():
        if given.casefold() in map(
            str.casefold, (profile.code, profile.name, *profile.rules.aliases)
        ):
            return next((mine for mine in own if mine.code == profile.code), profile)
    return None


@cache
def _built_in(code: str) -> Profile:
    data = tomllib.loads((BUILT_IN / f"{code}.toml").read_text("utf-8"))
    return Profile(_rules(data, code), built_in=True)


@cache
def _safe(code: str, name: str, scripts: tuple[str, ...]) -> Profile:
    return Profile(ProfileRules.model_construct(code=code, name=name, scripts=scripts))


def _from_data(data: dict[str, Any], origin: StrPath) -> Profile:
    check_format(data.get("format", FORMAT), origin, "a language profile", FORMAT)
    return _from_json(json.dumps(data, default=str), str(origin))


@cache
def _from_json(document: str, origin: str) -> Profile:
    return Profile(_rules(json.loads(document), origin))


def _rules(data: dict[str, Any], origin: StrPath) -> ProfileRules:
    rules = validate(ProfileRules, data, origin)
    if rules.words.like is None:
        return rules
    mine, theirs = rules.words, _built_in(rules.words.like).rules.words
    lists = {
        "like": None,
        "romanised": f"{theirs.romanised} {mine.romanised}",
        "neutral": f"{theirs.neutral} {mine.neutral}",
    }
    return rules.model_copy(update={"words": mine.model_copy(update=lists)})
