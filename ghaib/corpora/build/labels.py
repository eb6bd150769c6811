"""From a source's labels to ours, which never say more."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from ghaib.corpora.build.votes import KINDS_OF_HARM, RowLabel, majority
from ghaib.corpora.sources.raw_rows import RawRows
from ghaib.corpora.sources.source import Refinement, Source
from ghaib.errors import GhaibError
from ghaib.labels import MEANINGS, Meaning, fold

Cleaner = Callable[[Sequence[str]], list[str]]

_ALWAYS_FEW = 5
_FEW_SHARE = 0.02
_ROWS_OF_A_CLASS = 50
_SHOWN_LABELS = 10
_SHOWN_CHARACTERS = 40


def label_rows(
    name: str, source: Source, rows: RawRows, texts: Sequence[str], clean: Cleaner
) -> list[RowLabel]:
    """The label of each row, whose clean text is in `texts`. Refinements are clean too."""
    used = (label for label, *row in zip(rows.labels, texts, rows.splits, strict=True) if all(row))
    _check_known(name, "labels", source.labels, Counter(used), clean)
    spellings = _by_folded(source.labels)
    by_cell = {c: _label(source, spellings.get(fold(c)), c, clean) for c in set(rows.labels)}
    labels = [by_cell[cell] for cell in rows.labels]
    if not source.refine:
        return labels
    finer = _finer_labels(name, source, source.refine, rows.refinements, clean)
    return [
        label._replace(
            meaning=fine.meaning, label_basis=fine.label_basis, source_sublabel=fine.source_label
        )
        if label.meaning == "harmful" and (fine := finer.get(text))
        else label
        for label, text in zip(labels, texts, strict=True)
    ]


def _by_folded(labels: Iterable[str]) -> dict[str, str]:
    return {fold(label): label for label in labels}


def _label(source: Source, label: str | None, cell: str, clean: Cleaner) -> RowLabel:
    if label is None:
        return RowLabel("unknown", source.label_basis, unknown_label=_shown(cell, clean))
    meaning, basis = source.labels[label], source.label_basis
    if basis == "direct" and meaning in ("harmful", "unknown"):
        basis = "binary" if meaning == "harmful" else "partial"
    paper = _by_folded(source.paper_labels).get(fold(label))
    return RowLabel(
        meaning, basis, label, None, None if paper is None else source.paper_labels[paper]
    )


def _finer_labels(
    name: str, source: Source, refine: Refinement, rows: Sequence[tuple[str, str]], clean: Cleaner
) -> dict[str, RowLabel]:
    """The kind of harm that the second annotation settles for each clean text."""
    _check_known(name, "refine.labels", refine.labels, Counter(cell for _, cell in rows), clean)
    spellings = _by_folded(refine.labels)
    copies = defaultdict(list)
    for text, cell in rows:
        if (label := spellings.get(fold(cell))) is not None:
            copies[text].append(RowLabel(refine.labels[label], source.label_basis, label))
    settled = {text: majority(votes) if votes[1:] else votes[0] for text, votes in copies.items()}
    return {text: fine for text, fine in settled.items() if fine and fine.meaning in KINDS_OF_HARM}


def _check_known(
    name: str, key: str, known: Mapping[str, Meaning], cells: Counter[str], clean: Cleaner
) -> None:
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
    listed = ", ".join(f"{_shown(stray, clean)!r} ({strays[stray]:,})" for stray in commonest)
    more = f" and {len(strays) - len(commonest):,} more" if len(strays) > len(commonest) else ""
    raise GhaibError(
        f"Source {name}: {strays.total():,} of {cells.total():,} rows have unknown labels: "
        f"{listed}{more}. Known: {', '.join(known)}. Check the label column, or under "
        f"[corpora.sources.{name}] give each label in `{key}` one of the meanings "
        f'{", ".join(MEANINGS)}: {key} = {{ "1" = "harmful", "0" = "normal" }}',
        commonest,
    )


def _shown(cell: str, clean: Cleaner) -> str:
    return clean([cell])[0][:_SHOWN_CHARACTERS]
