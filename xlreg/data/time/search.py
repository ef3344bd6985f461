"""Finds the columns that tell the time: one alone, or a year with its quarter, month or day."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlreg.data.cells import Floats, Indices, Mask
from xlreg.data.fields import Field
from xlreg.data.time.index import (
    DENSE,
    Certainty,
    TimeIndex,
    are_years,
    certainty_of,
    dates_of,
    mondays_of,
    numbers_of,
    read_index,
    sample_of,
    with_time_of_day,
)
from xlreg.data.time.labels import (
    MOST_LABELS,
    PART_READERS,
    numbered_periods,
    read_labels,
    texts_of,
)
from xlreg.data.time.units import (
    DAYS,
    FISCAL_YEARS,
    MONTHS,
    NUMBERS,
    QUARTERS,
    SHORTEST_MONTH,
    SPLIT_YEARS,
    WEEKDAYS,
    WEEKS,
    YEARS,
    Times,
    Unit,
)

# What numbers count, by the greatest of them.
_NUMBERED = {4: QUARTERS, 12: MONTHS, 52: WEEKS}
# Some years have so many weeks.
_LONG_YEAR = 53
# Parts come round in order if this share of the rows has the part after the last row's.
_IN_ORDER = 0.75
# A column with times in fewer of the rows than this records events, such as holidays.
_FILLED = 0.6


def repeats(counts: Floats, groups: Indices) -> Mask:
    """Which rows have the time of an earlier row of their group."""
    order = np.lexsort((counts, groups))
    repeated = np.zeros(len(counts), bool)
    repeated[order[1:]] = (np.diff(counts[order]) == 0) & (np.diff(groups[order]) == 0)
    return repeated


def steps_within(values: Floats, groups: Indices) -> Floats:
    """The step from each row to the next of its group."""
    order = np.argsort(groups, kind="stable")
    order = order[~np.isnan(values[order])]
    return np.asarray(np.diff(values[order])[np.diff(groups[order]) == 0])


def row_periods(groups: Indices) -> Floats:
    """Each row's place in its group, from 1."""
    order = np.argsort(groups, kind="stable")
    periods = np.empty(len(groups))
    periods[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order]) + 1
    return periods


@dataclass(frozen=True, eq=False)
class TimePart:
    """A column of quarters, months, weeks or days, without their years."""

    field: Field
    unit: Unit
    # Each row's place in its year or week, from 0.
    places: Floats
    # Plain numbers, unlike names, might as well stand for firms.
    is_named: bool


def read_part(field: Field) -> TimePart | None:
    sample = sample_of(field)
    if read_labels(texts_of(sample), PART_READERS, MOST_LABELS):
        named = read_labels(texts_of(field), PART_READERS, MOST_LABELS)
        return TimePart(field, named.unit, named.counts, is_named=True) if named else None
    if not may_be_parts(numbers_of(sample)):
        return None
    numbers = numbers_of(field)
    if not may_be_parts(numbers):
        return None
    most = int(np.nanmax(numbers))
    unit = _NUMBERED.get(most, MONTHS if most < 12 else WEEKS)
    return TimePart(field, unit, numbers - 1, is_named=False)


def may_be_parts(numbers: Floats) -> bool:
    known = numbers[~np.isnan(numbers)]
    return bool(len(known) and ((known >= 1) & (known <= _LONG_YEAR) & (known % 1 == 0)).all())


