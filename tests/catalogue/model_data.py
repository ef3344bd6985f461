"""Data for the tests of the other kinds of fit, as xlreg and R each take it."""

import functools

import numpy as np
import pytest

from tests.programs import run_r

# Factors have their levels in order of first appearance among the complete rows, as xlreg's do.
R_FRAME = """
d <- as.data.frame(data)
d <- d[complete.cases(d), ]
for (column in names(d)) if (is.character(d[[column]]))
  d[[column]] <- factor(d[[column]], unique(d[[column]]))
"""


def nine_digits(value):
    return pytest.approx(np.array(value, float), rel=1e-9, abs=1e-300, nan_ok=True)


def figures(rows):
    """A table's cells as numbers, with NaN for an error value."""
    return np.array([[np.nan if isinstance(cell, str) else cell for cell in row] for row in rows])


@functools.cache
def public(expression):
    return run_r(f"as.list({expression})")


def random_design(seed, count):
    """A category, gaps, uneven weights, and a column Total that repeats A and B."""
    random = np.random.default_rng(seed)
    a, b = random.normal(50, 10, count).round(2), random.exponential(3, count).round(2)
    region, firm = random.integers(0, 3, count), random.integers(0, 12, count)
    region[:3] = 0, 1, 2
    signal = 0.08 * (a - 50) - 0.2 * b + 0.5 * region
    noise = random.normal(size=count) * (1 + b / 3) + random.normal(size=12)[firm]
    data = {
        "Sales": (20 + signal + noise).tolist(),
        "Bought": np.where(signal + random.logistic(size=count) > 0, "Yes", "No").tolist(),
        "A": a.tolist(),
        "B": b.tolist(),
        "Total": (a + b).tolist(),
        "Region": np.array(["East", "North", "West"])[region].tolist(),
        "Firm": [f"Firm {chr(65 + number)}" for number in firm],
        "W": random.uniform(0.2, 30, count).round(2).tolist(),
    }
    for name in ("Sales", "Bought", "A", "Region", "Firm", "W"):
        data[name][random.integers(10, count - 1)] = None
    return data


def only(data, *names):
    return {name: data[name] for name in names}
