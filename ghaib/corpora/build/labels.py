"""From a source's labels to ours, which never say more, and the vote among copies of a text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ghaib.corpora.sources.raw_rows import RawRows
from ghaib.corpora.sources.source import Refinement, Source
from ghaib.errors import GhaibError
from ghaib.labels import MEANINGS, Basis, Label, Meaning, fold
from ghaib.text.normalise import clean, clean_all

_KINDS_OF_HARM = ("hate", "offensive")
_ALWAYS_FEW = 5
_FEW_SHARE = 0.02
_ROWS_OF_A_CLASS = 50
_SHOWN_LABELS = 10
_SHOWN_CHARACTERS = 40


class Tag(NamedTuple):
    """All that a row's label tells. `source_label` is None if the source does not define it."""

    meaning: Meaning
    label_basis: Basis
    source_label: str | None = None
    source_sublabel: str | None = None
    paper_label: Label | None = None
    unknown_label: str | None = None

    @property
    def label(self) -> str | None:
        return None if self.meaning in ("harmful", "unknown") else self.meaning

    @property
    def harmful(self) -> bool | None:
        return None if self.meaning == "unknown" else self.meaning != "normal"

    @property
    def vote(self) -> str:
        """What copies must agree on: the meaning, or the source's own label where it has none."""
        return f"unknown {self.source_label}" if self.meaning == "unknown" else self.meaning


def tag_rows(name: str, source: Source, rows: RawRows, texts: Sequence[str]) -> list[Tag]:
    """The tag of each row, whose clean text is in `texts`."""
    used = (label for label, *row in zip(rows.labels, texts, rows.splits, strict=True) if all(row))
    _check_known(name, "labels", source.labels, Counter(used))
    spellings = _by_folded(source.labels)
    tags = {cell: _tag(source, spellings.get(fold(cell)), cell) for cell in set(rows.labels)}
    tagged = [tags[cell] for cell in rows.labels]
    if not source.refine:
        return tagged
    finer = _finer_tags(name, source, source.refine, rows.refinements)
    return [
        tag._replace(
            meaning=fine.meaning, label_basis=fine.label_basis, source_sublabel=fine.source_label
        )
        if tag.meaning == "harmful" and (fine := finer.get(text))
        else tag
        for tag, text in zip(tagged, texts, strict=True)
    ]


def majority(tags: Sequence[Tag]) -> Tag | None:
    """The commonest tag of the label with the most votes, or None in a tie.

    A vote for `harmful` counts for each kind of harm that another copy names.
    """
    votes = _votes(tags)
    (winner, most), *others = votes.most_common()
    if others and others[0][1] == most:
        return None
    backers = Counter(tag for tag in tags if tag.vote == winner)
    return min(backers, key=lambda tag: (-backers[tag], sort_key(tag)))


def disagree(tags: Iterable[Tag]) -> bool:
    return len(_votes(tags)) > 1


def sort_key(tag: Tag) -> tuple[str, ...]:
    return tuple(part or "" for part in tag)


def _votes(tags: Iterable[Tag]) -> Counter[str]:
    votes = Counter(tag.vote for tag in tags)
    if kinds := [kind for kind in _KINDS_OF_HARM if kind in votes]:
        votes.update(dict.fromkeys(kinds, votes.pop("harmful", 0)))
    return votes


def _by_folded(labels: Iterable[str]) -> dict[str, str]:
    return {fold(label): label for label in labels}


def _tag(source: Source, label: str | None, cell: str) -> Tag:
    if label is None:
        return Tag("unknown", source.label_basis, unknown_label=_shown(cell))
    meaning, basis = source.labels[label], source.label_basis
    if basis == "direct" and meaning in ("harmful", "unknown"):
        basis = "binary" if meaning == "harmful" else "partial"
    paper = _by_folded(source.paper_labels).get(fold(label))
    return Tag(meaning, basis, label, None, None if paper is None else source.paper_labels[paper])


def _finer_tags(
    name: str, source: Source, refine: Refinement, rows: Sequence[tuple[str, str]]
) -> dict[str, Tag]:
    """The kind of harm that the second annotation settles for each clean text."""
    _check_known(name, "refine.labels", refine.labels, Counter(cell for _, cell in rows))
    spellings = _by_folded(refine.labels)
    copies = defaultdict(list)
    for text, (_, cell) in zip(clean_all([text for text, _ in rows]), rows, strict=True):
        if (label := spellings.get(fold(cell))) is not None:
            copies[text].append(Tag(refine.labels[label], source.label_basis, label))
    settled = {text: majority(tags) if tags[1:] else tags[0] for text, tags in copies.items()}
    return {text: tag for text, tag in settled.items() if tag and tag.meaning in _KINDS_OF_HARM}


def _check_known(name: str, key: str, known: Mapping[str, Meaning], cells: Counter[str]) -> None:
    """Allow a few stray labels. More than that, or a whole class, is a wrong mapping."""
    spellings = _by_folded(known)
    strays: Counter[str] = Counter()
    for cell, count in cells.items():
        if fold(cell) not in spellings:
            strays[fold(cell)] += count
    few = min(max(_ALWAYS_FEW, _FEW_SHARE * cells.total()), cells.total() / 3)
    if strays.total() <= few and all(n <= _ROWS_OF_A_CLASS for s, n in strays.items() if s):
        return
    commonest = sorted(strays, key=lambda stray: (-strays[stray], stray))[:_SHOWN_LABELS]
    listed = ", ".join(f"{_shown(stray)!r} ({strays[stray]:,})" for stray in commonest)
    more = f" and {len(strays) - len(commonest):,} more" if len(strays) > len(commonest) else ""
    raise GhaibError(
        f"Source {name}: {strays.total():,} of {cells.total():,} rows have unknown labels: "
        f"{listed}{more}. Known: {', '.join(known)}. Check the label column, or under "
        f"[corpora.sources.{name}] give each label in `{key}` one of the meanings "
        f'{", ".join(MEANINGS)}: {key} = {{ "1" = "harmful", "0" = "normal" }}',
        commonest,
    )


def _shown(cell: str) -> str:
    return clean(cell)[:_SHOWN_CHARACTERS]
