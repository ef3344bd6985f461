"""The rules about time: what must be asked before a column, or the rows' order, is taken for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlreg.data.cells import Floats, Indices, Mask
from xlreg.data.dataset import Dataset
from xlreg.data.dates import DAY_SECONDS, FIRST_YEAR
from xlreg.data.fields import Field, joint_name
from xlreg.data.roles import ROWS, time_setting
from xlreg.data.rules import MOST_ANSWERS, Doubt, Finding, Refusal, RuleTable
from xlreg.data.time.calendars import Calendar, ListedCalendar
from xlreg.data.time.index import (
    TimeIndex,
    are_recent,
    are_years,
    mostly_counts,
    numbers_of,
    sample_of,
    times_of_day,
)
from xlreg.data.time.labels import numbered_periods, texts_of
from xlreg.data.time.search import read_part, repeats, row_periods, steps_within, sure_indexes
from xlreg.data.time.units import DAYS, YEARS
from xlreg.data.values import read_levels
from xlreg.errors import Answer
from xlreg.phrases import listed, quoted

ROW_ORDER = Answer("Take the rows in their own order", "time", ROWS)
# Fewer numbers than this may be 1, 2, 3 in some order by chance.
_FEWEST_SHUFFLED = 8
# Rows are in order but for a few if at most one step in so many goes the other way.
_NEARLY = 9
# More different numbers than this beside the quarters are stores, and not the numbers of years.
_MOST_NUMBERED_YEARS = 15
# With more repeated times than this, leaving the rows out is no likely answer.
_FEW_REPEATS = 3
_NEWEST_FIRST = "periods, newest first"
_TREND = "report --y Sales --x TREND()"


def _series(heading: str, times: str) -> str:
    """An example: some sales, beside the cells in `times`, which has a space between its rows."""
    sales = (52, 66, 49, 95, 74, 63, 80, 58, 71, 69, 88, 61)
    rows = (f"{time},{y}" for time, y in zip(times.split(), sales, strict=False))
    return "|".join([f"{heading},Sales", *rows])


_YEARS = _series("Year", "2019 2020 2021 2022 2023")
_COUNTED = _series("No", "1 2 3 4 5 6")


@dataclass(frozen=True, eq=False)
class Timing:
    """What the columns say of time, before any of it is trusted. Arrays are by observation."""

    dataset: Dataset
    # The columns that may tell the time, with a row for each observation.
    fields: Sequence[Field]
    has_y: Mask
    # -1 for a row that has no group.
    groups: Indices
    candidates: Sequence[TimeIndex]
    # The best of them. With none, the periods count the rows of each group.
    index: TimeIndex | None
    calendar: Calendar
    # None if a row that has a Y has no time.
    periods: Floats | None
    # The rows whose time is that of another. One with no Y gives way to one that has a Y.
    repeated: Mask
    # Whether the results depend on the rows' order.
    is_needed: bool

    @property
    def is_open(self) -> bool:
        """Whether the user has left it to xlreg to find the time."""
        return self.dataset.roles.time is None

    def name(self, observations: Mask | Indices) -> str:
        return self.dataset.table.rows.name(self.dataset.observations[observations])

    def numbers(self, observations: Mask | Indices) -> list[int]:
        rows = self.dataset.observations[observations]
        numbers: list[int] = self.dataset.table.rows.numbers(rows).tolist()
        return numbers


TIME = RuleTable[Timing]()
# Row numbers, ranks and experiments look like these too, so only a model in time is asked.
HINTS_OF_TIME = RuleTable[Timing]()


@TIME.rule(
    "time.no-group",
    fires=_series("Store,Year", "A,2019 A,2020 A,2021 ,2019 B,2020 B,2021"),
    quiet=_series("Store,Year", "A,2019 A,2020 A,2021 B,2019 B,2020 B,2021"),
    command=f"{_TREND} --group Store",
    rank=-2,
)
def _no_group(timing: Timing) -> Iterator[Finding]:
    group, lacking = timing.dataset.roles.group, (timing.groups < 0) & timing.has_y
    if group and lacking.any():
        yield _lacks(timing, group.name, lacking, [])


@TIME.rule(
    "time.unreadable",
    fires=_series("When", "red blue green pink"),
    quiet=_series("When", "3 5 6 9"),
    command=f"{_TREND} --time When",
)
def _unreadable(timing: Timing) -> Iterator[Finding]:
    if (named := timing.dataset.roles.time) and not timing.index:
        yield Refusal(
            f"{listed([field.name for field in named])} cannot be read as time. A time column "
            "holds dates, years, numbers, or periods such as 2024 Q1 or Jan 2024."
        )


@TIME.rule(
    "time.two-orders",
    fires=_series("Sold,Built", "2021Q1,2010Q4 2021Q2,2010Q2 2021Q3,2010Q3 2021Q4,2010Q1"),
    quiet=_series("Sold,Built", "2021Q1,2010Q1 2021Q2,2010Q2 2021Q3,2010Q3 2021Q4,2010Q4"),
    command=_TREND,
    rank=-1,
)
def _two_orders(timing: Timing) -> Iterator[Finding]:
    """Every column that is surely time must put the rows in the same order."""
    best = timing.index
    if not (timing.is_open and best):
        return
    for other in sure_indexes(timing.candidates):
        if other is best:
            continue
        known = timing.has_y & ~np.isnan(best.times.counts + other.times.counts)
        theirs, within = other.times.counts[known], timing.groups[known]
        order = np.lexsort((theirs, best.times.counts[known], within))
        if ((np.diff(theirs[order]) < 0) & (np.diff(within[order]) == 0)).any():
            answers = [
                Answer(f"Go by {index.name}", "time", time_setting(index.fields))
                for index in (best, other)
            ]
            yield Doubt(
                f"{best.name} puts the rows in one order, and {other.name} in another. Which of "
                "them is the time?",
                [*answers, ROW_ORDER],
            )


@TIME.rule(
    "time.numbers-or-time",
    fires=_series("Built", "1951 1958 1970 1971 1994"),
    quiet=_YEARS,
    command=_TREND,
    rank=-1,
)
def _numbers_or_time(timing: Timing) -> Iterator[Finding]:
    """Numbers that rise, in no calendar, give the periods that the rows' own order gives."""
    if timing.index:
        return
    for index in timing.candidates:
        is_years = index.times.unit == YEARS
        falls = (steps_within(index.times.counts, timing.groups) < 0).any()
        if falls or (is_years and are_recent(index.times.counts)):
            yield _is_it_the_time(index.fields, "years" if is_years else "dates")


