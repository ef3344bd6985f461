"""A table as HTML, and as the text that pastes into a spreadsheet."""

import csv
import io
from collections.abc import Iterator, Sequence

from xlreg.markup import Content, Html, tag
from xlreg.render.display import DATES, Look, error_of, shown, table_looks
from xlreg.sheet import Cell, Column, Table, Value, plain_cells

MOST_ROWS = 250
# A text longer than this wraps.
_LONG_TEXT = 32
# A spreadsheet takes pasted text that starts with one of these for a formula.
_FORMULA_SIGNS = ("=", "+", "-", "@")


def table_html(table: Table, name: str) -> Html:
    """A table's first rows, under the name by which a screen reader calls it."""
    rows = range(min(table.length, MOST_ROWS))
    looks = zip(table.columns, table_looks(table, rows), strict=True)
    columns = [_cells(column, cells, at == 0) for at, (column, cells) in enumerate(looks)]
    body = tag("tbody", (tag("tr", cells) for cells in zip(*columns, strict=True)))
    whole = tag("table", tag("thead", tag("tr", _headings(table))), body)
    box = tag("div", whole, class_="scroll", role="group", aria_label=name, tabindex=0)
    if len(rows) == table.length:
        return box
    rest = f"The first {len(rows):,} of {table.length:,} rows. A copy or the workbook has them all."
    return Html(box + tag("p", rest, class_="quiet"))


def _headings(table: Table) -> Iterator[Html]:
    if table.caption is not None:
        yield tag("th", table.caption, colspan=table.width, scope="colgroup", class_="text")
        return
    for column in table.columns:
        if text := shown(column.heading):
            side = "text" if column.is_text else None
            yield tag("th", _explained(text, column.meaning), scope="col", class_=side)
        else:
            yield tag("td")


def _cells(column: Column, looks: Sequence[tuple[Value, Look]], is_first: bool) -> Iterator[Html]:
    for row, (value, look) in enumerate(looks):
        text, own = shown(value, look), column.cells[row]
        level, meaning = (own.level, own.meaning) if isinstance(own, Cell) else (None, None)
        classes = ["text"] if column.is_text else []
        if len(text) > _LONG_TEXT:
            classes.append("long")
        if level:
            classes.append(level.lower())
        style = " ".join(classes) or None
        content = _explained(text, meaning if column.is_text else None)
        if is_first and column.is_text and text:
            yield tag("th", content, scope="row", class_=style)
        else:
            yield tag("td", content, class_=style)


def _explained(label: str, meaning: str | None) -> Content:
    if not meaning:
        return label
    return tag("button", label, type="button", class_="term", data_meaning=meaning)


def table_text(table: Table, decimal_mark: str = ".") -> str:
    """Every row and every digit, with tabs between the cells."""
    columns = [_pasted_column(column, decimal_mark) for column in table.columns]
    text = io.StringIO()
    writer = csv.writer(text, "excel-tab")
    writer.writerow(_pasted(heading, decimal_mark) for heading in table.headings)
    writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _pasted_column(column: Column, decimal_mark: str) -> Iterator[str]:
    # Year first is the one order that spreadsheets read alike in every country.
    date = Look("", "{0:%Y-%m-%d %H:%M:%S}" if column.format == "moment" else "{0:%Y-%m-%d}")
    for value in plain_cells(column):
        yield shown(value, date) if column.format in DATES else _pasted(value, decimal_mark)


def _pasted(value: Value, decimal_mark: str) -> str:
    if isinstance(value, float) and not error_of(value):
        return repr(float(value)).removesuffix(".0").replace(".", decimal_mark)
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_SIGNS):
        return f"'{value}"
    return str(value) if type(value) is int else shown(value)
