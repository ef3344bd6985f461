"""Which rows a holdout keeps back, and the errors of both parts against R."""

import numpy as np
import pytest

from tests.catalogue.model_data import R_FRAME, figures, nine_digits, only, random_design
from tests.programs import run_r
from tests.reports import design_of, regression_report
from tests.samples import headed
from xlreg import udfs as f
from xlreg.errors import Question, XlregError
from xlreg.render.text import report_text

Y = ["Y", 3.0, 5, 4, 8, 7, 12, 9, 15]
X = [2, 7, 1, 8, 3, 9, 4, 6]


def beside_x(name, values):
    return [["X", name], *map(list, zip(X, values, strict=True))]


def held(x, holdout, **settings):
    return design_of(Y, x, holdout=holdout, **settings).rows.held_back.tolist()


@pytest.mark.parametrize(
    ("response", "formula", "undo"),
    [("Sales", "Sales", "identity"), ("LN(Sales)", "log(Sales)", "exp")],
)
@pytest.mark.parametrize(("holdout", "rule"), [(20, "at > n - 20"), ("25%", "at %% 4 == 0")])
def test_the_errors_of_both_parts_agree_with_r(holdout, rule, response, formula, undo):
    data = only(random_design(7, 103), "Sales", "A", "B", "Region")
    true = run_r(
        f"""{R_FRAME}
        n <- nrow(d); at <- 1:n; out <- {rule}; stopifnot(n == 100)
        fit <- lm({formula} ~ A + B + Region, d[!out, ])
        measures <- function(part) {{
          e <- part$Sales - {undo}(predict(fit, part))
          c(nrow(part), sqrt(mean(e^2)), mean(abs(e)), mean(abs(e / part$Sales)))
        }}
        rbind(measures(d[!out, ]), measures(d[out, ]))
        """,
        data=data,
    )
    y, x = headed(data, "Sales"), headed(data, "A", "B", "Region")
    table = f.REG_HOLDOUT(y, x, holdout, f"{response} ~ A, B, Region")
    assert figures(row[1:5] for row in table[1:]) == nine_digits(true)


def test_both_parts_of_a_logistic_regression_are_classified_as_r_does():
    data = only(random_design(8, 200), "Bought", "A", "B")
    true = run_r(
        R_FRAME
        + """
        d$y <- d$Bought == "Yes"; out <- 1:nrow(d) > nrow(d) - 60
        fit <- glm(y ~ A + B, binomial, d[!out, ])
        counts <- function(part) unname(unclass(table(!part$y, predict(fit, part) < 0)))
        list(counts(d[!out, ]), counts(d[out, ]))
        """,
        data=data,
    )
    table = f.REG_HOLDOUT(headed(data, "Bought"), headed(data, "A", "B"), 60)
    assert [[row[1:3] for row in table[top : top + 2]] for top in (1, 6)] == true


@pytest.mark.parametrize(
    ("holdout", "rows"),
    [("3", [5, 6, 7]), ("25%", [3, 7]), ("0.25", [3, 7]), ("50 %", [1, 3, 5, 7])],
)
def test_with_no_time_a_number_takes_the_last_rows_and_a_share_is_spread(holdout, rows):
    assert held(["X", *X], holdout) == rows


@pytest.mark.parametrize("holdout", ["2", "25%"])
def test_with_a_time_column_the_latest_periods_are_held_back(holdout):
    assert held(beside_x("Year", range(2024, 2016, -1)), holdout) == [0, 1]


def test_in_a_panel_a_period_is_held_back_whole():
    x = [["X", "Firm", "Year"], *([X[n], "AB"[n // 4], 2020 + n % 4] for n in range(8))]
    assert held(x, "3", time="Year", group="Firm") == [2, 3, 6, 7]


@pytest.mark.parametrize(
    ("fit", "test", "holdout"),
    [
        (0, 1, "Set"),
        ("Train", "Test", "Set"),
        ("training", "Validation", "Set"),
        (None, "x", "Set"),
        ("Train", None, "Set"),
        (False, True, "Set"),
        ("A", "B", "Set=b"),
    ],
)
def test_a_column_marks_the_rows_and_is_no_term(fit, test, holdout):
    design = design_of(Y, beside_x("Set", [fit, test, fit, fit] * 2), holdout=holdout)
    assert design.rows.held_back.tolist() == [1, 5]
    assert [column.name for column in design.columns] == ["X"]


@pytest.mark.parametrize("marks", ["AB", (1, 2), ("Train", "Validate", "Test", "Train")])
def test_marks_that_do_not_say_which_is_the_holdout_are_a_question(marks):
    x = beside_x("Set", (list(marks) * 4)[:8])
    with pytest.raises(Question) as asked:
        held(x, "Set")
    assert len({tuple(held(x, answer.value)) for answer in asked.value.answers}) == 2


@pytest.mark.parametrize(
    ("holdout", "words"),
    [
        ("8", "all of the 8"),
        ("100%", "all of the 8"),
        ("1%", "none of the 8"),
        ("0", "whole number"),
        ("-2", "whole number"),
        ("2.5", "whole number"),
        ("Nothing", "no column"),
    ],
)
def test_a_holdout_that_cannot_be_is_refused(holdout, words):
    with pytest.raises(XlregError, match=words):
        held(["X", *X], holdout)


def test_a_held_back_row_of_a_new_category_is_named_and_not_counted():
    x = beside_x("Shop", "ababab" + "ac")
    assert f.REG_HOLDOUT(Y, x, 2)[2][1] == 1
    assert "leave out row 9" in " ".join(report_text(regression_report(Y, x, holdout="2")).split())


def test_a_lag_in_the_holdout_reads_the_actual_earlier_value():
    slope, intercept = np.polyfit(Y[1:6], Y[2:7], 1)
    misses = np.array(Y[7:]) - intercept - slope * np.array(Y[6:8])
    assert f.REG_HOLDOUT(Y, ["X", *X], 2, "LAG(Y, 1)")[2][3] == nine_digits(np.abs(misses).mean())
