"""Forecasts that build on forecasts: lags of Y are fed forward, and their errors with them.

A forecast's error has two parts: that of the coefficients, by the delta method, and each period's
own scatter, which reaches later periods as in an autoregression's moving-average form.
One period ahead, this is the usual prediction interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlreg import limits
from xlreg.data.cells import Floats, Indices
from xlreg.design.coding import ModelColumn, at_levels, model_matrix
from xlreg.design.evaluation import Inputs, evaluate
from xlreg.design.terms import (
    LOG_UNITS,
    Change,
    Comparison,
    Difference,
    Function,
    Input,
    Lag,
    Power,
    Product,
    Sum,
    Term,
    inputs_of,
    operands,
)
from xlreg.design.units import in_own_units
from xlreg.extended import Extended
from xlreg.model.fitted import FittedModel
from xlreg.stats.fit import Fit, prediction_errors, predictions
from xlreg.tools.prediction.cases import Cases, cases_at
from xlreg.tools.prediction.placing import Steps


def column_derivatives(columns: Sequence[ModelColumn], source: Input, inputs: Inputs) -> Floats:
    """One column for each of the model's, and one row for each of the inputs'."""
    each = [derivative(Product(c.numeric), source, inputs) * at_levels(c, inputs) for c in columns]
    return np.column_stack(each)


def derivative(term: Term, source: Input, inputs: Inputs, lag: int = 0) -> Floats:
    if source not in inputs_of(term, lag) or isinstance(term, Comparison):
        return np.zeros(inputs.size)
    values = [evaluate(each, inputs, lag + earlier).high for each, earlier in operands(term)]
    rates = [derivative(each, source, inputs, lag + earlier) for each, earlier in operands(term)]
    partials: Sequence[Floats | float]
    match term:
        case Lag():
            partials = [1]
        case Difference():
            partials = [1, -1]
        case Change():
            partials = [1 / values[1], -values[0] / values[1] ** 2]
        case Sum(signed):
            partials = [sign for sign, _ in signed]
        case Function("SQRT"):
            partials = [0.5 / np.sqrt(values[0])]
        case Function(name):
            partials = [1 / (values[0] * LOG_UNITS[name])]
        case Power(_, exponent):
            partials = [exponent * values[0] ** (exponent - 1)]
        case Product():
            partials = [np.prod(values[:at] + values[at + 1 :], 0) for at in range(len(values))]
        case _:
            return np.ones(inputs.size)
    return np.asarray(sum(map(np.multiply, partials, rates)))


@dataclass(frozen=True, eq=False)
class AheadErrors:
    """Of the mean: its standard error. Of one case: its scatter, in Standard Errors of the fit."""

    mean: Floats
    shocks: Floats


def fed_forward(
    regression: FittedModel, cases: Cases, steps: Steps
) -> tuple[Cases, AheadErrors, AheadErrors]:
    """The cases with their lags filled in, and the errors of the response and of Y itself.

    Y's are on the response's scale, so that undoing the response gives Y's limits. They differ
    where the response reads an earlier Y, as a difference does.
    """
    design, fit = regression.design, regression.fit
    values = {source: each.copy() for source, each in steps.values.items()}
    size, width = len(steps.reach), len(fit.estimates)
    limits.check_size(size, width + int(steps.reach.max()), "The chain of forecasts")
    slopes, y = np.nan_to_num(fit.estimates[1:]), Input(design.y_field)
    # Each row: the rate of change with each coefficient, and then with the scatter of the step's
    # own period, of the period before, and so on.
    of_response, of_own, of_y = np.zeros((3, size, width + int(steps.reach.max()) + 1))
    forecasts = np.full(size, np.nan)
    for reach in np.unique(steps.reach[steps.reach >= 0]).tolist():
        wave = np.flatnonzero(steps.reach == reach)
        feeds = {source: fed[wave] for source, fed in steps.feeds.items() if (fed[wave] >= 0).any()}
        for source, fed in feeds.items():
            values[source][wave[fed >= 0]] = forecasts[fed[fed >= 0]]
        inputs = _inputs(steps, values, wave)
        x = model_matrix(design.columns, inputs)
        forecasts[wave] = in_own_units(design, predictions(fit, x), inputs)
        inputs = replace(inputs, values={**inputs.values, y: forecasts[wave]})
        of_response[wave, 0] = of_response[wave, width] = 1
        of_response[wave, 1:width] = x.high
        for source, fed in feeds.items():
            earlier = _delayed(of_y[fed] * (fed >= 0)[:, None], width, source.lag)
            pull = column_derivatives(design.columns, source, inputs) @ slopes
            of_response[wave] += pull[:, None] * earlier
            of_own[wave] -= derivative(design.response, source, inputs)[:, None] * earlier
        of_own[wave] += of_response[wave]
        of_y[wave] = of_own[wave] / derivative(design.response, y, inputs)[:, None]
    filled = cases_at(replace(steps, values=values), len(cases.complete), cases.given)
    shown = np.flatnonzero(filled.complete)
    response, own = (_errors(fit, rates[shown]) for rates in (of_response, of_own))
    return replace(filled, unused=cases.unused), response, own


def _inputs(steps: Steps, values: dict[Input, Floats], wave: Indices) -> Inputs:
    def cell(source: Input, index: int) -> str:
        return f"the forecast for {steps.places.name(int(wave[index]))}"

    return Inputs({source: each[wave] for source, each in values.items()}, len(wave), cell)


def _delayed(rates: Floats, width: int, lag: int) -> Floats:
    """An earlier step's rates, as a step that is `lag` periods later counts the periods."""
    gap = np.zeros((len(rates), lag))
    return np.hstack([rates[:, :width], gap, rates[:, width:]])[:, : rates.shape[1]]


def _errors(fit: Fit, rates: Floats) -> AheadErrors:
    """The coefficients' part is that of a mean at X values in the same proportions."""
    width = len(fit.estimates)
    constant = rates[:, :1] if fit.intercept else np.ones((len(rates), 1))
    constant = np.where(constant == 0, 1e-30, constant)
    is_known = np.asarray(np.isfinite(rates).all(axis=1))
    x = Extended(np.where(is_known[:, None], rates[:, 1:width] / constant, 0.0))
    mean = prediction_errors(fit, x) * np.abs(constant[:, 0])
    return AheadErrors(np.where(is_known, mean, np.nan), np.linalg.norm(rates[:, width:], axis=1))
