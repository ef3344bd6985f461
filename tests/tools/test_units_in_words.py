"""Figures are spoken of in units that mean something: dates, logs, changes and weights."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from tests.programs import r_data, run_r
from tests.reports import (
    regression_report,
    report_of,
    selection_report,
)
from tests.samples import headed
from xlreg.render.layout import lay_out
from xlreg.render.text import report_text
from xlreg.sheet import Chart


def words(sheet):
    return " ".join(report_text(sheet).split())


def report(data, y, *x, **options):
    return regression_report(headed(data, y), headed(data, *x), **options)


@pytest.fixture(scope="module")
def cars():
    return r_data("mtcars")


@pytest.fixture(scope="module")
def weekly():
    days = [datetime(2024, 1, 1) + timedelta(weeks=week) for week in range(21)]
    sales = 100 + np.cumsum(np.random.default_rng(0).normal(2, 1, 21))
    return {"Day": days, "Sales": sales.tolist()}


def test_the_intercept_of_a_logged_y_is_given_in_its_own_units(cars):
    base = run_r("exp(mean(log(mtcars$mpg[mtcars$am == 0])))")
    said = words(report(cars, "mpg", "am", terms="LN(mpg) ~ am", explain=True))
    assert f"is predicted LN(mpg) where am is 0. So predicted mpg there is {base:.2f}." in said


def test_the_intercept_names_the_terms_that_are_0(cars):
    said = words(report(cars, "mpg", "wt", "hp", terms="LN(wt), hp, hp^2", explain=True))
    assert "where LN(wt) and hp are 0." in said


def test_a_differenced_y_is_read_and_drawn_as_a_change(weekly):
    sheet = report(weekly, "Sales", "Day", terms="DIFF(Sales) ~ Day", explain=True, describe=True)
    assert "is the predicted change in Sales where" in words(sheet)
    assert "LAG(" not in words(sheet)
    assert sheet.overview.chart.y_title == "DIFF(Sales)"


def test_dates_are_described_and_read_as_dates(weekly):
    data = weekly | {"Ads": np.random.default_rng(1).uniform(1, 9, 21).tolist()}
    sheet = report(data, "Sales", "Day", "Ads", explain=True, describe=True)
    assert "for each day that Day is later" in words(sheet)
    assert "1 Jan 2024 5 Feb 2024 11 Mar 2024 15 Apr 2024 20 May 2024" in words(sheet)
    charts = {
        placed.block.title: placed.block
        for placed in lay_out(sheet).blocks
        if isinstance(placed.block, Chart)
    }
    assert charts["Sales Against Day"].series[0].x_column.format == "date"


def test_a_year_at_which_a_curve_turns_has_no_comma():
    years = np.arange(1990, 2011)
    data = {"Year": years.tolist(), "Sales": (500 - (years - 2001.5) ** 2).tolist()}
    said = words(report(data, "Sales", "Year", terms="Year, Year^2", explain=True))
    assert "rises until Year is 2001.5, and then falls" in said


def test_with_weights_the_typical_error_is_in_the_units_of_y(cars):
    error = run_r("sigma(lm(mpg ~ wt, mtcars, weights = disp / mean(disp)))")
    said = words(report(cars, "mpg", "wt", "disp", weights="disp", explain=True, diagnostics=True))
    assert f"typically off by about {error:.4g}." in said
    assert "the typical error in mpg" not in said


def test_a_step_in_x_suits_the_size_of_its_units(cars):
    data = cars | {
        "pounds": [1000 * wt for wt in cars["wt"]],
        "share": [wt / 20 for wt in cars["wt"]],
    }
    odds, slope = run_r(
        "unname(c(exp(coef(glm(am ~ wt, binomial, mtcars))[2] / 10),coef(lm(mpg ~ wt, mtcars))[2]))"
    )
    said = words(report(data, "am", "pounds", logistic=True, explain=True))
    assert f"For 100 extra units, they are multiplied by {odds:.3f}" in said
    said = words(report(data, "mpg", "share", explain=True))
    assert f"falls by {-slope / 5:.4g} for each extra 0.01 of share" in said


def test_a_category_of_many_levels_gets_a_few_sentences_and_no_correlations():
    levels = [f"Store {letter}" for letter in "ABCDEFGHIJKLMNOP"] * 3
    sales = np.tile(np.arange(16.0), 3) * 10 + np.random.default_rng(0).normal(size=48)
    data = {"Sales": sales.tolist(), "Store": levels}
    said = words(report(data, "Sales", "Store", explain=True, diagnostics=True))
    assert said.count("than where Store is Store A") == 2
    assert "higher where Store is Store P" in said
    assert "CORRELATIONS" not in said


def test_a_curve_in_quarters_is_met_with_a_category_and_not_a_square():
    data = {"Gas": run_r("as.numeric(UKgas)"), "t": list(range(108)), "Quarter": [1, 2, 3, 4] * 27}
    said = words(report(data, "Gas", "t", "Quarter", diagnostics=True))
    assert "Try Quarter as a category" in said
    assert "Quarter^2" not in said


def test_a_search_says_when_it_chooses_a_handmade_square_without_its_base():
    x = np.linspace(-3, 4, 30)
    data = {"x": x.tolist(), "xsq": (x**2).tolist(), "y": (x**2 + np.cos(40 * x) / 10).tolist()}
    sheet = selection_report(headed(data, "y"), headed(data, "x", "xsq"), method="backward")
    assert "The model has xsq without x." in words(sheet)


def test_compare_names_every_row_and_column_that_any_model_loses_or_uses(cars):
    data = cars | {"wt": [None, *cars["wt"][1:]], "hp": [None, None, *cars["hp"][2:]]}
    ranges = headed(data, "mpg"), headed(data, "wt", "hp")
    sheet = report_of("compare", *ranges, {"model": ["wt", "hp"]})
    flags = " ".join(map(str, sheet.overview.flags))
    assert "Fitted 30 rows" in flags
    assert "row 2: no value of wt" in flags
    assert "row 3: no value of hp" in flags
    assert "X is wt and hp." in words(sheet)


@pytest.mark.parametrize("live", [False, True])
def test_a_difference_in_an_equation_is_in_parentheses(cars, live):
    sheet = report(cars, "mpg", "disp", "hp", terms="disp - hp", live=live)
    assert sheet.overview.lines[0].endswith(" * (disp - hp)")


@pytest.mark.parametrize("terms", ["hp, (hp - 150)^2", "hp - 150, (hp - 150)^2", "hp, hp^2/1000"])
def test_a_centred_or_scaled_square_turns_where_the_plain_one_does(cars, terms):
    turn = run_r("b <- coef(lm(mpg ~ hp + I(hp^2), mtcars)); unname(-b[2] / b[3] / 2)")
    said = words(report(cars, "mpg", "hp", terms=terms, explain=True))
    assert f"falls until hp is {turn:.1f}, and then rises" in said


@pytest.mark.parametrize("term", ["hp/1000", "hp/wt"])
def test_the_intercept_is_where_a_whole_ratio_is_0(cars, term):
    said = words(report(cars, "mpg", "hp", "wt", terms=term, explain=True))
    assert f"is predicted mpg where {term} is 0." in said
