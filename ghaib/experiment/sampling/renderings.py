"""Translations and other renderings that the user supplies, joined to the sampled posts."""

from collections.abc import Hashable, Sequence
from pathlib import Path

from ghaib.errors import GhaibError
from ghaib.experiment.design.posts import SampledPost
from ghaib.experiment.sampling.file_posts import identities
from ghaib.experiment.sampling.raw_posts import as_sent
from ghaib.experiment.settings import ExperimentSettings
from ghaib.reading import Columns, read_table
from ghaib.study import Protocol
from ghaib.text import Profile, check_lengths

Link = tuple[Sequence[Hashable], Sequence[Hashable]]
"""Something to join on: its value for each row of the table, and for each post."""


def read_renderings(
    corpus: Path,
    posts: list[SampledPost],
    settings: ExperimentSettings,
    protocol: Protocol,
    language: Profile,
) -> dict[str, list[str]]:
    """For each given condition, each post's rendering, or "" where it has none."""
    path = settings.renderings or corpus
    if path.is_dir():
        raise GhaibError(
            "A release holds no renderings for --given. Name a table that has them, beside each "
            "post's `text` or `id`, with --renderings FILE.",
            path,
        )
    table = read_table(path, list(settings.given.values()))
    links = _links(table, path, posts, settings, protocol, language)
    given = {}
    for condition, column in settings.given.items():
        cells = table.text(column)
        check_lengths(cells, path)
        found = [""] * len(posts)
        for of_rows, of_posts in links:
            # Of a post's copies, the first that has a rendering gives it.
            pairs = reversed(list(zip(of_rows, cells, strict=True)))
            known = {key: cell for key, cell in pairs if key and cell.strip()}
            found = [old or known.get(key, "") for old, key in zip(found, of_posts, strict=True)]
        given[condition] = as_sent(found, language, protocol)
        if not any(given[condition]):
            raise GhaibError(
                f"The column {column!r} of {path} has a rendering for no sampled post. Check that "
                "it is filled in, and that the file's `text` or `id` is that of the posts.",
                column,
            )
    return given


def _links(
    table: Columns,
    path: Path,
    posts: list[SampledPost],
    settings: ExperimentSettings,
    protocol: Protocol,
    language: Profile,
) -> list[Link]:
    """The ways to find a post's row, the surest first."""
    links: list[Link] = []
    if not settings.renderings:
        named = [(post.dataset, post.id) for post in posts]
        links.append((list(zip(*identities(table, path), strict=True)), named))
    column = next((name for name in (settings.text_column, "text") if name in table), None)
    if column:
        check_lengths(table.text(column), path)
        texts = as_sent(table.text(column), language, protocol), [post.text for post in posts]
        return [*links, texts, (language.match_keys(texts[0]), language.match_keys(texts[1]))]
    if "id" not in table:
        raise GhaibError(
            f"{path} has no `text` or `id` column to say which post a rendering is of. Add one.",
            path,
        )
    # pandas writes a column of whole numbers that has a gap as 1.0, 2.0 and so on.
    ids = [cell.strip().removesuffix(".0") for cell in table["id"]]
    wanted = [post.id.removesuffix(".0") for post in posts]
    link: Link = (ids, wanted)
    if "dataset" in table:
        datasets = map(str.strip, table["dataset"]), (post.dataset for post in posts)
        link = [*zip(datasets[0], ids, strict=True)], [*zip(datasets[1], wanted, strict=True)]
    for side, where in zip(link, (path, "the sample"), strict=True):
        if len(set(filter(None, side))) < len(list(filter(None, side))):
            raise GhaibError(
                f"An id occurs twice in {where}, so {path} cannot be joined by it. Add a `dataset` "
                "or `text` column, or remove the repeated row.",
                path,
            )
    return [link]
