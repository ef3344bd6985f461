"""Cases in time: those that the user types, the table's rows with no Y, and the periods ahead."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from xlreg import limits
from xlreg.data.cells import Indices, as_text
from xlreg.data.fields import Field
from xlreg.data.rules import STORES, Doubt, Finding, Refusal, RuleTable, decide
from xlreg.design.design import Design
from xlreg.design.terms import Input
from xlreg.errors import Answer, XlregError
from xlreg.phrases import listed
from xlreg.tools.prediction.cases import Cases, cases_at, shown_values
from xlreg.tools.prediction.history import ANY_GROUP, History
from xlreg.tools.prediction.new_values import new_values
from xlreg.tools.prediction.placing import Place, Places, Steps, place, steps_to


class _Unknown(NamedTuple):
    """A step that needs an X of a future period. Its last value `may_hold`, if none was typed."""

    steps: Steps
    step: int
    may_hold: bool


FUTURE_X = RuleTable[_Unknown]()


def cases_in_time(
    design: Design,
    filled: Mapping[Input, Field],
    own: Mapping[Input, Field],
    count: int,
    ahead: bool,
) -> tuple[Cases, list[Input]]:
    """`own` are the model's inputs among those that are `filled`. The list is the others in use."""
    places = place(history := History(design), filled, count)
    given = {source: new_values(design, source, new) for source, new in own.items()}
    supplied = _supplied(places, filled)
    steps = steps_to(places, given, supplied)
    for case in np.flatnonzero((steps.reach[:count] < 0) & ~np.isnan(places.periods)).tolist():
        source, step = steps.lacking(case)
        if not (source in given and step < count):
            raise _unreachable(steps, case, source, step)
    group = history.timeline.group_field
    used = [*places.told_by, *([Input(group)] if group else [])]
    # A column that is read only by its lag serves the cases that come after.
    used += [replace(each, as_levels=False) for each in supplied if count > 1 or ahead]
    return cases_at(steps, count, own), used


def _supplied(places: Places, filled: Mapping[Input, Field]) -> dict[Input, dict[Place, float]]:
    design, supplied = places.history.design, {}
    wheres = list(zip(places.groups.tolist(), places.periods.tolist(), strict=True))
    for source in design.sources:
        is_read = source.lag or source.field is not design.y_field
        if is_read and (new := filled.get(Input(source.origin))):
            said: dict[Place, float] = {}
            for where, value in zip(wheres, new_values(design, source, new).tolist(), strict=True):
                if value == value:
                    # Two cases that differ on one period leave it unknown to later ones.
                    said[where] = value if said.get(where, value) == value else np.nan
            supplied[replace(source, lag=0)] = said
    return supplied


def _unreachable(steps: Steps, case: int, source: Input | None, step: int) -> XlregError:
    places = steps.places
    ahead = places.periods[case] - places.history.last_periods[places.groups[case]]
    if source is None or (source in steps.feeds and ahead > limits.PERIODS_AHEAD):
        return XlregError(
            f"The forecast for {steps.places.name(case)} would build on more than "
            f"{limits.PERIODS_AHEAD:,} periods of forecasts. Choose a nearer period.",
            "#NUM!",
        )
    if step != case:
        return XlregError(
            f"The forecast for {steps.places.name(case)} builds on the one for "
            f"{steps.places.name(step)}, which needs {source.name}. Give one case for each period.",
            "#N/A",
        )
    if not source.lag:
        return XlregError(f"Give a value of {source.name} to forecast from.")
    return XlregError(
        f"The forecast for {steps.places.name(case)} needs {source.name}, which the data does not "
        f"reach. Give one case for each period before it, or its value under the heading "
        f"{source.name}.",
        "#N/A",
    )


def cases_in_rows(design: Design, rows: Indices) -> tuple[Indices, Cases]:
    """Those of the table's rows that can be forecast."""
    history = History(design)

    def steps(rows: Indices) -> Steps:
        timeline = history.timeline
        return steps_to(Places(history, timeline.groups[rows], timeline.periods[rows]), {}, {})

    rows = rows[steps(rows).reach[: len(rows)] >= 0]
    return rows, cases_at(steps(rows), len(rows))


