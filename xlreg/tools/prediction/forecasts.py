"""New cases and their forecasts as tables, with what a reader must know of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from xlreg.catalogue.converters import USUAL_CONFIDENCE, Confidence, Range
from xlreg.catalogue.functions import cell_function
from xlreg.data.cells import Mask
from xlreg.design.design import Design
from xlreg.design.terms import Input, Season, Variable, label
from xlreg.design.units import own_units
from xlreg.errors import XlregError
from xlreg.extended import Floats
from xlreg.model.fitted import FittedModel
from xlreg.model.surface import is_yes_or_no
from xlreg.phrases import listed, plural
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Block, Column, Flag, Table, Text
from xlreg.stats.prediction import Forecasts
from xlreg.tools.prediction.cases import Cases, shown_values
from xlreg.tools.prediction.intervals import (
    Distance,
    Prediction,
    distance,
    for_every_case,
    point_forecasts,
    predict,
)
from xlreg.tools.prediction.new_x import cases_from_range, cases_in_table
from xlreg.writing import glossary as g
from xlreg.writing.cautions import YES_OR_NO
from xlreg.writing.dates import input_format
from xlreg.writing.time_chart import period_column
from xlreg.writing.wording import figure, level

if TYPE_CHECKING:
    from xlreg.tools.prediction.placing import Places

INPUTS_BESIDE_FORECASTS = 2
# A title, the column that numbers the cases, and the cases.
CaseGroup = tuple[str, Column, Cases]

Namer = Callable[[Mask], str]
# In short for the first screen, and in full.
Caution = tuple[Flag, Flag]

IN_OWN_UNITS = "IN THE ORIGINAL UNITS"
_MOST_BESIDE = 4


def case_groups(
    design: Design, typed: Cases | None, title: str = "FORECASTS"
) -> tuple[list[CaseGroup], list[str]]:
    """The typed cases and the rows with no Y, each with a title and numbers; and any cautions."""
    groups: list[CaseGroup] = []
    cautions: list[str] = []
    if typed:
        numbers = Column("Case", np.arange(len(typed.complete)) + 1, "count")
        groups.append((title, numbers, typed))
    if not len(wanted := design.rows.to_forecast):
        return groups, cautions
    try:
        rows, cases = cases_in_table(design, feed=True)
    except XlregError as error:
        return groups, [f"The rows with no {design.y_field.name} have no forecasts. {error}"]
    if len(left := np.setdiff1d(wanted, rows)):
        reasons = ["no fitted row has that category"] * bool(design.categories)
        reasons += ["an earlier value is not known"] * design.is_in_time
        cautions.append(f"No forecast for {design.table.rows.name(left)}: {', or '.join(reasons)}.")
    if len(rows):
        word = design.table.rows.word
        numbers = Column(word.title(), design.table.rows.numbers(rows), "count")
        groups.append((f"{title} FOR {word.upper()}S WITH NO Y", numbers, cases))
    return groups, cautions


def input_column(design: Design, source: Input, values: Floats) -> Column:
    column, category = design.sources.get(source), design.categories.get(source)
    if column and column.calendar and not category:
        labels = iter(column.calendar.labels(values[~np.isnan(values)]))
        return Column(source.name, [next(labels) if v == v else None for v in values], "data")
    name = category.name if category else source.name
    # A lag of Y may be a forecast, which has more digits than the data.
    shown = "number" if source.field is design.y_field else input_format(design, source)
    return Column(name, shown_values(design, source, values), shown)


def place_columns(places: "Places", count: int) -> list[Column]:
    """The group, if there are groups, and the period under its own label."""
    timeline, columns = places.history.timeline, []
    if timeline.group_field and (places.groups[:count] >= 0).any():
        names = [timeline.group_names[at] if at >= 0 else None for at in places.groups[:count]]
        columns.append(Column(timeline.group_field.name, names, "label"))
    return [*columns, period_column(timeline, places.periods[:count])]


def describing_columns(design: Design, cases: Cases) -> list[Column]:
    """Each case's period where the data has a time, and the X values that it does not show."""
    sources, columns = list(design.of_x), []
    if cases.steps and (timeline := cases.steps.places.history.timeline).fields:
        columns = place_columns(cases.steps.places, len(cases.complete))
        shown = (*timeline.fields, timeline.group_field)
        sources = [each for each in sources if each.lag or each.origin not in shown]
        sources = [each for each in sources if each.origin != Season()]
    return [*columns, *(input_column(design, each, cases.values[each]) for each in sources)]


def case_tables(
    design: Design, title: str, numbers: Column, cases: Cases, results: Sequence[Column]
) -> Iterator[Table]:
    """The cases' X values, with the results beside or below them."""
    inputs = describing_columns(design, cases)
    if len(inputs) <= INPUTS_BESIDE_FORECASTS:
        yield Table(title, [numbers, *inputs, *results])
    else:
        yield Table(title, [numbers, *inputs])
        yield Table(None, [numbers, *results])


