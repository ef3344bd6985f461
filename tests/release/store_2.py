"""Has a checkout of release 2.0 write the files in stored_with_2.0.

    python -m tests.release.store_2 CHECKOUT

It uses 2.0's own modules to lay out a workbook of formulas, so it runs with no other release.
"""

import sys
import tempfile
from datetime import datetime
from pathlib import Path

from openpyxl.utils import get_column_letter

from tests.release import spread_2

FOLDER = Path(__file__).with_name("stored_with_2.0")
REPORT_FLAGS = ("--y", "Sales", "--x", "Price", "Region", "Gaps", "--exclude", "4")


def formulas_workbook():
    """A sheet for each table, and a formula for each settings text, with 2.0's result stored."""
    from xlreg.sheet.blocks import Column

    from xlreg import api, udfs
    from xlreg.sheet import Placed, Sheet, Spill, Table

    sheets, formulas = [], []

    def add(name, table, names, *arguments):
        """Each formula has a sheet of data to itself, so that its X are side by side."""
        y, *x = names.split()
        columns = [Column(name, _stored(spread_2.TABLES[table][name]), "data") for name in (y, *x)]
        sheets.append(Sheet(f"Data_{len(sheets) + 1}", [Placed(0, 0, Table(None, columns))]))
        sheet, last = sheets[-1].name, len(spread_2.TABLES[table][y]) + 1
        written = [f"{sheet}!A1:A{last}", f"{sheet}!B1:{get_column_letter(len(columns))}{last}"]
        written += [f'"{text}"' if text else "" for text in arguments]
        ranges = spread_2.cells(table, [y]), spread_2.cells(table, x)
        rows = getattr(udfs, name)(*ranges, *arguments)
        top = sum(placed.block.height + 1 for placed in formulas)
        formulas.append(Placed(top, 0, Spill(None, f"{name}({','.join(written)})", rows)))

    for table, names, terms, settings, _ in spread_2.MODELS.values():
        if settings and table != "across":
            name = "REG_LOGISTIC" if "logistic" in settings else "REG_COEF"
            add(name, table, names, None, terms, None, settings)
    for table, names, method, settings in spread_2.SERIES.values():
        if settings and " " in names:
            add("REG_FORECAST", table, names, None, method, None, settings)
    add("REG_SELECT", "shops", "Sales Price Ads Size", *[None] * 5, "each=2")
    return api.workbook_bytes([Sheet("Formulas", formulas), *sheets])


def _stored(cells):
    return [f"{cell:%Y-%m-%d}" if isinstance(cell, datetime) else cell for cell in cells]


def store(data):
    from tests.ways_in import Page, run_command

    (FOLDER / "formulas.xlsx").write_bytes(formulas_workbook())
    status, _, error = run_command("report", data, *REPORT_FLAGS, "-o", FOLDER / "report.xlsx")
    assert status == 0, error
    page = Page(data.name, data.read_bytes())
    page.choose(y="Sales", x=["Price", "Region", "Gaps"], exclude="4")
    (FOLDER / "from_the_page.xlsx").write_bytes(page.act("download", live=False))


if __name__ == "__main__":
    spread_2.use_checkout(sys.argv[1])
    with tempfile.TemporaryDirectory() as folder:
        store(spread_2.write_table("shops", Path(folder)))
