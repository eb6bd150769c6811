"""Which language each word of a post is in."""

import re
from collections.abc import Sequence
from functools import cached_property
from string import ascii_lowercase

from ghaib.text.english import english_words
from ghaib.text.rules import WordRules
from ghaib.text.scripts import LATIN, letters_of

OWN, ENGLISH, NEUTRAL, UNKNOWN = "oen?"

LATIN_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏ"
LATIN_WORD = re.compile(f"[{LATIN_LETTERS}]+")
# Without the honorific signs and Quranic marks, which stand between words as often as in them.
_ARABIC_LETTERS = (
    "\N{ARABIC LETTER HAMZA}-\N{ARABIC WAVY HAMZA BELOW}"
    "\N{ARABIC LETTER DOTLESS BEH}-\N{ARABIC LETTER YEH BARREE WITH HAMZA ABOVE}"
    "\N{ARABIC LIGATURE SALLA USED AS KORANIC STOP SIGN ISOLATED FORM}"
    "-\N{ARABIC LIGATURE BISMILLAH AR-RAHMAN AR-RAHEEM}"
)
_TAG = re.compile(r"<[a-z]+>|#[A-Za-z0-9_]+")


def without_tags(text: str) -> str:
    """Clean text without its masks and its hashtags in Latin letters."""
    return _TAG.sub(" ", text) if "<" in text or "#" in text else text


class Lexicon:
    """A language's words: those in its own scripts, and the listed ones in Latin letters."""

    def __init__(self, scripts: Sequence[str], rules: WordRules) -> None:
        self._latin = LATIN in scripts and not rules.romanised
        self._neutral = rules.neutral.split()
        self.romanised = frozenset(rules.romanised.lower().split())
        self.spelling = re.compile(rules.spelling or "(?!)")
        own = [script for script in scripts if script != LATIN]
        self.letters = _ARABIC_LETTERS if own == ["Arabic"] else letters_of(own) if own else ""
        self.native_word = re.compile(f"[{self.letters}]+" if own else "(?!)")

    @cached_property
    def languages(self) -> dict[str, str]:
        return (
            dict.fromkeys(english_words(), ENGLISH)
            | dict.fromkeys(self.romanised, OWN)
            | dict.fromkeys([*self._neutral, *ascii_lowercase], NEUTRAL)
        )

    def marks(self, text: str) -> str:
        """One character for each word in Latin letters, which says its language."""
        language = self.languages.get
        return "".join([language(word, UNKNOWN) for word in LATIN_WORD.findall(text.lower())])

    def own_share(self, text: str) -> float:
        text = without_tags(text)
        marks = self.marks(text)
        own = len(self.native_word.findall(text)) + marks.count(OWN)
        if (
            self._latin
        ):  # with no list, the language's words are those that are not English or names
            own += self.marks(" ".join(filter(str.islower, text.split()))).count(UNKNOWN)
        return own / (own + marks.count(ENGLISH)) if own else 0.0