def outside_column(regression: FittedModel, cases: Cases, found: Distance | None = None) -> Column:
    outside = iter((found or distance(regression, cases)).is_outside.tolist())
    return g.OUTSIDE.column([next(outside) if each else np.nan for each in cases.complete])


def remarks(
    regression: FittedModel, found: Prediction, far: Distance, word: str, names: Sequence[str]
) -> tuple[list[str | Flag], list[Flag]]:
    """Paragraphs, and flags for the first screen. Each case is a `word` with one of the `names`."""
    which = case_namer(found.cases, word, names)
    cautions = [
        *distance_cautions(regression, far, which),
        *_other_cautions(regression, found, which),
    ]
    text: list[str | Flag] = [*_meaning(regression, found), *(full for _, full in cautions)]
    return text, [short for short, _ in cautions]


def case_namer(cases: Cases, word: str, names: Sequence[str]) -> Namer:
    """What names any choice among the complete cases, such as "cases 1 and 3"."""
    complete = np.flatnonzero(cases.complete)

    def which(chosen: Mask) -> str:
        shown = listed([names[at] for at in complete[chosen][:4]], int(chosen.sum()), most=4)
        return f"{plural(word, chosen.sum())} {shown}" if word else shown

    return which


def _caution(short: str, full: str, topic: str = "") -> Caution:
    return Flag("Caution", short, topic), Flag("Caution", full)


def distance_cautions(regression: FittedModel, far: Distance, which: Namer) -> Iterator[Caution]:
    outside = "A forecast is outside the data, where the pattern may not hold."
    if far.is_extrapolated.any():
        yield _caution(
            outside,
            f"Outside the data: {which(far.is_extrapolated)}. The pattern may not hold there, and "
            "the limits do not allow for that.",
        )
    hidden = far.is_remote & ~far.is_beyond & ~far.breaks_pattern
    for at, made, wrong in far.mismatches:
        if wrong.any():
            hidden &= ~wrong
            name = regression.names[at + 1]
            parts = listed(list(dict.fromkeys(regression.names[part + 1] for part in made.parts)))
            yield _caution(
                f"In a forecast, {name} does not agree with {parts}.",
                f"In the data {name} is worked out from {parts}, but in {which(wrong)} it is not. "
                f"No such case can occur: correct {name}.",
            )
    if hidden.any():
        yield _caution(
            outside,
            f"Outside the data: {which(hidden)}. Each X is within its range, but no fitted row has "
            f"such a combination: the leverage reaches {figure(far.leverage[hidden].max(), 2)}, "
            f"and the data's highest is {figure(far.highest, 2)}.",
        )


def _other_cautions(regression: FittedModel, found: Prediction, which: Namer) -> Iterator[Caution]:
    forecast, y = found.forecasts.forecast, regression.design.y
    impossible = (forecast < -1e-12) | (forecast > 1 + 1e-12)
    if impossible.any() and is_yes_or_no(y):
        value = figure(forecast[impossible][0], 2 + (forecast[impossible][0] > 1))
        yield _caution(
            f"A forecast of {value} is no probability. Use logistic regression.",
            f"{regression.design.y_name} is always 0 or 1, so a forecast is read as the chance of "
            f"a 1. One below 0 or above 1 is no probability ({which(impossible)}). Use logistic "
            "regression, whose forecasts stay from 0 to 1.",
            YES_OR_NO,
        )
    if unused := found.cases.unused:
        unread = f"The model does not use {listed(unused)}"
        yield _caution(f"{unread}.", f"{unread}, so that has no part in these forecasts.")


def _meaning(regression: FittedModel, found: Prediction) -> Iterator[str]:
    design, own = regression.design, found.own
    yield (
        f"The limits for the mean are the confidence interval for the average {design.y_name} at "
        "those X values. The limits for one case are the prediction interval for a single new "
        f"{'period' if found.cases.steps else 'case'}, which is wider."
        + " It is for a case of average weight."
        * (regression.fit.weights is not None)
    )
    if found.cases.steps and not design.timeline:
        yield found.cases.steps.places.history.timeline.sentence
    if found.cases.steps:
        yield "Forecasts of later periods hold only if the pattern of the past goes on."
    if found.is_fed:
        yield (
            f"Where an earlier {design.y_field.name} is not known, its own forecast stands in for "
            "it. The limits allow for that forecast's error too."
        )
    if own and own.is_median:
        yield (
            f"Undoing {design.y_name} gives a forecast of the median {label(own.term)}, not of "
            "its mean."
        )
    if own and np.isinf([own.forecasts.case_lower, own.forecasts.case_upper]).any():
        yield f"A figure shown as #N/A has no bound in the units of {label(own.term)}."
    y = design.y_field
    others = [s.name for s in design.of_y if s.field is not y and s not in found.cases.values]
    if others and own_units(design) == Variable(y):
        yield f"Give {listed(others)} too, for forecasts of {y.name} itself."
    if not found.cases.complete.all():
        yield "A case that lacks a value has no forecast, and shows #N/A."


