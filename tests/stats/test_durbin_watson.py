"""The distribution of Durbin-Watson's d."""

import mpmath
import numpy as np
import pytest

from xlreg.extended import Extended
from xlreg.stats.fit import least_squares
from xlreg.tools.checks import durbin_watson


def trend_fit(count):
    x = Extended(np.column_stack([np.arange(count), np.sin(np.arange(count))]))
    return least_squares(x, np.cos(np.arange(count) ** 2.0)), x


# Savin and White's tables (1977).
@pytest.mark.parametrize(
    ("count", "k", "alpha", "expected"),
    [
        (6, 1, 0.05, (0.610, 1.400)),
        (15, 1, 0.05, (1.077, 1.361)),
        (20, 2, 0.05, (1.100, 1.537)),
        (100, 5, 0.05, (1.571, 1.780)),
        (200, 1, 0.05, (1.758, 1.779)),
        (15, 1, 0.01, (0.811, 1.070)),
    ],
)
def test_bounds_are_those_of_the_tables(count, k, alpha, expected):
    assert durbin_watson.bounds(count, count - k - 1, True, alpha) == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize("d", [0.05, 0.6, 2.0, 3.4])
def test_p_is_imhofs_integral_far_into_the_tail(d):
    fit, x = trend_fit(20)
    columns = np.column_stack([np.ones(20), x.high])
    steps = np.diff(np.eye(20) - columns @ np.linalg.pinv(columns), axis=0)
    weights = [mpmath.mpf(weight) for weight in np.linalg.eigvalsh(steps.T @ steps)[3:] - d]

    def integrand(u):
        angle = sum(mpmath.atan(w * u) for w in weights) / 2
        return mpmath.sin(angle) / u / mpmath.fprod(1 + (w * u) ** 2 for w in weights) ** 0.25

    with mpmath.workdps(30):
        expected = 0.5 - mpmath.quad(integrand, [0, 0.5, 2, 10, mpmath.inf]) / mpmath.pi
    assert durbin_watson.p_value(fit, x, d) == pytest.approx(float(expected), rel=1e-8, abs=1e-24)


@pytest.mark.parametrize("d", [1.75, 1.85, 2.0, 2.2])
def test_the_approximation_for_many_rows_meets_the_exact_value(d, monkeypatch):
    fit, x = trend_fit(410)
    monkeypatch.setattr("xlreg.stats.fit._FEWEST_ROWS", 50)
    monkeypatch.setattr("xlreg.stats.fit._BLOCK_CELLS", 0)
    approximate = [durbin_watson.p_value(fit, x, d), *durbin_watson.bounds(410, 407, True, 0.05)]
    monkeypatch.setattr(durbin_watson, "EXACT_DF", 500)
    exact = [durbin_watson.p_value(fit, x, d), *durbin_watson.bounds(410, 407, True, 0.05)]
    assert approximate == pytest.approx(exact, abs=5e-5)