def with_year(year: Field, years: Floats, part: TimePart, groups: Indices) -> TimeIndex | None:
    """The time that the years and the part tell together, or None if it is no part of them."""
    if part.unit == WEEKDAYS:
        return None
    if np.nanmax(part.places) + 1 == _LONG_YEAR and (weeks := mondays_of(years, part.places + 1)):
        return TimeIndex((year, part.field), weeks, certainty_of(weeks))
    part = _of_short_year(part, years)
    size, turns = part.unit.per_year, steps_within(part.places, groups) % part.unit.per_year
    newest_first = np.mean(turns == size - 1) > np.mean(turns == 1) if len(turns) else False
    years = _filled(years, part.places, newest_first)
    first = _first_part(years, part.places, size, newest_first)
    counts = years * size + (part.places - first) % size
    distinct = np.unique(counts[~np.isnan(counts)])
    if len(distinct) <= len(np.unique(distinct // size)):
        return None
    is_full = len(distinct) >= DENSE * (np.ptp(distinct) + 1)
    if part.is_named:
        is_sure = is_full or _has_month_names(part)
    else:
        reaches_end = np.nanmax(part.places) == size - 1 and size in (*_NUMBERED, _LONG_YEAR)
        is_one_year = size <= 12 and np.ptp(distinct // size) == 0
        # Four firms, each with its run of years, look just like the quarters of those years.
        in_runs = _is_mostly(turns == 0) and _is_mostly(steps_within(years, groups) != 0)
        is_sure = is_full and (reaches_end or is_one_year) and not in_runs
    certainty = Certainty.SURE if is_sure else Certainty.NONE
    return TimeIndex((year, part.field), Times(replace(part.unit, first=first), counts), certainty)


def _is_mostly(holds: Mask) -> bool:
    return 2 * int(np.count_nonzero(holds)) > len(holds)


def _of_short_year(part: TimePart, years: Floats) -> TimePart:
    """Numbers that stop at 2, 3 or 13 in year after year count halves, terms or four weeks."""
    most = int(np.nanmax(part.places)) + 1
    if part.is_named or most in _NUMBERED or np.nanmax(years) == np.nanmin(years):
        return part
    names = tuple(f"P{number}" for number in range(1, most + 1))
    return replace(part, unit=Unit("period", "{year} {part}", names))


def _has_month_names(part: TimePart) -> bool:
    """M1 and M2 may be machines, but March is a month."""
    return part.unit == MONTHS and not any(
        text[-1].isdigit() for text in texts_of(part.field) if text
    )


def with_day(month: TimeIndex, parts: Sequence[TimePart]) -> TimeIndex | None:
    """The dates, where one more column has the days of the months."""
    if month.times.unit != MONTHS:
        return None
    years, months = np.divmod(month.times.counts, 12)
    for day in parts:
        if day.is_named or day.field in month.fields:
            continue
        is_day = np.nanmax(day.places) + 1 >= SHORTEST_MONTH
        if is_day and (dates := dates_of(years, months + 1, day.places + 1)):
            return TimeIndex((*month.fields, day.field), dates, month.certainty)
    return None


def alone(part: TimePart, groups: Indices) -> TimeIndex | None:
    """With no year, the parts tell the time only by coming round in order, forward or back.

    Or they are the twelve months, once each, as when they are sorted from A to Z.
    """
    unit, places = part.unit, part.places
    if np.isnan(places).any() or not np.ptp(places) or len(np.unique(groups)) == len(groups):
        return None
    if unit == WEEKDAYS:
        days = np.unique(places)
        unit = replace(unit, parts=tuple(unit.parts[int(day)] for day in days))
        places = np.searchsorted(days, places).astype(np.float64)
    size = unit.per_year
    turns = steps_within(places, groups) % size
    way = 1 if np.mean(turns == 1) >= np.mean(turns == size - 1) else -1
    in_order = (turns == way % size).mean()
    comes_round = len(places) > size and places.max() == size - 1
    counts = places + size
    if turns.all() and in_order >= _IN_ORDER and (part.is_named or comes_round):
        order = np.argsort(groups, kind="stable")
        for group in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            rows = group[::way]
            counts[rows] = np.cumsum(np.diff(places[rows], prepend=0) % size) + size
    elif not (part.is_named and _has_month_names(part) and len(set(places)) == len(places) == size):
        return None
    word = "Week" if unit.word == "day" else "Year"
    times = Times(replace(unit, template=word + " {year} {part}", has_year=False), counts)
    return TimeIndex((part.field,), times, Certainty.SURE if part.is_named else Certainty.DOUBTFUL)


def _filled(years: Floats, places: Floats, newest_first: bool) -> Floats:
    """Fills in years that are typed once: at the top of their rows, or beside the first quarter."""
    typed = ~np.isnan(years)
    if typed.all():
        return years
    if newest_first and (places[typed] == 0).all():
        return _filled(years[::-1], places[::-1], newest_first=False)[::-1]
    source = np.maximum.accumulate(np.where(typed, np.arange(len(years)), -1))
    return np.where(source < 0, years[typed][0] + (1 if newest_first else -1), years[source])


def _first_part(years: Floats, places: Floats, size: int, newest_first: bool) -> int:
    """The part at which the year changes in rows that run in order: July, in some fiscal years."""
    known = ~np.isnan(places)
    years, places = years[known], places[known]
    if newest_first:
        years, places = years[::-1], places[::-1]
    changes = np.diff(years) == 1
    openers = np.unique(places[1:][changes])
    in_order = np.diff(places) % size == 1
    is_fiscal = len(openers) == 1 and in_order[changes].all() and in_order.mean() > _IN_ORDER
    return int(openers[0]) if is_fiscal else 0


def time_indexes(
    fields: Sequence[Field], named: Sequence[Field], groups: Indices, has_y: Mask
) -> list[TimeIndex]:
    """The readings of the columns as time that are worth a look, the plainer first.

    `fields` have a row for each observation. Those that are `named` must be in each reading.
    """
    indexes = list(_indexes(fields, named, groups))
    if named:
        indexes = [index for index in indexes if set(named) <= set(index.fields)]
        return [index for index in indexes if index.certainty or set(index.fields) == set(named)]
    return [
        index
        for index in indexes
        if index.certainty
        and np.isfinite(index.times.counts[has_y]).sum() >= _FILLED * has_y.sum()
        # One date in every row, such as that of the download, tells no row from another.
        and len(np.unique(index.times.counts[has_y])) > 1
    ]


def named_index(indexes: Sequence[TimeIndex], groups: Indices, has_y: Mask) -> TimeIndex | None:
    """The reading of the named columns in which the fewest times repeat."""
    return min(
        indexes,
        key=lambda index: repeats(index.times.counts[has_y], groups[has_y]).sum(),
        default=None,
    )


def found_index(
    indexes: Sequence[TimeIndex], fields: Sequence[Field], groups: Indices, has_y: Mask
) -> TimeIndex | None:
    """The sure reading that tells the most rows apart, or else periods that have no year."""

    def fineness(index: TimeIndex) -> tuple[int, bool]:
        counts = index.times.counts[has_y]
        return len(np.unique(counts[~np.isnan(counts)])), index.times.unit != YEARS

    if sure := sure_indexes(indexes):
        return max(sure, key=fineness)
    in_cycle = (index for index in indexes if not index.times.unit.has_year)
    numbered = filter(None, (_numbered(field, groups) for field in fields))
    return next(in_cycle, None) or next(numbered, None)


def sure_indexes(indexes: Sequence[TimeIndex]) -> list[TimeIndex]:
    """Those that are surely time. Any that has a year outranks those that have none."""
    sure = [index for index in indexes if index.certainty == Certainty.SURE]
    return [index for index in sure if index.times.unit.has_year] or sure


def _numbered(field: Field, groups: Indices) -> TimeIndex | None:
    """Week 1, Week 2 and so on, once each."""
    if numbered_periods(texts_of(sample_of(field))) is None:
        return None
    numbers = numbered_periods(texts_of(field))
    if numbers is None or repeats(numbers, groups).any():
        return None
    return TimeIndex((field,), Times(NUMBERS, numbers))


def _indexes(
    fields: Sequence[Field], named: Sequence[Field], groups: Indices
) -> Iterator[TimeIndex]:
    """Every reading of the columns as time, the plainer first."""
    parts = [part for field in fields if (part := read_part(field))]
    parts.sort(key=lambda part: not part.is_named)
    in_words = {part.field for part in parts if part.is_named}
    # Once the time is named, an ambiguous date in some other column is of no concern.
    readings = (read_index(field, bool(named)) for field in named or fields)
    single = [index for index in readings if index]
    found = [index for index in single if index.fields[0] not in in_words]
    years = {
        index.fields[0]: index.times.counts for index in single if _counts_years(index, len(named))
    }
    years |= {field: numbers_of(field) for field in fields if _has_years(field)}
    paired: list[TimeIndex] = []
    for year, counts in years.items():
        paired += _paired(year, counts, parts, groups)
    for day in [*found, *paired]:
        if _repeats_days(day, groups):
            paired += filter(None, (with_time_of_day(day, field) for field in fields))
    joined = {field for index in paired if index.certainty for field in index.fields}
    yield from (index for index in found if named or index.fields[0] not in joined)
    yield from paired
    for part in parts:
        if part.field not in joined and (index := alone(part, groups)):
            yield _with_year_numbers(index, parts)


def _repeats_days(index: TimeIndex, groups: Indices) -> bool:
    counts = index.times.counts
    is_daily = index.times.unit == DAYS and not (counts % 1 > 0).any()
    return is_daily and bool(repeats(counts, groups).any())


def _counts_years(index: TimeIndex, named: int) -> bool:
    unit = index.times.unit
    return unit in (FISCAL_YEARS, SPLIT_YEARS) or (unit == NUMBERS and named > 1)


def _has_years(field: Field) -> bool:
    def holds_years(cells: Field) -> bool:
        numbers = numbers_of(cells)
        return are_years(numbers[~np.isnan(numbers)])

    return holds_years(sample_of(field)) and holds_years(field)


def _paired(
    year: Field, years: Floats, parts: Sequence[TimePart], groups: Indices
) -> Iterator[TimeIndex]:
    """The times that a column of years tells with each of the parts, if it tells none alone."""
    if not (np.isnan(years).any() or repeats(years, groups).any()):
        return
    has_one = False
    for part in parts:
        if part.field is year and not part.is_named:
            continue
        if index := with_year(year, years, part, groups):
            if repeats(index.times.counts, groups).any():
                index = with_day(index, parts) or index
            # A rating of 1 to 4 beside the months is no second index.
            is_spare = has_one and repeats(index.times.counts, groups).any()
            yield replace(index, certainty=Certainty.NONE) if is_spare else index
            has_one = has_one or bool(index.certainty)


def _with_year_numbers(index: TimeIndex, parts: Sequence[TimePart]) -> TimeIndex:
    """Adds the column, if there is one, that numbers the years 1, 2, 3, as textbooks do."""
    unit, counts = index.times.unit, index.times.counts
    for part in parts:
        shifts = (part.places + 1 - counts // unit.per_year)[~np.isnan(part.places)]
        if not part.is_named and part.field not in index.fields and not np.ptp(shifts):
            times = Times(unit, counts + shifts[0] * unit.per_year)
            return TimeIndex((part.field, *index.fields), times, index.certainty)
    return index
