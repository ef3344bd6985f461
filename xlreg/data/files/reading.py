"""Opens a file of any supported kind."""

from xlreg.data.files.file import TEXT_FILES, WORKBOOKS, DataFile
from xlreg.data.files.grid import Grid
from xlreg.data.names import folded, suggestion
from xlreg.errors import XlregError
from xlreg.phrases import quoted

# How a zip file and an OLE compound file begin.
_WORKBOOK_SIGNATURES = {b"PK\x03\x04": ".xlsx", b"\xd0\xcf\x11\xe0": ".xls"}


def sheet_names(file: DataFile) -> list[str]:
    """A workbook's worksheets, the visible ones first. A text file has none."""
    _check_kind(file)
    if file.suffix not in WORKBOOKS:
        return []
    from xlreg.data.files.workbooks import open_workbook

    return open_workbook(file).names


def sheets_to_search(file: DataFile, sheet: str | None) -> list[str]:
    """The named sheet, or else all of them. A text file is one sheet with no name."""
    names = sheet_names(file)
    if file.suffix not in WORKBOOKS:
        return [""]
    if sheet is None:
        return names
    if same := [name for name in names if folded(name) == folded(sheet)]:
        return [sheet if sheet in same else same[0]]
    raise XlregError(f"{file.name} has no sheet {quoted(sheet)}. {suggestion(sheet, names)}")


def read_grid(file: DataFile, sheet: str) -> Grid:
    if sheet not in file.grids:
        if file.suffix in WORKBOOKS:
            from xlreg.data.files.workbooks import open_workbook

            file.grids[sheet] = open_workbook(file).grid(sheet)
        else:
            from xlreg.data.files.delimited import read_delimited

            file.grids[sheet] = read_delimited(file)
    return file.grids[sheet]


def _check_kind(file: DataFile) -> None:
    suffix, start = file.suffix, file.content[:4]
    if file.name.startswith("~$"):
        raise XlregError(f"{file.name} is Excel's lock file. Use {file.name[2:]} itself.")
    if suffix not in WORKBOOKS + TEXT_FILES:
        kinds = ", ".join(WORKBOOKS + TEXT_FILES)
        raise XlregError(f"xlreg reads {kinds} files. Save {file.name} as one of them.")
    if not start:
        raise XlregError(f"{file.name} is empty. Save or download it again.")
    ending = _WORKBOOK_SIGNATURES.get(start)
    if (ending and suffix in TEXT_FILES) or (ending, suffix) == (".xlsx", ".xls"):
        raise XlregError(
            f"{file.name} is not really a {suffix} file. Rename it to end in {ending}."
        )
    if suffix in WORKBOOKS and not ending:
        raise XlregError(
            f"{file.name} is not really a workbook. If it is text, rename it to end in .csv; "
            "otherwise open it in Excel and save it as .xlsx."
        )