@TIME.rule("time.newest-first", fires=_series("No", "6 5 4 3 2 1"), quiet=_COUNTED, command=_TREND)
def _newest_first(timing: Timing) -> Iterator[Finding]:
    for field in _unread(timing):
        if _other_count(field, timing.groups) == _NEWEST_FIRST:
            yield _is_it_the_time([field], _NEWEST_FIRST)


@TIME.rule(
    "time.no-time",
    fires=_series("Quarter", "2021Q1 2021Q2 NA 2021Q4 2022Q1"),
    quiet=_series("Quarter", "2021Q1 2021Q2 2021Q4 2022Q1"),
    command=_TREND,
)
def _no_time(timing: Timing) -> Iterator[Finding]:
    if timing.index and timing.periods is None:
        lacking = np.isnan(timing.index.times.counts) & timing.has_y
        yield _lacks(timing, timing.index.name, lacking, [ROW_ORDER])


@TIME.rule(
    "time.repeated",
    fires=_series("Store,Year", "A,2019 A,2020 A,2021 B,2019 B,2020 B,2021"),
    quiet=_YEARS,
    command=_TREND,
)
def _repeated(timing: Timing) -> Iterator[Finding]:
    index, periods, groups, has_y = timing.index, timing.periods, timing.groups, timing.has_y
    again = np.flatnonzero(timing.repeated & has_y)
    if not index or periods is None or not len(again):
        return
    same = (periods == periods[again[0]]) & (groups == groups[again[0]]) & has_y
    fitted = np.where(has_y, periods, np.nan)
    others = [field for field in timing.fields if field not in index.fields]
    apart = [field for field in others if _tells_apart(field, fitted)]
    answers = [] if groups.any() else _group_answers(apart)
    for field in apart:
        with_it = time_setting([*index.fields, field])
        if timing.calendar.unit == DAYS and (times_of_day(field)[0] > 0.5).any():
            answers.append(Answer(f"{field.name} is the hour", "time", with_it))
        if index.times.unit.word == "year" and read_part(field):
            answers.append(Answer(f"{field.name} divides each year", "time", with_it))
    if len(again) <= _FEW_REPEATS:
        answers.append(_leave_out(timing, again))
    yield Doubt(
        f"{index.name} has {timing.calendar.labels(periods[again[:1]])[0]} more than once, in "
        f"{timing.name(same)}. Does the table hold several series, such as one for each firm or "
        "store? If so, name the column that tells them apart as the group.",
        [*answers[:MOST_ANSWERS], ROW_ORDER],
        timing.numbers(same),
    )


