"""Checks of a model and best subsets, beside R and statsmodels, in process."""

from functools import partial
from typing import get_args

import numpy as np
import statsmodels.api as sm
from statsmodels.stats.diagnostic import het_breuschpagan
from statsmodels.stats.outliers_influence import variance_inflation_factor

from benchmarks.samples import problem
from benchmarks.timing import best_seconds, print_heading, print_ratio, r_seconds
from xlreg import udfs
from xlreg.catalogue.cache import fitted
from xlreg.settings import Settings
from xlreg.stats.collinearity import variance_inflation
from xlreg.stats.fit import leverage
from xlreg.stats.influence import influence
from xlreg.tools.checks.residual_tests import breusch_pagan
from xlreg.tools.selection import SearchMethod

_R_CHECKS = """frame <- as.data.frame(data)
best(function() {
  fit <- lm(V1 ~ ., frame)
  car::vif(fit); hatvalues(fit); cooks.distance(fit); lmtest::bptest(fit)
})"""
_R_SUBSETS = """best(function() {
  summary(leaps::regsubsets(data[, -1], data[, 1], nvmax = ncol(data) - 1))
}, 0.3)"""
_SEARCH_LIMIT = 0.2
_DRAWS = 5
_random = np.random.default_rng()


def statsmodels_checks(y: np.ndarray, x: np.ndarray) -> object:
    design = sm.add_constant(x)
    fit = sm.OLS(y, design).fit()
    rows = fit.get_influence()
    factors = [variance_inflation_factor(design, at) for at in range(1, design.shape[1])]
    return factors, rows.hat_matrix_diag, rows.cooks_distance, het_breuschpagan(fit.resid, design)


def same_figures(y: np.ndarray, x: np.ndarray) -> object:
    """What the peers do: one fit, and the four statistics as arrays."""
    regression = fitted(y, x, Settings())
    fit, columns, residuals = regression.fit, regression.design.x, regression.residuals
    rows = influence(fit, residuals, leverage(fit, columns))
    return variance_inflation(fit), rows, breusch_pagan(fit, columns, residuals)


def cell_functions(y: np.ndarray, x: np.ndarray) -> object:
    """More than the peers do: three fits, three more tests, and a list for every row."""
    return udfs.REG_VIF(y, x), udfs.REG_INFLUENCE(y, x), udfs.REG_ASSUMPTIONS(y, x)


def checks(rows: int, columns: int) -> None:
    y, x = problem(rows, columns)
    peers = (
        ("R", r_seconds(_R_CHECKS, y, x), 5),
        ("statsmodels", best_seconds(partial(statsmodels_checks, y, x)), 20),
    )
    for job, run in (
        ("Fit, VIF, leverage, Cook's D and Breusch-Pagan as arrays", same_figures),
        ("`REG_VIF`, `REG_INFLUENCE` and `REG_ASSUMPTIONS`", cell_functions),
    ):
        ours = best_seconds(partial(run, y, x))
        for peer in peers:
            print_ratio(f"{job}, {rows:,} x {columns}", ours, *peer)


def planted(rows: int, columns: int, effects: int) -> tuple[np.ndarray, np.ndarray]:
    x = _random.normal(size=(rows, columns)) + 0.5 * _random.normal(size=(rows, 1))
    real = _random.permutation(columns)[:effects]
    return x[:, real].sum(axis=1) + _random.normal(size=rows), x


def best_subsets(rows: int) -> None:
    """The time depends much on the draw, so it is the mean of several."""
    draws = [planted(rows, 30, 5) for _ in range(_DRAWS)]
    ours = np.mean([best_seconds(partial(udfs.REG_SELECT, *draw), 0.3) for draw in draws])
    theirs = np.mean([r_seconds(_R_SUBSETS, *draw) for draw in draws])
    print_ratio(f"`REG_SELECT`, 5 effects among 30, {rows:,} rows", ours, "leaps", theirs, 2)


def slowest_search(rows: int) -> None:
    draws = [planted(rows, 15, effects) for effects in (0, 5, 15)]
    searches = (
        partial(udfs.REG_SELECT, *draw, method)
        for draw in draws
        for method in get_args(SearchMethod)
    )
    ours = max(best_seconds(search, 0) for search in searches)
    job = f"`REG_SELECT`, slowest of 12 searches of 15 candidates, {rows:,} rows"
    print_ratio(job, ours, "limit", _SEARCH_LIMIT, 1)


def main() -> None:
    print_heading("Checking and choosing a model")
    checks(100_000, 16)
    for rows in (200, 1_000):
        best_subsets(rows)
    for rows in (20, 1_000, 100_000):
        slowest_search(rows)


if __name__ == "__main__":
    main()
