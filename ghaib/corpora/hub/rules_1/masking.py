"""Personal details, as version 1 of the rules masked them."""

import re
import unicodedata

_FLAGS = re.IGNORECASE | re.ASCII | re.VERBOSE
_URDU_LETTER = "[\N{ARABIC LETTER HAMZA}-\N{ARABIC LETTER YEH BARREE WITH HAMZA ABOVE}]"

_EMAIL = re.compile(
    r"""(?<![\w.+%-]) \w[\w.+%-]*+ (?:
        @ (?:[a-z0-9-]++\.)+ [a-z]{2,}
      | \ ?[(\[] at [)\]]\ ? [a-z0-9-]++ (?: (?:\.|\ ?[(\[] dot [)\]]\ ?) [a-z]{2,} )+
      | (?:\ ?@\ ?|\ at\ ) (?:gmail|yahoo|hotmail|outlook) (?:\ ?\.\ ?|\ dot\ |\ ) com\b
      | @ (?:gmail|yahoo|hotmail|outlook)\b
    )""",
    _FLAGS,
)

# Urdu is often typed hard against a link, so it belongs to the link only where a name could start.
_PATH = rf"(?: (?:[!#-;=?-~]*[\w/=#&%+~-])? (?: (?<=[/=#_-]){_URDU_LETTER}[^\s<>]* )? )"
_LINK = re.compile(
    rf"""(?:https?|ftp): \ ?//{_PATH}
      | (?<![a-z]) www\. (?=[a-z0-9-]++\.[a-z]) {_PATH}
      | pic\.twitter\.com/{_PATH}
      | \b https?\ ?t\ ?co\ ?[a-z0-9]{{8,10}}\b
      | (?<![a-z0-9-]) (?:[a-z0-9-]++\.){{1,5}} (?:
            (?:com|org|net|edu|gov|info|pk|uk|in|co|io|tv|ly|be|me|gl|gg|gd|ee|app|link|watch)
            /(?=[\w@?]){_PATH}
          | (?:com|org|pk|co\.uk) (?![a-z0-9]) )""",
    _FLAGS,
)

# In "b@d" and "pag@l" the sign is a disguised letter, which is part of a post's tone.
_DISGUISED = r"""(?: (?<=\b[A-Za-z]@) | (?<=\b[A-Za-z]{2}@)(?<!(?i:cc|rt)@) ) [a-z]{1,7}\b
    | (?<=[A-Za-z]@) [a-z]{1,2}\b"""
_HANDLE = re.compile(
    rf"""@ (?!{_DISGUISED}) (?!\d+\b)
        (?: \w+ (?:[.@-]\w+)* | {_URDU_LETTER}[^\s<>:،؛؟۔.,!?]* )""",
    re.ASCII | re.VERBOSE,
)

_DASH = "\N{HYPHEN}-\N{HORIZONTAL BAR}\N{MINUS SIGN}\N{ARABIC FULL STOP}"
_GAP = rf"(?:\ ?(?:--|[-.{_DASH}])\ ?|\ ?\(|\)[ -]?|\ )"
_NEXT = rf"(?:{_GAP}?\d)"
_NUMBER = re.compile(
    rf"""(?<!\d) (?! \d\d?{_GAP}\d\d?{_GAP}(?:19|20)\d\d(?!\d) )            # not a date
    (?: (?P<cnic> [1-8]\d{{4}}{_GAP}?\d{{7}}{_GAP}?\d | \d{_GAP}\d{{7}}{_GAP}[1-8]\d{{4}} )
      | (?:\(?\+\ ?|00)? 92 (?:\ ?\(0\)|{_GAP}?0)? {_GAP}?3{_NEXT}{{9}}     # Pakistani mobile
      | (?:\(?\+\ ?|00) [1-9]{_NEXT}{{8,13}}                                # any country
      | \(? 0 (?!\.){_GAP}?3{_NEXT}{{9}} | 03\d\d\ ?[,،/_]\ ?\d{{7}}
      | \d{{7}}{_GAP}(?: 03\d\d | 3\d\d{_GAP}92\+? )                        # typed right to left
      | 3[0-4]\d{_GAP}\d{{7}}
      | (?:\(?0\d{{2,3}}{_GAP}?)? 111{_GAP}\d{{3}}{_GAP}\d{{3}}             # universal access
      | \(? 0[1-9]\d{_NEXT}{{7,8}} | 0800{_GAP}?\d{{5}}                     # landline, toll-free
      | (?: \([2-9]\d\d\)\ ? | (?:1-)?[2-9]\d\d[-.] ) \d{{3}}[-.]\d{{4}}    # North America
      | [1-9]\d{{9,14}} (?<!00000)                                          # but not a round sum
    ) (?!\d)""",
    re.ASCII | re.VERBOSE,
)
_MANY_DIGITS = re.compile(r"\d(?:\D{0,3}\d){8}")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")
_LINK_OR_ADDRESS = re.compile(r"[./(\[][A-Za-z/]")


def mask(text: str) -> str:
    """One pass of masking over text whose spacing is even."""
    if "@" in text or "http" in text or " dot " in text or _LINK_OR_ADDRESS.search(text):
        text = _LINK.sub("<url>", _EMAIL.sub("<email>", text))
        text = _HANDLE.sub(lambda handles: "<user>" * handles[0].count("@"), text)
    return _mask_numbers(text) if _MANY_DIGITS.search(text) else text


def _mask_numbers(text: str) -> str:
    in_ascii = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
    parts, end = [], 0
    for number in _NUMBER.finditer(in_ascii):
        start = number.start() + (number[0].startswith("(") and ")" not in number[0])
        parts += [text[end:start], "<cnic>" if number["cnic"] else "<phone>"]
        end = number.end()
    return "".join(parts) + text[end:]
