"""How much of the fit would survive on new data: on other rows or, with time, on later ones."""

import math
from collections.abc import Iterator
from dataclasses import replace

from xlreg.catalogue.functions import cell_function
from xlreg.design.terms import LOG_UNITS, label
from xlreg.extended import Floats
from xlreg.model.fitted import FittedModel
from xlreg.model.samples import is_forecast_in_time, later_errors
from xlreg.phrases import counted
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Block, Cell, Column, Table, Text
from xlreg.stats.criteria import Shrinkage, shrinkage
from xlreg.stats.fit import leverage
from xlreg.stats.inference import adjusted_r_square, r_square
from xlreg.stats.influence import LARGE_COOKS_D, Influence
from xlreg.stats.prediction import ErrorMeasures
from xlreg.writing import glossary as g
from xlreg.writing.wording import figure, percent

# A rule of thumb: something is amiss if a model loses more than this much of its R Square.
_LARGE_FALL = 0.2
_ROWS_FOR_EACH_X = 10


def shrinkage_table(regression: FittedModel, leverage: Floats) -> Table:
    return g.label_table("", _rows(regression, *_figures(regression, leverage)))


def shrinkage_blocks(regression: FittedModel, rows: Influence, is_curved: bool) -> Iterator[Block]:
    result, later = _figures(regression, rows.leverage)
    shown = _rows(regression, result, later)[2:]
    if later:
        title, sentences = "FIT ON LATER PERIODS", list(_later_sentences(regression, later))
        shown = [row for row in shown if row[0] not in (g.PREDICTED_R_SQUARE.label, g.PRESS.label)]
    else:
        cause = _cause_of_a_fall(regression, rows, is_curved)
        title, sentences = "SHRINKAGE", list(_sentences(regression, result, cause))
    if regression.design.weights is not None and not later:
        sentences.append("PRESS and the leave-one-out error are weighted.")
    if logged := regression.design.logged_y:
        y = regression.design.y_name
        sentences.append(
            f"MAPE is for {label(logged.inner)} itself. The other figures are for {y}."
        )
    elif math.isnan(result.fitted.relative):
        which = " for the fitted rows" * bool(later and not math.isnan(later.mape))
        sentences.append(
            f"There is no MAPE{which}, because {regression.design.y_name} is 0 in some row."
        )
    yield Text(title, [" ".join(sentences)])
    # The words say why a figure is missing.
    if known := [(name, cell) for name, cell in shown if cell.value == cell.value]:
        yield Table(None, [Column(name, [cell], meaning=cell.meaning) for name, cell in known])


def _figures(regression: FittedModel, leverage: Floats) -> tuple[Shrinkage, ErrorMeasures | None]:
    design = regression.design
    log_unit = LOG_UNITS[design.logged_y.name] if design.logged_y else None
    result = shrinkage(regression.fit, design.y, regression.residuals, leverage, log_unit)
    if not is_forecast_in_time(regression):
        return result, None
    later, own = later_errors(regression)
    return result, replace(later, mape=own.mape) if log_unit else later


def _rows(
    regression: FittedModel, result: Shrinkage, later: ErrorMeasures | None
) -> list[tuple[str, Cell]]:
    """A row left out of a series has neighbours on both sides, which flatters the model."""
    return [
        g.R_SQUARE.row(r_square(regression.fit)),
        g.ADJUSTED_R_SQUARE.row(adjusted_r_square(regression.fit)),
        g.PREDICTED_R_SQUARE.row(result.predicted_r_square),
        g.PRESS.row(result.press),
        g.LATER_ERROR.row(later.rmse) if later else g.LEFT_OUT_ERROR.row(result.root_mean_press),
        g.MAD.row(result.fitted.absolute),
        g.MAPE.row(result.fitted.relative),
        g.LATER_MAD.row(later.mad) if later else g.LEFT_OUT_MAD.row(result.left_out.absolute),
        g.LATER_MAPE.row(later.mape) if later else g.LEFT_OUT_MAPE.row(result.left_out.relative),
    ]


def _later_sentences(regression: FittedModel, later: ErrorMeasures) -> Iterator[str]:
    design = regression.design
    yield "A time-series model is judged on periods that it has not seen."
    if not later.count:
        yield "That cannot be done here, because the earlier periods alone cannot fit this model."
        return
    yield (
        f"Fitted without the latest {counted(later.count, 'row')}, it predicts "
        f"{design.y_name} there with an RMSE of {figure(later.rmse)}."
        + f" The Standard Error of the whole fit is {figure(regression.fit.standard_error)}."
        * (design.weights is None)
    )
    if any(source.field is design.y_field and source.lag for source in design.inputs.values):
        yield "Each prediction uses the actual earlier values of Y."


def _sentences(regression: FittedModel, result: Shrinkage, cause: str) -> Iterator[str]:
    fitted, predicted = r_square(regression.fit), result.predicted_r_square
    y = regression.design.y_name
    yield "To see how the model would do on new rows, each row is predicted from all the others."
    if math.isnan(predicted):
        yield "That cannot be done here, because a row with a leverage of 1 decides a coefficient."
    elif predicted <= 0:
        guess = f"the mean of {y}" if regression.fit.intercept else "0"
        yield (
            f"Predicted R Square is not above 0: on new rows, expect the model to do little or no "
            f"better than guessing {guess}."
        )
    else:
        before, after = percent(fitted), percent(predicted)
        change = f"stays at {after}" if before == after else f"falls from {before} to {after}"
        error = f", and the typical error in {y} is {figure(result.root_mean_press)}"
        yield f"On new rows R Square {change}{error * (regression.design.weights is None)}."
        if fitted - predicted > _LARGE_FALL:
            yield f"That is a large fall{cause}."


def _cause_of_a_fall(regression: FittedModel, rows: Influence, is_curved: bool) -> str:
    fit = regression.fit
    if is_curved:
        return f": the {'line' if regression.is_simple else 'model'} misses a curve"
    if (rows.cooks_d > LARGE_COOKS_D).any():
        return ": the fit rests on a few unusual rows"
    if fit.df_regression > 1 and fit.observations < _ROWS_FOR_EACH_X * fit.df_regression:
        return ", which suggests over-fitting: too many terms for so few rows"
    return ": so few rows do not pin the equation down"


@cell_function(allows=LEAST_SQUARES)
def REG_SHRINKAGE(regression: FittedModel) -> Table:
    """How much of the fit would survive on new data: predicted R Square, PRESS, MAD and MAPE. A
    model of time is tried on its later periods."""
    return shrinkage_table(regression, leverage(regression.fit, regression.design.x))
