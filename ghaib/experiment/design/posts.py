"""The posts that a sample is drawn from: a release's, or those of any table with a text column."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

from ghaib.errors import GhaibError, unknown
from ghaib.experiment.settings import ExperimentSettings
from ghaib.labels import fold
from ghaib.reading import Columns, read_table
from ghaib.study import Protocol

CONTROL = "hatexplain"
_GOLD = {
    spelling: label
    for label, spellings in {
        "hate": ("hate", "hateful", "hatespeech", "hate speech"),
        "offensive": ("offensive",),
        "normal": ("normal", "neutral"),
    }.items()
    for spelling in spellings
}
_RELEASE_COLUMNS = (
    *("id", "text", "variety", "control", "label", "harmful", "label_basis"),
    *("source_label", "source_sublabel", "paper_label"),
)
_STRAY_LABELS = 0.05
_FLAGS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False, "": None}


class Post(NamedTuple):
    dataset: str
    id: str
    text: str
    gold: str | None
    harmful: bool | None
    label_basis: str | None
    control: bool
    source_label: str
    variety: str = ""
    repeated: bool = False


class Pool(NamedTuple):
    posts: list[Post]
    signature: str | None
    notes: list[str]


def read_pool(corpus: Path, settings: ExperimentSettings, protocol: Protocol) -> Pool:
    """Under the default protocol, every text is masked and none occurs twice."""
    pool = (_release if corpus.is_dir() else _file)(corpus, settings, protocol)
    if not pool.posts:
        raise GhaibError(f"{corpus} holds no posts. Give a corpus with text.", corpus)
    return pool


def _chosen(present: Sequence[str], settings: ExperimentSettings) -> list[str]:
    for name in (*settings.datasets, *settings.controls, *settings.sizes):
        if name not in present:
            raise unknown("dataset", name, present)
    return [name for name in present if name in settings.datasets or not settings.datasets]


def _release(folder: Path, settings: ExperimentSettings, protocol: Protocol) -> Pool:
    from ghaib.corpora.release import Release

    release = Release.open(folder)
    release.verify()
    posts = []
    for name in _chosen(list(release.manifest.sources), settings):
        if name in release.manifest.withheld:
            raise GhaibError(
                f"This copy of the release has no text for {name}. Put it back with `ghaib corpora "
                "restore`, or choose other sources with --dataset.",
                name,
            )
        for row in release.posts(name).select(_RELEASE_COLUMNS).to_pylist():
            labels = row["label"], row["harmful"], row["label_basis"]
            if protocol == "paper" and row["paper_label"]:
                labels = row["paper_label"], row["paper_label"] != "normal", "direct"
            control = row["control"] or name in settings.controls
            source_label = f"{row['source_label']}/{row['source_sublabel'] or ''}"
            posts.append(
                Post(name, row["id"], row["text"], *labels, control, source_label, row["variety"])
            )
    notes: list[str] = []
    if protocol == "default":
        posts = (_prepared if release.manifest.protocol == "paper" else _unshared)(posts, notes)
    return Pool(posts, release.manifest.signature, notes)


def _file(path: Path, settings: ExperimentSettings, protocol: Protocol) -> Pool:
    from ghaib.text.normalise import check_lengths

    table = read_table(path, [settings.text_column])
    texts = table.text(settings.text_column)
    check_lengths(texts, path)
    # Outside a release's own files, `source` more often means a post's link or app.
    named = _cells(table, "dataset", *["source"] * ("label_basis" in table))
    datasets = [name or path.stem for name in named]
    chosen = set(_chosen(list(dict.fromkeys(datasets)), settings))
    controls = [
        name in settings.controls or (name.casefold() == CONTROL if flag is None else flag)
        for name, flag in zip(datasets, _flags(table, "control"), strict=True)
    ]
    notes: list[str] = []
    rows = zip(datasets, _ids(table, datasets), texts, _labels(table, notes), controls, strict=True)
    posts = [
        Post(dataset, id_, text, gold, harmful, basis, control, stratum)
        for dataset, id_, text, (gold, harmful, basis, stratum), control in rows
        if dataset in chosen and text.strip()
    ]
    if protocol == "default":
        return Pool(_prepared(posts, notes), None, notes)
    # JSON can hold half an emoji, which cannot be sent or stored.
    return Pool(
        [p._replace(text=p.text.encode(errors="ignore").decode()) for p in posts], None, notes
    )


def _ids(table: Columns, datasets: list[str]) -> list[str]:
    """The table's ids, with the row's number where one is missing or repeated."""
    ids = list(zip(datasets, _cells(table, "id"), strict=True))
    counts = Counter(ids)
    return [
        id_ if id_ and counts[dataset, id_] == 1 else f"{id_} row-{row}".strip()
        for row, (dataset, id_) in enumerate(ids)
    ]


def _labels(
    table: Columns, notes: list[str]
) -> Iterator[tuple[str | None, bool | None, str | None, str]]:
    """Each row's gold label, whether it is harmful, the basis of both, and its stratum."""
    labels = _folded(_cells(table, "gold", "label"))
    strangers = sum(label not in _GOLD for label in labels if label)
    # In a column of mostly other labels, scoring "normal" alone would mislead.
    golds = _GOLD if strangers <= _STRAY_LABELS * len(labels) else {}
    if strangers:
        notes.append(
            f"Rows with a label other than hate, offensive or normal: {strangers:,}. So "
            f"{'these' if golds else 'all'} rows have no gold. `ghaib corpora build` maps labels."
        )
    for label, flag, basis in zip(labels, _flags(table, "harmful"), _bases(table), strict=True):
        gold = golds.get(label)
        harmful = gold != "normal" if gold else flag
        assumed = "direct" if gold else None if harmful is None else "binary"
        yield gold, harmful, basis or assumed, gold or label or str(harmful)


