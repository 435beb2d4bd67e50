"""Splits a table's columns into pieces that fit across a sheet of A4."""

from collections.abc import Mapping, Sequence
from itertools import groupby

from vidtag.evaluation import formatting
from vidtag.evaluation.report import Column, Table

SHEET_WIDTH = 102
"""In characters of a heading, besides the rows' names."""
_NUMBER_WIDTH = 5
_LONGEST_WORD = 14
"""The page breaks a heading's word that is longer."""


def column_pieces(table: Table) -> list[list[int]]:
    """The columns' numbers, in the fewest pieces, of even width. Each piece starts with the rows' names.

    A group of columns stays together, unless it is too wide by itself.
    """
    widths = {number: _width(column) for number, column in enumerate(table.columns) if number}
    units: list[list[int]] = []
    for group, run in groupby(widths, key=lambda n: formatting.group_and_heading(table.columns[n])[0]):
        numbers = list(run)
        stays_together = group and sum(widths[number] for number in numbers) <= SHEET_WIDTH
        units += [numbers] if stays_together else [[number] for number in numbers]
    fewest = len(_packed(units, widths, SHEET_WIDTH))
    narrowest_first = (_packed(units, widths, room) for room in range(1, SHEET_WIDTH + 1))
    return [[0, *piece] for piece in next(pieces for pieces in narrowest_first if len(pieces) <= fewest)]


def _width(column: Column) -> int:
    """A heading wraps between its words. One more character stands for the padding."""
    words = formatting.group_and_heading(column)[1].split()
    return min(max([_NUMBER_WIDTH, *map(len, words)]), _LONGEST_WORD) + 1


def _packed(units: Sequence[Sequence[int]], widths: Mapping[int, int], room: int) -> list[list[int]]:
    pieces: list[list[int]] = [[]]
    for unit in units:
        if pieces[-1] and sum(widths[number] for number in (*pieces[-1], *unit)) > room:
            pieces.append([])
        pieces[-1] += unit
    return pieces
