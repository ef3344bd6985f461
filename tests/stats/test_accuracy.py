"""Correct digits, against NIST's certified values and against 100-digit arithmetic in mpmath."""

import json
import math

import mpmath
import numpy as np
import pytest

from tests.samples import ROOT
from xlreg.extended import Extended
from xlreg.stats.fit import least_squares
from xlreg.stats.solver import ExactSolution, FastSolution
from xlreg.udfs import REG_COEF, REG_INTERVAL, REG_RESIDUALS, REG_RSQ, REG_SEEST

NIST = sorted((ROOT / "tests/data/nist").glob("*.json"))


def digits(value, true):
    """NIST's log relative error; the log absolute error where the true value is 0."""
    error = abs(mpmath.mpf(value) - true) / (abs(true) or 1)
    return 17 if error == 0 else -math.log10(error)


def fewest_digits(values, true):
    return min(digits(*pair) for pair in zip(values, true, strict=True))


@pytest.mark.parametrize("path", NIST, ids=lambda path: path.stem)
def test_nist_problems_have_13_digits(path):
    problem = json.loads(path.read_text())
    y, x = np.array(problem["y"], float).tolist(), np.array(problem["x"], float).tolist()
    terms = ", ".join(f"X1^{power}" for power in range(1, (problem["degree"] or 0) + 1))
    model = {"terms": terms, "intercept": problem["intercept"]}
    table = REG_COEF(y, x, **model)[2 - problem["intercept"] :]
    certified = problem["certified"]
    with mpmath.workdps(30):
        assert fewest_digits([row[1] for row in table], map(mpmath.mpf, certified["coef"])) >= 13
        assert fewest_digits([row[2] for row in table], map(mpmath.mpf, certified["se"])) >= 13
        assert digits(REG_SEEST(y, x, **model), mpmath.mpf(certified["residual_sd"])) >= 13
        assert digits(REG_RSQ(y, x, **model), mpmath.mpf(certified["r2"])) >= 13


def reference(x, y, new):
    """Coefficients, standard errors, residuals, forecasts, and the forecasts' standard errors."""
    with mpmath.workdps(100):
        exact = np.frompyfunc(mpmath.mpf, 1, 1)
        design, ahead = (exact(np.column_stack([np.ones(len(part)), part])) for part in (x, new))
        inverse = np.array((mpmath.matrix((design.T @ design).tolist()) ** -1).tolist())
        estimates = inverse @ (design.T @ exact(y))
        residuals = exact(y) - design @ estimates
        variance = residuals @ residuals / (len(y) - design.shape[1])
        errors = [mpmath.sqrt(variance * entry) for entry in inverse.diagonal()]
        spreads = [mpmath.sqrt(variance * (row @ inverse @ row)) for row in ahead]
        return estimates, errors, residuals, ahead @ estimates, spreads


def problem(seed, rows, condition):
    random = np.random.default_rng(seed)
    columns = int(random.integers(3, 7))
    turn = np.linalg.qr(random.normal(size=(columns, columns)))[0]
    x = random.normal(size=(rows + 3, columns)) * np.geomspace(1, 1 / condition, columns) @ turn
    x = (x + random.normal(size=columns) * 10.0 ** random.integers(0, 3)) * 10.0 ** random.integers(
        -6, 7, columns
    )
    slopes = random.normal(size=columns) / x.std(axis=0) * (random.random(columns) < 0.7)
    y = x @ slopes + random.normal(size=rows + 3) * 10.0 ** random.integers(-7, 2)
    return x[3:], y[3:], x[:3]


@pytest.mark.parametrize("condition", [1, 10, 40, 1e3, 1e6, 1e10])
@pytest.mark.parametrize(("seed", "rows"), [(1, 15), (2, 60), (3, 1400), (4, 1400), (5, 1400)])
def test_ill_conditioned_problems_have_11_digits(seed, rows, condition):
    x, y, new = problem(seed, rows, condition)
    estimates, errors, residuals, forecasts, spreads = reference(x, y, new)
    table, intervals = REG_COEF(y, x)[1:], REG_INTERVAL(y, x, new)[1:]
    assert fewest_digits([row[1] for row in table], estimates) >= 11
    assert fewest_digits([row[2] for row in table], errors) >= 11
    assert fewest_digits([row[0] for row in intervals], forecasts) >= 11
    # A residual may be 0 by chance, so its error is measured against the residuals' own size.
    ours = np.array([row[2] for row in REG_RESIDUALS(y, x)[1:]])
    assert np.abs(ours - residuals).max() <= 1e-11 * np.abs(residuals).max()
    t = (table[0][6] - table[0][1]) / table[0][2]
    for row, spread in zip(intervals, spreads, strict=True):
        assert row[2] == pytest.approx(
            row[0] + t * float(spread), rel=1e-11, abs=1e-11 * float(spread)
        )


def test_ordinary_data_takes_the_fast_solver_and_collinear_data_the_exact_one():
    random = np.random.default_rng(0)
    x = random.normal(50, 5, (5000, 4))
    y = x.sum(axis=1) + random.normal(20, 1, 5000)
    assert isinstance(least_squares(Extended(x), y).solution, FastSolution)
    x[:, 3] = x[:, 0] + 1e-7 * x[:, 3]
    assert isinstance(least_squares(Extended(x), y).solution, ExactSolution)


@pytest.mark.parametrize("rows", [30, 6000])
@pytest.mark.parametrize("intercept", [True, False])
def test_redundant_columns_go_in_the_users_order(rows, intercept):
    random = np.random.default_rng(rows)
    a, b, c = random.normal(30, 4, (3, rows))
    dummies = np.eye(3)[np.arange(rows) % 3].T
    pounds = np.array([float(f"{value * 2.20462262:.15g}") for value in a])
    x = np.column_stack([a, pounds, b, a + b, *dummies, np.full(rows, 0.1), np.zeros(rows), c])
    y = a - b + c + random.normal(9, 1, rows)
    fit = least_squares(Extended(x), y, intercept)
    kept = [True, False, True, False, True, True, not intercept, False, False, True]
    assert fit.kept[1:].tolist() == kept
    smaller = np.column_stack([np.ones((rows, int(intercept))), x[:, kept]])
    assert fit.estimates[fit.kept] == pytest.approx(np.linalg.lstsq(smaller, y)[0], rel=1e-9)


def test_a_column_that_only_nearly_repeats_another_is_kept():
    year = np.arange(1990.0, 2021)
    y = np.sin(year)
    table = REG_COEF(y, year, terms="X1, X1^2, X1^3, X1^4, X1^5")
    with mpmath.workdps(100):
        design = mpmath.matrix([[mpmath.mpf(int(value)) ** n for n in range(6)] for value in year])
        true = mpmath.lu_solve(design.T * design, design.T * mpmath.matrix(y.tolist()))
    assert fewest_digits([row[1] for row in table[1:]], true) >= 11
