"""Models fitted to the same rows: their criteria, and each one's test against an earlier one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from xlreg import limits
from xlreg.catalogue.cache import model_of
from xlreg.catalogue.converters import Range, filled_cells
from xlreg.catalogue.functions import cell_function
from xlreg.design.design import Design, build_design
from xlreg.design.model import Model
from xlreg.design.terms import Input, Variable
from xlreg.design.units import in_own_units, own_units
from xlreg.errors import XlregError
from xlreg.model.fitted import FittedModel, fit_design
from xlreg.model.samples import Sample, is_forecast_in_time, later_errors, samples
from xlreg.phrases import listed
from xlreg.progress import announce
from xlreg.settings import KINDS, Settings
from xlreg.sheet import Column, Table, Value, plain_cells
from xlreg.stats.criteria import Criteria, criteria, holds, partial_f
from xlreg.stats.inference import (
    USUAL_ALPHA,
    HypothesisTest,
    anova,
    wald_test,
)
from xlreg.stats.prediction import ErrorMeasures, error_measures
from xlreg.tools.hypotheses.written import WrittenTest, written_partial_f
from xlreg.writing import glossary as g
from xlreg.writing.criteria import criteria_columns, with_warnings
from xlreg.writing.wording import figure

# The sign that makes lower better. The first are for models with one form of Y, the rest for any.
_FOR_ONE_Y = {g.ADJUSTED_R_SQUARE: -1, g.PREDICTED_R_SQUARE: -1, g.AIC: 1, g.BIC: 1}
_FOR_ANY_Y = {g.OWN_RMSE: 1, g.OWN_AIC: 1, g.OWN_BIC: 1, g.HOLDOUT_RMSE: 1, g.LATER_ERROR: 1}
_FOR_ANY_Y |= {g.HOLDOUT_ACCURACY: -1, g.HOLDOUT_AREA: -1}


@dataclass(frozen=True)
class NestedTest:
    """`small` and `large` are places among the models."""

    small: int
    large: int
    outcome: HypothesisTest


@dataclass(frozen=True)
class InOwnUnits:
    """How well a model fits Y itself, once its logarithm or other response is undone."""

    errors: ErrorMeasures
    r_square: float
    aic: float
    bic: float


class ComparisonRules:
    """How least-squares models are judged and tested. Another kind of model overrides it."""

    test_name, statistic = "PARTIAL F TEST", g.PARTIAL_F

    def check(self, models: Sequence[FittedModel]) -> None:
        """Refuses a set of models in which one of this kind cannot stand."""

    def criteria(self, models: Sequence[FittedModel]) -> tuple[list[Column], list[Column]]:
        """Each model's own criteria, and any in Y's own units."""
        figures = [criteria(model.fit, model.design.x, model.design.y) for model in models]
        shared = [] if have_same_y(models) else _own_unit_columns(models, figures)
        return criteria_columns(figures, with_cp=False), shared

    def holdout_columns(self, held: Sequence[Sample]) -> list[Column]:
        errors = [error_measures(part.actual, part.predicted).rmse for part in held]
        return [g.HOLDOUT_RMSE.column(errors)]

    def for_report(self, models: Sequence[FittedModel], columns: list[Column]) -> list[Column]:
        """Models of time are judged on later periods, because leave-one-out flatters them."""
        if not any(map(is_forecast_in_time, models)):
            return columns
        later = [g.LATER_ERROR.column([later_errors(model)[1].rmse for model in models])]
        kept = [column for column in columns if column.key != g.PREDICTED_R_SQUARE.key]
        return kept if len(models[0].design.rows.held_back) else kept + later

    def test(self, small: FittedModel, large: FittedModel, alpha: float) -> HypothesisTest | None:
        """Tests a model against a smaller one that it holds."""
        if large.fit.covariance.mixing is None:
            return partial_f(small.fit, large.fit, alpha)
        # Other errors test coefficients, so the small model must be a part of the large by name.
        extra = extra_slopes(small, large)
        is_part = len(extra) == large.fit.df_regression - small.fit.df_regression
        return wald_test(large.fit, extra, alpha) if is_part else None

    def written(self, null: str, alternative: str, outcome: HypothesisTest) -> WrittenTest:
        return written_partial_f(null, alternative, outcome)

    def working(self, small: FittedModel, large: FittedModel) -> str:
        """How the test's statistic is worked out."""
        if large.fit.covariance.mixing is not None:
            return "This is Wald's form of the test, which uses the standard errors shown."
        reduced, full = (figure(anova(model.fit).sums_of_squares[1], 7) for model in (small, large))
        added, left = small.fit.df_residual - large.fit.df_residual, large.fit.df_residual
        return (
            "F = ((SSE reduced − SSE full) / df tested) / (SSE full / df residual) = "
            f"(({reduced} − {full}) / {added}) / ({full} / {left})."
        )

    def notes(self, model: FittedModel) -> list[str]:
        """What a reader needs in order to read the coefficients."""
        return []


