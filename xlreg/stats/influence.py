"""How unusual each row is, and how much the fit depends on it."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xlreg.extended import Floats
from xlreg.stats.distributions import t_critical
from xlreg.stats.fit import Fit, ratio

# The textbooks' usual cut-offs. That for leverage is a multiple of the mean leverage.
LARGE_RESIDUAL = 2.0
LEVERAGE_MULTIPLE = 3
LARGE_COOKS_D = 1.0
HIGHEST_LEVERAGE_CUT = 0.99
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Influence:
    leverage: Floats
    studentized: Floats
    deleted: Floats
    cooks_d: Floats


@dataclass(frozen=True, eq=False)
class Unusual:
    """Which rows stand out, and by what cut-offs. An outlier does not also count as `large`."""

    outlier: NDArray[np.bool_]
    large: NDArray[np.bool_]
    high_leverage: NDArray[np.bool_]
    influential: NDArray[np.bool_]
    outlier_cut: float
    leverage_cut: float


def room(leverage: Floats) -> Floats:
    """1 - leverage. NaN for a row that the fit must pass through, whatever its Y."""
    return np.where(leverage < 1 - _ROUNDING, 1 - leverage, np.nan)


def influence(fit: Fit, residuals: Floats, leverage: Floats) -> Influence:
    df, free = fit.df_residual, room(leverage)
    studentized = residuals / (fit.standard_error or math.nan) / np.sqrt(free)
    squares = studentized**2
    # Nothing is left of SSE where the other rows fit exactly, and the deleted residual is infinite.
    left = df - squares
    left[(left <= _ROUNDING * df) | (df < 2)] = np.nan
    return Influence(
        leverage=np.minimum(leverage, 1.0),
        studentized=studentized,
        deleted=studentized * np.sqrt((df - 1) / left),
        cooks_d=squares * leverage / (free * (fit.observations - df)),
    )


def find_unusual(fit: Fit, rows: Influence, alpha: float) -> Unusual:
    """Marks the rows that stand out. Outliers are by Bonferroni's test of deleted residuals."""
    count, df = fit.observations, fit.df_residual
    outlier_cut = t_critical(alpha / count, max(df - 1, 0))
    leverage_cut = min(LEVERAGE_MULTIPLE * (count - df) / count, HIGHEST_LEVERAGE_CUT)
    # The same cut for the studentized residual, which exists even where the deleted one does not.
    size = np.abs(rows.studentized)
    outlier = size > outlier_cut * math.sqrt(ratio(df, df - 1 + outlier_cut**2))
    return Unusual(
        outlier=outlier,
        large=(size > LARGE_RESIDUAL) & ~outlier,
        high_leverage=rows.leverage > leverage_cut,
        influential=rows.cooks_d > LARGE_COOKS_D,
        outlier_cut=outlier_cut,
        leverage_cut=leverage_cut,
    )