def _folded(cells: list[str]) -> list[str]:
    return list(map(cache(fold), cells))


def _cells(table: Columns, *names: str) -> list[str]:
    """The first of these columns that the table has, or else empty cells."""
    cells = next((table[name] for name in names if name in table), [""] * len(table))
    return [cell.strip() for cell in cells]


def _checked(table: Columns, name: str, known: Sequence[str]) -> list[str]:
    cells = _cells(table, name)
    for cell in dict.fromkeys(cells):
        if cell and fold(cell) not in known:
            raise unknown(f"value of `{name}` in {table.origin}", cell, filter(None, known))
    return _folded(cells)


def _flags(table: Columns, name: str) -> list[bool | None]:
    return [_FLAGS[cell] for cell in _checked(table, name, list(_FLAGS))]


def _bases(table: Columns) -> list[str]:
    from ghaib.labels import Basis

    return _checked(table, "label_basis", get_args(Basis))


def _prepared(posts: list[Post], notes: list[str]) -> list[Post]:
    """Mask raw posts and keep one of each set of copies. Copies that disagree lose their gold."""
    from ghaib.corpora.matching.matcher import Matcher

    if not posts:
        return []
    matcher = Matcher([post.text for post in posts])
    labels: dict[int, set[object]] = defaultdict(set)
    first: dict[int, int] = {}
    for row in sorted(range(len(posts)), key=matcher.texts.__getitem__):
        if matcher.texts[row]:
            identity = matcher.identities[row]
            kept = first.setdefault(identity, row)
            if posts[row].harmful is not None:
                labels[identity].add((posts[row].gold, posts[row].harmful))
                first[identity] = row if posts[kept].harmful is None else kept
    rows = list(first.values())
    prepared = []
    for row in sorted(matcher.representatives(rows, [posts[r].source_label for r in rows]).kept):
        post = posts[row]._replace(text=matcher.texts[row], variety="")
        if len(labels.get(matcher.identities[row], ())) > 1:
            post = post._replace(gold=None, harmful=None, label_basis=None)
        prepared.append(post)
    if len(prepared) < len(posts):
        notes.append(f"Copies of another post, left out: {len(posts) - len(prepared):,}.")
    return prepared


def _unshared(posts: list[Post], notes: list[str]) -> list[Post]:
    """A release has no copies within a source. Leave out those of an earlier source's posts."""
    from ghaib.text.normalise import keys_of_clean

    first: dict[str, Post] = {}
    for post, key in zip(posts, keys_of_clean([post.text for post in posts]), strict=True):
        first.setdefault(key or post.text, post)
    if len(first) < len(posts):
        notes.append(f"Copies of another source's post, left out: {len(posts) - len(first):,}.")
    return list(first.values())
