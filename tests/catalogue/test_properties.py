"""What must hold for any data."""

import datetime as dt
import math

import numpy as np
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reports import regression_report
from tests.samples import rows
from xlreg import udfs as f
from xlreg.errors import ErrorText, XlregError
from xlreg.hosts.cli.main import main
from xlreg.render.text import report_text
from xlreg.tools import FUNCTIONS


@st.composite
def problems(draw, sizes=(8, 30, 2500)):
    random = np.random.default_rng(draw(st.integers(0, 10**6)))
    x = random.normal(3, 1, (draw(st.sampled_from(sizes)), draw(st.integers(1, 4))))
    return x.sum(axis=1) + random.normal(5, 1, len(x)), x


def figures(y, x):
    return np.array([row[1:] for row in f.REG_COEF(y, x)[1:]])


@given(problems(), st.integers(0, 100))
def test_row_order_does_not_matter(problem, seed):
    y, x = problem
    order = np.random.default_rng(seed).permutation(len(y))
    assert figures(y[order], x[order]) == pytest.approx(figures(y, x), rel=1e-8)


@given(problems(), st.integers(-150, 150), st.lists(st.integers(-150, 150), min_size=4, max_size=4))
def test_units_do_not_matter(problem, y_power, x_powers):
    y, x = problem
    y_unit, x_units = 10.0**y_power, 10.0 ** np.array(x_powers[: x.shape[1]])
    plain, scaled = figures(y, x), figures(y * y_unit, x * x_units)
    per_unit = np.append(y_unit, y_unit / x_units)[:, None]
    assert scaled[:, :2] / per_unit == pytest.approx(plain[:, :2], rel=1e-9)
    assert scaled[:, 2:4] == pytest.approx(plain[:, 2:4], rel=1e-7)
    assert f.REG_RSQ(y * y_unit, x * x_units) == pytest.approx(f.REG_RSQ(y, x), rel=1e-10)
    interval = f.REG_INTERVAL(y * y_unit, x * x_units, x[:1] * x_units)[1][:5]
    assert np.array(interval) / y_unit == pytest.approx(
        f.REG_INTERVAL(y, x, x[:1])[1][:5], rel=1e-9
    )


@given(problems(), st.booleans())
def test_the_sums_of_squares_are_those_of_the_data(problem, intercept):
    y, x = problem
    ssr, sse, sst = (row[2] for row in f.REG_ANOVA(y, x, intercept=intercept)[1:])
    _, predicted, residuals, _ = np.array(f.REG_RESIDUALS(y, x, intercept=intercept)[1:]).T
    centre = y.mean() * intercept
    direct = [((values - centre) ** 2).sum() for values in (predicted, residuals + centre, y)]
    assert [ssr, sse, sst] == pytest.approx(direct, rel=1e-10)
    assert ssr + sse == pytest.approx(sst, rel=1e-15)