def rules_for(model: FittedModel) -> ComparisonRules:
    rules: ComparisonRules = model.kind.comparison()
    return rules


def on_same_rows(base: Model, texts: Sequence[str], strict: bool = False) -> list[FittedModel]:
    """Each terms text, fitted to the rows that all of them can use.

    A text that names no Y of its own takes that of the `base`.
    """
    if len(texts) > limits.COMPARED_MODELS:
        raise XlregError(
            f"There are {len(texts):,} models, and the limit is {limits.COMPARED_MODELS}. "
            "Compare fewer, or search with Choose Model or REG_SELECT.",
            "#NUM!",
        )
    number, designs, models, cells = 0, [], [], 0
    try:
        for number, text in enumerate(texts, 1):  # noqa: B007
            designs.append(design := build_design(base.with_formula(text), strict))
            cells += len(design.columns)
            limits.check_size(len(design.y), cells, "The set of models up to this one")
        shared = reduce(lambda a, b: np.intersect1d(a, b, True), map(_usable, designs))
        for number in range(1, len(texts) + 1):
            announce("Fitting the models", (number - 1) / len(texts))
            design = designs.pop(0)
            if len(_usable(design)) > len(shared):
                design = build_design(design.model, strict, shared)
            models.append(fit_design(design))
    except XlregError as error:
        # A question keeps its answers.
        error.args = (f"Model {number}: {error}",)
        raise
    for model in models:
        rules_for(model).check(models)
    return models


def _usable(design: Design) -> np.ndarray:
    return np.concatenate([design.rows.fitted, design.rows.held_back])


def nested_test(models: Sequence[FittedModel], at: int, alpha: float) -> NestedTest | None:
    """Against the nearest earlier model that holds this one, or that this one holds."""
    for earlier in reversed(range(at)):
        places = sorted((earlier, at), key=lambda place: models[place].fit.df_regression)
        if outcome := _test(models[places[0]], models[places[1]], alpha):
            return NestedTest(places[0], places[1], outcome)
    return None


def _test(small: FittedModel, large: FittedModel, alpha: float) -> HypothesisTest | None:
    same_y = small.design.response == large.design.response
    if not (same_y and holds(large.fit, large.design.x, small.fit, small.design.x)):
        return None
    return rules_for(large).test(small, large, alpha)


def extra_slopes(small: FittedModel, large: FittedModel) -> list[int]:
    names = {small.names[at] for at in small.kept_slopes}
    return [at for at in large.kept_slopes if large.names[at] not in names]


def have_same_y(models: Sequence[FittedModel]) -> bool:
    return len({model.design.response for model in models}) == 1


def fit_in_own_units(model: FittedModel, figures: Criteria) -> InOwnUnits:
    """All NaN where the response cannot be undone."""
    design = model.design
    y = design.inputs.values[Input(design.y_field)]
    if own_units(design) != Variable(design.y_field):
        return InOwnUnits(error_measures(y[:0], y[:0]), math.nan, math.nan, math.nan)
    errors = error_measures(y, in_own_units(design, model.predicted))
    r_square = 1 - (errors.rmse / error_measures(y, np.full(len(y), y.mean())).rmse) ** 2
    # A likelihood moves to Y's units by the slope of Y against the response, row by row.
    step = 1e-5 * np.maximum(np.abs(design.y), 1e-3 * np.abs(design.y).mean())
    up, down = (np.abs(in_own_units(design, design.y + each) - y) for each in (step, -step))
    slopes = np.where(np.abs(up - down) < 0.01 * up, (up + down) / (2 * step), np.nan)
    shift = 2 * float(np.log(slopes).sum())
    return InOwnUnits(errors, r_square, figures.aic + shift, figures.bic + shift)


