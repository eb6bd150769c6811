"""Whether a rewritten post is in the language and script that were asked for."""

import re
import unicodedata
from functools import lru_cache

from ghaib.experiment.replies.cues import latin_words
from ghaib.experiment.replies.shape import MASK, OTHER_LETTER, script_of
from ghaib.experiment.settings import Rewrite
from ghaib.text import Profile, english_words, without_masks

_STRAY_WORDS = 0.15
_FEWEST_WORDS = 3
_MOSTLY_OWN = 0.3
"""A rewriting that needs this share of the language has no sentence in English alone."""
# Masks, hashtags, and the honorifics that are written as one sign.
_KEPT_AS_IT_IS = re.compile(
    rf"{MASK.pattern}|#\S+|[\N{{ARABIC LIGATURE ALLAH ISOLATED FORM}}-\N{{RIAL SIGN}}]"
)
_NEEDS_CLEANING = re.compile(r"[@/&]|[^\W\x00-\x7f]")


class _Letters(dict[int, str]):
    """A table for `str.translate` that keeps letters and their marks."""

    def __missing__(self, code: int) -> str:
        self[code] = chr(code) if unicodedata.category(chr(code))[0] in "LM" else " "
        return self[code]


_LETTERS = _Letters()
_script = lru_cache(4096)(lambda letter: script_of(letter).casefold())


class RewriteLanguage:
    """In a `Rewrite`, "urdu" stands for the profile's language, whichever that is."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._romanised = frozenset(profile.romanised_words)
        self._is_telling = bool(self._romanised) or profile.scripts[0] != "Latin"
        self._post_shows = lru_cache(1 << 17)(lambda post: self._shows(post, latin_words(post)))
        self._read_post = lru_cache(1 << 16)(self._read)

    def passes(
        self, answer: str, latin: list[str], post: str, rewrite: Rewrite, may_stay: bool
    ) -> bool:
        """False for an echo of the post, even inside other words, and for the wrong language.

        `latin` is the answer's `latin_words`.
        """
        # Most often the answer shows nothing of the language, and so cannot hold a post that does.
        into_english = self._is_telling and rewrite.script == "Latin" and not rewrite.urdu_share[0]
        worded = len(latin) > answer.count("<")
        if into_english and worded and not self._shows(answer, latin) and self._post_shows(post):
            return True
        cleaned, words = self._read(answer)
        share = self._own_share(cleaned, words, post, rewrite)
        lowest, highest = rewrite.urdu_share
        fits = lowest <= share and self._has_script(words, rewrite)
        text, asked = self._read_post(post)
        # A word beside a number may be a unit that English writes as a sign, or leaves out.
        if not asked or (len(asked) == 1 and not words and any(map(str.isdigit, cleaned))):
            return True
        if may_stay:
            if asked == words:
                return True
            if share > highest:
                highest = self._own_share(text, asked, post, rewrite)
        elif f" {' '.join(asked)} " in f" {' '.join(words)} ":
            return False
        elif rewrite.urdu_kept is not None and share > _STRAY_WORDS:
            highest = min(highest, rewrite.urdu_kept * self._own_share(text, asked, post, rewrite))
        return fits and bool(words) and share <= highest

    def strays(self, rewrite: Rewrite, text: str) -> bool:
        """Whether a part of a reply is plainly not in the script or language that was asked for."""
        wanted = (rewrite.script or "").casefold()
        if wanted == "latin" and not text.isascii():
            scripts = [_script(c) for c in _KEPT_AS_IT_IS.sub("", text) if c.isalpha()]
            return 2 * scripts.count(wanted) < len(scripts)
        if wanted == "latin" and not rewrite.urdu_share[0]:
            return False
        words = latin_words(_KEPT_AS_IT_IS.sub("", text))
        if wanted not in ("", "latin"):
            return bool(words) and wanted not in map(_script, text)
        is_english = len(words) > 1 and english_words().issuperset(w for w in words if len(w) > 1)
        return rewrite.urdu_share[0] >= _MOSTLY_OWN and is_english and not self._shows(text, words)

    def _shows(self, text: str, latin: list[str]) -> bool:
        """Whether the text has a letter that English lacks, or a romanised word."""
        if not text.isascii() and OTHER_LETTER.search(text):
            return True
        return not self._romanised.isdisjoint(latin)

    def _read(self, text: str) -> tuple[str, list[str]]:
        """The clean text, and its words."""
        if not _NEEDS_CLEANING.search(text):
            return text, latin_words(without_masks(text) if "<" in text else text)
        text = self._profile.clean(text)
        return text, without_masks(text).casefold().translate(_LETTERS).split()

    def _own_share(self, text: str, words: list[str], post: str, rewrite: Rewrite) -> float:
        if OTHER_LETTER.search(text) and self._profile.scripts[0] != "Latin":
            return self._profile.own_share(text)
        if self._romanised:
            return 0 if self._romanised.isdisjoint(words) else self._profile.own_share(text)
        # With no word list, a word is the language's if it is not English. That goes for names
        # too, so on the way into English only the post's own words count.
        long = [word for word in words if len(word) > 1]
        foreign = [word for word in long if word not in english_words()]
        if not rewrite.urdu_share[0]:
            if len(foreign) < _FEWEST_WORDS:
                return 0
            names = set(re.findall(r"(?<=\w )[A-Z]\w+", text))
            own = set(self._read_post(post)[1]) - {name.casefold() for name in names}
            foreign = [word for word in foreign if word in own]
        return len(foreign) / max(len(long), 1)

    def _has_script(self, words: list[str], rewrite: Rewrite) -> bool:
        if not rewrite.script:
            return True
        wanted = rewrite.script.casefold()
        if "".join(words).isascii():
            return wanted == "latin"
        scripts = [_script(word[0]) for word in words]
        return scripts.count(wanted) >= rewrite.script_share * len(scripts)
