"""One series: Y in time order, with an entry for every period from its first value to its last."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from xlreg.data.cells import Floats, Indices
from xlreg.data.dataset import Dataset, read_dataset
from xlreg.data.names import folded, suggestion
from xlreg.data.table import DataTable, Field
from xlreg.data.time.calendars import RegularCalendar
from xlreg.data.time.doubts import ROW_ORDER
from xlreg.data.time.reading import found_timeline, read_timeline
from xlreg.data.time.timeline import Timeline
from xlreg.data.time.units import NUMBERS
from xlreg.design.parser import bracketed
from xlreg.errors import Answer, Question, XlregError
from xlreg.phrases import listed, quoted
from xlreg.settings import ColumnName, Settings

_MOST_ANSWERS = 6


def centred_averages(y: Floats, season_length: int) -> Floats:
    """NaN at each end, and around a gap. An even window has half a period at each of its ends."""
    shares = np.full(season_length, 1 / season_length)
    shares = shares if season_length % 2 else np.convolve(shares, [0.5, 0.5])
    if len(y) < len(shares):
        return np.full(len(y), np.nan)
    ends = np.full(season_length // 2, np.nan)
    return np.concatenate([ends, np.convolve(y, shares, "valid"), ends])


def seasonal_indexes(y: Floats, season_length: int) -> Floats:
    """From the first period's season on, with a mean of 1. All NaN if a season has no ratio."""
    ratios = y / centred_averages(y, season_length)
    places = np.flatnonzero(np.isfinite(ratios))
    counts = np.bincount(places % season_length, minlength=season_length)
    if not counts.all():
        return np.full(season_length, np.nan)
    means = np.bincount(places % season_length, ratios[places]) / counts
    return np.asarray(means / means.mean())


@dataclass(frozen=True, eq=False)
class TimeSeries:
    """In a gap, `values` is NaN and `rows`, which are the table's, is -1.

    `blank` are the rows within the series that have no Y. `group` is its firm or store, if any.
    `unused` are the X that were given, but hold neither its time nor its group.
    """

    dataset: Dataset
    timeline: Timeline
    first: int
    values: Floats
    rows: Indices
    blank: Indices
    group: str
    unused: tuple[Field, ...]

    @property
    def name(self) -> str:
        return self.dataset.table.y.name + f" ({self.group})" * bool(self.group)

    def periods(self, ahead: int = 0) -> Floats:
        return np.arange(len(self.values) + ahead, dtype=np.float64) + self.first

    def label(self, place: int) -> str:
        is_number = self.timeline.calendar.unit == NUMBERS
        return "period " * is_number + self.timeline.label(self.first + place)

    def seasons(self, length: int) -> list[tuple[str, int]]:
        """In the calendar's order, each season's name and the place of its first period."""
        if length != self.timeline.season_length:
            return [(f"Season {place + 1}", place) for place in range(length)]
        places = np.argsort(self.timeline.seasons(self.first + np.arange(float(length))))
        return list(zip(self.timeline.season_names, places.tolist(), strict=True))


def read_series(
    table: DataTable, settings: Settings, group: str = "", strict: bool = False
) -> TimeSeries:
    """`group` picks one of the series that the group column tells apart."""
    dataset = read_dataset(table, [(table.y, False)], settings, strict)
    column, given = dataset.columns[table.y, False], _given_x(table, settings)
    timeline = _timeline(dataset, settings, given)
    if column.levels is not None:
        raise XlregError(f"{table.y.name} holds text. Choose a column of numbers to forecast.")
    code = _group_code(timeline, group)
    in_group = timeline.order[timeline.groups[timeline.order] == code]
    in_group = in_group[~np.isin(in_group, dataset.excluded)]
    used = in_group[~np.isnan(column.values[in_group])]
    if len(used) < 2:
        raise XlregError(f"{table.y.name} needs at least 2 values to forecast from.", "#NUM!")
    first, last = timeline.periods[used[[0, -1]]].tolist()
    _refuse_mostly_gaps(timeline, timeline.periods[used])
    values, rows = (
        np.full(int(last - first) + 1, np.nan),
        np.full(int(last - first) + 1, -1, np.intp),
    )
    places = (timeline.periods[used] - first).astype(np.intp)
    values[places], rows[places] = column.values[used], used
    blank = np.setdiff1d(in_group[timeline.periods[in_group] < last], used)
    name = timeline.group_names[code] if timeline.group_names else ""
    roles = {each.name for each in (table.y, *timeline.fields, timeline.group_field) if each}
    unused = tuple(field for field in given if field.name not in roles and not settings.time)
    return TimeSeries(dataset, timeline, int(first), values, rows, blank, name, unused)


