"""What a release's build does, for posts that come from elsewhere: mask them, and drop copies."""

from collections import defaultdict
from collections.abc import Sequence

from ghaib import corpora
from ghaib.experiment.design.posts import SampledPost
from ghaib.labels import HARMFUL, LABELS, Meaning, is_harmful
from ghaib.study import Protocol
from ghaib.text import Profile, is_spreadsheet_error, without_spilled_fields


def as_sent(texts: Sequence[str], language: Profile, protocol: Protocol) -> list[str]:
    """Raw texts as a model may see them. One that holds no post becomes empty."""
    if protocol == "paper":
        # JSON can hold half an emoji, which cannot be sent or stored.
        return [text.encode(errors="ignore").decode() if text.strip() else "" for text in texts]
    kept = ["" if is_spreadsheet_error(text) else without_spilled_fields(text) for text in texts]
    return language.clean_all(kept)


def deduplicated(
    posts: list[SampledPost], language: Profile, notes: list[str]
) -> list[SampledPost]:
    """Mask raw posts and keep one of each set of copies, with the label that they settle on."""
    texts = as_sent([post.text for post in posts], language, "default")
    masked = [p._replace(text=t, variety="") for p, t in zip(posts, texts, strict=True) if t]
    if len(masked) < len(posts):
        notes.append(f"Rows that hold no post, left out: {len(posts) - len(masked):,}.")
    if not masked:
        return []
    matcher = corpora.Matcher([post.text for post in masked], cleaned=True, language=language)
    copies = defaultdict(list)
    for row in sorted(range(len(masked)), key=matcher.texts.__getitem__):
        copies[matcher.identities[row]].append(row)
    settled = dict(_settled(masked, rows) for rows in copies.values())
    choice = matcher.representatives(list(settled), [p.source_label for p in settled.values()])
    if len(choice.kept) < len(masked):
        notes.append(f"Copies of another post, left out: {len(masked) - len(choice.kept):,}.")
    return [settled[row] for row in sorted(choice.kept)]


def _settled(posts: list[SampledPost], rows: list[int]) -> tuple[int, SampledPost]:
    """The row that stands for these copies, and its post."""
    if len(rows) == 1:
        return rows[0], posts[rows[0]]
    meaning = corpora.settle_label([_meaning(posts[row]) for row in rows])
    for row in rows:
        if _meaning(posts[row]) == meaning and meaning != "unknown":
            return row, posts[row]
    labelled = [row for row in rows if posts[row].harmful is not None]
    if not labelled:
        return rows[0], posts[rows[0]]
    row = labelled[0]
    basis = "binary" if meaning == HARMFUL else None
    return row, posts[row]._replace(gold=None, harmful=is_harmful(meaning), label_basis=basis)


def _meaning(post: SampledPost) -> Meaning:
    if post.gold in LABELS:
        return post.gold
    return "unknown" if post.harmful is None else HARMFUL if post.harmful else "normal"