@TIME.rule(
    "time.out-of-order",
    fires=_series("Quarter", "2021Q1 2021Q2 2012Q3 2021Q4 2022Q1"),
    quiet=_series("Quarter", "2022Q1 2021Q4 2021Q3 2021Q2 2021Q1"),
    command=_TREND,
    rank=1,
)
def _out_of_order(timing: Timing) -> Iterator[Finding]:
    """Sorting by a mistyped date, or by dates that Excel has misread, would spoil the order."""
    index, calendar, periods, groups = timing.index, timing.calendar, timing.periods, timing.groups
    if not (timing.is_open and index) or periods is None:
        return
    order = np.argsort(groups, kind="stable")
    order = order[timing.has_y[order] & ~np.isnan(periods[order])]
    steps = np.where(np.diff(groups[order]) == 0, np.diff(periods[order]), 0)
    mostly_rise = (steps > 0).sum() >= (steps < 0).sum()
    against = np.flatnonzero(steps < 0 if mostly_rise else steps > 0)
    if not len(against):
        return
    field, distinct = index.fields[0], np.unique(periods[order])
    if isinstance(calendar, ListedCalendar):
        is_odd, is_far = not calendar.open_days, False
    else:
        is_odd, is_far = False, np.diff(distinct).max() > 2 * len(distinct)
    # Excel makes dates of the texts that fit its own order of day and month, and leaves the rest.
    is_odd |= field.cells.is_dated and any(texts_of(field))
    if is_far or (is_odd and len(against) * _NEARLY <= len(steps)):
        rows = order[against[0] : against[0] + 2]
        before, after = calendar.labels(periods[rows])
        yield Doubt(
            f"{index.name} goes from {before} to {after} in {field.cell(int(rows[1]))}, against "
            "the order of most rows. A date may be mistyped, or Excel may have mixed up its day, "
            "month and year. Are the dates right?",
            [go_by(index.fields), ROW_ORDER],
        )


@HINTS_OF_TIME.rule(
    "time.counter", fires=_series("No", "1 2 3 5 6 7"), quiet=_COUNTED, command=_TREND
)
def _counter(timing: Timing) -> Iterator[Finding]:
    """Whole numbers that would give other periods than the rows do."""
    for field in _unread(timing):
        if (kind := _other_count(field, timing.groups)) and kind != _NEWEST_FIRST:
            yield _is_it_the_time([field], kind)


@HINTS_OF_TIME.rule(
    "time.labels-run-back",
    fires=_series("Issue", "ed2024 ed2023 ed2022 ed2021"),
    quiet=_series("Issue", "ed2021 ed2022 ed2023 ed2024"),
    command=_TREND,
)
def _labels_run_back(timing: Timing) -> Iterator[Finding]:
    """Periods that cannot be read may still show, by a number that falls, that they run back."""
    for field in _unread(timing):
        texts = _labels_with_numbers(field)
        found = [re.findall(r"[0-9]{1,9}", text or "") for text in texts]
        if len(set(map(len, found))) != 1:
            continue
        for numbers in np.array(found, np.float64).T:
            steps = steps_within(numbers, timing.groups)
            # Numbers too small for years may fall twice by chance.
            by_chance = 0 if numbers.min() > FIRST_YEAR else 2
            if (steps < 0).sum() > max(3 * (steps > 0).sum(), by_chance):
                yield Doubt(
                    f"{field.name} may run from newest to oldest, but {quoted(texts[0] or '')} "
                    "cannot be read as a time. If it is one, sort the rows with the oldest first, "
                    "or write it like 2024-03-01, Mar 2024 or 2024 Q1.",
                    [ROW_ORDER],
                )


@HINTS_OF_TIME.rule(
    "time.several-series",
    fires=_series("Store,No", "A,1 A,2 A,3 A,4 A,5 B,1 B,2 B,3 B,4 B,5"),
    quiet=_COUNTED,
    command=_TREND,
    rank=1,
)
def _several_series(timing: Timing) -> Iterator[Finding]:
    """Periods with no year may come round again for each store, and not for each year.

    Where the periods are quarters or months, a few numbers beside them are taken for years.
    """
    index = timing.index
    has_no_years = not index.times.unit.has_year if index else timing.is_needed
    if timing.dataset.roles.group or not (timing.is_open and has_no_years):
        return
    for field in timing.fields:
        if (periods := _recurring(field)) is None:
            continue
        others = [other for other in timing.fields if other is not field]
        if index:
            others = [other for other in others if not _may_number_years(other)]
        if apart := [other for other in others if _tells_apart(other, periods)]:
            groups = [field, *apart] if _is_in_runs(periods) else apart
            yield Doubt(
                f"The same values of {field.name} come again for each {apart[0].name}. Does the "
                "table hold several series, such as one for each firm or store?",
                [*_group_answers(groups[:MOST_ANSWERS]), ROW_ORDER],
            )
            return


