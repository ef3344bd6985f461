"""The source that is a file: finds the table that has Y and X, by heading or by range."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from xlreg import limits
from xlreg.addresses import Span, column_letters, parse_range
from xlreg.data.cells import CellColumn, as_text
from xlreg.data.fields import Field
from xlreg.data.files.file import DataFile
from xlreg.data.files.grid import TOP_ROWS, Grid, Lines, is_telling
from xlreg.data.files.heading_rows import (
    Headings,
    Names,
    headed,
    heading_rows,
    is_term,
    lead_column,
    likely_heading_row,
    mentioned,
    numbered,
)
from xlreg.data.files.reading import read_grid, sheets_to_search
from xlreg.data.headings import ROWS_UNDER, SEARCH_ROWS, has_number
from xlreg.data.layout import CellBlock, Heading, read_table, same_length
from xlreg.data.names import folded, suggestion
from xlreg.data.ranges import selected_block
from xlreg.data.roles import Roles, Selection, time_names
from xlreg.data.table import Table
from xlreg.errors import XlregError
from xlreg.phrases import quoted
from xlreg.settings import Settings
from xlreg.spec import Spec

# A table's roles, and for each X as it was typed the columns that it is; none for a term.
Found = tuple[Roles, list[list[Field]]]


def select_in_file(
    file: DataFile, spec: Spec, settings: Settings, texts: Sequence[str] = ()
) -> Selection:
    """Finds the Spec's Y and X in the file, and reads their table.

    The terms of the `settings`, and any other `texts`, may name more columns than Y and X do.
    """
    sheet, y = spec.get("sheet"), spec.get("y", "")
    x = [area for text in spec.get("x", ()) for area in _areas(text)]
    spans = [span for text in (y, *x) if (span := parse_range(text))]
    sheets = {span.sheet for span in spans if span.sheet} | ({sheet} if sheet else set())
    if len(set(map(folded, sheets))) > 1:
        raise XlregError("Y and X must be on one sheet.")
    best: Headings | None = None
    grids, named = [], sum(not parse_range(text) for text in x)
    for grid in _grids(file, next(iter(sheets), None)):
        grids.append(grid)
        for headings in heading_rows(grid, y, x):
            best = headings if best is None or headings.rank > best.rank else best
        if (best and best.heads_data and best.matches >= named) or (parse_range(y) and not best):
            break
    terms = [settings.terms, *texts]
    if best and all(headed(text, best.names) or not parse_range(text) for text in (y, *x)):
        if settings.labels is False:
            raise XlregError("--no-labels says that there are no headings, so give ranges.")
        roles, columns = _by_heading(best, y, x, terms, settings)
    elif spans and (best or parse_range(y)):
        grid = read_grid(file, best.grid.name) if best else grids[0]
        roles, columns = _by_range(grid, y, x, terms, settings)
    else:
        hint = suggestion(y, [name for grid in grids for name in _likely_headings(grid)])
        hint = hint or "Without headings, give ranges, as in --y B1:B12 --x A1:A12."
        raise XlregError(f"{file.name} has no heading {quoted(y)}. {hint}")
    y_is_term = best and not headed(y, best.names) and not parse_range(y)
    given = [fields or text for text, fields in zip(x, columns, strict=True)]
    return Selection(roles, y if y_is_term else "", given)


def first_grid(file: DataFile, sheet: str | None) -> Grid:
    """The named sheet, or else the first that has figures."""
    return next(filter(_has_figures, _grids(file, sheet)), None) or next(_grids(file, sheet))


def whole_table(grid: Grid, settings: Settings) -> Table:
    """A sheet's table before any column is chosen."""
    row = None if settings.labels is False else likely_heading_row(grid)
    row = grid.filled_rows[0] if row is None and settings.labels else row
    cells, names = ({}, {}) if row is None else (grid.row(row), grid.names(row))
    top = grid.filled_rows[0] if row is None else row
    places = set(cells or grid.row(top))
    for below in [row for row in grid.filled_rows if row > top][:ROWS_UNDER]:
        places.update(grid.row(below))
    lines = grid.whole(sorted(places))
    used = {at: lines[at] for at in sorted(places)}
    block = CellBlock(
        _from_row(top, list(used.values())),
        None if row is None else 0,
        has_y=False,
        end_shown_by=len(used),
        headings=_headings(cells, names, used, top),
        notes=grid.notes,
    )
    return read_table(block, settings)


def _areas(text: str) -> list[str]:
    """A range of several areas has commas between them, as in Excel."""
    return text.split(",") if all(map(parse_range, text.split(","))) else [text]