@settings(max_examples=8)
@given(problem=problems())
def test_arrays_ranges_and_files_give_the_same_numbers(tmp_path_factory, problem):
    y, x = problem
    folder, names = tmp_path_factory.mktemp("same"), list("abcd"[: x.shape[1]])
    table = [["y", *names], *np.column_stack([y, x]).tolist()]
    (folder / "data.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in table))
    main(
        [
            "report",
            str(folder / "data.csv"),
            "--y",
            "y",
            "--x",
            *names,
            "-o",
            str(folder / "out.xlsx"),
        ]
    )
    sheet = openpyxl.load_workbook(folder / "out.xlsx").active
    from_file = list(sheet.iter_rows(17, 17 + len(names), 2, 7, values_only=True))
    from_range = figures([row[:1] for row in table], [row[1:] for row in table])
    assert np.array(from_file).tolist() == from_range.tolist()
    assert figures(y, x) == pytest.approx(from_range, rel=1e-9)


@given(problems(sizes=(8,)), st.integers(0, 7), st.sampled_from([0.5, None, "7", True]))
def test_a_changed_cell_never_gets_a_cached_answer(problem, row, value):
    y, x = problem[0].tolist(), problem[1]
    cells = tuple(map(tuple, x.tolist()))
    f.REG_COEF(rows(y), cells)
    y[row] = value
    # TRUE among numbers is missing, as it is to SLOPE.
    numbers = np.array([None if cell is True else cell for cell in y], float)
    assert figures(rows(y), cells) == pytest.approx(figures(numbers, x), rel=1e-12)


ODD_CELLS = st.one_of(
    st.floats(),
    st.integers(),
    st.text(max_size=4),
    st.sampled_from(
        [
            None,
            True,
            "",
            "NA",
            "-",
            "$ -",
            "1,234",
            "1O5",
            "Total",
            "#N/A",
            -2146826246,
            10**400,
            "1/2/2024",
            dt.date(2024, 1, 2),
            dt.time(3),
            ErrorText("#REF!"),
            5e-324,
            1e308,
        ]
    ),
)


@st.composite
def grids(draw):
    """Mostly plausible data, with a few cells of any kind."""
    height, width = draw(st.integers(0, 9)), draw(st.integers(2, 4))
    kinds = [st.integers(-2, 9).map(float), st.floats(-1e3, 1e3), st.sampled_from("ab")]
    columns = [
        draw(
            st.lists(draw(st.sampled_from(kinds[: 2 + bool(at)])), min_size=height, max_size=height)
        )
        for at in range(width)
    ]
    grid = [list(row) for row in zip(*columns, strict=True)]
    for _ in range(draw(st.integers(0, 3)) if height else 0):
        grid[draw(st.integers(0, height - 1))][draw(st.integers(0, width - 1))] = draw(ODD_CELLS)
    return [row[:1] for row in grid], [row[1:] for row in grid]


TERMS = st.sampled_from(
    ["", "", "X1, X1^2", "LN(Y) ~ X1*X2, X1, X2", "TREND(), LAG(Y, 2)", "DUMMY(X1)", "1/X1"]
)


def assert_excel_can_hold(result):
    table = result if isinstance(result, list) else [[result]]
    assert len({len(row) for row in table}) == 1
    for cell in (cell for row in table for cell in row):
        assert type(cell) in (int, bool, str, ErrorText) or (
            type(cell) is float and math.isfinite(cell)
        )


@settings(max_examples=150)
@given(grids(), TERMS, st.booleans())
def test_any_grid_gives_every_function_a_result_or_a_refusal(grid, terms, intercept):
    y, x = grid
    given = {
        "known_y": y,
        "known_x": x,
        "terms": terms,
        "intercept": intercept,
        "new_x": x[:2],
        "models": ["X1", terms],
        "periods": 2,
    }
    for function in FUNCTIONS.values():
        names = [argument.name for argument in function.arguments]
        if "known_x" in names:
            assert_excel_can_hold(
                function.call(**{name: given[name] for name in names if name in given})
            )


@settings(max_examples=300)
@given(st.sampled_from(list(FUNCTIONS.values())), st.data())
def test_any_setting_gives_a_result_or_a_refusal(function, data):
    ranges = {"known_y": [2, 4, 5, 4, 5, 7], "known_x": [1, 2, 3, 4, 5, 6]}
    setting = st.one_of(
        st.none(), st.sampled_from([0.05, 0.9, 1, 3]), ODD_CELLS, st.lists(ODD_CELLS, max_size=2)
    )
    values = [ranges.get(argument.name) or data.draw(setting) for argument in function.arguments]
    assert_excel_can_hold(function.call(*values))


@settings(max_examples=150)
@given(grids(), TERMS, st.booleans())
def test_any_grid_gives_a_report_or_a_refusal(grid, terms, no_constant):
    ticks = (
        "residual_plots",
        "line_fit_plots",
        "normal_probability",
        "explain",
        "tests",
        "steps",
        "diagnostics",
    )
    options = {"constant_is_zero": no_constant, "terms": terms} | dict.fromkeys(ticks, True)
    try:
        outcome = report_text(regression_report(*grid, **options)).startswith("SUMMARY OUTPUT")
    except XlregError as error:
        outcome = str(error).endswith((".", "?"))
    assert outcome