def go_by(fields: Sequence[Field]) -> Answer:
    name = joint_name(fields)
    return Answer(f"Yes, go by {name}", "time", time_setting(fields))


def _is_it_the_time(fields: Sequence[Field], kind: str) -> Doubt:
    name = joint_name(fields)
    return Doubt(
        f"The numbers in {name} could be {kind}, or something else. Is {name} the time?",
        [go_by(fields), ROW_ORDER],
    )


def _lacks(timing: Timing, name: str, lacking: Mask, others: Sequence[Answer]) -> Doubt:
    return Doubt(
        f"There is no {name} that can be read in {timing.name(lacking)}, so its place in time "
        "is unknown. Correct the cell, or leave the row out.",
        [_leave_out(timing, lacking), *others],
        timing.numbers(lacking),
    )


def _leave_out(timing: Timing, observations: Mask | Indices) -> Answer:
    rows = timing.dataset.table.rows.typed(timing.dataset.observations[observations])
    return Answer(f"Leave out {timing.name(observations)}", "exclude", rows)


def _group_answers(fields: Sequence[Field]) -> list[Answer]:
    return [Answer(f"Each {field.name} is a series", "group", field.name) for field in fields]


def _unread(timing: Timing) -> Sequence[Field]:
    """The columns to look at before the rows' own order is taken for the time."""
    return timing.fields if timing.is_needed and timing.is_open and not timing.index else ()


def _labels_with_numbers(field: Field) -> Sequence[str | None]:
    """The column's texts if they have digits in them, and otherwise none."""
    first = numbers_of(sample_of(field))
    if np.isnan(first).all():
        have_digits = all(re.search(r"\d", text or "") for text in texts_of(sample_of(field)))
        return texts_of(field) if have_digits else ()
    # 03.2024 is a month in much of Europe.
    is_months = are_years(np.round(first % 1 * 10_000, 6))
    return [f"{number:07.4f}" for number in numbers_of(field)] if is_months else ()


def _other_count(field: Field, groups: Indices) -> str:
    """What its whole numbers may be, if they count otherwise than the rows do."""
    first = numbers_of(sample_of(field))
    if not np.isfinite(first).any() or np.nanmax(first % 1):
        return ""
    numbers = numbers_of(field)
    known = ~np.isnan(numbers)
    numbers, within = numbers[known], groups[known]
    if not np.ptp(numbers - row_periods(groups)[known]) or repeats(numbers, within).any():
        return ""
    steps = steps_within(numbers, within)
    # Unix times count seconds.
    if mostly_counts(steps) or (mostly_counts(steps / DAY_SECONDS) and steps.max() < 0):
        return _NEWEST_FIRST if np.median(steps) < 0 else "periods, with some skipped"
    is_whole_run = numbers.min() == 1 and numbers.max() == len(numbers) >= _FEWEST_SHUFFLED
    return "periods, out of order" if is_whole_run else ""


def _recurring(field: Field) -> Floats | None:
    """Periods that count up or down and start again, or that each stand for a run of rows."""
    first = numbers_of(sample_of(field))
    if not np.isfinite(first).any():
        part = read_part(field)
        periods = part.places if part else numbered_periods(texts_of(field))
    else:
        periods = None if np.nanmax(first % 1) else numbers_of(field)
    if periods is None or np.isnan(periods).any():
        return None
    steps = np.diff(periods)
    is_count = mostly_counts(steps[steps != 0], fewest=2)
    return periods if is_count and 2 < len(np.unique(periods)) <= 0.75 * len(periods) else None


def _is_in_runs(numbers: Floats) -> bool:
    """Whether most rows repeat the one above, as the stores' numbers do in a table of stores."""
    return bool((np.diff(numbers) == 0).mean() >= 0.5)


def _may_number_years(field: Field) -> bool:
    numbers = numbers_of(field)
    if np.isnan(numbers).all():
        return bool(read_part(field)) or numbered_periods(texts_of(field)) is not None
    distinct = np.unique(numbers[~np.isnan(numbers)])
    return len(distinct) <= _MOST_NUMBERED_YEARS and bool((np.diff(distinct) == 1).all())


def _tells_apart(field: Field, periods: Floats) -> bool:
    """Whether no value of the field has a period twice. Rows with no period do not count."""
    known = ~np.isnan(periods)
    codes = read_levels(field).values[known]
    if np.isnan(codes).any() or len(np.unique(codes)) > (len(codes) + 1) / 2:
        return False
    return not repeats(periods[known], codes.astype(np.intp)).any()
