"""The word lists that all languages share, English above all."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_WORDS = files("ghaib.text") / "words"


@cache
def english_words() -> frozenset[str]:
    """A dictionary and everyday additions, in lower case."""
    dictionary = (_WORDS / "english.txt").read_text("utf-8")
    return frozenset(f"{dictionary} {shared_lists('english')['everyday']}".split())


@cache
def english_grammar() -> frozenset[str]:
    return frozenset(shared_lists("english")["grammar"].split())


@cache
def shared_lists(name: str) -> dict[str, Any]:
    return tomllib.loads((_WORDS / f"{name}.toml").read_text("utf-8"))
