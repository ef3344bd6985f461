"""Two series that were pasted side by side, each with its dates, may be out of step."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from xlreg.data.cells import Floats
from xlreg.data.dataset import Dataset
from xlreg.data.fields import Field
from xlreg.data.rules import Doubt, Finding, RuleTable
from xlreg.data.time.calendars import calendar_of, counts_in
from xlreg.data.time.index import Certainty, TimeIndex, read_index, runs_one_way
from xlreg.errors import Answer, XlregError

_SIDE_BY_SIDE = "Date,Ads,Date,Sales|" + "|".join(
    f"2024-03-1{day},{ads},2024-03-{{0}}{day},{sales}"
    for day, (ads, sales) in enumerate([(10, 52), (14, 66), (9, 49), (20, 95)])
)

PAIRING = RuleTable[Dataset]()


@PAIRING.rule("time.unpaired", fires=_SIDE_BY_SIDE.format(2), quiet=_SIDE_BY_SIDE.format(1))
def _unpaired(dataset: Dataset) -> Iterator[Finding]:
    """A column's dates are the nearest on its left. Ranges that start apart were lined up."""
    used, beside = [field for field, _ in dataset.columns], dataset.roles.beside
    level = [field for field in used if field.cells.origin.along == used[0].cells.origin.along]
    level.sort(key=lambda field: field.line)
    if not any(level[0].line < field.line < level[-1].line for field in beside):
        return

    @cache
    def index_of(field: Field) -> TimeIndex | None:
        return _sure_index(field.take(dataset.observations))

    def dates_of(column: Field) -> Field | None:
        on_left = [field for field in beside if field.line < column.line]
        on_left.sort(key=lambda field: -field.line)
        return next(filter(index_of, on_left), None)

    dates = [field for field in dict.fromkeys(map(dates_of, level)) if field]
    for first, second in pairwise(dates):
        left, right = index_of(first), index_of(second)
        if left and right and (row := _first_apart(left, right)) is not None:
            name = first.letter.upper() if first.letter else first.name
            yield Doubt(
                "The columns are in two tables, each with its own dates, and "
                f"{left.fields[0].cell(row)} differs from {right.fields[0].cell(row)}. Line the "
                "rows up by date, so that each row is about one time.",
                [Answer("Pair the rows as they stand", "time", name)],
            )


def _sure_index(field: Field) -> TimeIndex | None:
    """The column as time, if that is sure. Either order of day and month will do here."""
    index = None
    for order in (field.conventions.date_order or "month-first", "day-first"):
        with suppress(XlregError):
            conventions = field.conventions._replace(date_order=order)
            index = index or read_index(replace(field, conventions=conventions))
    return index if index and index.certainty == Certainty.SURE else None


def _first_apart(left: TimeIndex, right: TimeIndex) -> int | None:
    """The first row in which the periods differ. A month's start and end are one period."""
    if np.isnan(left.times.counts + right.times.counts).all():
        return None
    unit = calendar_of(left.times).unit
    if unit != calendar_of(right.times).unit:
        return None
    mine, theirs = counts_in(unit, left.times), counts_in(unit, right.times)
    apart = np.abs(mine - theirs) >= 1
    are_twins = left.fields[0].heading == right.fields[0].heading
    return int(apart.argmax()) if apart.any() and (are_twins or _are_alike(mine, theirs)) else None


def _are_alike(mine: Floats, theirs: Floats) -> bool:
    """Two histories cover much the same periods, once each, as orders and deliveries do not."""
    if not (runs_one_way(mine) and runs_one_way(theirs)):
        return False
    return bool(np.isin(mine, theirs).sum() > np.isfinite(mine).sum() / 2)
