"""Forecasts for the periods after the last Y."""

from dataclasses import replace
from typing import Annotated

from xlreg.catalogue.converters import USUAL_CONFIDENCE, Confidence, Range, Whole
from xlreg.catalogue.functions import cell_function
from xlreg.catalogue.request import AHEAD, CONFIDENCE
from xlreg.catalogue.sections import Job, Part
from xlreg.errors import Question, XlregError
from xlreg.limits import PERIODS_AHEAD
from xlreg.model.fitted import FittedModel
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Table
from xlreg.tools.prediction.charts import chart_over_time
from xlreg.tools.prediction.forecasts import (
    ahead_blocks,
    interval_columns,
    own_unit_columns,
    place_columns,
)
from xlreg.tools.prediction.future import are_among_next, cases_ahead
from xlreg.tools.prediction.intervals import predict
from xlreg.tools.prediction.new_x import cases_from_range, typed_cases


@cell_function(allows=LEAST_SQUARES)
def REG_AHEAD(
    regression: FittedModel,
    periods: Annotated[int, Whole(1, PERIODS_AHEAD)],
    new_x: Range | None = None,
    confidence: Confidence = USUAL_CONFIDENCE,
) -> Table:
    """Forecasts for the periods after the last Y, under their own labels and with their limits.
    A transformed or differenced Y comes in the original units.

    periods: How many periods to forecast.
    new_x: The coming values of any X that the time does not decide: one row for each period, or
        one for them all. Rows of known_x that have no Y will do instead.
    """
    design = regression.design
    typed = None if new_x is None else cases_from_range(design, new_x, ahead=True)
    if typed and not are_among_next(replace(typed, unused=()), periods):
        raise XlregError(
            f"new_x has values that are not those of X in the next {periods:,} periods. Forecast "
            "more periods, or use REG_INTERVAL."
        )
    try:
        found = predict(regression, cases_ahead(design, periods, typed), confidence)
    except Question as question:
        if "ahead.future-x" not in question.rules:
            raise
        raise XlregError(str(question), "#N/A") from question
    assert found.cases.steps
    places, count = found.cases.steps.places, len(found.cases.complete)
    # A cell cannot format its result, so a date is given as its label.
    *group, period = place_columns(places, count)
    if period.format != "data":
        labels = places.history.timeline.labels(places.periods[:count])
        period = replace(period, cells=labels, format="label")
    return Table(None, [*group, period, *(own_unit_columns(found) or interval_columns(found))])


def ahead_section(job: Job) -> Part:
    model, confidence = job.model, job.request[CONFIDENCE]
    found = predict(
        model, cases_ahead(model.design, job.request[AHEAD] or 1, typed_cases(job)), confidence
    )
    blocks, flags = ahead_blocks(model, found)
    return Part(blocks, flags=flags, chart=chart_over_time(model, [found], confidence))
