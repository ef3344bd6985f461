"""What the user names for a forecast is understood, or is said not to be used. Against numpy."""

import csv

import numpy as np
import pytest

from tests.reports import regression_report, report_of
from tests.samples import rows
from tests.ways_in import offered_flags, run_command
from xlreg import udfs as f
from xlreg.errors import Question
from xlreg.sheet import Table, plain_cells

SALES = [52.0, 66.0, 49.0, 95.0, 74.0, 63.0, 88.0, 71.0, 80.0, 91.0]
ADS = [10.0, 14.0, 9.0, 20.0, 16.0, 12.0, 19.0, 13.0, 18.0, 17.0]
PROMOTED = [0, 1, 1, 0, 0, 1, 0, 0, 1, 1]
YEARS = list(range(2011, 2021))
AWKWARD = ["TV; radio", "Price, net", ">=65", "a) b", "(c", "[0, 10)", "x]; y=[1]", "1999, 2000"]


def least_squares_at(case, y, *columns):
    estimates = np.linalg.lstsq(np.column_stack([np.ones(len(y)), *columns]), y)[0]
    return estimates @ [1, *case]


def promotions(level, other="Off"):
    return [level if promoted else other for promoted in PROMOTED]


def forecasts(document, title):
    blocks = next(chapter.blocks for chapter in document.chapters if chapter.title == title)
    table = next(block for block in blocks if isinstance(block, Table))
    return plain_cells(table.column("Forecast"))


@pytest.mark.parametrize("name", [*AWKWARD, "Trend"])
def test_the_last_values_can_be_kept_whatever_they_are_called(name):
    y, x = ["Sales", *SALES], rows(["Promo", *promotions(name)], [name, *ADS], ["Year", *YEARS])
    options = {"terms": "X1, X2, TREND()", "ahead": 2}
    with pytest.raises(Question) as asked:
        regression_report(y, x, **options)
    report = regression_report(y, x, predict=asked.value.answers[0].value, **options)
    expected = [
        least_squares_at([1, ADS[-1], year], SALES, PROMOTED, ADS, YEARS) for year in (2021, 2022)
    ]
    assert forecasts(report, "FORECASTS AHEAD") == pytest.approx(expected)


def test_the_command_line_takes_the_answer_that_it_offers(tmp_path):
    path = tmp_path / "sales.csv"
    with path.open("w", newline="") as file:
        table = rows(["Sales", *SALES], ["Promo", *promotions("TV; radio")], ["Ads, net", *ADS])
        csv.writer(file).writerows(table)
    command = ["report", path, "--y", "Sales", "--x", "Promo", "Ads, net", "--ahead", 2]
    (flags,) = offered_flags(run_command(*command)[2])
    assert flags == ["--predict", "Promo=[TV; radio], [Ads, net]=17"]
    status, output, _ = run_command(*command, *flags)
    assert status == 0
    assert f"is {least_squares_at([1, 17], SALES, PROMOTED, ADS):.4g}" in output


@pytest.mark.parametrize(
    ("level", "other", "typed"),
    [
        ("TV; radio", "Off", "Off, [TV; radio]"),
        ("TV; radio", "Off", "[Promo]=[off]; Promo = [tv; radio]"),
        ("[10,20]", "[0,10)", "Promo=[0,10); Promo=[10,20]"),
        ("[a]", "a", "Promo=a; Promo=[a]"),
    ],
)
def test_brackets_enclose_a_level_unless_they_are_part_of_it(level, other, typed):
    x = ["Promo", *promotions(level, other)]
    report = regression_report(["Sales", *SALES], x, predict=typed)
    expected = [least_squares_at([promoted], SALES, PROMOTED) for promoted in (0, 1)]
    assert forecasts(report, "FORECASTS") == pytest.approx(expected)


@pytest.mark.parametrize("name", ["LAG(Sales)", "LAG(Sales, 1)", "lag( [Sales] )"])
def test_a_lag_may_be_named_as_it_may_be_typed(name):
    y, x, terms = ["Sales", *SALES], ["Ads", *ADS], "LAG(Sales), Ads"
    expected = least_squares_at([60, 15], SALES[1:], SALES[:-1], ADS[1:])
    assert f.REG_PREDICT(y, x, [["Ads", name], [15, 60]], terms) == pytest.approx(expected)
    report = regression_report(y, x, terms=terms, predict=f"{name}=60, Ads=15")
    assert forecasts(report, "FORECASTS") == pytest.approx([expected])


@pytest.mark.parametrize("time", ["", "Year"])
def test_an_x_that_a_series_does_not_use_is_named(time):
    x = rows(["Year", *YEARS], ["Ads", *ADS])
    report = report_of("forecast", ["Sales", *SALES], x, {"time": time, "method": "regression"})
    assert "Not used: Ads. Regression can use an X." in [
        flag.text for flag in report.overview.flags
    ]
    assert forecasts(report, "Forecasts") == pytest.approx([least_squares_at([2021], SALES, YEARS)])


def test_future_values_are_asked_for_below_a_row_of_totals():
    y = rows(["Sales", *SALES, sum(SALES)])
    x = rows(["Year", *YEARS, "Total"], ["Ads", *ADS, sum(ADS)])
    with pytest.raises(Question, match="needs the future values of Ads") as asked:
        regression_report(y, x, terms="Ads", ahead=1)
    assert asked.value.rules == {"ahead.future-x"}