def figure_columns(models: Sequence[FittedModel]) -> tuple[list[Column], list[Column]]:
    """Each model's own criteria, and then any in Y's own units or on a holdout."""
    count = g.OBSERVATIONS.column([model.fit.observations for model in models])
    own, shared = rules_for(models[0]).criteria(models)
    return [count, *own], shared + _holdout_columns(models)


def _own_unit_columns(models: Sequence[FittedModel], figures: Sequence[Criteria]) -> list[Column]:
    fits, y = list(map(fit_in_own_units, models, figures)), models[0].design.y_field.name
    return [
        g.OWN_R_SQUARE.column([each.r_square for each in fits], y=y),
        g.OWN_RMSE.column([each.errors.rmse for each in fits], y=y),
        g.OWN_AIC.column([each.aic for each in fits], y=y),
        g.OWN_BIC.column([each.bic for each in fits], y=y),
    ]


def _holdout_columns(models: Sequence[FittedModel]) -> list[Column]:
    if not len(models[0].design.rows.held_back):
        return []
    held = [samples(model)[1] for model in models]
    if len({len(each.rows) for each in held}) > 1:
        raise XlregError(
            "Some rows that are held back have a category that no fitted row has, so the models "
            "cannot all be tested on them. Hold back other rows."
        )
    return rules_for(models[0]).holdout_columns(held)


def judged_columns(models: Sequence[FittedModel]) -> list[Column]:
    """The criteria that a report shows."""
    own, shared = figure_columns(models)
    return rules_for(models[0]).for_report(models, own + shared)


def best_models(models: Sequence[FittedModel], columns: Sequence[Column]) -> dict[Column, int]:
    """The place of the best model by each criterion that compares them all."""
    used = _FOR_ANY_Y | _FOR_ONE_Y if have_same_y(models) else _FOR_ANY_Y
    signs = {each.key: sign for each, sign in used.items()}
    scores = {c: signs[c.key] * np.array(plain_cells(c)) for c in columns if c.key in signs}
    return {c: int(each.argmin()) for c, each in scores.items() if np.isfinite(each).all()}


def verdict(best: dict[Column, int]) -> Iterator[str]:
    for place in dict.fromkeys(best.values()):
        names = [str(column.heading) for column, winner in best.items() if winner == place]
        yield f"Model {place + 1} is best by {listed(names)}."


def comparison_table(models: Sequence[FittedModel], texts: Sequence[str]) -> Table:
    """One row for each model, for a cell function."""
    own, shared = figure_columns(models)
    tests = [nested_test(models, at, USUAL_ALPHA) for at in range(len(models))]
    columns = [
        Column("Model", list(range(1, len(models) + 1)), "count"),
        Column("Terms", texts, "label"),
        *own,
        Column("Against model", [min(t.small, t.large) + 1 if t else None for t in tests], "count"),
        rules_for(models[0]).statistic.column(
            [test.outcome.statistic if test else None for test in tests]
        ),
        g.DF.column([test.outcome.df[0] if test else None for test in tests]),
        g.P_VALUE.column([test.outcome.p_value if test else None for test in tests]),
        *shared,
    ]
    return Table(None, columns)


def comparison_warnings(models: Sequence[FittedModel]) -> Iterator[str]:
    if not have_same_y(models):
        y = models[0].design.y_field.name
        yield (
            "These models have different forms of Y, so their own R Square, Standard Error, AIC "
            f"and BIC cannot be compared. Use the figures for {y} itself."
        )


@cell_function(with_arguments=["intercept"], allows=KINDS)
def REG_COMPARE(
    known_y: Range, known_x: Range, models: Range, settings: Settings
) -> list[list[Value]]:
    """Models side by side on the same rows, with the partial F test where one holds another.

    models: The models to compare: one terms text in each cell, such as "Weight" and
        "Weight, Weight^2".
    """
    cells = filled_cells(models, "models")
    texts = [cell.strip() for cell in cells if isinstance(cell, str)]
    if not any(texts) or len(texts) < len(cells):
        raise XlregError('models must be cells of text, each with terms such as "Price, Price^2".')
    texts = list(filter(None, texts))
    fits = on_same_rows(model_of(known_y, known_x, settings), texts, strict=True)
    return with_warnings(comparison_table(fits, texts), comparison_warnings(fits))
