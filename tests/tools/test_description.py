"""The look before fitting, against R's summary functions on its own mtcars."""

import pytest

from tests.programs import r_data, run_r
from tests.reports import regression_report
from tests.samples import TEXTBOOK, headed
from xlreg.render.layout import lay_out
from xlreg.sheet import Chart, plain_cells
from xlreg.udfs import REG_DESCRIBE

HOUSES = TEXTBOOK["jenny_wilson"]["data"]


def rows_by_name(table):
    found = {}
    for row in table:
        found.setdefault(row[0], []).append([cell for cell in row[1:] if cell != ""])
    return found


def test_each_column_and_each_pair_match_r():
    cars, names = r_data("mtcars"), ["mpg", "wt", "hp", "qsec", "drat"]
    expected = run_r(
        "list(each = lapply(mtcars[names], function(x) unname(c(length(x), mean(x), sd(x),"
        " quantile(x)))), last = lapply(names[-5], function(name)"
        " with(cor.test(mtcars$drat, mtcars[[name]]), unname(c(estimate, p.value)))))",
        names=names,
    )
    found = rows_by_name(REG_DESCRIBE(headed(cars, "mpg"), headed(cars, *names[1:])))
    for name in names:
        assert found[name][0] == pytest.approx(expected["each"][name], rel=1e-12)
    r, p_values = zip(*expected["last"], strict=True)
    assert found["drat"][1] == pytest.approx([*r, 1], rel=1e-12)
    assert found["drat"][2] == pytest.approx(p_values, rel=1e-9)


def test_a_category_gets_y_by_level_and_a_line_for_each_group():
    ranges = headed(HOUSES, "price"), headed(HOUSES, "sqft", "condition")
    # The chapter's five houses in mint condition.
    prices = [142800, 145000, 159000, 182000, 219000]
    assert rows_by_name(REG_DESCRIBE(*ranges))["Mint"][0][:2] == [5, sum(prices) / 5]
    blocks = [placed.block for placed in lay_out(regression_report(*ranges, describe=True)).blocks]
    (chart,) = [b for b in blocks if isinstance(b, Chart) and b.title == "price Against sqft"]
    (line,) = [series for series in chart.series if series.name == "Line for Mint"]
    expected = run_r(
        "unname(predict(lm(y ~ x), data.frame(x = range(x))))",
        y=prices,
        x=[1706, 1847, 1950, 2285, 1740],
    )
    assert plain_cells(line.y_column) == pytest.approx(expected)
