"""Tail areas and critical values. Each is NaN where its statistic or distribution does not exist.

The t distribution with infinite degrees of freedom is the normal.
"""

import math
from typing import Literal

import numpy as np

from xlreg.extended import Floats
from xlreg.stats import special

Tail = Literal["two", "less", "greater"]
# With one df on each side, scipy's upper tail loses digits below this F, as it nears 1.
_SMALL_F = 1e-3


def f_p_value(f: float, df_top: float, df_bottom: float) -> float:
    if not (df_top > 0 and df_bottom > 0 and f >= 0):
        return math.nan
    top = float(f) * df_top
    if df_bottom == math.inf:
        return chi_square_p_value(top, df_top)
    # Of the two shares that add up to 1, only the smaller has all its digits.
    if top > df_bottom:
        share = df_bottom / (df_bottom + top)
        return special.incomplete_beta(df_bottom / 2, df_top / 2, share, False)
    share = top / (df_bottom + top)
    if f < _SMALL_F:
        return 1 - special.incomplete_beta(df_top / 2, df_bottom / 2, share, False)
    return special.incomplete_beta(df_top / 2, df_bottom / 2, share, True)


def f_critical(alpha: float, df_top: float, df_bottom: float) -> float:
    if not (df_top > 0 and df_bottom > 0):
        return math.nan
    top = special.inverse_incomplete_beta(df_top / 2, df_bottom / 2, alpha, True)
    bottom = 1 - top
    if top > 0.5:
        bottom = special.inverse_incomplete_beta(df_bottom / 2, df_top / 2, alpha, False)
        top = 1 - bottom
    return top * df_bottom / (bottom * df_top) if bottom else math.inf


def t_p_value(t: Floats, df: float, tail: Tail = "two") -> Floats:
    areas = [f_p_value(value * value, 1, df) for value in t.ravel().tolist()]
    both: Floats = np.array(areas).reshape(t.shape)
    if tail == "two":
        return both
    return np.where(t < 0 if tail == "less" else t > 0, both / 2, 1 - both / 2)


def t_critical(alpha: float, df: float, tail: Tail = "two") -> float:
    """The critical t, which is negative for a test of the lower tail."""
    both = alpha if tail == "two" else 2 * min(alpha, 1 - alpha)
    if df == math.inf:
        size = -float(normal_quantiles(np.array([both / 2]))[0])
    else:
        size = math.sqrt(f_critical(both, 1, df))
    return size if tail == "two" or (tail == "greater") == (alpha <= 0.5) else -size


def chi_square_p_value(statistic: float, df: float) -> float:
    if not (df > 0 and statistic >= 0):
        return math.nan
    return special.upper_incomplete_gamma(df / 2, statistic / 2) if statistic < math.inf else 0.0


def chi_square_critical(alpha: float, df: float) -> float:
    """The critical value, by bisection from the upper bound of Laurent and Massart (2000)."""
    low, high = 0.0, df + 2 * math.sqrt(-df * math.log(alpha)) - 2 * math.log(alpha)
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if chi_square_p_value(middle, df) > alpha else (low, middle)
    return high


def normal_p_value(z: float) -> float:
    """The area above z."""
    return math.erfc(z / math.sqrt(2)) / 2


def normal_quantiles(shares: Floats) -> Floats:
    """The z below which each share of the area lies."""
    from statistics import NormalDist

    return np.array(list(map(NormalDist().inv_cdf, shares.tolist())), dtype=np.float64)
