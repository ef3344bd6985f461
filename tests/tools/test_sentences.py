"""The sentences must be true. Each data set is built from known coefficients, with tiny noise."""

import numpy as np
import pytest

from tests.samples import rows
from xlreg import udfs as f

A, B = np.tile(np.arange(1.0, 11), 6), np.repeat(np.arange(1.0, 7), 10)
WEST = np.arange(60) % 3 == 1
NOISE = np.random.default_rng(0).normal(0, 1e-7, 60)
KNOWN_X = rows(["Price", *A], ["Ads", *B], ["Region", *np.where(WEST, "West", "East")])


def explain(y, terms, intercept=True):
    # In so regular a grid, Ads looks like a panel's groups.
    settings = "time=rows" * ("TREND" in terms or "LAG" in terms)
    said = f.REG_EXPLAIN(["Sales", *(y + NOISE)], KNOWN_X, terms, intercept, settings=settings)
    return " ".join(row[0] for row in said)


@pytest.mark.parametrize(
    ("y", "terms", "sentence"),
    [
        (
            50 - 2 * A,
            "Price",
            "Predicted Sales falls by 2 for each extra unit of Price.",
        ),
        (50 - 2 * A + B, "Price, Ads", "Holding the other variables constant, predicted Sales"),
        (
            5 + 3 * WEST,
            "Region",
            "Predicted Sales is 3 higher where Region is West than where Region is East",
        ),
        (
            5 + 3 * WEST,
            "DUMMY(Region, West)",
            "is 3 lower where Region is East",
        ),
        (10 * 1.25**A, "LN(Sales) ~ Price", "Predicted Sales rises by 25% for each extra unit"),
        (1e3 * 0.5**A, "LOG10(Sales) ~ Price", "Predicted Sales falls by 50% for"),
        (
            100 * A**-2,
            "LN(Sales) ~ LN(Price)",
            "falls by 1.97% for each 1% rise in Price. The elasticity of Sales with respect "
            "to Price is -2.",
        ),
        (
            100 * np.log(A),
            "LN(Price)",
            "rises by 0.995 for each 1% rise in Price",
        ),
        (30 - (A - 4) ** 2, "Price, Price^2", "rises until Price is 4, and then falls"),
        ((A + 3) ** 2, "Price, Price^2", "rises ever faster across the data"),
        ((A - 20) ** 2, "Price, Price^2", "falls ever more slowly across the data"),
        (
            A + 2 * A * WEST,
            "Price, Region, Price*Region",
            "Where Region is West, predicted Sales rises by 3 for each extra unit of Price",
        ),
        (
            A + 2 * A * B,
            "Price, Ads, Price*Ads",
            "Where Ads is at its mean of 3.5, predicted Sales rises by 8 for each extra unit "
            "of Price",
        ),
        (1 + 4 * A / B, "Price/Ads", "rises by 4 for each extra unit of Price/Ads"),
        (A**3, "Price, Price^2, Price^3", "must be read together"),
        (
            7 + 2 * np.arange(60),
            "TREND()",
            "Predicted Sales rises by 2 from each period to the next",
        ),
        (
            50 - 2 * A,
            "Price",
            "The intercept, 50, is predicted Sales where Price is 0. That is outside the "
            "data, so it is an extrapolation.",
        ),
    ],
)
def test_a_coefficient_is_read_as_its_model_means_it(y, terms, sentence):
    assert sentence in explain(y, terms)


def test_a_slope_is_never_read_alone_beside_its_square():
    text = explain(A**2 + B, "Price, Price^2")
    assert text.count("extra unit") == 1
    assert "Where Price is at its mean of 5.5, it rises by 11 for each extra unit" in text


def test_with_no_intercept_no_share_of_variation_or_base_is_claimed():
    text = explain(5 + 3 * WEST + A, "Region, Price", intercept=False)
    assert "Where Region is West, the constant term is 8." in text
    assert "accounts for" not in text
    assert "The intercept" not in text


def test_a_model_that_is_not_significant_says_so_and_needs_no_caution_on_causes():
    text = explain(np.cos(B * 2) * (A - 5.5) ** 2, "Price")
    assert "not statistically significant" in text
    assert "cause" not in text


def test_cause_is_mentioned_only_to_deny_it():
    text = explain(50 - 2 * A, "Price")
    assert text.count("cause") == 1
    assert "does not show cause and effect" in text


def test_the_rounding_of_the_data_is_not_read_as_a_curve():
    y, x = [0.3, 0.5, 0.7, 0.9, 1.1], [0.1, 0.2, 0.3, 0.4, 0.5]
    text = " ".join(row[0] for row in f.REG_EXPLAIN(y, x, "X1, X1^2"))
    assert "straight line" in text
    assert "curve" not in text


def test_x_that_stand_in_for_each_other_are_not_called_useless_alone():
    twin = A + 0.01 * np.cos(np.arange(60))
    rows_said = f.REG_EXPLAIN(A + np.sin(7 * np.arange(60)), rows(A, twin))
    assert any("none adds significantly to the others" in row[0] for row in rows_said)
