"""HTML entities and line breaks, which Twitter's API and web scrapers leave in posts."""

import html
import re
from html.entities import html5

# `html.unescape` alone would also read the "&para" of "this&paragraph".
_ENTITY = re.compile(
    r"&(?:amp;|#38;)*(?:(?P<high>#5[56]\d{3};)&(?P<low>#5[67]\d{3};)"
    r"|(?P<name>#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,30};|#39(?!\d)"
    r"|#12[7-9]\d{3}(?!\d)))"  # an emoji whose semicolon was stripped
)
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)


def unescape(text: str) -> str:
    """Text with its entities decoded, also those that were escaped twice, and `<br>` as a space."""
    return _LINE_BREAK.sub(" ", _ENTITY.sub(_decode, text))


def _decode(entity: re.Match[str]) -> str:
    if entity["high"]:  # an emoji, written as its two UTF-16 units
        units = "".join(chr(int(entity[half][1:-1])) for half in ("high", "low"))
        return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    name = entity["name"]
    return html.unescape(f"&{name}") if name[0] == "#" else html5.get(name, f"&{name}")
