"""Handles, links and e-mail addresses, replaced by masks.

Patterns read an outline of the text, so that they hold for every script. Those that read a run of
characters start only at its beginning, so time stays linear.
"""

import re
import unicodedata

from ghaib.text.scripts import LATIN, Translation, script_of

MASKS = ("<user>", "<url>", "<email>", "<phone>", "<cnic>", "<id>")

SIGNS = "@.:/([{0123456789"
"""Every personal detail has one of these, or passes `is_spelt_out`."""

_FLAGS = re.IGNORECASE | re.ASCII | re.VERBOSE
_LETTER = "\N{ARABIC LETTER BEH}"
"""Stands in an outline for any letter or mark that is not Latin."""


def _outline(character: str) -> str:
    if character.isdecimal():
        return str(unicodedata.decimal(character))
    if character.isascii():
        return character
    if character == "\N{FULLWIDTH COMMERCIAL AT}":
        return "@"
    if script_of(character) == LATIN or unicodedata.name(character, "").startswith("COMBINING"):
        return "q"
    return _LETTER if script_of(character) else character


OUTLINE = Translation(_outline)

_EMAIL = re.compile(
    rf"""(?<![\w.+%-]) [.+%-]*+ (?P<detail> (?:[od]')? \w (?:[\w.+-]|%(?!40))*+ (?:
        (?:@|%40) (?:(?:[a-z0-9-]++|{_LETTER}++)\.)+ [a-z]{{2,}}
      | @ {_LETTER}++ \. {_LETTER}{{2,}}
      | @ [a-z0-9-]++ (?:,|\.\ |\ \.\ ?) (?:com|org)\b  # mistyped, or split by a tokeniser
      | \ ?[(\[{{] at [)\]}}]\ ? [a-z0-9-]++ (?: (?:\.|\ ?[(\[{{] dot [)\]}}]\ ?) [a-z]{{2,}} )+
      | (?:\ ?@\ ?|\ at\ ) (?:gmail|yahoo|hotmail|outlook) (?:\ ?\.\ ?|\ dot\ |\ ) com\b
      | (?:\ @\ |@\ ) (?:[a-z0-9-]++\.)+ (?:com|org|net|edu|pk)\b(?!/)
      | @ (?:gmail|yahoo|hotmail|outlook)\b
      | @ (?:ok(?:axis|hdfcbank|icici|sbi)|paytm|upi|ybl)\b  # India's payment addresses
    ) )""",
    _FLAGS,
)
_OTHER_EMAIL = re.compile(
    rf"""(?<![{_LETTER}0-9._-]) [._-]*+ (?P<detail> {_LETTER}[{_LETTER}0-9._-]*+
        @ (?:[a-z0-9-]++\.)+ (?:com|org|net|edu|gov|pk|in)\b )""",
    _FLAGS,
)

# Words are often typed hard against a link, so they belong to it only where a name could start.
_PATH = rf"(?: (?:[!#-;=?-~]*[\w/=#&%+~-])? (?: (?<=[/=#@_-]){_LETTER}[^\s<>]* )? )"
_DOMAINS = (
    "com|org|net|edu|gov|info|pk|uk|in|co|io|tv|ly|be|me|gl|gg|gd|ee|app|link|watch|xyz|site|online"
    "|page|blog|news|chat|bio|social|ru|fr|ng|ir|ae|bd|au|ca|cc|ws|tt"
)
_SHORT_LINK_CODE = r"(?=\w{0,9}(?:\d|(?-i:[a-z][A-Z]))) [a-z0-9]{8,10} (?![\w/?=#-])"
_LINK = re.compile(
    rf"""(?P<detail> https? \ ?:\ ?/\ ?/\ ? t\ ?\.\ ?co \ ?/\ ? {_SHORT_LINK_CODE}
      | (?:https?|ftp|hxxps?) (?: :\ ?(?:\\*+/){{2}} | %3A%2F%2F | :/(?=\w) ) {_PATH}
      | (?<![a-z]) www\. (?=[a-z0-9-]++\.[a-z]) {_PATH}
      | pic\.twitter\.com\\?/{_PATH}
      | \b https?\ ?t\ ?co\ ?[a-z0-9]{{8,10}}\b
      | (?<![a-z0-9-]) (?:[a-z0-9-]++\.){{1,5}} (?:
            (?:{_DOMAINS}) (?: \\?/(?=[\w@?+#~%{_LETTER}]) | \?(?=\w+=) ) {_PATH}
          | (?:com|org|pk|co\.uk) (?![a-z0-9]) ) )""",
    _FLAGS,
)