def _grids(file: DataFile, sheet: str | None) -> Iterator[Grid]:
    """The sheets that hold anything, each read only when it is asked for."""
    grids = (read_grid(file, name) for name in sheets_to_search(file, sheet))
    filled = (grid for grid in grids if grid.filled_rows)
    if (first := next(filled, None)) is None:
        where = f"The sheet {sheet}" if sheet else file.name
        raise XlregError(f"{where} holds no data.")
    yield first
    yield from filled


def _likely_headings(grid: Grid) -> list[str]:
    row = likely_heading_row(grid)
    return [] if row is None else [as_text(cell) for cell in grid.row(row).values()]


def _has_figures(grid: Grid) -> bool:
    """Whether the sheet has rows of numbers, as a cover or a sheet of notes has not."""
    rows = grid.filled_rows[:SEARCH_ROWS]
    return sum(has_number(grid.row(row).values()) for row in rows) >= ROWS_UNDER


def _by_heading(
    found: Headings, y: str, x: Sequence[str], terms: Sequence[str], settings: Settings
) -> Found:
    """Reads the table under a row of headings. X is the columns that `x` and the `terms` use."""
    grid, row, names = found.grid, found.row, found.names
    for text in x:
        if not headed(text, names) and not is_term(text):
            known = map(as_text, found.cells.values())
            raise XlregError(f"There is no heading {quoted(text)}. {suggestion(text, known)}")
    given = [headed(text, names)[:1] for text in x]
    of_x: list[int] = []
    for text, same in zip(x, given, strict=True):
        of_x += [at for at in same or mentioned([text], names) if at not in of_x]
    in_y = [] if headed(y, names) else mentioned([y], names)
    others = [at for at in (*in_y, *mentioned(terms, names)) if at != found.y]
    used = {found.y, *of_x, *others, *_role_columns(settings, names)}
    twins = (at for text in (y, *x) for at in headed(text, names))
    lines = grid.whole([*used, *(twins if x else grid.columns)])
    for text in (y, *x):
        if not _are_same([lines[at] for at in headed(text, names)], row):
            name = as_text(text)
            raise XlregError(
                f"{len(headed(text, names))} columns are headed {name}. Rename all but one, or "
                f'write "{name} (1)" for the first and "{name} (2)" for the second.'
            )
    for at in (found.y, *of_x):
        if lines[at].used_length <= row:
            raise XlregError(f"There is nothing under the heading {as_text(found.cells[at])}.")
    places = list(dict.fromkeys([*of_x, *(at for at in others if lines[at].used_length > row)]))
    block = CellBlock(
        _from_row(row, [lines[at] for at in (found.y, *places)]),
        0,
        _same_table(grid.columns, lines, used, row),
        end_shown_by=1 + len(of_x),
        headings=_headings(found.cells, names, {at: lines[at] for at in (found.y, *places)}, row),
        notes=grid.notes,
    )
    table = read_table(block, settings)
    roles = Roles(table, table.fields[0], table.fields[1 : 1 + len(places)], x_is_selected=False)
    return roles, [[roles.x[places.index(at)] for at in same] for same in given]