def cases_ahead(design: Design, count: int, typed: Cases | None) -> Cases:
    """The next periods of each group. X comes from `typed` cases, or from the rows with no Y.

    A single case that names no period holds for them all.
    """
    history = typed.steps.places.history if typed and typed.steps else History(design)
    present = np.flatnonzero(history.last_rows >= 0)
    limits.check_size(len(present) * count, len(design.columns), "The table of forecasts")
    groups = np.repeat(present, count)
    periods = history.last_periods[groups] + np.tile(np.arange(1, count + 1), len(present))
    places, supplied = Places(history, groups, periods), {}
    if typed and typed.steps:
        is_held = not typed.steps.places.told_by
        supplied = {s: _spread(said, places, is_held) for s, said in typed.steps.supplied.items()}
    steps = steps_to(places, {}, supplied)
    lacking = [steps.lacking(at) for at in np.flatnonzero(steps.reach[: len(groups)] < 0).tolist()]
    unknown = [(s, step) for s, step in lacking if s and _is_future(steps, s, step)]
    if unknown:
        decide(FUTURE_X.findings(_Unknown(steps, unknown[0][1], may_hold=not typed)))
    if len(lacking) == len(groups):
        raise _unreachable(steps, 0, *lacking[0])
    return cases_at(steps, len(groups))


def _spread(said: Mapping[Place, float], places: Places, is_held: bool) -> dict[Place, float]:
    by_group: dict[int, list[float]] = {}
    for (group, _), value in said.items():
        by_group.setdefault(group, []).append(value)
    spread = {}
    for group, period in zip(places.groups.tolist(), places.periods.tolist(), strict=True):
        own = group if group in by_group else ANY_GROUP
        if is_held and len(by_group.get(own, ())) == 1:
            spread[group, period] = by_group[own][0]
        elif (own, period) in said:
            spread[group, period] = said[own, period]
    return spread


def _is_future(steps: Steps, source: Input, step: int) -> bool:
    places, history = steps.places, steps.places.history
    is_later = places.periods[step] - source.lag > history.last_periods[places.groups[step]]
    group = history.timeline.group_field
    return bool(is_later and source.field not in (None, group, history.design.y_field))


@FUTURE_X.rule(
    "ahead.future-x",
    fires=STORES,
    quiet=f"{STORES}|G,15,",
    command="report --y Sales --x Ads --ahead 1",
)
def _future_x(unknown: _Unknown) -> Iterator[Finding]:
    steps, step, may_hold = unknown
    history, design = steps.places.history, steps.places.history.design
    sources = {
        source.field: source
        for source, values in steps.values.items()
        for at in np.flatnonzero(np.isnan(values)).tolist()
        if source.field and _is_future(steps, source, at)
    }
    names = listed([field.name for field in sources])
    message = (
        f"The forecast for {steps.places.name(step)} needs the future values of {names}. Put them "
        f"in rows of the data that have no {design.y_field.name}, or give them as the X values to "
        "predict: one case for each period, or one for them all."
    )
    for source in sources.values():
        if lag := history.lag_of_y(source):
            term = Input(design.y_field, lag).name
            yield Refusal(
                f"{source.name} is an earlier {design.y_field.name}. Use the term {term} in its "
                "place, so that each forecast builds on those before it.",
                "#N/A",
            )
            return
    last = {
        field.name: shown_values(design, source, design.sources[source].values[history.last_rows])[
            0
        ]
        for field, source in sources.items()
    }
    are_known = all(value is not None and value == value for value in last.values())
    if may_hold and are_known and not history.timeline.group_field:
        held = ", ".join(f"{name}={as_text(value or 0.0)}" for name, value in last.items())
        yield Doubt(message, [Answer(f"Keep the last values: {held}"[:80], "predict", held)])
    else:
        yield Refusal(message, "#N/A")


def are_among_next(cases: Cases, count: int) -> bool:
    """Whether the forecasts for so many periods ahead say all that these cases would."""
    if not cases.steps or cases.unused or any(source.lag for source in cases.given):
        return False
    places, size = cases.steps.places, len(cases.complete)
    ahead = places.periods[:size] - places.history.last_periods[places.groups[:size]]
    return bool(((ahead > 0) & (ahead <= count) & (ahead % 1 == 0)).all())
