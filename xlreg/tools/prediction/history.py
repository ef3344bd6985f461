"""What is known of each column in any period: from the data, or because the period decides it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlreg.data.cells import Floats, Indices, Mask, Origin, cell_column
from xlreg.data.fields import Field
from xlreg.data.time.future import time_cells
from xlreg.data.time.index import are_years
from xlreg.data.time.reading import read_timeline
from xlreg.data.time.timeline import Timeline
from xlreg.data.values import TypedColumn
from xlreg.design.design import Design
from xlreg.design.evaluation import values_in
from xlreg.design.terms import Input
from xlreg.tools.prediction.new_values import new_values

_LONGEST = 53
_CLOSE = 1e-9

# The group of a case that names none. It follows the latest of them all.
ANY_GROUP = -1
_LONGEST_HAND_LAG = 12


@dataclass(frozen=True, eq=False)
class Cycle:
    """`values` are those of the first periods. In each later turn they are `rise` higher."""

    values: Floats
    rise: float = 0.0

    def at(self, periods: Floats) -> Floats:
        if len(self.values) == 1:
            return np.asarray(self.values[0] + (periods - 1) * self.rise)
        turns, places = np.divmod(periods - 1, len(self.values))
        values = self.values[np.nan_to_num(places).astype(np.intp)] + turns * self.rise
        return np.where(places % 1 == 0, values, np.nan)

    def agrees(self, periods: Floats, values: Floats | float) -> Mask:
        return np.isclose(self.at(periods), values, 0, 1e-5 * abs(self.rise))

    def periods(self, value: float) -> Floats:
        """Those that have the value, in order, where the cycle rises."""
        places = np.arange(1.0, len(self.values) + 1)
        periods = np.sort(places + (value - self.values) / self.rise * len(places)).round(6)
        return periods[self.agrees(periods, value)]


def cycle_of(column: TypedColumn, timeline: Timeline) -> Cycle | None:
    every = column.values[timeline.order]
    if column.levels is None and are_years(every[~np.isnan(every)]):
        # A year is often typed only beside its first quarter.
        every = every[np.maximum.accumulate(np.where(np.isnan(every), 0, np.arange(len(every))))]
    times, every = timeline.periods[timeline.order][~np.isnan(every)], every[~np.isnan(every)]
    periods, first = np.unique(times, return_index=True)
    values = every[first]
    if len(values) < 3 or not np.ptp(values):
        return None
    for length in range(1, min(_LONGEST, len(values) - 1) + 1):
        cycle = _fitted(periods, values, length)
        if not cycle or (cycle.rise and column.levels):
            continue
        # Less than two whole turns show a cycle only in years, or in the calendar's own seasons.
        is_plain = _is_years(cycle) or length == timeline.season_length == len(set(values.tolist()))
        gaps = np.abs(cycle.at(times) - every)
        if (len(values) >= 2 * length or is_plain) and gaps.max() <= _CLOSE * np.ptp(values):
            return cycle
    return None


def power_of_count(column: TypedColumn, timeline: Timeline, periods: Floats) -> Floats | None:
    """The values in those periods of a hand-made square or cube of t, as for a curved trend."""
    rows = timeline.order[~np.isnan(column.values[timeline.order])]
    values, known = column.values[rows], timeline.periods[rows]
    for power in (2, 3) if len(rows) > 3 and column.levels is None else ():
        shift = np.round(np.abs(values[-1]) ** (1 / power)) - known[-1]
        if np.array_equal((known + shift) ** power, values):
            return np.asarray((periods + shift) ** power)
    return None


def _is_years(cycle: Cycle) -> bool:
    return bool(cycle.rise == 1 and cycle.values.min() > 1000)


def _fitted(periods: Floats, values: Floats, length: int) -> Cycle | None:
    """The only cycle of that length that the earliest values allow."""
    periods, values = periods[: 4 * _LONGEST], values[: 4 * _LONGEST]
    turns, places = np.divmod(periods - 1, length)
    seen, first = np.unique(places, return_index=True)
    again = np.setdiff1d(np.arange(len(places)), first)
    if len(seen) != length or not len(again):
        return None
    later, earlier = again[0], first[int(places[again[0]])]
    rise = float((values[later] - values[earlier]) / (turns[later] - turns[earlier]))
    cycle = Cycle(values[first] - turns[first] * rise, rise)
    return cycle if np.abs(cycle.at(periods) - values).max() <= _CLOSE * np.ptp(values) else None


def fixed_cycle(column: TypedColumn, timeline: Timeline) -> Cycle | None:
    """The cycle of an X that is not the user's to choose: a season, or a count of periods or years.

    A price that happens to rise by 5 in each period has none.
    """
    if not (cycle := cycle_of(column, timeline)):
        return None
    if cycle.rise:
        return cycle if cycle.rise == 1 and (len(cycle.values) == 1 or _is_years(cycle)) else None
    # A promotion in every other month is no season, and neither is one in every third.
    if len(cycle.values) != (timeline.season_length or max(len(cycle.values), 3)):
        return None
    counts = sorted(cycle.values.tolist()) == list(range(1, len(cycle.values) + 1))
    return cycle if column.levels or counts or np.isin(cycle.values, (0, 1)).all() else None


@dataclass(frozen=True, eq=False)
class History:
    design: Design

    @cached_property
    def timeline(self) -> Timeline:
        return self.design.timeline or read_timeline(self.design.dataset)

    @cached_property
    def _y(self) -> TypedColumn:
        columns = self.design.sources.values()
        return next(column for column in columns if column.field is self.design.y_field)

    @cached_property
    def last_rows(self) -> Indices:
        """Of each group, the latest row that has a Y, or -1 if none has."""
        timeline = self.timeline
        rows = timeline.order[~np.isnan(self._y.values[timeline.order])]
        ends = rows[np.append(np.diff(timeline.groups[rows]) != 0, True)]
        last = np.full(len(timeline.group_names) or 1, -1, np.intp)
        last[timeline.groups[ends]] = ends
        return last

    @cached_property
    def last_periods(self) -> Floats:
        """Their periods, from which forecasts count on; and then the one for ANY_GROUP."""
        periods = np.where(self.last_rows < 0, 0.0, self.timeline.periods[self.last_rows])
        return np.append(periods, periods.max())

    def values(self, source: Input, groups: Indices, periods: Floats) -> Floats:
        """What the input's column holds in those periods, whatever its lag. NaN if unknown."""
        values = values_in(self.design.sources[source], self.timeline.rows_at(groups, periods))
        unknown = np.isnan(values) & (periods >= 1)
        if unknown.any() and source.field is not self.design.y_field:
            values[unknown] = self._decided(source, groups[unknown], periods[unknown])
        return values

    def lag_of_y(self, source: Input) -> int:
        """By how many periods the column is Y lagged by hand, or else 0."""
        own = self.design.sources[source].values
        for lag in range(1, _LONGEST_HAND_LAG + 1):
            earlier = values_in(self._y, self.timeline.earlier(lag))
            both = ~np.isnan(own + earlier)
            if both.sum() > 2 and np.array_equal(own[both], earlier[both]):
                return lag
        return 0

    def _decided(self, source: Input, groups: Indices, periods: Floats) -> Floats | float:
        column, timeline = self.design.sources[source], self.timeline
        if column.field in timeline.fields and not (periods % 1).any():
            cells = time_cells(timeline, column.field, periods)
            strip = cell_column(cells, Origin(0, 0, owner="the periods to forecast"))
            new = Field(column.field.name, None, strip)
            return new_values(self.design, source, new)
        if cycle := fixed_cycle(column, timeline):
            return cycle.at(periods)
        if (powers := power_of_count(column, timeline, periods)) is not None:
            return powers
        if timeline.group_field:
            # What never changes within a group, such as its name or its region, carries on.
            rows = timeline.order[~np.isnan(column.values[timeline.order])]
            own = np.full(len(timeline.group_names) + 1, np.nan)
            own[timeline.groups[rows]] = column.values[rows]
            if (own[timeline.groups[rows]] == column.values[rows]).all():
                return own[groups]
        return np.nan
