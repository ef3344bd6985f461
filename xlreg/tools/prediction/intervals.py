"""What a model says of new cases: forecasts, their limits, and whether the data covers them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlreg.data.cells import Floats, Mask
from xlreg.design.terms import Function, Power, Term
from xlreg.design.units import in_own_units, layers
from xlreg.model.fitted import FittedModel
from xlreg.model.handmade import Made
from xlreg.model.surface import made_by_hand
from xlreg.stats.fit import leverage, predictions
from xlreg.stats.prediction import Forecasts, breaks_redundancy, forecasts, with_limits
from xlreg.tools.prediction.cases import Cases, beyond_the_data

_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class OwnUnits:
    """Forecasts of `term`. Undoing a curve, such as a log, turns a mean into a median."""

    term: Term
    forecasts: Forecasts
    is_median: bool


@dataclass(frozen=True, eq=False)
class Prediction:
    """The forecasts are for the cases that are complete. `is_fed` if some build on others."""

    cases: Cases
    forecasts: Forecasts
    own: OwnUnits | None
    is_fed: bool
    confidence: float


def point_forecasts(regression: FittedModel, cases: Cases) -> Floats:
    """One for each case, or NaN."""
    if cases.steps and (cases.possible & ~cases.complete).any():
        from xlreg.tools.prediction.feedback import fed_forward

        cases = fed_forward(regression, cases, cases.steps)[0]
    return for_every_case(cases, predictions(regression.fit, cases.x))


def for_every_case(cases: Cases, values: Floats) -> Floats:
    spread = np.full(len(cases.complete), np.nan)
    spread[cases.complete] = values
    return spread


def predict(regression: FittedModel, cases: Cases, confidence: float) -> Prediction:
    fit, steps = regression.fit, cases.steps
    if is_fed := bool(steps and steps.reach[: len(cases.complete)].max(initial=0) > 0):
        from xlreg.tools.prediction.feedback import fed_forward

        assert steps
        cases, *errors = fed_forward(regression, cases, steps)
        centre = predictions(fit, cases.x)
        response, of_y = (with_limits(fit, centre, e.mean, e.shocks, confidence) for e in errors)
    else:
        response = of_y = forecasts(fit, cases.x, confidence)
    return Prediction(cases, response, _own_units(regression, cases, of_y), is_fed, confidence)


def _own_units(regression: FittedModel, cases: Cases, of_y: Forecasts) -> OwnUnits | None:
    design, inputs = regression.design, cases.inputs(np.flatnonzero(cases.complete))
    if not (undone := layers(design, inputs.values)):
        return None

    def limits(lower: Floats, upper: Floats) -> Floats:
        """Under 1/Y the ends change places."""
        return np.sort([in_own_units(design, each, inputs) for each in (lower, upper)], axis=0)

    own = Forecasts(
        in_own_units(design, of_y.forecast, inputs),
        *limits(of_y.mean_lower, of_y.mean_upper),
        *limits(of_y.case_lower, of_y.case_upper),
    )
    is_median = any(isinstance(layer.outer, Function | Power) for layer in undone)
    return OwnUnits(undone[-1].inner, own, is_median)


@dataclass(frozen=True, eq=False)
class Distance:
    """How each complete case lies against the fitted rows, whose highest leverage is `highest`.

    One that `is_beyond` has an X outside its range. That is to be expected of a trend, a lag or a
    date in a later period, which `is_extrapolated` passes over. `mismatches` has, for each square
    or product made by hand, the cases in which it does not agree with its parts.
    """

    is_beyond: Mask
    is_extrapolated: Mask
    leverage: Floats
    highest: float
    breaks_pattern: Mask
    mismatches: Sequence[tuple[int, Made, Mask]]

    @property
    def is_remote(self) -> Mask:
        return self.leverage > self.highest * (1 + _ROUNDING)

    @property
    def is_outside(self) -> Mask:
        reasons = [self.is_beyond, self.is_remote, self.breaks_pattern]
        return np.asarray(np.any([*reasons, *(each for *_, each in self.mismatches)], axis=0))


def distance(regression: FittedModel, cases: Cases) -> Distance:
    """X values that are each within the data may still be far from it as a combination."""
    design, fit = regression.design, replace(regression.fit, weights=None)
    times = cases.steps.places.history.timeline.fields if cases.steps else ()
    chosen = [each for each in design.of_x if not (each.is_in_time or each.origin in times)]
    breaks_pattern = breaks_redundancy(fit, cases.x)
    return Distance(
        beyond_the_data(design, cases, design.of_x),
        beyond_the_data(design, cases, chosen) | breaks_pattern,
        leverage(fit, cases.x),
        float(leverage(fit, design.x).max()),
        breaks_pattern,
        list(_mismatches(regression, cases.x.high)),
    )


def _mismatches(regression: FittedModel, x: Floats) -> Iterator[tuple[int, Made, Mask]]:
    for at, made in made_by_hand(regression).items():
        if made.value:
            yield at, made, np.abs(x[:, at] - made.value(*x[:, made.parts].T)) > made.slack
