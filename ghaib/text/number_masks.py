"""Phone numbers and the numbers of identity cards and accounts, replaced by masks."""

import re
import unicodedata

from ghaib.text.rules import NumberRules

_KEYCAP = "\N{VARIATION SELECTOR-16}?\N{COMBINING ENCLOSING KEYCAP}"
_DASH = "\N{HYPHEN}-\N{HORIZONTAL BAR}\N{MINUS SIGN}\N{ARABIC FULL STOP}"
_GAP = rf"(?:\ ?(?:--|[-.{_DASH}])\ ?|\ ?\(|\)[ -]?|\ |{_KEYCAP}\ ?)"
_DATE = r"\d\d? {gap} \d\d? {gap} (?:19|20)\d\d (?!\d)"
_NOT_ROUND = "(?<!00000)"
_NOT_A_SUM = r"(?<![$£€₹]) (?<!\bRs) (?<!\bRs[.\ ]) (?<!\bRs\.\ ) (?<!\b(?:PKR|INR|USD)\ )"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
_ACCOUNTS = (
    r"(?<![A-Za-z]) [A-Z]{2}\d\d \ ? [A-Z]{4} (?:\ ?\d){14,18}",  # IBAN
    r"(?!\d\d00) [3-6]\d{3} (?:[ -]\d{4}){3}",  # payment card
    rf"(?<!\b\d\.) {_NOT_A_SUM} [1-9]\d{{15,23}} {_NOT_ROUND}",
    r"(?<!\d-) [0-8]\d\d-\d\d-\d{4} (?!-\d)",  # US social security number
    rf"(?<!\d\.) (?=[\d.]{{10}}) {_OCTET} (?:\.{_OCTET}){{3}} (?!\.\d)",  # IP address
    r"\d\d?\.\d{5,8} ,\ ?-? \d{1,3}\.\d{5,8}",  # latitude and longitude
)
_PHONES = (
    r"(?:\(?\+\ ?|00) [1-9] (?:{gap}?\d){8,13}",  # with a country's code
    r"\(? 0[1-9]\d (?:{gap}?\d){7,8}",  # with a trunk prefix
    r"(?: \([2-9]\d\d\)\ ? | (?:1-)?[2-9]\d\d[-.] ) \d{3}[-.]\d{4}",
    # The same with spaces, but not a row of round sums, or a sum and then a year.
    r"\(?[2-9]\d\d\)? \  (?!\d\d0\ (?:\d\d[05]0|19\d\d|20\d\d)) \d{3}[ -]\d{4}",
    rf"{_NOT_A_SUM} [1-9]\d{{9,14}} {_NOT_ROUND}",
)
_MANY_DIGITS = re.compile(r"\d(?:\D{0,3}\d){8}")
_FOREIGN_DIGIT = re.compile(r"[^\D0-9]")


class Numbers:
    """Masks the formats of one country, and those of any, in the digits of any script."""

    def __init__(self, rules: NumberRules) -> None:
        self._masks = {"own": rules.id_mask, "account": "<id>", "phone": "<phone>"}
        kinds = {"account": _ACCOUNTS, "own": rules.ids, "phone": rules.phones + _PHONES}
        either = "|".join(f"(?P<{name}>{'|'.join(of)})" for name, of in kinds.items() if of)
        pattern = rf"(?<!\d) (?!{_DATE}) (?:{either}) (?!\d) (?:{_KEYCAP})?"
        self._pattern = re.compile(pattern.replace("{gap}", _GAP), re.ASCII | re.VERBOSE)

    def mask(self, text: str) -> str:
        if not _MANY_DIGITS.search(text):
            return text
        in_ascii = _FOREIGN_DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), text)
        parts, end = [], 0
        for number in self._pattern.finditer(in_ascii):
            start = number.start() + (number[0].startswith("(") and ")" not in number[0])
            parts += [text[end:start], self._masks[number.lastgroup or ""]]
            end = number.end()
        return "".join(parts) + text[end:]
