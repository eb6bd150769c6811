"""The English words that every language's posts are compared with."""

import tomllib
from functools import cache
from importlib.resources import files

_WORDS = files("ghaib.text") / "words"


@cache
def english_words() -> frozenset[str]:
    """A dictionary and everyday additions, in lower case."""
    return frozenset((_WORDS / "english.txt").read_text("utf-8").split()) | _list("english")


@cache
def _list(name: str) -> frozenset[str]:
    return frozenset(tomllib.loads((_WORDS / "lists.toml").read_text("utf-8"))[name].split())