# In "b@d" and "pag@l" the sign is a disguised letter, which is part of a post's tone.
_DISGUISED = r"""(?: (?<=\b[A-Za-z]@) | (?<=\b[A-Za-z]{2}@)(?<!(?i:cc|rt)@) ) [a-z]{1,7}\b
    | (?<=[A-Za-z]@) [a-z]{1,2}\b"""
_PRICE_OR_TIME = r"(?: \d{1,4} | \d*00 ) \b (?!:\ )"
_HANDLE = re.compile(
    rf"""(?P<detail> @ (?!{_DISGUISED}) (?!{_PRICE_OR_TIME})
        (?: \w+ (?:[.@-]\w+)* (?:(?<=_){_LETTER}[{_LETTER}\w]*)?
          | {_LETTER}[{_LETTER}\w]* (?:-[{_LETTER}\w]+)* ) )""",
    re.ASCII | re.VERBOSE,
)
# A word that only a handle would be: it has a digit, an underscore or a capital inside.
_ODD_NAME = r"(?=[A-Za-z_])(?=\w{0,20}(?:[\d_]|[a-z][A-Z]))\w{4,30}\b"
_BARE_HANDLE = re.compile(
    rf"""\b (?: RT\ (?={_ODD_NAME}) | (?:RT|rt)\ (?!(?i:this|please|plz|pls)\b)(?=\w{{3,15}}:\ )
          | (?i: (?:ig|insta|instagram|kik|skype|snap|snapchat|telegram|tiktok|twitter)
            (?: (?:\ id)? \ ?:\ ? | \ id\  ) ) (?={_ODD_NAME})
          | (?<![/\w])u/(?={_ODD_NAME}) )
        (?P<detail> \w+ (?:\.\w+)* )""",
    re.ASCII | re.VERBOSE,
)
# A tokeniser parts the sign from the name, and right-to-left typing puts it after the name.
_LOOSE_HANDLE = re.compile(
    rf"""(?<![\w@]) (?P<detail> @\ {_ODD_NAME}
      | [A-Za-z_]\w{{3,29}}@ (?: (?=\ {_LETTER}) | (?<=[\d_]@)(?!\S) ) )""",
    re.ASCII | re.VERBOSE,
)
_ONE = re.compile("@?[^@]+(?:@$)?")
_ADDRESSES = [
    (_EMAIL, "<email>"),
    (_OTHER_EMAIL, "<email>"),
    (_LINK, "<url>"),
    (_HANDLE, "<user>"),
    (_LOOSE_HANDLE, "<user>"),
]
_LINK_OR_ADDRESS = re.compile(r"[./(\[{][A-Za-z/]")
_SPELT_AT = re.compile(r"[ (\[{][Aa][Tt][ )\]}]")


def mask_addresses(text: str) -> str:
    """One pass of masking over text whose spacing is even."""
    if "@" in text or "\N{FULLWIDTH COMMERCIAL AT}" in text or "%40" in text:
        text = _replace(text, _ADDRESSES)
    elif "http" in text or " dot " in text or _LINK_OR_ADDRESS.search(text):
        spelt = _SPELT_AT.search(text)
        text = _replace(text, _ADDRESSES if spelt else [(_LINK, "<url>")])
    introduced = "RT " in text or ":" in text or "u/" in text or " id " in text
    if introduced and _BARE_HANDLE.search(text):
        text = _replace(text, [(_BARE_HANDLE, "<user>")])
    return text


def is_spelt_out(text: str) -> bool:
    """Whether text with even spacing could hold an address in letters alone."""
    return "http" in text or " dot " in text or "RT " in text or " id " in text


def without_masks(text: str) -> str:
    """Clean text without its masks, or the "RT" before a handle."""
    if "<" in text:
        for mask in ("RT <user>", *MASKS):
            text = text.replace(mask, " ")
    return text


def _replace(text: str, rules: list[tuple[re.Pattern[str], str]]) -> str:
    outline = text if text.isascii() else text.translate(OUTLINE)
    for pattern, mask in rules:
        if spans := [found.span("detail") for found in pattern.finditer(outline)]:
            if mask == "<user>":  # handles that touch are found at once, and get a mask each
                spans = [part.span() for span in spans for part in _ONE.finditer(outline, *span)]
            starts, ends = zip(*spans, strict=True)
            kept = list(map(slice, (0, *ends), (*starts, None)))
            text, outline = (mask.join(whole[part] for part in kept) for whole in (text, outline))
    return text