def _by_range(
    grid: Grid, y: str, x: Sequence[str], terms: Sequence[str], settings: Settings
) -> Found:
    """Reads the table that ranges give. A column named by heading has the first range's rows."""
    lead = next(span for text in (y, *x) if (span := parse_range(text)))
    across = len(lead.rows) == 1 and len(lead.columns) > 1
    grid = grid if grid.across == across else grid.turned()
    along = lead.columns if across else lead.rows
    texts = [*(text for text in (y, *x) if not parse_range(text)), *terms]
    row = _row_that_names(grid, along.start, texts)
    names = grid.names(row)

    def extent(text: str) -> tuple[range, Sequence[int]]:
        """The rows and the columns that the text is; no columns for a term of X."""
        span: Span | None = None if headed(text, names) else parse_range(text)
        if span:
            return (span.columns, span.rows) if across else (span.rows, span.columns)
        at = lead_column(text, names) if text is y or headed(text, names) else None
        return along, [] if at is None else [at]

    extents = [extent(text) for text in (y, *x)]
    own = {at for _, places in extents for at in places}
    others = [at for at in mentioned(texts, names) if at not in own]
    known = range(max(grid.columns) + limits.MODEL_COLUMNS)
    wanted = [*filter(known.__contains__, own), *others, *_role_columns(settings, names)]
    lines = grid.whole(wanted if x else list(grid.columns))
    height = max((len(lines[at]) for at in (*own, *others) if at in lines), default=0)

    def cells(rows: range, places: Sequence[int], text: str = "") -> list[CellColumn]:
        stop = rows.start + min(len(rows), height)
        columns = [lines[at].cut(rows.start, stop) for at in places if at in lines]
        found = [column for column in columns if column.used_length]
        if not found and places and text:
            raise XlregError(f"The range {text} is empty. Check it, and the sheet.")
        return found

    of_y, *groups = (cells(*span, text) for span, text in zip(extents, (y, *x), strict=True))
    if len(of_y) != 1:
        raise XlregError(f"Y must be one column, and {quoted(y)} is not.")
    # A column that is given twice, as by a range and by its heading, is one column.
    by_place = {(c.origin, len(c)): c for group in (*groups, cells(along, others)) for c in group}
    of_x = list(by_place.values())
    around = _same_table(grid.columns, lines, set(wanted) & lines.keys(), along.start)
    block = selected_block(of_y[0], of_x, settings.labels, around)
    has_headings = block.heading_row is not None and of_y[0].value(block.heading_row) is not None
    named = others if has_headings else mentioned(texts, names)
    by_name = {at: grid.row(row)[at] for at in named}
    used = {at: lines[at] for at in (*own, *others) if at in lines}
    block = replace(block, headings=_headings(by_name, names, used, row), notes=grid.notes)
    table = read_table(block, settings)
    roles = Roles(table, table.fields[0], table.fields[1 : 1 + len(of_x)], x_is_selected=not others)
    fields = dict(zip(by_place, roles.x, strict=True))
    return roles, [[fields[c.origin, len(c)] for c in group] for group in groups]


def _row_that_names(grid: Grid, top: int, texts: Sequence[str]) -> int:
    """The row that the texts name the most of, from a range's first row up."""
    rows = [row for row in grid.filled_rows if row <= top][::-1][:SEARCH_ROWS]
    first = max(grid.filled_rows[0], top)

    def score(row: int) -> tuple[int, bool]:
        names = grid.names(row)
        found = sum(lead_column(text, names) is not None for text in texts)
        return found, not has_number(grid.row(row).values())

    return max([*rows, first], key=score)


def _role_columns(settings: Settings, names: Names) -> list[int]:
    """The columns that the settings may name, by heading or by letter, and so must be read."""
    times = [settings.time, *time_names(settings.time)]
    texts = [*times, settings.group, settings.weights, settings.holdout]
    letters = {at: column_letters(at).lower() for at in range(max(names, default=0) + 1)}
    spelt = {at: f"column {letter}" for at, letter in letters.items()}
    return [at for spelling in (names, letters, spelt) for at in mentioned(texts, spelling)]


def _from_row(top: int, columns: Sequence[CellColumn]) -> list[CellColumn]:
    height = max(map(len, columns))
    return same_length([column.cut(top, height) for column in columns])


def _are_same(columns: Sequence[CellColumn], heading: int) -> bool:
    """Whether the columns hold the same cells below their headings."""
    if len(columns) < 2:
        return True
    first, *others = _from_row(heading + 1, columns)
    return all(map(first.has_cells_of, others))


def _headings(
    cells: Mapping[int, float | str], names: Names, used: Lines, row: int
) -> dict[int, Heading]:
    """Equal headings are numbered as on the sheet, unless the used ones have the same cells."""
    twins = numbered(names)
    for at, name in numbered(names).items():
        same = [column for other, column in used.items() if names.get(other) == names[at]]
        if name.endswith("(1)") and at in used and _are_same(same, row):
            del twins[at]
    return {
        at: Heading(as_text(cell) + twins.get(at, "").removeprefix(names[at]), cell)
        for at, cell in cells.items()
    }


def _same_table(sheet: Lines, lines: Lines, used: Collection[int], top: int) -> list[CellColumn]:
    """The `lines` but those of other tables, which stand beyond an empty column of the `sheet`.

    One column of labels or dates that is set apart on the left is no other table.
    """
    tops = {
        at: column.cut(top, top + TOP_ROWS) for at, column in sheet.items() if len(column) > top
    }
    filled = sorted({*used, *(at for at, column in tops.items() if column.filled().any())})
    runs = groupby(enumerate(filled), lambda pair: pair[1] - pair[0])
    blocks = [[at for _, at in run] for _, run in runs]
    own = [block for block in blocks if any(at in used for at in block)]
    places = {at for block in own for at in block}
    if len(blocks[0]) == 1 and blocks[1:2] == own[:1] and is_telling(sheet[filled[0]], top):
        places.add(filled[0])
    # Nor is a column whose only cell is Total, far down.
    places.add(filled[0] - 1)
    return [column for at, column in lines.items() if at in places]
