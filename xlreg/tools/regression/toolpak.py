"""The tables that Excel's Regression tool writes, and the cell functions for their figures."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from xlreg.catalogue.converters import USUAL_CONFIDENCE, Confidence, TermName
from xlreg.catalogue.functions import cell_function
from xlreg.errors import XlregError
from xlreg.model.fitted import FittedModel, term_index
from xlreg.settings import KINDS, LEAST_SQUARES
from xlreg.sheet import Block, Column, Table, Text
from xlreg.stats import inference
from xlreg.writing import glossary as g
from xlreg.writing.wording import level

_ALWAYS = 0.95
_ERRORS = {
    "classical": g.COEFFICIENT_ERROR,
    "robust": g.ROBUST_ERROR,
    "hc3": g.HC3_ERROR,
    "newey-west": g.NEWEY_WEST_ERROR,
    "clustered": g.CLUSTERED_ERROR,
}


def summary_blocks(regression: FittedModel, confidence: float) -> Sequence[Block]:
    """SUMMARY OUTPUT, from row 1 to the last coefficient, with an empty row between the blocks."""
    # The ToolPak always writes 95% limits, and then the chosen level with one decimal.
    chosen = level(confidence) if "." in level(confidence) else f"{level(confidence)}.0"
    first = coefficient_table(regression, _ALWAYS).columns
    limits = _limits(inference.coefficients(regression.fit, confidence), chosen)
    second = [replace(each, key=f"chosen {each.key}") for each in limits]
    is_classical = regression.fit.covariance.mixing is None
    return [
        Text("SUMMARY OUTPUT"),
        _statistics_table(regression),
        Table("ANOVA" if is_classical else "ANOVA, with Wald's F", anova_table(regression).columns),
        Table(None, [*first, *second]),
    ]


def _statistics_table(regression: FittedModel) -> Table:
    fit = regression.fit
    rows = [
        g.MULTIPLE_R.row(inference.multiple_r(fit)),
        g.R_SQUARE.row(inference.r_square(fit)),
        g.ADJUSTED_R_SQUARE.row(inference.adjusted_r_square(fit)),
        g.STANDARD_ERROR.row(fit.standard_error),
        g.OBSERVATIONS.row(fit.observations),
    ]
    return g.label_table("Regression Statistics", rows)


def anova_table(regression: FittedModel) -> Table:
    anova = inference.anova(regression.fit)
    columns = [
        Column(None, ["Regression", "Residual", "Total"], "label"),
        g.DF.column(anova.df),
        g.SS.column(anova.sums_of_squares),
        g.MS.column([*anova.mean_squares, None]),
        g.F.column([anova.f, None, None]),
        g.SIGNIFICANCE_F.column([anova.p_value, None, None]),
    ]
    return Table(None, columns)


def coefficient_table(
    regression: FittedModel, confidence: float, heading: str | None = None
) -> Table:
    table = inference.coefficients(regression.fit, confidence)
    columns = [
        Column(heading, regression.headings, "label", key="term"),
        g.COEFFICIENTS.column(table.estimate.tolist()),
        _ERRORS[regression.design.model.errors].column(table.std_error.tolist()),
        g.T_STAT.column(table.t_stat.tolist()),
        g.P_VALUE.column(table.p_value.tolist()),
    ]
    return Table(None, [*columns, *_limits(table, level(confidence))])


def _limits(table: inference.Coefficients, percent: str) -> list[Column]:
    return [
        g.LOWER.column(table.lower.tolist(), level=percent),
        g.UPPER.column(table.upper.tolist(), level=percent),
    ]


def residual_table(regression: FittedModel, standardized: bool) -> Table:
    columns = [
        g.OBSERVATION.column(regression.design.rows.fitted + 1),
        g.PREDICTED.column(regression.predicted, y=regression.design.y_name),
        g.RESIDUALS.column(regression.residuals),
    ]
    if standardized:
        standard = inference.standard_residuals(regression.fit, regression.residuals)
        columns.append(g.STANDARD_RESIDUALS.column(standard))
    return Table("RESIDUAL OUTPUT", columns, gap=1)


def probability_table(regression: FittedModel) -> Table:
    """It sorts Y, not the residuals."""
    design = regression.design
    as_typed = bool((design.y.round(6) == design.y).all())
    columns = [
        g.PERCENTILE.column(inference.percentiles(len(design.y))),
        Column(design.y_name, np.sort(design.y), "data" if as_typed else "number", key="y"),
    ]
    return Table("PROBABILITY OUTPUT", columns, gap=1)


@cell_function(allows=LEAST_SQUARES)
def REG_SLOPE(regression: FittedModel, term: TermName | None = None) -> float | list[list[float]]:
    """The slope. With several X, that of one term, or a column of them all.

    term: Which slope: a term's name, or its position among the X columns.
    """
    estimates: list[float] = regression.fit.estimates.tolist()
    if term is not None:
        return estimates[term_index(regression, term)]
    return estimates[1] if len(estimates) == 2 else [[slope] for slope in estimates[1:]]


@cell_function(allows=LEAST_SQUARES)
def REG_INTERCEPT(regression: FittedModel) -> float:
    """The intercept: the predicted Y where every X is 0."""
    return float(regression.fit.estimates[0])


@cell_function(allows=LEAST_SQUARES)
def REG_R(regression: FittedModel) -> float:
    """The correlation r, with its sign, for one X. Multiple R for several."""
    return inference.signed_r(regression.fit)


@cell_function(allows=LEAST_SQUARES)
def REG_RSQ(regression: FittedModel) -> float:
    """R Square: the share of Y's variation that the model accounts for."""
    return inference.r_square(regression.fit)


@cell_function(allows=LEAST_SQUARES)
def REG_ADJRSQ(regression: FittedModel) -> float:
    """Adjusted R Square: R Square, less an allowance for the number of X columns."""
    return inference.adjusted_r_square(regression.fit)


@cell_function(allows=LEAST_SQUARES)
def REG_SEEST(regression: FittedModel, method: Literal["excel", "textbook"] = "excel") -> float:
    """The standard error of estimate: the typical size of a residual.

    method: "excel" (the default) is sqrt(SSE/(n-k-1)). "textbook" is sy*sqrt(1-r^2).
    """
    if method == "excel":
        return regression.fit.standard_error
    if not regression.fit.intercept:
        raise XlregError('The textbook\'s formula needs an intercept. Use the method "excel".')
    return inference.residual_deviation(regression.fit)


@cell_function(allows=LEAST_SQUARES)
def REG_F(regression: FittedModel) -> float:
    """The F statistic of the test that every slope is 0."""
    return inference.anova(regression.fit).f


@cell_function(allows=LEAST_SQUARES)
def REG_SIGF(regression: FittedModel) -> float:
    """Significance F: the p-value of the test that every slope is 0."""
    return inference.anova(regression.fit).p_value


@cell_function(allows=LEAST_SQUARES)
def REG_ANOVA(regression: FittedModel) -> Table:
    """The ANOVA table: df, SS, MS, F and Significance F."""
    return anova_table(regression)


@cell_function(allows=KINDS)
def REG_COEF(regression: FittedModel, confidence: Confidence = USUAL_CONFIDENCE) -> Table:
    """Each coefficient with its standard error, t Stat, P-value and confidence limits."""
    return regression.kind.coefficient_table(regression, confidence, "Term")


@cell_function(allows=LEAST_SQUARES)
def REG_RESIDUALS(regression: FittedModel) -> Table:
    """Each observation's predicted Y, residual and standard residual."""
    return residual_table(regression, standardized=True)
