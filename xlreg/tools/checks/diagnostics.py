"""The section that checks a model, with the charts of its residuals."""

import math
from collections.abc import Iterator
from typing import Literal

import numpy as np

from xlreg import limits
from xlreg.catalogue.functions import cell_function
from xlreg.catalogue.sections import Job, Part
from xlreg.data.cells import Indices
from xlreg.extended import Floats
from xlreg.model.fitted import FittedModel
from xlreg.phrases import listed, plural
from xlreg.progress import announce
from xlreg.settings import LEAST_SQUARES
from xlreg.sheet import Block, Chart, Column, Flag, Series, Table, Text
from xlreg.stats.inference import residual_deviation
from xlreg.stats.influence import LARGE_COOKS_D, influence
from xlreg.tools.checks.assumptions import (
    Check,
    check_columns,
    check_flags,
    verdict_column,
    written_checks,
)
from xlreg.tools.checks.collinearity import collinearity_blocks
from xlreg.tools.checks.residual_tests import SHAPIRO_ROWS, normal_scores
from xlreg.tools.checks.shrinkage import shrinkage_blocks
from xlreg.tools.checks.unusual_rows import unusual_row_blocks, unusual_row_flags
from xlreg.tools.checks.verdicts import autocorrelations, is_panel, verdicts, why_untestable
from xlreg.tools.describe import DESCRIBE
from xlreg.tools.regression.notes import deciding_row
from xlreg.writing import glossary as g
from xlreg.writing.chart_data import chart_data, chart_title, observed_data, sheet_rows
from xlreg.writing.time_chart import period_column, time_chart

# More points than this are too crowded to be joined by a line.
_MOST_JOINED = 200
# With fewer rows the shape of a histogram is mostly chance, and the other charts show each row.
_FEW_ROWS = 20

_TITLE = "CHECKS OF THE ASSUMPTIONS"
# With more rows than this, the tests find departures that are too small to matter.
_MANY_ROWS = 1_000


def residual_charts(model: FittedModel, cooks_d: Floats) -> Iterator[Chart]:
    count, name, time = model.fit.observations, g.RESIDUALS.label, model.design.time
    residuals, numbers = model.weighted_residuals, sheet_rows(model)
    predicted = g.PREDICTED.column(model.predicted, y=model.design.y_name)
    data, rows = observed_data([predicted, g.RESIDUALS.column(residuals)], numbers)
    yield Chart(
        chart_title("Residuals Against Predicted Values", data, count),
        str(predicted.heading),
        name,
        [Series(name, data, g.PREDICTED.key, g.RESIDUALS.key, rows=rows)],
    )
    if time.timeline and time.timeline.fields and not is_panel(model):
        periods, order = period_column(time.timeline, time.periods[time.order]), time.order
        lines = [(name, residuals[order])]
        yield time_chart("Residuals in Time Order", name, periods, lines, rows=numbers[order])
    else:
        data, rows = observed_data(
            [_row_column(model, numbers), g.RESIDUALS.column(residuals)], numbers
        )
        mark: Literal["joined", "points"] = "joined" if count <= _MOST_JOINED else "points"
        series = [Series(name, data, "row", g.RESIDUALS.key, mark, rows=rows)]
        title = chart_title("Residuals in Row Order", data, count)
        yield Chart(title, str(data.column("row").heading), name, series)
    yield _normal_plot(model, residuals)
    if count >= _FEW_ROWS:
        yield _histogram(residuals)
    known = np.flatnonzero(~np.isnan(cooks_d))
    if len(known) >= _FEW_ROWS or (cooks_d[known] > LARGE_COOKS_D).any():
        yield _cooks_chart(model, numbers[known], cooks_d[known])


def _row_column(model: FittedModel, numbers: Indices) -> Column:
    return Column(model.design.table.rows.word.title(), numbers, "count", key="row")


def _normal_plot(model: FittedModel, residuals: Floats) -> Chart:
    count, name = model.fit.observations, g.RESIDUALS.label
    ranks = np.linspace(0, count - 1, min(count, limits.CHART_POINTS)).astype(np.intp)
    scores, shown = normal_scores(ranks, count), np.argsort(residuals)[ranks]
    line = Column(
        "If normal", residuals.mean() + scores * residual_deviation(model.fit), key="line"
    )
    data = chart_data([g.NORMAL_SCORE.column(scores), g.RESIDUALS.column(residuals[shown]), line])
    series = [
        Series(name, data, g.NORMAL_SCORE.key, g.RESIDUALS.key, rows=sheet_rows(model)[shown]),
        Series("If normal", data, g.NORMAL_SCORE.key, "line", "line", 1),
    ]
    title = chart_title("Normal Plot of the Residuals", data, count)
    return Chart(title, g.NORMAL_SCORE.label, name, series)


def _histogram(residuals: Floats) -> Chart:
    """About as many bars as Sturges' rule gives, of a round width, with one centred on 0."""
    span = float(np.ptp(residuals) or np.abs(residuals).max())
    rough = span / (math.log2(len(residuals)) + 1)
    power = 10.0 ** math.floor(math.log10(rough))
    width = min((n * power for n in (1, 2, 2.5, 5, 10)), key=lambda w: abs(math.log(w / rough)))
    # Rounding first keeps a residual that lies on an edge from changing bars with the units.
    bars = np.floor((residuals / width).round(9) + 0.5).astype(np.intp)
    counts = np.bincount(bars - bars.min())
    middles = [float(f"{bar * width:.12g}") for bar in range(bars.min(), bars.max() + 1)]
    across = Column("Midpoint", middles, "data", key="x")
    data = chart_data([across, Column("Frequency", counts, "count", key="y")])
    series = [Series("Frequency", data, "x", "y", "bars")]
    return Chart(
        "Histogram of the Residuals", "Residuals (midpoint of each bar)", "Frequency", series
    )


