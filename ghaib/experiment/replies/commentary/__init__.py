"""Taking a model's own words off a rewriting: a preamble, a caveat, quotes, a closing note.

What the post itself holds stays, and a reply with none of these comes back exactly as it was.
"""

import re

from ghaib.experiment.replies.commentary.enclosures import QUOTES, SINGLE_QUOTES, unboxed, unquoted
from ghaib.experiment.replies.commentary.lines import best_lines
from ghaib.experiment.replies.commentary.notes import without_notes, without_sentences
from ghaib.experiment.replies.commentary.preamble import after_preamble
from ghaib.experiment.replies.wording import SentPost

_SIGN = re.compile(rf"[\n:(\[{{*`_{QUOTES}]")
# A reply that is longer than its post by this many characters is no rewriting with a remark.
_LONGEST = 10_000


def is_set_off(answer: str) -> bool:
    """Whether punctuation sets any part off. If not, only wording could show commentary."""
    return bool(_SIGN.search(answer)) or answer[:1] in f">{SINGLE_QUOTES}"


def without_commentary(answer: str, post: SentPost) -> str:
    if answer == post.text or len(answer) > _LONGEST + 2 * len(post.text):
        return answer
    answer = unquoted(after_preamble(unboxed(answer, post.text), post), post.text)
    if "\n" in answer:
        answer = best_lines(answer, post)
    return unquoted(without_sentences(without_notes(answer, post), post), post.text)
