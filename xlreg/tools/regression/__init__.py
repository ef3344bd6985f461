"""Least squares as a kind of model, with the ToolPak's block, its plots and its notes."""

from xlreg.design.design import Design
from xlreg.loading import on_demand
from xlreg.model.fitted import ModelKind
from xlreg.stats.fit import Fit, least_squares

_with_errors = on_demand("xlreg.tools.robust:with_errors")


def _fit(design: Design) -> Fit:
    fit = least_squares(design.x, design.y, design.intercept, design.weights)
    if design.model.errors != "classical" and fit.df_regression:
        fit = _with_errors(design, fit)
    return fit


LEAST_SQUARES_KIND = ModelKind(
    fit=_fit,
    predicts_y=True,
    subject=lambda design: f"Predicted {design.y_name}",
    outcomes=on_demand("xlreg.model.samples:outcomes_in_own_units"),
    summary=on_demand("xlreg.tools.regression.toolpak:summary_blocks"),
    coefficient_table=on_demand("xlreg.tools.regression.toolpak:coefficient_table"),
    explanation=on_demand("xlreg.tools.explain.explanation:explanation"),
    notes=on_demand("xlreg.tools.regression.notes:least_squares_notes"),
    holdout_result=on_demand("xlreg.tools.holdout:holdout_errors"),
    comparison=on_demand("xlreg.tools.compare.comparison:ComparisonRules"),
)
