"""A dataset's timeline, once the rules about time have been decided."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlreg.data.cells import Floats, Indices, Mask
from xlreg.data.dataset import Dataset
from xlreg.data.fields import Field
from xlreg.data.roles import Roles
from xlreg.data.rules import decide
from xlreg.data.time.calendars import Calendar, RegularCalendar, calendar_for, counts_in
from xlreg.data.time.index import SAMPLE, Certainty, may_be_times
from xlreg.data.time.rules import HINTS_OF_TIME, TIME, Timing
from xlreg.data.time.search import (
    found_index,
    may_be_parts,
    named_index,
    repeats,
    row_periods,
    time_indexes,
)
from xlreg.data.time.timeline import Timeline
from xlreg.data.time.units import DAYS
from xlreg.data.value_rules import read_column
from xlreg.errors import XlregError


def read_timeline(dataset: Dataset) -> Timeline:
    """The timeline for a model in time. With no time column, it is the rows' own order."""
    timing, timeline = _read(dataset, is_needed=True)
    decide(TIME.findings(timing) + HINTS_OF_TIME.findings(timing))
    return timeline


def timeline_to_split(dataset: Dataset) -> Timeline | None:
    """The timeline for a holdout of the latest rows, if columns plainly give their order."""
    timing, timeline = _read(dataset, is_needed=True)
    decide(TIME.findings(timing))
    return timeline if timeline.fields and not HINTS_OF_TIME.findings(timing) else None


def found_timeline(dataset: Dataset) -> Timeline | None:
    """The timeline for a model that does not depend on time, if the time is beyond doubt."""
    if dataset.roles.time is not None:
        return read_timeline(dataset)
    if not any(_may_tell_time(dataset, field) for field in _candidates(dataset.roles)):
        return None
    try:
        timing, timeline = _read(dataset, is_needed=False)
    except XlregError:
        return None
    is_sure = timing.index and timing.index.certainty == Certainty.SURE
    is_doubted = not is_sure or TIME.findings(timing) or HINTS_OF_TIME.findings(timing)
    return None if is_doubted else timeline


def _read(dataset: Dataset, is_needed: bool) -> tuple[Timing, Timeline]:
    """What the columns say of time, and the timeline that holds if the rules find nothing in it."""
    roles, rows = dataset.roles, dataset.observations
    y = next(iter(dataset.columns.values()))
    has_y = ~np.isnan(y.values[rows]) & ~dataset.table.rows.excluded[rows]
    groups, group_names = _groups(roles.group, rows)
    wholes = dict.fromkeys([*_candidates(roles), *(roles.time or ())])
    fields = {field.take(rows): field for field in wholes if field is not roles.group}
    timing = _timing(dataset, fields, has_y, groups, is_needed)
    index, periods = timing.index, timing.periods

    def by_row(values: NDArray[Any] | float, others: float) -> NDArray[Any]:
        spread = np.full(dataset.size, others, np.result_type(values))
        spread[rows] = values
        return spread

    unplaced = timing.repeated | (groups < 0)
    return timing, Timeline(
        fields=tuple(dict.fromkeys(fields[field] for field in index.fields)) if index else (),
        calendar=timing.calendar,
        periods=by_row(np.nan if periods is None else np.where(unplaced, np.nan, periods), np.nan),
        groups=by_row(np.maximum(groups, 0), 0),
        group_field=roles.group,
        group_names=group_names,
        is_chosen=roles.time is not None,
        dates=by_row(index.times.counts, np.nan) if index and index.times.unit == DAYS else None,
    )


def _timing(
    dataset: Dataset, wholes: Mapping[Field, Field], has_y: Mask, groups: Indices, is_needed: bool
) -> Timing:
    """Finds each row's period. `wholes` maps a field of observations to the table's."""
    time, fields, placed = dataset.roles.time, list(wholes), has_y & (groups >= 0)
    named = [field for field, whole in wholes.items() if whole in (time or ())]
    candidates = time_indexes(fields, named, groups, placed) if named or time is None else []
    if time is None:
        index = found_index(candidates, fields, groups, placed)
    else:
        index = named_index(candidates, groups, placed)
    calendar: Calendar = RegularCalendar()
    periods: Floats | None = None
    repeated = np.zeros(len(groups), bool)
    if not index:
        periods = row_periods(groups)
    elif not (np.isnan(index.times.counts) & has_y).any():
        calendar = calendar_for(index.times, has_y)
        periods = calendar.periods(counts_in(calendar.unit, index.times))
        ranked = np.argsort(~has_y, kind="stable")
        repeated[ranked] = repeats(periods[ranked], groups[ranked])
    return Timing(
        dataset, fields, has_y, groups, candidates, index, calendar, periods, repeated, is_needed
    )


def _candidates(roles: Roles) -> list[Field]:
    """The columns that may be the time, which Y never is."""
    return [field for field in roles.table.fields if not roles.may_be_y(field)]


def _may_tell_time(dataset: Dataset, field: Field) -> bool:
    """Whether the column may tell the time, to judge by its first few cells."""
    numbers = field.take(dataset.observations[:SAMPLE]).numbers
    has_others = field.cells.is_dated or bool(np.isnan(numbers).any())
    return has_others or may_be_times(numbers) or may_be_parts(numbers)


def _groups(group: Field | None, rows: Indices) -> tuple[Indices, tuple[str, ...]]:
    if group is None:
        return np.zeros(len(rows), np.intp), ()
    column = read_column(group.take(rows), as_levels=True)
    return np.nan_to_num(column.values, nan=-1).astype(np.intp), column.levels or ()
