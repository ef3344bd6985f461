"""Which period and group each new case is in, and the inputs that follow from that."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlreg import limits
from xlreg.data.cells import Floats, Indices
from xlreg.data.fields import Field
from xlreg.data.time.index import numbers_of, read_index
from xlreg.data.time.units import NUMBERS
from xlreg.data.value_rules import read_column
from xlreg.design.coding import Category
from xlreg.design.design import Design
from xlreg.design.evaluation import by_period
from xlreg.design.terms import PERIOD, Input, Season, Variable
from xlreg.design.units import layers
from xlreg.errors import XlregError
from xlreg.model.fitted import kind_of
from xlreg.phrases import listed
from xlreg.tools.prediction.history import ANY_GROUP, Cycle, History, cycle_of, fixed_cycle
from xlreg.tools.prediction.new_values import new_values

_LEAST_YEAR = 1500

# A group and a period.
Place = tuple[int, float]
# What the user has said that columns will hold. An input here has no lag.
Supplied = Mapping[Input, Mapping[Place, float]]


@dataclass(frozen=True, eq=False)
class Places:
    """`told_by` are the given inputs that set the periods. With none, they are the next ones."""

    history: History
    groups: Indices
    periods: Floats
    told_by: tuple[Input, ...] = ()

    def name(self, case: int) -> str:
        """ "Jan 2025", or "Jan 2025, Store B"."""
        timeline, group = self.history.timeline, self.groups[case]
        period = "period " * (not timeline.fields) + timeline.label(self.periods[case])
        if not timeline.group_field or group == ANY_GROUP:
            return period
        return f"{period}, {timeline.group_field.name} {timeline.group_names[group]}"


class _Clue(NamedTuple):
    source: Input
    cycle: Cycle
    values: Floats


def time_or_period(design: Design, source: Input, new: Field) -> Input:
    """A value with no name is the time if it is a year, a date or a label, and else the period."""
    timeline = design.timeline
    if not (timeline and timeline.fields) or timeline.calendar.unit == NUMBERS:
        return source
    time, numbers = Input(timeline.fields[0]), numbers_of(new)
    is_spare = len(timeline.fields) == 1 and timeline.calendar.unit.has_year
    is_spare &= all(each.field is not time.field for each in design.of_x)
    if source != PERIOD and not (source == time and is_spare):
        return source
    most = max(_LEAST_YEAR, 1.5 * np.nanmax(timeline.periods))
    return PERIOD if (numbers[new.cells.filled()] < most).all() else time


def place(history: History, given: Mapping[Input, Field], count: int) -> Places:
    timeline, groups = history.timeline, _groups(history, given, count)
    times = {field: given[Input(field)] for field in timeline.fields if Input(field) in given}
    others = {each: new for each, new in given.items() if each.field not in times}
    clues = [c for each in others if (c := _clue(history, each, given[each], PERIOD in given))]
    told_by, periods = (*map(Input, times), *(clue.source for clue in clues)), None
    # A year may be completed by hand-made dummies, in place of the quarter's own column.
    is_year = clues and len(timeline.fields) == 2 and list(times) == [timeline.fields[0]]
    if is_year and (year := _clue(history, told_by[0], given[told_by[0]], False)):
        clues.append(year)
    elif times:
        periods = np.empty(count)
        for group in np.unique(groups).tolist():
            own = {
                f: Field(f.name, None, new.cells, np.flatnonzero(groups == group))
                for f, new in times.items()
            }
            periods[groups == group] = timeline.periods_of(own, history.last_periods[group])
    if PERIOD in given:
        numbers = new_values(history.design, PERIOD, given[PERIOD])
        clues.append(_Clue(PERIOD, Cycle(np.ones(1), 1.0), numbers))
        periods, told_by = numbers if periods is None else periods, (*told_by, PERIOD)
    return Places(history, groups, _periods(history, groups, periods, clues, told_by), told_by)


def _groups(history: History, given: Mapping[Input, Field], count: int) -> Indices:
    field, names = history.timeline.group_field, history.timeline.group_names
    if field is None or (len(names) == 1 and Input(field) not in given):
        return np.zeros(count, np.intp)
    if new := given.get(Input(field)):
        category = Category(field.name, dict(enumerate(names)), 0, False)
        codes = new_values(history.design, Input(field), new, category)
        return np.nan_to_num(codes, nan=ANY_GROUP).astype(np.intp)
    lags = [each for each in history.design.inputs.values if each.field and each.lag]
    if any(each not in given for each in lags):
        raise XlregError(
            f"Say which {field.name} each forecast is for, as in {field.name}={names[0]}: each "
            "has its own earlier values."
        )
    return np.full(count, ANY_GROUP, np.intp)


def _clue(history: History, source: Input, new: Field, is_numbered: bool) -> _Clue | None:
    """With the period's own number given, the model's X are whatever the user says."""
    design, timeline, field = history.design, history.timeline, source.field
    if isinstance(source.origin, Season):
        turn = np.arange(1.0, (source.origin.length or timeline.season_length) + 1)
        values = new_values(design, source, new)
        return _Clue(source, Cycle(by_period(source, timeline, turn)), values)
    if source.lag or not field or field in (design.y_field, timeline.group_field):
        return None
    if used := next((each for each in design.sources if each.field is field), None):
        cycle = None if is_numbered else fixed_cycle(design.sources[used], timeline)
        return _Clue(source, cycle, new_values(design, used, new)) if cycle else None
    column = cycle = None
    with suppress(XlregError):  # A column that the model does not use need not be readable.
        cycle = cycle_of(column := read_column(field), timeline)
    if column and cycle:
        levels = column.levels and Category(field.name, dict(enumerate(column.levels)), 0, False)
        return _Clue(source, cycle, new_values(design, source, new, levels or None))
    if field not in timeline.fields and read_index(field):
        raise XlregError(
            f"The model does not use {field.name}, and its values do not show which period a "
            f"forecast is in. {_advice(history)}"
        )
    return None


def _periods(
    history: History,
    groups: Indices,
    known: Floats | None,
    clues: list[_Clue],
    told_by: tuple[Input, ...],
) -> Floats:
    """Each case takes the first period that agrees with every clue, after the case before it."""
    clues = sorted(clues, key=lambda clue: not clue.cycle.rise)
    periods, last = np.full(len(groups), np.nan), history.last_periods.copy()
    for case, group in enumerate(groups.tolist()):
        values = [clue.values[case] for clue in clues]
        if np.isnan(values).any() or (known is not None and np.isnan(known[case])):
            continue
        if known is not None:
            choices = known[case : case + 1]
        elif clues and clues[0].cycle.rise:
            choices = clues[0].cycle.periods(values[0])
        else:
            choices = last[group] + 1 + np.arange(max([1, *(len(c.cycle.values) for c in clues)]))
        for clue, value in zip(clues, values, strict=True):
            choices = choices[clue.cycle.agrees(choices, value)]
        if not len(choices) or choices.max() < -history.last_periods[ANY_GROUP]:
            raise XlregError(
                f"Forecast {case + 1} has a {listed([each.name for each in told_by])} that does "
                f"not follow on from the data. {_advice(history)}"
            )
        periods[case] = last[group] = choices[choices > last[group]].min(initial=choices.max())
    return periods


def _advice(history: History) -> str:
    return (
        "To give the period's number, head its column TREND: the data ends at "
        f"{history.last_periods[ANY_GROUP]:,.0f}."
    )


@dataclass(frozen=True, eq=False)
class Steps:
    """The cases, and then the periods on the way to them. `values` are NaN where not known.

    `feeds` has, for each lag of Y, the step whose forecast stands in for it, or else -1. `reach` is
    how many periods back a step's earliest such forecast is, and -1 for one that lacks a value.
    """

    places: Places
    values: Mapping[Input, Floats]
    feeds: Mapping[Input, Indices]
    reach: Indices
    supplied: Supplied

    def lacking(self, step: int) -> tuple[Input | None, int]:
        """The input that keeps a step from its forecast, and the step that reads it.

        There is none if the forecasts would have to run on for too many periods.
        """
        while True:
            unknown = [source for source, values in self.values.items() if np.isnan(values[step])]
            fed = {each: int(self.feeds[each][step]) for each in unknown if each in self.feeds}
            if source := next((each for each in unknown if fed.get(each, -1) < 0), None):
                return source, step
            if not (stuck := [earlier for earlier in fed.values() if self.reach[earlier] < 0]):
                return None, step
            step = stuck[0]


def steps_to(places: Places, given: Mapping[Input, Floats], supplied: Supplied) -> Steps:
    """`given` are the cases' own values, which stand even where they are blank."""
    design = places.history.design
    y, count = design.y_field, len(places.periods)
    lags = [each for each in design.inputs.values if each.field is y and each.lag]
    found = layers(design, design.inputs.values)
    is_undone = (found[-1].inner if found else design.response) == Variable(y)
    feeds: dict[Input, Indices] = {}
    if lags and is_undone and kind_of(design).predicts_y:
        places, feeds = _with_steps_between(places, lags, given, supplied)
    values = {}
    for source in dict.fromkeys([*design.of_x, *design.of_y]):
        if source.field is not y or source.lag:
            values[source] = _looked_up(places, source, supplied)
            values[source][:count] = given.get(source, values[source][:count])
    # Forecasts can do without a column that is needed only to give them in Y's own units.
    for source in [each for each in values if each not in (*design.of_x, *lags)]:
        if np.isnan(values[source]).any() and not any((each >= 0).any() for each in feeds.values()):
            del values[source]
    return Steps(places, values, feeds, _reach(places, values, feeds), supplied)