def _cooks_chart(model: FittedModel, numbers: Indices, cooks_d: Floats) -> Chart:
    name, across = g.COOKS_D.label, _row_column(model, numbers)
    data, rows = observed_data([across, g.COOKS_D.column(cooks_d)], numbers)
    series = [Series(name, data, "row", g.COOKS_D.key, rows=rows)]
    # Far above every point, the cut-off would only flatten them.
    if cooks_d.max() > LARGE_COOKS_D / 4:
        ends = [
            _row_column(model, numbers[[0, -1]]),
            Column("Cut-off", [LARGE_COOKS_D] * 2, key="cut"),
        ]
        series.append(Series("Cut-off", chart_data(ends), "row", "cut", "dashes", 1))
    title = chart_title("Influence of Each Row", data, len(cooks_d))
    return Chart(title, str(across.heading), name, series)


def diagnostics(
    model: FittedModel, alpha: float, with_correlations: bool = True
) -> tuple[list[Block], list[Flag]]:
    announce("Checking the model")
    fit, found = model.fit, verdicts(model, alpha)
    checks = written_checks(model, found, alpha)
    blocks = list(_assumption_blocks(model, checks, alpha))
    if fit.is_exact or not fit.df_residual:
        blocks += collinearity_blocks(model, with_correlations)
        return blocks, list(check_flags(model, checks))
    rows = influence(fit, model.weighted_residuals, model.leverage)
    blocks += residual_charts(model, rows.cooks_d)
    odd: list[Flag] = []
    if not why_untestable(model):
        blocks += unusual_row_blocks(model, rows, alpha)
        odd += unusual_row_flags(model, rows, alpha)
        if model.design.time.is_known:
            blocks += _autocorrelation_blocks(model)
    blocks += collinearity_blocks(model, with_correlations)
    blocks += shrinkage_blocks(model, rows, is_curved=found["Linearity"].code == "curved")
    has_odd_rows = bool(odd) or deciding_row(model) is not None
    return blocks, [*check_flags(model, checks, has_odd_rows), *odd]


def _assumption_blocks(model: FittedModel, checks: list[Check], alpha: float) -> Iterator[Block]:
    checks = [check for check in checks if check.verdict.code != "one column"]
    if code := why_untestable(model):
        reason = next(check.reason for check in checks if check.verdict.code == code)
        others = [check for check in checks if check.verdict.code != code]
        yield Text(_TITLE, [reason, *_paragraphs(others)])
        return
    count = model.fit.observations
    guide = f"A p-value below {alpha:.10g} is evidence against an assumption."
    if model.fit.weights is not None:
        guide += " The checks are of the weighted residuals."
    if count < _FEW_ROWS:
        guide += f" With only {count} rows the tests can miss a fault, so study the charts too."
    elif count > _MANY_ROWS:
        guide += " With this many rows even a harmless departure counts, so study the charts too."
    yield Table(_TITLE, [*check_columns(checks), verdict_column(checks)])
    # A plain pass is in the table already.
    told = [check for check in checks if _needs_comment(check)]
    if count > SHAPIRO_ROWS:
        told += [check for check in checks if check.verdict.code == "normal"]
    yield Text(None, [*_paragraphs(told), guide])


def _needs_comment(check: Check) -> bool:
    return check.result != "OK" or bool(check.verdict.bounds) or check.verdict.code == "built in"


def _paragraphs(checks: list[Check]) -> Iterator[str]:
    """A paragraph for each check. Advice that serves for two faults is given once."""
    given: set[str] = set()
    for check in checks:
        new = [sentence for sentence in check.advice if sentence not in given]
        given.update(new)
        yield " ".join([f"{check.assumption}:", check.reason, *new])


def autocorrelation_table(model: FittedModel) -> Table:
    values = autocorrelations(model)
    return Table(None, [g.LAG.column(np.arange(len(values)) + 1), g.AUTOCORRELATION.column(values)])


def _autocorrelation_blocks(model: FittedModel) -> Iterator[Block]:
    table, bound = autocorrelation_table(model), 2 / math.sqrt(model.fit.observations)
    values = np.asarray(table.column(g.AUTOCORRELATION.key).cells)
    lags = (np.flatnonzero(np.abs(values) > bound) + 1).tolist()
    which = "There is none."
    if lags:
        which = f"That happens at {plural('lag', len(lags))} {listed(lags, most=13)}."
    remark = f"An autocorrelation beyond ±{bound:.3f} (2 / √n) is significant. {which}"
    yield Text("AUTOCORRELATIONS OF THE RESIDUALS", [remark])
    yield table
    series = [Series(g.AUTOCORRELATION.label, table, g.LAG.key, g.AUTOCORRELATION.key, "bars")]
    yield Chart("Autocorrelations of the Residuals", g.LAG.label, g.AUTOCORRELATION.label, series)


@cell_function(allows=LEAST_SQUARES)
def REG_AUTOCORR(model: FittedModel) -> Table:
    """The autocorrelation of the residuals at each lag, for rows in time order."""
    return autocorrelation_table(model)


def checks_section(job: Job) -> Part:
    blocks, flags = diagnostics(job.model, job.request.alpha, not job.request[DESCRIBE])
    return Part(blocks, flags=flags)
