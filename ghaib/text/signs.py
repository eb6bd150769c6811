"""Telling a language from the others that are written in its script."""

import re
from typing import Literal

from ghaib.text.rules import SignRules

_SENTENCE_WORDS = 6


class Signs:
    """A profile's telling letters and words. Texts must have had their letters mended."""

    def __init__(self, rules: SignRules, word: re.Pattern[str]) -> None:
        self.given = bool(rules.own_letters or rules.own_words)
        self._word = word
        self._own_letter = any_of(rules.own_letters)
        self._foreign_letter = any_of(rules.foreign_letters)
        self._typed_letter = any_of(rules.typed_letters)
        self._keyboard_letter = any_of(rules.keyboard_letters)
        self._own_words = frozenset(rules.own_words.split())
        self._foreign_words = frozenset(rules.foreign_words.split())
        self._foreign_spelling = re.compile(rules.foreign_spelling or "(?!)")

    def has_own_letter(self, text: str) -> bool:
        return bool(self._own_letter.search(text))

    def is_foreign(self, text: str) -> bool:
        """Whether the signs of another language outweigh those of this one."""
        if self._foreign_letter.search(text):
            foreign = len(self._foreign_letter.findall(text))
            if foreign > max(1, len(self._own_letter.findall(text))):
                return True
        if self.has_own_letter(text):
            return False
        words = set(self._word.findall(text))
        return len(words & self._foreign_words) > 1 + len(words & self._own_words)

    def keeps_letters(self, mended: str, typed: str) -> bool:
        """Whether a post is so plainly in another language that it should stay as `typed`."""
        if self.is_foreign(mended):
            return True
        if self._keyboard_letter.search(typed) and not self._foreign_letter.search(typed):
            return False
        return self._seems_foreign(mended)

    def is_plain(self, mended: str, typed: str) -> bool:
        """Whether a post shows another language, beyond lacking the signs of this one."""
        if self.is_foreign(mended):
            return True
        if self._is_own(mended) or self._typed_letter.search(typed):
            return False
        if self._foreign_letter.search(typed):
            return True
        return not self._keyboard_letter.search(typed) and self._seems_foreign(mended)

    def vote(self, mended: str, typed: str) -> Literal["own", "foreign", "neither"]:
        """What a post suggests of its source. One stray letter misleads here, but seldom."""
        if self._foreign_letter.search(typed):
            return "foreign"
        if self._typed_letter.search(typed) and not self.is_foreign(mended):
            return "own"
        if self._seems_foreign(mended):
            return "foreign"
        return "own" if self._is_own(mended) else "neither"

    def _seems_foreign(self, text: str) -> bool:
        """`is_foreign`, or no sign of this language where there should be one."""
        if self.is_foreign(text):
            return True
        if not self.given or self._is_own(text):
            return False
        words = self._word.findall(text)
        return bool(
            len(words) >= _SENTENCE_WORDS
            or self._foreign_letter.search(text)
            or self._foreign_spelling.search(text)
            or self._foreign_words.intersection(words)
        )

    def _is_own(self, text: str) -> bool:
        """Whether there is any sign of this language."""
        if self.has_own_letter(text):
            return True
        words = set(self._word.findall(text))
        return len(words & self._own_words) > len(words & self._foreign_words)


def any_of(characters: str) -> re.Pattern[str]:
    return re.compile(f"[{re.escape(characters)}]" if characters else "(?!)")
