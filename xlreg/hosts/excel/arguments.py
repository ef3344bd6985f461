"""Undoes XlregCells.bas and XlregValues.bas: what the add-in sends, as the core takes it."""

from collections.abc import Sequence
from typing import Any

from xlreg.api import Area, CellFunction
from xlreg.errors import XlregError

# From 0 January 1900 to 1 January 1904, as Excel counts.
_DAYS_TO_1904 = 1462


def cell_arguments(function: CellFunction, sent: Sequence[Any]) -> list[Any]:
    """In a 1904 workbook, a date that is an X keeps its own serial number, as it does in INTERCEPT.

    Dates are counted from 1900 only where they are read as a calendar: for a series, or with terms
    or settings, and then not if new_x has a bare number, which may come from DATE.
    """
    given = {each.name: value for each, value in zip(function.arguments, sent, strict=False)}
    new_x = given.get("new_x")
    is_bare = isinstance(new_x, float) or (isinstance(new_x, tuple) and new_x[0] == "array")
    reads_calendar = "intercept" not in given or any(isinstance(each, str) for each in sent)
    return [argument(each, is_bare or not reads_calendar) for each in sent]


def argument(sent: Any, own_serials: bool = False) -> Any:
    """Dates count from 1900, unless they are to keep the workbook's `own_serials`."""
    match sent:
        case ["areas", *areas]:
            found = [_area(area, own_serials) for area in areas]
            return found[0] if len(found) == 1 else found
        case ["array", values]:
            return _rows(values)
        case _:
            return sent


def addresses(areas: Area | list[Area] | None) -> list[str]:
    """Those of a range, as `argument` gives it."""
    return [area.address for area in ([areas] if isinstance(areas, Area) else areas or ())]


def _area(sent: Sequence[Any], own_serials: bool) -> Area:
    if len(sent) == 4:
        raise XlregError(
            "Excel has loaded an older xlreg.xlam. Close Excel, run xlreg's installer again, and "
            "follow its steps for removing that file."
        )
    sheet, row, column, values, runs, is_1904, formulas = sent
    top, left, rows = int(row) - 1, int(column) - 1, _rows(values)
    dates = _date_cells(rows, runs or ())
    dated = tuple(
        column
        for column, places in dates.items()
        if 2 * len(places) > sum(type(row[column]) is float for row in rows)
    )
    if dates and is_1904 and not own_serials:
        rows = _counted_from_1900(rows, dates)
    texts = {
        (top + int(down) - 1, left + int(across) - 1): text for down, across, text in formulas or ()
    }
    return Area(rows, top, left, sheet, texts or None, dated)


def _date_cells(rows: Sequence[Sequence[Any]], runs: Any) -> dict[int, set[int]]:
    """The rows that hold dates, for each column. Under 1, a date is only a time of day."""
    found: dict[int, set[int]] = {}
    for column, first, last in runs:
        at, end = int(column) - 1, int(last)
        # A merged date has been given to the rows below it.
        while end < len(rows) and rows[end][at] == rows[end - 1][at]:
            end += 1
        dates = (row for row in range(int(first) - 1, end) if rows[row][at] >= 1)
        found.setdefault(at, set()).update(dates)
    return found


def _rows(values: Any) -> Sequence[Sequence[Any]]:
    """Excel gives one cell as a scalar, and an array constant of one row without its rows."""
    if not isinstance(values, tuple):
        return ((values,),)
    return values if isinstance(values[0], tuple) else (values,)


def _counted_from_1900(
    rows: Sequence[Sequence[Any]], dates: dict[int, set[int]]
) -> list[list[Any]]:
    moved = list(map(list, rows))
    for column, places in dates.items():
        for row in places:
            moved[row][column] += _DAYS_TO_1904
    return moved