def _looked_up(places: Places, source: Input, supplied: Supplied) -> Floats:
    history, groups, periods = places.history, places.groups, places.periods - source.lag
    if source.field:
        values = history.values(source, groups, periods)
    else:
        values = by_period(source, history.timeline, places.periods)
    if said := supplied.get(replace(source, lag=0)):
        is_open = np.isnan(values) | (periods > history.last_periods[groups])
        for at in np.flatnonzero(is_open).tolist():
            values[at] = said.get((groups[at], periods[at]), values[at])
    if category := history.design.categories.get(source):
        values[~np.isin(values, list(category.levels))] = np.nan
    return values


def _with_steps_between(
    places: Places, lags: list[Input], given: Mapping[Input, Floats], supplied: Supplied
) -> tuple[Places, dict[Input, Indices]]:
    known: list[Place] = list(zip(places.groups.tolist(), places.periods.tolist(), strict=True))
    steps: dict[Place, int] = {}
    for at, where in enumerate(known):
        # Two cases for one period are two scenarios, and neither leads on to a later case.
        steps[where] = -1 if where in steps else at
    feeds: dict[Input, list[int]] = {source: [] for source in lags}
    newest, depth = places, 0
    while len(newest.periods):
        start = len(known)
        for source, fed in feeds.items():
            earlier = newest.periods - source.lag
            is_open = np.isnan(_looked_up(newest, source, supplied)) & (earlier >= 1)
            is_open &= (earlier % 1 == 0) & (newest.groups >= 0) & (depth < limits.PERIODS_AHEAD)
            is_open &= bool(depth) or source not in given
            wheres = zip(newest.groups.tolist(), earlier.tolist(), strict=True)
            for where, needs_one in zip(wheres, is_open.tolist(), strict=True):
                if needs_one and steps.setdefault(where, len(known)) == len(known):
                    known.append(where)
                fed.append(steps[where] if needs_one else -1)
        limits.check_size(len(known), len(lags), "The chain of forecasts")
        newest, depth = _moved(places, known[start:]), depth + 1
    return _moved(places, known), {each: np.array(fed, np.intp) for each, fed in feeds.items()}


def _moved(places: Places, wheres: list[Place]) -> Places:
    groups, periods = np.array(wheres).reshape(-1, 2).T
    return replace(places, groups=groups.astype(np.intp), periods=periods)


def _reach(
    places: Places, values: Mapping[Input, Floats], feeds: Mapping[Input, Indices]
) -> Indices:
    reach = np.zeros(len(places.periods), np.intp)
    for source, each in values.items():
        reach[np.isnan(each) & (feeds[source] < 0 if source in feeds else True)] = -1
    is_fed = np.logical_or.reduce([reach < -1, *(fed >= 0 for fed in feeds.values())])
    waiting = np.flatnonzero(is_fed & (reach == 0))
    for step in waiting[np.argsort(places.periods[waiting], kind="stable")].tolist():
        earlier = [(reach[fed[step]], s.lag) for s, fed in feeds.items() if fed[step] >= 0]
        furthest = max(map(sum, earlier))
        reach[step] = furthest if min(earlier)[0] >= 0 and furthest < limits.PERIODS_AHEAD else -1
    return reach
