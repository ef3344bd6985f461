"""Finds the row of headings, below any title."""

import re
from collections.abc import Sequence
from typing import TypeGuard

import numpy as np

from xlreg.data.cells import CellColumn, Content, Floats, Uncalculated
from xlreg.data.numbers import DASHES, is_missing_mark, is_mistyped, is_value, number_readings
from xlreg.data.time_words import is_likely_serial
from xlreg.errors import ERROR_NUMBERS, ErrorText

# How many filled rows a title, its subtitles and the headings may take between them.
SEARCH_ROWS = 50
_UNITS = re.compile(r"\(?[^\d(]{0,3}000s?\)?|\([$£€]?1(?:,?000)+\)|\([$£€]100\)")


def is_label(value: Content) -> TypeGuard[str]:
    """Text that is no number, mistyped number, missing mark or error value."""
    if not isinstance(value, str) or isinstance(value, ErrorText | Uncalculated):
        return False
    return not (
        is_missing_mark(value) or value.strip() in DASHES or is_value(value) or is_mistyped(value)
    )


def is_numeric(value: Content) -> bool:
    return isinstance(value, float) or (value is not None and is_value(value))


def heading_row(y: CellColumn, x: Sequence[CellColumn], labels: bool | None) -> int | None:
    """The fullest row of those above Y's first value; a title fills less of its row."""
    if labels is False or (not labels and isinstance(y.value(0), float)):
        return None
    filled = np.logical_or.reduce([column.filled() for column in (y, *x)])
    best, most, previous = None, 0, -1
    for row in map(int, np.flatnonzero(filled)[:SEARCH_ROWS]):
        first, rest = y.value(row), [column.value(row) for column in x]
        count = sum(value is not None for value in (first, *rest))
        # The text #N/A is a heading among headings, and an error among numbers.
        named = is_label(first) and not (first in ERROR_NUMBERS and any(map(is_numeric, rest)))
        heads_numbers = any(is_label(s.value(row)) and has_numbers_below(s, row) for s in x)
        # Sodium, though as a value it is a way of writing NA.
        named = named or (first == "Na" and not any(map(is_numeric, rest)))
        named = named or (heads_numbers and _may_be_heading(y, row))
        if first is not None and not named:
            # Numeric headings look like data: only the tick, and no text heading above, tells.
            has_headings = most > 1 or most == count
            return row if labels and not has_headings else best
        # Of two rows that are as full, the second is stray data unless a gap sets it apart.
        if (named or heads_numbers) and (count > most or (count == most and row > previous + 1)):
            best, most = row, count
        previous = row
    return best


def _may_be_heading(y: CellColumn, row: int) -> bool:
    """Beside a text heading, Na, 401k, $000 or Jan 2024 is one too; not a number like the rest."""
    first = y.value(row)
    if not isinstance(first, str) or not is_mistyped(first):
        return type(first) is str and is_missing_mark(first)
    is_text_alone = row + 1 < len(y) and isinstance(y.value(row + 1), float)
    return number_readings(first) == (None, None) or is_text_alone or bool(_UNITS.fullmatch(first))


def is_units_row(columns: Sequence[CellColumn], row: int) -> bool:
    """A further row of headings: "$000" or "years" over columns of numbers, or (1), (2), (3)."""
    cells = [(column, value) for column in columns if (value := column.value(row)) is not None]
    texts = [value.strip() for _, value in cells if type(value) is str]
    if len(texts) < len(cells) or any(text in ERROR_NUMBERS for text in texts):
        return False
    if len(texts) > 1 and set(texts) == {f"({number + 1})" for number in range(len(texts))}:
        return True
    units = [is_label(text) or bool(_UNITS.fullmatch(text)) for text in texts]
    if not all(unit or text in DASHES for unit, text in zip(units, texts, strict=True)):
        return False
    over_numbers = [has_numbers_below(column, row) for column, _ in cells]
    # A level that its column goes on to repeat makes this a row of data.
    is_data = any(
        not numeric and column.texts is not None and value in column.texts[row + 1 :]
        for (column, value), numeric in zip(cells, over_numbers, strict=True)
    )
    return any(map(min, units, over_numbers)) and not is_data


def heading_of_x(x: Sequence[CellColumn]) -> int | None:
    """With no Y, a numeric column decides; among categories, a heading is a text that is unique."""
    for column in x:
        if has_numbers_below(column, 0):
            return heading_row(column, x, None)
    unique = [s.texts is not None and s.texts[0] not in s.texts[1:] for s in x]
    return 0 if all(unique) else None


def has_numbers_below(column: CellColumn, row: int) -> bool:
    if row + 1 < len(column) and isinstance(column.value(row + 1), float):
        return True
    below = np.flatnonzero(column.filled()[row + 1 :])[:SEARCH_ROWS] + row + 1
    return any(is_numeric(column.value(index)) for index in below)


def looks_like_heading(value: float, below: Floats) -> bool:
    """A year or a date, over values that are not like it."""
    # Salaries and prices are often the size of dates.
    is_alike = value > 2100 and ((below > value / 3) & (below < 3 * value)).mean() > 0.5
    return is_year_or_date(value) and not is_alike and distance_outside(value, below) > 0.5


def is_year_or_date(value: float) -> bool:
    return value % 1 == 0 and (1900 <= value <= 2100 or is_likely_serial(value))


def distance_outside(value: float, others: Floats) -> float:
    """How far outside the others the value is, in their ranges, or in their orders of size."""
    if len(others := others[~np.isnan(others)]) < 3:
        return 0.0
    low, high = float(others.min()), float(others.max())
    gap = max(low - value, value - high, 0.0)
    return max(gap / (high - low or abs(high) or 1.0), low / value / 10 if 0 < value < low else 0.0)
