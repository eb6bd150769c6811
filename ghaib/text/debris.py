"""What the making of a corpus leaves in its posts: error cells, placeholders, spilled fields."""

import re
from collections.abc import Mapping, Sequence

_ERROR_CELL = re.compile(
    r"\s*(?:#(?:NAME\?|N/A|GETTING_DATA|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED"
    r"|CONNECT|BUSY|UNKNOWN|ERROR)!)|Err:5\d\d)\s*"
)
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?:\ ?(?:[AP]M|Z|UTC|[+-]\d\d:?\d\d))?"
_TELLING = rf"""(?: \d{{15,20}} | \d\.\d+[eE]\+1[5-9]
    | (?: \d{{4}}[-/]\d\d[-/]\d\d | \d\d?[-/]\d\d?[-/]\d{{2,4}} ) [T\ ] {_CLOCK}
    | (?:19|20)\d\d-\d\d-\d\d (?="?[,;|\t]\S)
    | [A-Za-z]{{3}}\ [A-Za-z]{{3}}\ \d\d\ {_CLOCK}\ \d{{4}} )"""
# Prose has a space after its comma.
_TRAILING = re.compile(rf"""([,;|\t]) "? {_TELLING} "? (?: \1 | \s*$ )""", re.VERBOSE)
_LEADING = re.compile(
    rf"{_TELLING} ([,;|\t]) (?: (?:{_TELLING}|[^\s,;|]*) \1 (?=\S) )*", re.VERBOSE
)


def is_spreadsheet_error(text: str) -> bool:
    """Whether a cell holds only an error such as `#NAME?`, which has overwritten its post."""
    return bool(_ERROR_CELL.fullmatch(text))


def replace_placeholders(texts: Sequence[str], placeholders: Mapping[str, str]) -> list[str]:
    """Raw texts with a source's own placeholders as masks, as in `{"USER": "<user>"}`."""
    if not placeholders:
        return list(texts)
    words = "|".join(map(re.escape, sorted(placeholders, key=len, reverse=True)))
    pattern = re.compile(rf"(?<![A-Za-z0-9])@?({words})(?![A-Za-z0-9])")
    return [pattern.sub(lambda found: placeholders[found[1]], text) for text in texts]


def without_spilled_fields(text: str) -> str:
    """A raw text without the other fields of its row, where they have run into it.

    A time stamp or a post's id that fills a field shows the spill. All that follows it goes, and
    so do the one-word fields beside it, such as a label or a user name.
    """
    if leading := _LEADING.match(text):
        text = text[leading.end() :]
    spill = _TRAILING.search(text)
    if not spill:
        return text
    post, *fields = text[: spill.start()].split(spill[1])
    while fields and " " not in fields[-1]:
        fields.pop()
    post = spill[1].join([post, *fields])
    return post.removesuffix('"') if post.count('"') % 2 else post
