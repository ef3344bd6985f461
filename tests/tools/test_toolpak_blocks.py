"""The report sheet against blocks that real Excel saved, address by address.

The blocks come from other people's workbooks, so they are kept outside the project.
"""

import json

import numpy as np
import openpyxl
import pytest
from scipy import stats

from tests.programs import absent
from tests.reports import regression_report, write_workbook
from tests.samples import ROOT, like

BLOCKS = sorted((ROOT.parent / "shared/data/toolpak").glob("*.json"))


def test_the_blocks_that_excel_saved_are_here():
    """Without them, each test below would be passed over in silence."""
    if not BLOCKS:
        absent("the blocks saved by Excel are not here")
    assert len(BLOCKS) >= 27


def report(case, path, without=()):
    y, x = [[value] for value in case["y"]], case["x"]
    if case["options"]["labels"]:
        y, x = [[case["y_label"]], *y], [case["x_labels"], *x]
    x = [[cell for at, cell in enumerate(row) if at not in without] for row in x]
    write_workbook([regression_report(y, x, **case["options"])], path)
    return [list(row) for row in openpyxl.load_workbook(path).active.iter_rows(values_only=True)]


def corrected(case):
    """Excel's block without the rows of its dropped columns, and right where Excel is wrong."""
    cells = [row for at, row in enumerate(case["cells"]) if at - 17 not in case["dropped_x"]]
    n, k = len(case["y"]), len(case["x_labels"]) - len(case["dropped_x"])
    df, coefficients = n - k - 1, cells[16 : 17 + k]
    if "collinear" in case["tags"]:
        cells[11][1], cells[11][3], cells[13][1] = k, cells[11][2] / k, n - 1
    if "zero_residual_df" in case["tags"]:
        cells[5][1] = cells[6][1] = cells[11][4] = cells[11][5] = cells[12][3] = "#N/A"
        for row in coefficients:
            row[2:] = ["#N/A"] * 7
    elif "collinear" in case["tags"]:
        cells[5][1] = 1 - (1 - cells[4][1]) * (n - 1) / df
        cells[11][5] = stats.f.sf(cells[11][4], k, df)
        for row in coefficients:
            row[4] = 2 * stats.t.sf(abs(row[3]), df)
    return cells


@pytest.mark.parametrize("path", BLOCKS, ids=lambda path: path.stem)
def test_every_cell_is_where_excel_put_it(path, tmp_path):
    case = json.loads(path.read_text(encoding="utf-8"))
    ours, noise = (
        report(case, tmp_path / "report.xlsx", case["dropped_x"]),
        1e-9 * np.std(case["y"]),
    )
    for at, row in enumerate(corrected(case)):
        for column, saved in enumerate(row):
            cell, where = ours[at][column], f"row {at + 1}, column {column + 1}"
            if saved is None:
                is_panel = at < 9 and column > 2
                assert cell is None or is_panel or "no_second_interval" in case["tags"], where
            elif not isinstance(saved, str):
                # Excel leaves rounding noise where a residual or its sum of squares is 0.
                assert cell == pytest.approx(saved, rel=1e-6, abs=noise * (abs(saved) < noise)), (
                    where
                )
            elif saved == "#N/A" or (
                case["language"] == "en" and [at, column] not in case["label_cells_differing"]
            ):
                assert cell == saved.strip(), where


@pytest.mark.parametrize(
    "path",
    [path for path in BLOCKS if '"collinear"' in path.read_text("utf-8")],
    ids=lambda path: path.stem,
)
def test_a_redundant_column_leaves_the_statistics_of_the_smaller_model(path, tmp_path):
    case = json.loads(path.read_text(encoding="utf-8"))
    ours, right = report(case, tmp_path / "report.xlsx"), corrected(case)
    for at in (3, 4, 5, 6, 7, 11, 12, 13):
        end = 3 if at < 9 else 6
        assert ours[at][:end] == like(right[at][:end], 1e-6)
    estimates = [row[1] for row in ours[17 : 17 + len(case["x_labels"])]]
    assert estimates.count("#N/A") == len(case["dropped_x"])


@pytest.mark.parametrize("path", [path for path in BLOCKS if path.stem == "033"])
def test_labels_on_data_without_headings_are_pointed_out(path, tmp_path):
    case = json.loads(path.read_text(encoding="utf-8"))
    assert "was not fitted" in str(report(case, tmp_path / "report.xlsx"))
