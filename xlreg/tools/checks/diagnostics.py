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
from xlreg.stats.fit import leverage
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
from xlreg.tools.checks.verdicts import (
    autocorrelations,
    is_panel,
    verdicts,
    why_untestable,
)
from xlreg.tools.describe import DESCRIBE
from xlreg.tools.regression.notes import deciding_row
from xlreg.writing import glossary as g
from xlreg.writing.chart_data import chart_data, chart_title, observed_data, sheet_rows
from xlreg.writing.time_chart import period_column, time_chart

_MOST_JOINED = 200
# With fewer rows the shape of a histogram is mostly chance, and the other charts show each row.
FEW_ROWS = 20

_TITLE = "CHECKS OF THE ASSUMPTIONS"
_MANY_ROWS = 1_000


def residual_charts(regression: FittedModel, cooks_d: Floats) -> Iterator[Chart]:
    count, name, time = regression.fit.observations, g.RESIDUALS.label, regression.design.time
    residuals, numbers = regression.weighted_residuals, sheet_rows(regression)
    predicted = g.PREDICTED.column(regression.predicted, y=regression.design.y_name)
    data, rows = observed_data([predicted, g.RESIDUALS.column(residuals)], numbers)
    yield Chart(
        chart_title("Residuals Against Predicted Values", data, count),
        str(predicted.heading),
        name,
        [Series(name, data, g.PREDICTED.key, g.RESIDUALS.key, rows=rows)],
    )
    if time.timeline and time.timeline.fields and not is_panel(regression):
        periods, order = period_column(time.timeline, time.periods[time.order]), time.order
        lines = [(name, residuals[order])]
        yield time_chart("Residuals in Time Order", name, periods, lines, rows=numbers[order])
    else:
        data, rows = observed_data(
            [_row_column(regression, numbers), g.RESIDUALS.column(residuals)], numbers
        )
        mark: Literal["joined", "points"] = "joined" if count <= _MOST_JOINED else "points"
        series = [Series(name, data, "row", g.RESIDUALS.key, mark, rows=rows)]
        title = chart_title("Residuals in Row Order", data, count)
        yield Chart(title, str(data.column("row").heading), name, series)
    yield _normal_plot(regression, residuals)
    if count >= FEW_ROWS:
        yield _histogram(residuals)
    known = np.flatnonzero(~np.isnan(cooks_d))
    if len(known) >= FEW_ROWS or (cooks_d[known] > LARGE_COOKS_D).any():
        yield _cooks_chart(regression, numbers[known], cooks_d[known])


def _row_column(regression: FittedModel, numbers: Indices) -> Column:
    return Column(regression.design.table.rows.word.title(), numbers, "count", key="row")


