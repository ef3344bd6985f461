"""All that a host calls. Plain values go in, and values or a Sheet come out.

Nothing from here down needs Excel, xlwings, a thread or a disk. Each function imports what it
needs, because on a Mac every request starts a new Python.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from xlreg.data.files.file import DataFile

if TYPE_CHECKING:
    from xlreg.catalogue.functions import Result
    from xlreg.catalogue.options import Entries
    from xlreg.data.cells import Area
    from xlreg.data.table import DataTable
    from xlreg.settings import Settings
    from xlreg.sheet import Sheet

__all__ = [
    "DataFile",
    "report_from_file",
    "report_from_ranges",
    "run_function",
    "template_workbooks",
    "workbook_bytes",
]


def run_function(name: str, arguments: Sequence[object]) -> "Result":
    """A REG_* function's result. A refusal is returned, as an ErrorText."""
    from xlreg.tools import FUNCTIONS

    return FUNCTIONS[name].call(*arguments)


def report_from_ranges(
    command: str,
    y: object,
    x: object,
    entries: "Entries",
    source: str = "",
    around: "Area | None" = None,
) -> "Sheet":
    """`entries` are the options that are given, by name. `source` names the ranges' workbook.

    `x` is None for no X. `around` is the table on Y's sheet that the ranges are part of.
    """
    from xlreg.data.tidying import table_from_ranges
    from xlreg.tools import REPORTS

    settings, values = REPORTS[command].read(entries)
    table = table_from_ranges(y, x, settings, around)
    return _report(command, table, settings, values, source)


def report_from_file(
    command: str,
    file: DataFile,
    y: str,
    x: Sequence[str],
    entries: "Entries",
    sheet: str | None = None,
) -> "Sheet":
    """Each of Y and X is a heading, else a term, else a range."""
    from xlreg.catalogue.files import file_table
    from xlreg.tools import REPORTS

    settings, values = REPORTS[command].read(entries)
    table, settings = file_table(file, sheet, y, x, settings, values.values())
    return _report(command, table, settings, values, file.name)


@np.errstate(all="ignore")
def _report(
    command: str, table: "DataTable", settings: "Settings", values: Mapping[str, Any], source: str
) -> "Sheet":
    from xlreg.catalogue.request import Request
    from xlreg.tools import REPORTS

    return REPORTS[command].build(Request(table, settings, values, source))


def workbook_bytes(sheets: Sequence["Sheet"]) -> bytes:
    from xlreg.render import xlsx

    return xlsx.workbook_bytes(sheets)


def template_workbooks() -> Iterator[DataFile]:
    """The examples and templates, with the one to open first at the head."""
    from xlreg.templates.collection import workbooks

    return workbooks()
