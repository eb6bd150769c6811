"""Personal details that older rules left in a release's text."""

import io
import re
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq

from ghaib.corpora.release import TEXT_COLUMNS
from ghaib.text import MASKS, RULES_VERSION, Profile, load_profile, without_spilled_fields

CURRENT_RULES = str(RULES_VERSION)

_MASK = "|".join(MASKS)
_ARABIC_LETTER = (
    "\N{ARABIC LETTER HAMZA}-\N{ARABIC LETTER YEH}"
    "\N{ARABIC LETTER DOTLESS BEH}-\N{ARABIC LETTER AE}"
)
_MASKS = re.compile(_MASK)
# What is left of a half-masked detail no longer looks like one, so it is known by the mask.
_REMNANT = re.compile(
    rf"""(?:{_MASK}) [^\W{_ARABIC_LETTER}]        # a name's end; Urdu often follows a whole one
      | [^\W\0-\x7f{_ARABIC_LETTER}] [.+-]? <(?:email|url)>
      | @[\w.-]*+<url> | <url>[\\/]
      | <url> [^<]*? \d:\d\d:\d\d [^,;|]{{0,12}} [,;|]   # the link took the first spilled fields
    """,
    re.VERBOSE,
)


def holds_personal_details(text: str) -> bool:
    """Whether today's rules would have masked or removed more of a text that is already clean."""
    if _REMNANT.search(text) or without_spilled_fields(text) != text:
        return True
    return any(
        (again := profile.clean(text)) != text
        and len(_MASKS.findall(again)) > len(_MASKS.findall(text))
        for profile in _profiles()
    )


@cache
def _profiles() -> list[Profile]:
    """An old release may be in any language, so each one's phone and id formats are tried."""
    return [load_profile(code) for code in ("ur", "hi")]


def personal_posts(table: pa.Table) -> set[str]:
    """The `text_sha256` of each row that holds such details."""
    found = set()
    for column in set(TEXT_COLUMNS) & set(table.column_names):
        rows = table.select(["text_sha256", column]).drop_null().to_pydict().values()
        found |= {sha for sha, text in zip(*rows, strict=True) if holds_personal_details(text)}
    return found


def file_holds_personal_details(data: bytes) -> bool:
    return bool(personal_posts(pq.read_table(io.BytesIO(data))))
