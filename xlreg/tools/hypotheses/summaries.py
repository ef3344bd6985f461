"""A simple regression from r, means and standard deviations alone."""

import math
from dataclasses import dataclass
from typing import Annotated

from xlreg.catalogue.converters import Whole
from xlreg.catalogue.functions import cell_function
from xlreg.errors import XlregError
from xlreg.sheet import Cell, Table
from xlreg.stats.fit import ratio
from xlreg.stats.inference import USUAL_ALPHA, HypothesisTest, t_outcome
from xlreg.tools.hypotheses.written import decision, r_test_figures
from xlreg.writing import glossary as g
from xlreg.writing.wording import figure

# A forecast from an X further than this many SDs from its mean is flagged.
FAR_OUT = 3


@dataclass(frozen=True)
class Summary:
    r: float
    mean_x: float
    sd_x: float
    mean_y: float
    sd_y: float

    @property
    def slope(self) -> float:
        return self.r * self.sd_y / self.sd_x

    @property
    def intercept(self) -> float:
        return self.mean_y - self.slope * self.mean_x

    @property
    def unexplained_share(self) -> float:
        return (1 - self.r) * (1 + self.r)

    @property
    def textbook_error(self) -> float:
        return self.sd_y * math.sqrt(self.unexplained_share)

    def standard_error(self, n: int) -> float:
        return self.textbook_error * math.sqrt((n - 1) / (n - 2))

    def forecast(self, x: float) -> float:
        return self.mean_y + self.slope * (x - self.mean_x)

    def z_score(self, x: float) -> float:
        return (x - self.mean_x) / self.sd_x

    def test(self, n: int, alpha: float) -> HypothesisTest:
        t = ratio(self.r * math.sqrt(n - 2), math.sqrt(self.unexplained_share))
        return t_outcome(t, n - 2, "two", alpha)


@cell_function()
def REG_FROMSTATS(
    r: float,
    mean_x: float,
    sd_x: float,
    mean_y: float,
    sd_y: float,
    n: Annotated[int, Whole(3, 10**9)] | None = None,
    new_x: tuple[float, ...] = (),
) -> Table:
    """A simple regression from r, means and SDs alone: slope, intercept, SEest and a forecast.

    r: The correlation of X and Y.
    mean_x: The mean of X.
    sd_x: The standard deviation of X.
    mean_y: The mean of Y.
    sd_y: The standard deviation of Y.
    n: The number of observations. With it, r is tested too.
    new_x: One or more X values to forecast from.
    """
    summary = Summary(r, mean_x, sd_x, mean_y, sd_y)
    if abs(summary.r) > 1:
        raise XlregError(f"r must be from -1 to 1, not {summary.r:g}.", "#NUM!")
    if min(summary.sd_x, summary.sd_y) <= 0:
        raise XlregError("sd_x and sd_y must both be above 0.", "#NUM!")
    rows = [
        g.SLOPE.row(summary.slope),
        g.INTERCEPT.row(summary.intercept),
        g.R_SQUARE.row(summary.r**2),
        g.TEXTBOOK_ERROR.row(summary.textbook_error),
    ]
    for x in new_x:
        name, forecast = g.FORECAST.row(summary.forecast(x))
        rows.append((name if len(new_x) == 1 else f"{name} at {figure(x, 15)}", forecast))
        distance = abs(summary.z_score(x))
        if distance > FAR_OUT:
            caution = (
                f"X = {figure(x, 15)} is {figure(distance, 3)} SDs from its mean. Beyond "
                f"{FAR_OUT} SDs it is likely to be outside the data, so check it before you trust "
                "the forecast."
            )
            rows.append(("Caution", Cell(caution)))
    if n is not None:
        outcome = summary.test(n, USUAL_ALPHA)
        rows += [
            g.STANDARD_ERROR.row(summary.standard_error(n)),
            g.ALPHA.row(USUAL_ALPHA),
            *r_test_figures(outcome),
            g.F.row(outcome.statistic**2),
            g.P_VALUE.row(outcome.p_value),
            g.DECISION.row(decision(outcome)),
        ]
    return g.label_table("", rows)