def indexes_of(series: TimeSeries, season_length: int) -> Floats:
    """The seasonal indexes, from the first period's season on."""
    if season_length < 2:
        raise XlregError("Give a season length of 2 or more, such as 4 for quarters.", "#NUM!")
    if np.nanmin(series.values) < 0:
        raise XlregError(f"{series.name} goes below 0, so its ratios have no meaning.", "#NUM!")
    indexes = seasonal_indexes(series.values, season_length)
    if np.isnan(indexes).any():
        raise XlregError(
            f"Seasonal indexes need two whole turns of the seasons, or {2 * season_length:,} "
            "periods in a row.",
            "#NUM!",
        )
    return indexes


def _given_x(table: DataTable, settings: Settings) -> list[Field]:
    """A file's table has every column, and its terms say which were asked for."""
    if table.x_is_selected and "~" not in settings.terms:
        return list(table.x)
    given = [field for field in table.x if f", {bracketed(field.name)}," in f", {settings.terms},"]
    if "~" in settings.terms or (settings.terms and not given):
        raise XlregError(
            "A series is forecast from a plain column and its dates. For terms such as LN(Sales) "
            "or TREND(), use the Regression report with periods ahead."
        )
    return given


def _timeline(dataset: Dataset, settings: Settings, given: list[Field]) -> Timeline:
    """An X is given here only to be the time, so one that merely counts 1, 2, 3 will do."""
    y = dataset.table.y
    others = [
        each for each in given if folded(each.name) not in map(folded, (y.name, settings.group))
    ]
    if settings.time or not others:
        return read_timeline(dataset, settings)
    name = others[0].name
    if found := found_timeline(dataset, settings):
        return found
    if len(others) > 1 and (timeline := read_timeline(dataset, settings)).fields:
        return timeline
    with suppress(XlregError):
        counted = read_timeline(dataset, replace(settings, time=ColumnName(name)))
        calendar = counted.calendar
        if isinstance(calendar, RegularCalendar) and (calendar.unit, calendar.step) == (NUMBERS, 1):
            return counted
    if (timeline := read_timeline(dataset, settings)).fields:
        return timeline
    raise Question(
        f"{name} does not look like dates or periods, and a series is forecast from its own past "
        f"alone. To forecast {y.name} from {name}, use the Regression report. Is {name} the time?",
        [Answer(f"Yes, go by {name}", "time", name), ROW_ORDER],
    )


def _group_code(timeline: Timeline, group: str) -> int:
    field, names = timeline.group_field, timeline.group_names
    if field is None:
        if group:
            raise XlregError(f"Name the group column in which to find the series {quoted(group)}.")
        return 0
    if not group and len(names) > 1:
        raise Question(
            f"{field.name} has the series {listed(names)}. Which is to be forecast?",
            [Answer(name, "series", name) for name in names[:_MOST_ANSWERS]],
        )
    matches = [code for code, name in enumerate(names) if folded(name) == folded(group or name)]
    if not matches:
        raise XlregError(f"No row has {quoted(group)} in {field.name}. {suggestion(group, names)}")
    return matches[0]


def _refuse_mostly_gaps(timeline: Timeline, periods: Floats) -> None:
    if np.ptp(periods) + 1 > 2 * len(periods):
        widest = int(np.argmax(np.diff(periods)))
        before, after = timeline.labels(periods[widest : widest + 2])
        raise XlregError(
            f"Most periods have no value: the longest gap is from {before} to {after}. Correct "
            f"{timeline.name} if one of those is mistyped, or leave out the rows before the gap.",
            "#NUM!",
        )
