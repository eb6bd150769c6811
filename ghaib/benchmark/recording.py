"""Keeping a leaderboard with its release, where the card and the report find it."""

from collections.abc import Sequence
from dataclasses import replace

from ghaib.benchmark.leaderboard import Leaderboard
from ghaib.benchmark.tables import MAIN, PAIRS
from ghaib.corpora import read_leaderboard, record_leaderboard
from ghaib.printing import Cell, Table


def save_leaderboard(leaderboard: Leaderboard, *, keep_earlier: bool = True) -> list[str]:
    """Record the systems that replied to every test post, and return their recorded names.

    Systems that were recorded before stay, unless one of these has the same name.
    """
    public = _public(leaderboard)
    if not public.systems:
        return []
    earlier = read_leaderboard(leaderboard.release.path)
    tables = _joined(earlier, public.tables()) if keep_earlier else public.tables()
    if tables != earlier:
        record_leaderboard(leaderboard.release, tables)
    return [entry.answers.name for entry in public.systems]


def _public(leaderboard: Leaderboard) -> Leaderboard:
    """What may be published: whole scores, under names that hold no local path."""
    names: dict[str, str] = {}
    systems = []
    for entry in leaderboard.systems:
        if entry.complete:
            answers = entry.answers
            name = answers.public_name or answers.name
            if name in names.values():
                name += f" ({len(names) + 1})"
            names[answers.name] = name
            systems.append(replace(entry, answers=replace(answers, name=name)))
    pairs = [
        replace(pair, a=names[pair.a], b=names[pair.b])
        for pair in leaderboard.pairs
        if {pair.a, pair.b} <= names.keys()
    ]
    return replace(leaderboard, systems=systems, pairs=pairs)


def _joined(earlier: Sequence[Table], later: Sequence[Table]) -> list[Table]:
    """An earlier row goes if a later one takes its place, or its system's answers have changed."""
    before, now = _answers(earlier), _answers(later)
    changed = {name for name in now if before.get(name) != now[name]}
    tables = {table.name: table for table in earlier if table.name.startswith(MAIN)}
    for name, old in tables.items():
        tables[name] = replace(old, rows=[r for r in old.rows if not _systems(old, r) & changed])
    for new in later:
        old = tables.get(new.name, new)
        scored = [_systems(new, row) for row in new.rows]
        kept = [row for row in old.rows if _systems(old, row) not in scored]
        rows = [*kept, *new.rows] if list(old.columns) == list(new.columns) else new.rows
        tables[new.name] = replace(new, rows=rows)
    main = sorted(tables[MAIN].rows, key=lambda row: (-_macro_f1(row), str(row[0])))
    rank = {row[0]: place for place, row in enumerate(main)}
    return [
        replace(table, rows=sorted(table.rows, key=lambda row: rank.get(row[0], len(rank))))
        for table in tables.values()
        if table.rows
    ]


def _answers(tables: Sequence[Table]) -> dict[Cell, Cell]:
    """The hash of each system's answers."""
    return {row[0]: row[-1] for t in tables if t.columns[-1] == "Answers" for row in t.rows}


def _systems(table: Table, row: Sequence[Cell]) -> frozenset[Cell]:
    return frozenset(row[: 2 if table.name == PAIRS else 1])


def _macro_f1(row: Sequence[Cell]) -> float:
    return float(str(row[2]).partition(" ")[0] or 0)
