"""The section of forecasts, with its chart: against the model's one X, or over time."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from xlreg import limits
from xlreg.catalogue.request import AHEAD, CONFIDENCE
from xlreg.catalogue.sections import Job, Part
from xlreg.design.terms import Input, Variable
from xlreg.design.units import in_own_units, own_units
from xlreg.model.fitted import FittedModel
from xlreg.sheet import Chart, Column, Series, Text
from xlreg.tools.explain import EXPLAIN
from xlreg.tools.prediction.cases import cases_on_curve
from xlreg.tools.prediction.forecasts import case_groups, forecast_blocks, interval_columns
from xlreg.tools.prediction.intervals import Prediction, predict
from xlreg.tools.prediction.new_x import typed_cases
from xlreg.writing import glossary as g
from xlreg.writing.chart_data import chart_data, chart_title, observed_data, sheet_rows, x_axis
from xlreg.writing.time_chart import forecast_chart
from xlreg.writing.wording import level


def line_chart(
    regression: FittedModel, found: Sequence[Prediction], confidence: float
) -> Chart | None:
    """With one numeric X: the points, the fitted line or curve, both bands and the forecasts."""
    design, percent = regression.design, level(confidence)
    if len(design.of_x) != 1 or design.categories:
        return None
    source, y = design.of_x[0], design.y_name
    new = np.concatenate([[], *(each.cases.values[source][each.cases.complete] for each in found)])
    if not (grid := cases_on_curve(design, new)):
        return None
    x = x_axis(design, source)
    points, rows = observed_data([x, Column(y, design.y, "data", key="y")], sheet_rows(regression))
    along = replace(x, cells=grid.values[source])
    curve = chart_data([along, *interval_columns(predict(regression, grid, confidence))])
    series = [
        Series(y, points, "x", "y", rows=rows),
        Series("Fitted", curve, "x", g.FORECAST.key, "line", 1),
    ]
    for name, tone, pair in (
        (f"{percent}% confidence", 1, (g.MEAN_LOWER, g.MEAN_UPPER)),
        (f"{percent}% prediction", 3, (g.CASE_LOWER, g.CASE_UPPER)),
    ):
        bands = [Series(name, curve, "x", limit.key, "dashes", tone) for limit in pair]
        series += bands * bool(regression.fit.df_residual)
    if found:
        values = np.concatenate([each.forecasts.forecast for each in found])
        marked = chart_data([replace(x, cells=new), g.FORECAST.column(values)])
        series.append(Series(g.FORECAST.label, marked, "x", g.FORECAST.key, "highlight", 2))
    title = "Fitted Values and Forecasts" if found else "Fitted Values and Their Limits"
    return Chart(chart_title(title, points, len(design.y)), source.name, y, series)


def chart_over_time(
    regression: FittedModel, found: Sequence[Prediction], confidence: float
) -> Chart | None:
    """Actual, fitted and forecast values, in Y's own units if they can be. Of groups, one."""
    design = regression.design
    placed = [(each, each.cases.steps.places) for each in found if each.cases.steps]
    if not (timeline := placed[0][1].history.timeline if placed else design.timeline):
        return None
    fitted, y = design.rows.fitted, Variable(design.y_field)
    is_own = own_units(design) == y and all(each.own and each.own.term == y for each in found)
    # Added to the actual earlier values, even useless predictions of a change hug the series.
    is_own &= bool(found) or not any(source.lag for source in design.of_y)
    named = [int(places.groups[0]) for _, places in placed if places.groups[0] >= 0]
    group = named[0] if named else int(timeline.groups[fitted[0]])
    rows = timeline.order[timeline.groups[timeline.order] == group]
    first, last = timeline.periods[rows[[0, -1]]]
    if last - first > limits.SHEET_ROWS:
        return None
    # Room for every period that a forecast may be drawn in. What stays empty is cut off below.
    lines = np.full((5, int(last - first) + 1 + limits.PERIODS_AHEAD), np.nan)
    numbers = np.zeros(lines.shape[1], np.intp)

    def draw(line: int, groups: np.ndarray, periods: np.ndarray, values: np.ndarray) -> None:
        at = periods - first
        shown = np.isin(groups, (group, -1)) & (at % 1 == 0) & (at >= 0) & (at < lines.shape[1])
        lines[line, at[shown].astype(np.intp)] = values[shown]

    in_fit = timeline.groups[fitted], timeline.periods[fitted]
    if is_own or design.response == y:
        actual = design.sources[Input(design.y_field)].values[rows]
        draw(0, timeline.groups[rows], timeline.periods[rows], actual)
    else:
        draw(0, *in_fit, design.y)
    draw(1, *in_fit, in_own_units(design, regression.predicted) if is_own else regression.predicted)
    for each, places in placed:
        at = np.flatnonzero(each.cases.complete)
        figures = each.own.forecasts if is_own and each.own else each.forecasts
        for line, values in enumerate(
            (figures.forecast, figures.case_lower, figures.case_upper), 2
        ):
            draw(line, places.groups[at], places.periods[at], values)
    numbers[(timeline.periods[rows] - first).astype(np.intp)] = design.table.rows.numbers(rows)
    if not len(drawn := np.flatnonzero(np.isfinite(lines).any(axis=0))):
        return None
    actual, predicted, forecast, lower, upper = lines[:, : drawn[-1] + 1]
    name = y.field.name if is_own else design.y_name
    chart = forecast_chart(
        name,
        timeline,
        first + np.arange(len(actual)),
        actual,
        predicted,
        (forecast, lower, upper),
        confidence,
        numbers[: len(actual)],
    )
    if timeline.group_field:
        title = f"{chart.title} ({timeline.group_field.name} {timeline.group_names[group]})"
        return replace(chart, title=title)
    return chart


def forecasts_section(job: Job) -> Part:
    model, confidence, ahead = job.model, job.request[CONFIDENCE], job.request[AHEAD]
    design = model.design
    groups, cautions = case_groups(design, typed_cases(job))
    if ahead:
        from xlreg.tools.prediction.future import are_among_next

        groups = [group for group in groups if not are_among_next(group[2], ahead)]
    whole, found = Part(), []
    for title, numbers, cases in groups:
        found.append(predict(model, cases, confidence))
        blocks, flags = forecast_blocks(model, title, numbers, found[-1])
        whole += Part(blocks, flags=flags)
    chart = None
    if design.is_in_time and not ahead:
        chart = chart_over_time(model, found, confidence)
    elif not ahead and (found or job.request[EXPLAIN]):
        chart = line_chart(model, found, confidence)
    return whole + Part([Text(None, cautions)] * bool(cautions), chart=chart)
