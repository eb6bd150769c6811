"""Taking a model's own words off a rewriting: a preamble, a caveat, quotes, a closing note.

What the post itself holds stays, and a reply with none of these comes back exactly as it was.
"""

from ghaib.experiment.replies.commentary.enclosures import QUOTES, SINGLE_QUOTES, unboxed, unquoted
from ghaib.experiment.replies.commentary.lines import best_lines, in_quotes
from ghaib.experiment.replies.commentary.notes import without_notes
from ghaib.experiment.replies.commentary.preamble import after_preamble
from ghaib.experiment.replies.commentary.sentences import outer_talk, without_sentences
from ghaib.experiment.replies.wording import SentPost

__all__ = ["is_set_off", "outer_talk", "without_commentary"]

_OPENERS = frozenset(QUOTES + SINGLE_QUOTES + "*`_>{")
# A reply that is longer than its post by this many characters is no rewriting with a remark.
_LONGEST = 10_000


def is_set_off(answer: str) -> bool:
    """Whether punctuation sets any part off. If not, only wording could show commentary."""
    inner = "\n" in answer or ":" in answer or "(" in answer or "[" in answer or "! " in answer[:16]
    return inner or answer[:1] in _OPENERS


def without_commentary(answer: str, post: SentPost) -> str:
    if answer == post.text or len(answer) > _LONGEST + 2 * len(post.text):
        return answer
    if not is_set_off(answer) and not post.talk(answer).remark:
        return without_sentences(answer, post)
    answer = unquoted(after_preamble(unboxed(answer, post.text), post), post.text)
    answer = in_quotes(answer, post) or answer
    if "\n" in answer:
        answer = best_lines(answer, post)
    return unquoted(without_sentences(without_notes(answer, post), post), post.text)
