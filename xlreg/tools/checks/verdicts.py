"""Tests each assumption of a least-squares fit, and gives its verdict as a code."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from xlreg.data.time.timeline import row_finder
from xlreg.design.terms import Power, Term
from xlreg.extended import Extended, Floats
from xlreg.model.fitted import FittedModel
from xlreg.model.surface import term_groups
from xlreg.stats.collinearity import HIGH_VIF, NOTABLE_VIF, outside_inflation, variance_inflation
from xlreg.stats.fit import Fit
from xlreg.stats.projection import unit_length
from xlreg.tools.checks import durbin_watson
from xlreg.tools.checks.durbin_watson import d_statistic
from xlreg.tools.checks.residual_tests import (
    TestResult,
    best_square,
    breusch_godfrey,
    breusch_pagan,
    reset,
    shapiro_wilk,
)

# A year of months, and a year of weeks.
_USUAL_LAGS, _MOST_LAGS = 12, 53

Assumption = Literal["Linearity", "Independence", "Normality", "Even spread", "Collinearity"]
Code = Literal[
    "too few rows",
    "exact",
    "no curve to test",
    "straight",
    "curved",
    "sorted by y",
    "no neighbours",
    "unrelated",
    "alike",
    "alternating",
    "one value",
    "normal",
    "not normal",
    "one size",
    "even",
    "uneven",
    "dropped",
    "one column",
    "no intercept",
    "low vif",
    "built in",
    "notable vif",
    "high vif",
]

# The test for a curve uses up one residual degree of freedom, and needs another.
FEWEST_DF = 2
# A square whose F is under this share of RESET's leaves most of the curve unexplained.
_SHARE_OF_CURVE = 0.5


def is_panel(model: FittedModel) -> bool:
    return bool(model.design.time.groups.any())


def has_an_order(model: FittedModel) -> bool:
    """Whether the rows' order is known to matter: by a time, groups, or an X that counts them."""
    steps = np.diff(model.design.x.high, axis=0)
    is_counted = ((steps == steps[0]).all(axis=0) & (steps[0] != 0)).any()
    return bool(model.design.time.is_known or is_panel(model) or is_counted)


def in_time_order(model: FittedModel) -> tuple[Fit, Extended]:
    fit, order = model.fit, model.design.time.order
    if (np.diff(order) > 0).all():
        return fit, model.design.x
    weights = None if fit.weights is None else fit.weights[order]
    return replace(fit, weights=weights), model.design.x.rows(order)


def time_statistic(model: FittedModel) -> float:
    """Durbin-Watson's d. The step from one group to the next does not count."""
    time = model.design.time
    within = np.diff(time.groups[time.order]) == 0
    return d_statistic(model.weighted_residuals[time.order], within)


def earlier_residuals(model: FittedModel, residuals: Floats, lag: int) -> Floats:
    """For each row, its own group's residual so many periods earlier; 0 where there is none."""
    time = model.design.time
    earlier = row_finder(time.groups, time.periods, time.order)(time.groups, time.periods - lag)
    return np.where(earlier < 0, 0.0, residuals[earlier])


