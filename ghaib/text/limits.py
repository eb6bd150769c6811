"""What can be a post."""

from collections.abc import Sequence

from ghaib.errors import GhaibError

MAX_POST_CHARACTERS = 20_000


def check_lengths(texts: Sequence[str], origin: object) -> None:
    """Refuse a post over `MAX_POST_CHARACTERS`, or one that is not text, such as pandas' NaN."""
    if isinstance(texts, str):
        raise GhaibError(f"{origin}: give a list of posts, not one string.", origin)
    try:
        longest = max(map(len, texts), default=0)
    except TypeError:
        row, value = next(pair for pair in enumerate(texts) if not isinstance(pair[1], str))
        raise GhaibError(
            f'{origin}: data row {row + 1} is {value!r}, not text. In pandas, use .fillna("").',
            origin,
        ) from None
    if longest > MAX_POST_CHARACTERS:
        row = list(map(len, texts)).index(longest)
        raise GhaibError(
            f"{origin}: data row {row + 1} has {longest:,} characters, over the limit of "
            f"{MAX_POST_CHARACTERS:,} for a post. Check that this is the column of posts, or "
            "split or remove the row.",
            origin,
        )
