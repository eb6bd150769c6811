"""What the making of a corpus leaves in its posts: error cells, placeholders, spilled fields."""

import re
from collections.abc import Mapping, Sequence

_ERROR_CELL = re.compile(
    r"\s*(?:#(?:NAME\?|N/A|GETTING_DATA|(?:VALUE|REF|DIV/0|NUM|NULL|SPILL|CALC|FIELD|BLOCKED"
    r"|CONNECT|BUSY|UNKNOWN|ERROR)!)|Err:5\d\d)\s*"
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
    """A raw text without the fields of its CSV row that have run into it."""
    return re.sub(r",(?:\d{15,20}|\d{4}-\d\d-\d\d \d\d:\d\d).*", "", text, flags=re.DOTALL)