def by_statistic(found: Forecasts, is_median: bool = False) -> Mapping[g.Statistic, Floats]:
    return {
        g.FORECAST: found.forecast,
        g.MEDIAN_LOWER if is_median else g.MEAN_LOWER: found.mean_lower,
        g.MEDIAN_UPPER if is_median else g.MEAN_UPPER: found.mean_upper,
        g.CASE_LOWER: found.case_lower,
        g.CASE_UPPER: found.case_upper,
    }


def _columns(
    cases: Cases, figures: Mapping[g.Statistic, Floats], confidence: float
) -> list[Column]:
    """A limit that is infinite does not exist."""
    finite = {each: np.where(np.isinf(values), np.nan, values) for each, values in figures.items()}
    return [
        statistic.column(for_every_case(cases, values), level=level(confidence))
        for statistic, values in finite.items()
    ]


def interval_columns(found: Prediction) -> list[Column]:
    """The forecast of the response, and its four limits."""
    return _columns(found.cases, by_statistic(found.forecasts), found.confidence)


def own_unit_columns(found: Prediction, name_all: bool = False) -> list[Column]:
    """The same with the response undone, if it can be. The first heading says what they are of."""
    if not (own := found.own):
        return []
    columns = _columns(found.cases, by_statistic(own.forecasts, own.is_median), found.confidence)
    return [
        replace(each, heading=f"{each.heading} ({label(own.term)})", key=f"own {each.key}")
        if name_all or each.key == g.FORECAST.key
        else each
        for each in columns
    ]


def forecast_blocks(
    regression: FittedModel, title: str, numbers: Column, found: Prediction
) -> tuple[list[Block], list[Flag]]:
    design, cases, far = regression.design, found.cases, distance(regression, found.cases)
    results = [*interval_columns(found), outside_column(regression, cases, far)]
    blocks: list[Block] = list(case_tables(design, title, numbers, cases, results))
    if own := own_unit_columns(found):
        blocks.append(Table(IN_OWN_UNITS, [numbers, *own]))
    names = [str(number) for number in np.asarray(numbers.cells).tolist()]
    text, flags = remarks(regression, found, far, str(numbers.heading).lower(), names)
    return [*blocks, Text(None, text)], flags


def ahead_blocks(regression: FittedModel, found: Prediction) -> tuple[list[Block], list[Flag]]:
    """Y's own units come first, since they are what was asked for."""
    cases, count = found.cases, len(found.cases.complete)
    assert cases.steps
    places = place_columns(cases.steps.places, count)
    names = [cases.steps.places.name(case) for case in range(count)]
    text, flags = remarks(regression, found, distance(regression, cases), "", names)
    first = found.own.forecasts if found.own else found.forecasts
    what = label(found.own.term) if found.own else regression.design.y_name
    when = names[int(cases.complete.argmax())]
    note = Flag("Note", f"The forecast of {what} for {when} is {figure(first.forecast[0])}.")
    return [*_ahead_tables(regression, found, places), Text(None, text)], [*flags, note]


def _ahead_tables(
    regression: FittedModel, found: Prediction, places: Sequence[Column]
) -> Iterator[Table]:
    design, headings = regression.design, [column.heading for column in places]
    if own := own_unit_columns(found):
        yield Table("FORECASTS AHEAD", [*places, *own])
    title = f"FORECASTS OF {design.y_name}" if own else "FORECASTS AHEAD"
    inputs = [c for c in describing_columns(design, found.cases) if c.heading not in headings]
    if len(inputs) + len(places) <= _MOST_BESIDE:
        yield Table(title, [*places, *inputs, *interval_columns(found)])
    else:
        yield Table(title, [*places, *interval_columns(found)])
        yield Table("THE X VALUES USED", [*places, *inputs])


@cell_function(allows=LEAST_SQUARES)
def REG_PREDICT(regression: FittedModel, new_x: Range) -> float | list[list[float]]:
    """One forecast for each row of new_x. For a logged Y it is the log; see REG_INTERVAL."""
    cases = cases_from_range(regression.design, new_x)
    return one_or_column(point_forecasts(regression, cases))


@cell_function(allows=LEAST_SQUARES)
def REG_INTERVAL(
    regression: FittedModel, new_x: Range, confidence: Confidence = USUAL_CONFIDENCE
) -> Table:
    """Each forecast with its limits for the mean and for one case, and whether it lies outside
    the data. A transformed Y gets them in the original units too."""
    found = predict(regression, cases_from_range(regression.design, new_x), confidence)
    outside = outside_column(regression, found.cases)
    return Table(None, [*interval_columns(found), outside, *own_unit_columns(found, name_all=True)])


def one_or_column(values: Floats) -> float | list[list[float]]:
    """A formula's result: a number for one case, and a column for several."""
    numbers: list[float] = values.tolist()
    return numbers[0] if len(numbers) == 1 else [[number] for number in numbers]
