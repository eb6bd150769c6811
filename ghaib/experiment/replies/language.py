"""Whether a rewritten post is in the language and script that were asked for."""

import re
import unicodedata
from functools import cache, lru_cache

from ghaib.experiment.design.posts import Post
from ghaib.experiment.settings import Rewrite
from ghaib.text.normalise import clean, without_masks
from ghaib.text.variety import urdu_share

_STRAY_WORDS = 0.15
_WORD = re.compile(r"[^\W\d_]+")


@lru_cache(1 << 16)
def _read(text: str) -> tuple[str, str]:
    """The clean text, and its words alone, each between spaces."""
    text = clean(text)
    words = _WORD.findall(without_masks(text).casefold())
    return text, f" {' '.join(words)} " if words else ""


@cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "").partition(" ")[0].casefold()


def _script_share(words: str, script: str) -> float:
    if words.isascii():
        return bool(words) and script == "latin"
    scripts = [_script(word[0]) for word in words.split()]
    return scripts.count(script) / len(scripts)


# A run asks this of each reply as it arrives, and again for the table.
@lru_cache(1 << 16)
def is_rewritten(answer: str, post: Post, rewrite: Rewrite) -> bool:
    """False for an echo of the post, even inside other words, and for the wrong language."""
    (text, asked), (answer, answered) = _read(post.text), _read(answer)
    if not asked:
        return True
    share, (lowest, highest) = urdu_share(answer), rewrite.urdu_share
    if rewrite.unchanged and (post.control or post.variety in rewrite.unchanged):
        if asked == answered:
            return True
        highest = max(highest, urdu_share(text))
    elif asked in answered:
        return False
    elif rewrite.urdu_kept is not None and share > _STRAY_WORDS:
        highest = min(highest, rewrite.urdu_kept * urdu_share(text))
    if rewrite.script and _script_share(answered, rewrite.script.casefold()) < rewrite.script_share:
        return False
    return lowest <= share <= highest