def _normal_plot(regression: FittedModel, residuals: Floats) -> Chart:
    count, name = regression.fit.observations, g.RESIDUALS.label
    ranks = np.linspace(0, count - 1, min(count, limits.CHART_POINTS)).astype(np.intp)
    scores, shown = normal_scores(ranks, count), np.argsort(residuals)[ranks]
    line = Column(
        "If normal", residuals.mean() + scores * residual_deviation(regression.fit), key="line"
    )
    data = chart_data([g.NORMAL_SCORE.column(scores), g.RESIDUALS.column(residuals[shown]), line])
    series = [
        Series(name, data, g.NORMAL_SCORE.key, g.RESIDUALS.key, rows=sheet_rows(regression)[shown]),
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
    data = chart_data(
        [
            Column("Midpoint", middles, "data", key="x"),
            Column("Frequency", counts, "count", key="y"),
        ]
    )
    series = [Series("Frequency", data, "x", "y", "bars")]
    return Chart(
        "Histogram of the Residuals", "Residuals (midpoint of each bar)", "Frequency", series
    )


def _cooks_chart(regression: FittedModel, numbers: Indices, cooks_d: Floats) -> Chart:
    name, across = g.COOKS_D.label, _row_column(regression, numbers)
    data, rows = observed_data([across, g.COOKS_D.column(cooks_d)], numbers)
    series = [Series(name, data, "row", g.COOKS_D.key, rows=rows)]
    # Far above every point, the cut-off would only flatten them.
    if cooks_d.max() > LARGE_COOKS_D / 4:
        ends = [
            _row_column(regression, numbers[[0, -1]]),
            Column("Cut-off", [LARGE_COOKS_D] * 2, key="cut"),
        ]
        series.append(Series("Cut-off", chart_data(ends), "row", "cut", "dashes", 1))
    title = chart_title("Influence of Each Row", data, len(cooks_d))
    return Chart(title, str(across.heading), name, series)


def diagnostics(
    regression: FittedModel, alpha: float, with_correlations: bool = True
) -> tuple[list[Block], list[Flag]]:
    announce("Checking the model")
    fit, found = regression.fit, verdicts(regression, alpha)
    checks = written_checks(regression, found, alpha)
    blocks = list(_assumption_blocks(regression, checks, alpha))
    if fit.is_exact or not fit.df_residual:
        blocks += collinearity_blocks(regression, with_correlations)
        return blocks, list(check_flags(regression, checks))
    rows = influence(fit, regression.weighted_residuals, leverage(fit, regression.design.x))
    blocks += residual_charts(regression, rows.cooks_d)
    odd: list[Flag] = []
    if not why_untestable(regression):
        blocks += unusual_row_blocks(regression, rows, alpha)
        odd += unusual_row_flags(regression, rows, alpha)
        if regression.design.time.is_known:
            blocks += _autocorrelation_blocks(regression)
    blocks += collinearity_blocks(regression, with_correlations)
    blocks += shrinkage_blocks(regression, rows, is_curved=found["Linearity"].code == "curved")
    has_odd_rows = bool(odd) or deciding_row(regression) is not None
    return blocks, [*check_flags(regression, checks, has_odd_rows), *odd]


def _assumption_blocks(
    regression: FittedModel, checks: list[Check], alpha: float
) -> Iterator[Block]:
    checks = [check for check in checks if check.verdict.code != "one column"]
    if why_untestable(regression):
        yield Text(_TITLE, [checks[0].reason, *_paragraphs(checks[4:])])
        return
    count = regression.fit.observations
    guide = f"A p-value below {alpha:.10g} is evidence against an assumption."
    if regression.fit.weights is not None:
        guide += " The checks are of the weighted residuals."
    if count < FEW_ROWS:
        guide += f" With only {count} rows the tests can miss a fault, so study the charts too."
    elif count > _MANY_ROWS:
        guide += " With this many rows even a harmless departure counts, so study the charts too."
    yield Table(_TITLE, [*check_columns(checks), verdict_column(checks)])
    # A plain pass is in the table already.
    told = [
        c for c in checks if c.result != "OK" or c.verdict.bounds or c.verdict.code == "built in"
    ]
    sample = [c for c in checks if c.verdict.code == "normal" and count > SHAPIRO_ROWS]
    yield Text(None, [*_paragraphs([*told, *sample]), guide])


def _paragraphs(checks: list[Check]) -> Iterator[str]:
    """Advice that serves for two faults is given once."""
    given: set[str] = set()
    for check in checks:
        new = [each for each in check.advice if each not in given]
        given.update(new)
        yield " ".join([f"{check.assumption}:", check.reason, *new])


def autocorrelation_table(regression: FittedModel) -> Table:
    values = autocorrelations(regression)
    return Table(None, [g.LAG.column(np.arange(len(values)) + 1), g.AUTOCORRELATION.column(values)])


def _autocorrelation_blocks(regression: FittedModel) -> Iterator[Block]:
    table, bound = autocorrelation_table(regression), 2 / math.sqrt(regression.fit.observations)
    values = np.asarray(table.column(g.AUTOCORRELATION.key).cells)
    lags = (np.flatnonzero(np.abs(values) > bound) + 1).tolist()
    which = (
        f"That happens at {plural('lag', len(lags))} {listed(lags, most=13)}."
        if lags
        else "There is none."
    )
    remark = f"An autocorrelation beyond ±{bound:.3f} (2 / √n) is significant. {which}"
    yield Text("AUTOCORRELATIONS OF THE RESIDUALS", [remark])
    yield table
    series = [Series(g.AUTOCORRELATION.label, table, g.LAG.key, g.AUTOCORRELATION.key, "bars")]
    yield Chart("Autocorrelations of the Residuals", g.LAG.label, g.AUTOCORRELATION.label, series)


@cell_function(allows=LEAST_SQUARES)
def REG_AUTOCORR(regression: FittedModel) -> Table:
    """The autocorrelation of the residuals at each lag, for rows in time order."""
    return autocorrelation_table(regression)


def checks_section(job: Job) -> Part:
    blocks, flags = diagnostics(job.model, job.request.alpha, not job.request[DESCRIBE])
    return Part(blocks, flags=flags)
