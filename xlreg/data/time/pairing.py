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
from xlreg.data.time.index import Certainty, TimeIndex, read_index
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
    index_of = cache(lambda field: _sure_index(field.take(dataset.observations)))

    def dates_of(column: Field) -> Field | None:
        on_left = sorted((f for f in beside if f.line < column.line), key=lambda f: -f.line)
        return next(filter(index_of, on_left), None)

    for first, other in pairwise(filter(None, dict.fromkeys(map(dates_of, level)))):
        one, two = index_of(first), index_of(other)
        if one and two and (row := _first_apart(one, two)) is not None:
            name = first.letter.upper() if first.letter else first.name
            yield Doubt(
                "The columns are in two tables, each with its own dates, and "
                f"{one.fields[0].cell(row)} differs from {two.fields[0].cell(row)}. Line the rows "
                "up by date, so that each row is about one time.",
                [Answer("Pair the rows as they stand", "time", name)],
            )


def _sure_index(field: Field) -> TimeIndex | None:
    """Either order of day and month will do for a comparison."""
    index = None
    for order in (field.conventions.date_order or "month-first", "day-first"):
        with suppress(XlregError):
            conventions = field.conventions._replace(date_order=order)
            index = index or read_index(replace(field, conventions=conventions))
    return index if index and index.certainty == Certainty.SURE else None


def _first_apart(one: TimeIndex, two: TimeIndex) -> int | None:
    """The start and the end of a month are one period."""
    if np.isnan(one.times.counts + two.times.counts).all():
        return None
    unit = calendar_of(one.times).unit
    if unit != calendar_of(two.times).unit:
        return None
    mine, theirs = (counts_in(unit, each.times) for each in (one, two))
    apart = np.abs(mine - theirs) >= 1
    are_twins = one.fields[0].heading == two.fields[0].heading
    return int(apart.argmax()) if apart.any() and (are_twins or _are_alike(mine, theirs)) else None


def _are_alike(mine: Floats, theirs: Floats) -> bool:
    """Two histories cover much the same periods, once each, as orders and deliveries do not."""
    steps = (np.diff(each[~np.isnan(each)]) for each in (mine, theirs))
    runs_one_way = all((each > 0).all() or (each < 0).all() for each in steps)
    return runs_one_way and bool(np.isin(mine, theirs).sum() > np.isfinite(mine).sum() / 2)
