"""Telling a secret among a call's parameters, which would be stored and shared with the run."""

import os
import re

_NAME = re.compile(
    r"(?:^|_)(?:(?<!cache_)(?:api|access|secret)?keys?(?:_id)?"
    r"|(?:api|access|auth|bearer|session|refresh|security|private|hf|hub)_?token"
    r"|auth|authori[sz]ation|bearer|cookie|credentials?|pass(?:word|wd|phrase)|secret)$"
    r"|^token$|headers?_.*token$"
)
_VALUE = re.compile(
    r"\b(?:Bearer [\w.~+/-]{8}|(?:sk-|gsk_|hf_|xai-|tgp_)[\w-]{16}|AIza[\w-]{20})"
    r"|://[^/\s]+:[^/\s]+@|(?i:api.?key|authorization|password)['\"]? ?[:=] ?['\"]?\w"
)
_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD")
_SHORTEST_KEY = 16


def secret_parameter(parameters: object, within: str = "") -> str | None:
    """Where the first secret is, at any depth, in words that do not quote it."""
    if isinstance(parameters, list | tuple):
        return next(filter(None, (secret_parameter(one, within) for one in parameters)), None)
    if not isinstance(parameters, dict):
        # Headers also come as pairs of a name and a value.
        header = "header" in within.casefold() and _is_secret_name(str(parameters))
        return f"the parameter {within!r}" if header or _is_key(parameters) else None
    for name, value in parameters.items():
        if _is_key(name):
            return "a parameter's name"
        place = f"{within}.{name}".lstrip(".")
        named = _is_secret_name(str(name)) or _is_secret_name(place)
        if named and value not in (None, "", True, False):
            return f"the parameter {place!r}"
        if found := secret_parameter(value, place):
            return found
    return None


def _is_secret_name(name: str) -> bool:
    return bool(_NAME.search(re.sub(r"\W+|(?<=[a-z])(?=[A-Z])", "_", name).casefold()))


def _is_key(value: object) -> bool:
    """Whether a value has a known provider's form of key, or holds one from the environment."""
    if not isinstance(value, str):
        return False
    keys = (key.strip() for name, key in os.environ.items() if _VARIABLE.search(name))
    return bool(_VALUE.search(value)) or any(len(k) >= _SHORTEST_KEY and k in value for k in keys)