def autocorrelations(model: FittedModel) -> Floats:
    """The residuals' autocorrelations: for a year of lags, or a quarter of the periods if fewer."""
    time = model.design.time
    wanted = max(_USUAL_LAGS, time.timeline.season_length if time.timeline else 0)
    lags = range(1, max(min(wanted, _MOST_LAGS, len(np.unique(time.periods)) // 4), 1) + 1)
    residuals = unit_length(model.weighted_residuals, True)
    found = np.array([residuals @ earlier_residuals(model, residuals, lag) for lag in lags])
    return found if residuals.any() else found * np.nan


@dataclass(frozen=True)
class Verdict:
    """The outcome of one check, with the evidence on which the advice rests.

    `p_value` is None for a figure that is judged by a cut-off. `square` is a term that would help,
    `bounds` are Durbin-Watson's, and `columns` are those that are collinear.
    """

    code: Code
    statistic: float = math.nan
    p_value: float | None = math.nan
    square: Term | None = None
    square_suffices: bool = False
    log_may_help: bool = False
    bounds: tuple[float, float] | None = None
    columns: tuple[int, ...] = ()


def verdicts(model: FittedModel, alpha: float) -> dict[Assumption, Verdict]:
    if code := why_untestable(model):
        tests = [Verdict(code)] * 4
    else:
        tests = [test(model, alpha) for test in (linearity, independence, normality, even_spread)]
    return dict(zip(get_args(Assumption), [*tests, collinearity(model)], strict=True))


def why_untestable(model: FittedModel) -> Code | None:
    if model.fit.df_residual < FEWEST_DF:
        return "too few rows"
    return "exact" if model.fit.is_exact else None


def linearity(model: FittedModel, alpha: float) -> Verdict:
    fit, design, residuals = model.fit, model.design, model.weighted_residuals
    if not (curve := reset(fit, design.x, model.predicted, residuals)):
        return Verdict("no curve to test")
    if curve.p_value >= alpha:
        return Verdict("straight", *curve)
    # A column that is a square already, or has one, is not to be squared.
    curved: set[int] = set()
    for group in term_groups(model):
        squared = {factor.key for factor in group.factors if group.degree(factor) > 1}
        curved.update(at for at, formula in group.formulas.items() if squared & set(formula.keys))
    plain = []
    for at in model.kept_slopes:
        column = design.columns[at - 1]
        if not (column.levels or isinstance(column.term, Power) or at in curved):
            plain.append(at - 1)
    best = best_square(fit, design.x, plain, residuals)
    if best is None or best[1].p_value >= alpha:
        return Verdict("curved", *curve)
    at, test = best
    suffices = test.statistic >= _SHARE_OF_CURVE * curve.statistic
    return Verdict("curved", *curve, Power(design.columns[at].term, 2), suffices)


def lags_of_y(model: FittedModel) -> list[int]:
    """The lags at which the terms read Y."""
    return [source.lag for source in model.design.of_x if source.field is model.design.y_field]


def needs_breusch_godfrey(model: FittedModel) -> bool:
    """Durbin-Watson's p-value is for one series, with no earlier value of Y among the terms."""
    return bool(lags_of_y(model)) or is_panel(model)


def independence(model: FittedModel, alpha: float) -> Verdict:
    fit, design, residuals = model.fit, model.design, model.weighted_residuals
    if needs_breusch_godfrey(model):
        earlier = earlier_residuals(model, residuals, 1)
        if not (test := breusch_godfrey(fit, design.x, earlier, residuals)):
            return Verdict("no neighbours")
        if test.p_value >= alpha:
            return Verdict("unrelated", *test)
        return Verdict("alike" if earlier @ np.sign(residuals) > 0 else "alternating", *test)
    d, steps = time_statistic(model), np.diff(design.y)
    if ((steps >= 0).all() or (steps <= 0).all()) and not design.time.is_known:
        return Verdict("sorted by y", d)
    test = TestResult(d, durbin_watson.p_value(*in_time_order(model), d))
    if test.p_value > 1 - alpha:
        return Verdict("alternating", *test)
    bounds = durbin_watson.bounds(fit.observations, fit.df_residual, fit.intercept, alpha)
    return Verdict("alike" if test.p_value < alpha else "unrelated", *test, bounds=bounds)


def normality(model: FittedModel, alpha: float) -> Verdict:
    if not (test := shapiro_wilk(model.weighted_residuals)):
        return Verdict("one value")
    if test.p_value >= alpha:
        return Verdict("normal", *test)
    is_skewed_right = bool((model.residuals > 0).mean() < 0.5)
    return Verdict("not normal", *test, log_may_help=is_skewed_right)


def even_spread(model: FittedModel, alpha: float) -> Verdict:
    residuals = model.weighted_residuals
    if not (test := breusch_pagan(model.fit, model.design.x, residuals)):
        return Verdict("one size")
    if test.p_value >= alpha:
        return Verdict("even", *test)
    high, sizes = model.predicted > np.median(model.predicted), np.abs(residuals)
    widens = high.any() and sizes[high].mean() > sizes[~high].mean()
    return Verdict("uneven", *test, log_may_help=bool(widens))


def collinearity(model: FittedModel) -> Verdict:
    fit = model.fit
    largest = float(np.nanmax(variance_inflation(fit)))

    def verdict(code: Code, columns: Sequence[int] = ()) -> Verdict:
        return Verdict(code, largest, None, columns=tuple(columns))

    if model.dropped_slopes:
        return verdict("dropped", model.dropped_slopes)
    if fit.df_regression == 1:
        return verdict("one column")
    if largest <= NOTABLE_VIF:
        return verdict("low vif")
    if not fit.intercept:
        return verdict("no intercept")
    by_place = {at: term_group for term_group in term_groups(model) for at in term_group.formulas}
    sources = [by_place[at].variables_of(at) for at in model.kept_slopes]
    outside = outside_inflation(fit, sources)
    if outside.max() <= NOTABLE_VIF:
        return verdict("built in")
    is_high, ranked = outside.max() > HIGH_VIF, np.argsort(-outside, kind="stable")
    worst = ranked[outside[ranked] > (HIGH_VIF if is_high else NOTABLE_VIF)]
    return verdict("high vif" if is_high else "notable vif", (worst + 1).tolist())
