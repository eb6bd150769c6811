"""Fitting a table to the terminal, without breaking a name, a number or an interval."""

import io
import re
import shutil
from collections.abc import Iterator, Sequence
from typing import Literal

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

_UNBROKEN = re.compile(r"\[[-+\d., e]+\]|\S+")
_GAP = 2
# An ASCII rule under the header, which every console can show.
_RULE = box.Box("    \n    \n -- \n" + "    \n" * 5, ascii=True)


def lay_out(title: str, rows: Sequence[Sequence[str]], numeric: Sequence[bool], note: str) -> str:
    """`rows` start with the header. Columns that do not fit go on in a further block."""
    room = shutil.get_terminal_size((160, 24)).columns
    buffer = io.StringIO()
    console = Console(file=buffer, width=room)
    columns = list(zip(*rows, strict=True))
    # A word that takes half of the line, such as an address, is broken after all.
    least = [min(_longest_word(column), room // 2) for column in columns]
    if title:
        console.print(Text(title))
    for place, block in enumerate(_blocks(least, numeric, room)):
        shown = [columns[i] for i in block]
        widths = _widths(shown, [least[i] for i in block], room)
        if place:
            console.print()
        console.print(_grid(shown, widths, [numeric[i] for i in block]))
    if note:
        console.print(Text(note))
    return "".join(f"{line.rstrip()}\n" for line in buffer.getvalue().splitlines())


def _longest_word(cells: Sequence[str]) -> int:
    return max(map(cell_len, _UNBROKEN.findall(" ".join(cells))), default=1)


def _span(widths: Sequence[int]) -> int:
    return sum(widths) + _GAP * (len(widths) - 1)


def _blocks(least: Sequence[int], numeric: Sequence[bool], room: int) -> Iterator[list[int]]:
    """The columns of each block. All repeat the first, and further names if these leave room."""
    names = 1
    while names < len(least) - 1 and not numeric[names] and _span(least[: names + 1]) <= room * 0.6:
        names += 1
    block = list(range(min(names, len(least))))
    for column in range(names, len(least)):
        if len(block) > names and _span([least[i] for i in (*block, column)]) > room:
            yield block
            block = block[:names]
        block.append(column)
    yield block


def _widths(columns: Sequence[Sequence[str]], least: Sequence[int], room: int) -> list[int]:
    """Headers wrap first, and then the cells that have the most to spare."""
    widths = [min(room, max(1, *map(cell_len, column))) for column in columns]
    whole = [max([low, *map(cell_len, c[1:])]) for c, low in zip(columns, least, strict=True)]
    for floors in (whole, least):
        while _span(widths) > room:
            spare = [width - floor for width, floor in zip(widths, floors, strict=True)]
            if max(spare) <= 0:
                break
            widths[spare.index(max(spare))] -= 1
    return widths


def _grid(columns: Sequence[Sequence[str]], widths: Sequence[int], numeric: Sequence[bool]) -> Grid:
    grid = Grid(box=_RULE, show_edge=False, padding=(0, 1, 0, 0), pad_edge=False)
    for column, width, right in zip(columns, widths, numeric, strict=True):
        justify: Literal["left", "right"] = "right" if right else "left"
        grid.add_column(Text(column[0]), justify=justify, overflow="fold", width=width)
    for row in list(zip(*columns, strict=True))[1:]:
        grid.add_row(*map(_cell, row, widths, numeric))
    return grid


def _cell(text: str, width: int, numeric: bool) -> Text:
    """An interval that does not fit beside its value goes under it."""
    return Text(text.replace(" [", "\n[") if numeric and len(text) > width else text)
