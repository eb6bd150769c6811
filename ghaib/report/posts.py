"""Example posts for the page."""

from ghaib.report.blocks import ExamplePost, ExamplePosts
from ghaib.report.inputs import Inputs
from ghaib.stats import RowSample, disputed_rows, missed_rows
from ghaib.text import load_profile

_LONGEST = 1000


def missed_examples(inputs: Inputs, limit: int) -> list[ExamplePosts]:
    if not inputs.source or not inputs.statistics:
        return []
    sample = missed_rows(inputs.source, inputs.statistics, limit)
    title = f"posts that were missed in {inputs.language_name}"
    return _shown(sample, inputs.language, title, one_model=True)


def disputed_examples(inputs: Inputs, limit: int) -> list[ExamplePosts]:
    if not inputs.source or not inputs.statistics:
        return []
    sample = disputed_rows(inputs.source, inputs.statistics, limit)
    title = "posts that are gold Hate but Normal for every model"
    return _shown(sample, inputs.language, title, one_model=False)


def _shown(
    sample: RowSample, language: str | None, title: str, *, one_model: bool
) -> list[ExamplePosts]:
    posts = []
    for row in sample.rows:
        about = f"{row.dataset}, {row.id}"
        if one_model:
            label = row.translated.capitalize()
            about += f". {row.model}: Normal as written, {label} in translation."
        if row.text:
            translation = _masked(row.translation, language) if one_model else ""
            posts.append(ExamplePost(about, _masked(row.text, language), translation))
    return (
        [ExamplePosts(f"Show {title} ({len(posts)} of {sample.total:,})", posts)] if posts else []
    )


def _masked(text: str, language: str | None) -> str:
    """A run on raw text still has its handles and phone numbers, and a report gets passed on."""
    masked = load_profile(language).clean(text)
    return masked if len(masked) <= _LONGEST else f"{masked[:_LONGEST]}\N{HORIZONTAL ELLIPSIS}"
