"""Finds a sheet's row of headings, by the names that are asked for or else by its looks."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

from xlreg import limits
from xlreg.addresses import parse_range
from xlreg.data.cells import as_text
from xlreg.data.files.grid import Grid, names_of
from xlreg.data.headings import (
    ROWS_UNDER,
    SEARCH_ROWS,
    has_number,
    is_label,
    is_numeric,
    row_of_headings,
)
from xlreg.data.names import folded
from xlreg.data.rows.labels import summary_word

# Folded headings, by their columns.
Names = Mapping[int, str]
_SIGNS = r"-−–+*/^×÷<>=≤≥≠,;~()\[\]²³"
_SIGN = re.compile(f"[{_SIGNS}]")
_BEFORE, _AFTER = rf"(?:^|(?<=[{_SIGNS}])|(?<=[{_SIGNS}] ))", rf"(?=\.? ?(?:$|[{_SIGNS}]))"
_COUNTS_PERIODS = re.compile(r"(?:trend|season) ?\(")
# Data laid out across is looked for only in sheets with about as few rows as a model has columns.
_MOST_ROWS_ACROSS = 2 * limits.MODEL_COLUMNS
# Headings, with their units, take so many rows at most.
_MOST_HEADING_ROWS = 6


def is_term(text: str) -> bool:
    return bool(_SIGN.search(folded(text)))


def needs_no_column(text: str) -> bool:
    return bool(_COUNTS_PERIODS.search(folded(text)))


def numbered(names: Names) -> dict[int, str]:
    """Each heading that stands more than once, as "sales (1)", "sales (2)" and so on."""
    counts, seen = Counter(names.values()), Counter[str]()
    twins = {}
    for at, name in sorted(names.items()):
        seen[name] += 1
        if counts[name] > 1 and (twin := f"{name} ({seen[name]})") not in counts:
            twins[at] = twin
    return twins


def headed(text: str, names: Names) -> list[int]:
    """The columns whose heading the text is."""
    key = folded(text)
    same = [at for at, name in names.items() if name == key]
    if same or not key.endswith(")"):
        return same
    return [at for at, name in numbered(names).items() if name == key]


def lead_column(text: str, names: Names) -> int | None:
    """The column that the text is or, for a term, the first that it uses."""
    if same := headed(text, names):
        return same[0]
    key = folded(text) if is_term(text) else ""
    found = []
    for at, name in (*names.items(), *numbered(names).items()):
        for match in _places(name, key):
            # A heading may be a function's name too, or a number.
            is_function = key[match.end() :].lstrip().startswith("(")
            is_number = is_numeric(name) and not key[: match.start()].endswith("[")
            if not (is_function or is_number):
                found.append((match.start(), -len(name), at))
    return min(found)[2] if found else None


def y_column(y: str, x: Sequence[str], names: Names) -> int | None:
    """Y's column. In Revenue - Cost on Revenue, it is Cost, which the model does not know."""
    taken = {at for text in x for at in headed(text, names)}
    lead = lead_column(y, names)
    if lead not in taken or headed(y, names):
        return lead
    return next((at for at in mentioned([y], names) if at not in taken), lead)


def mentioned(texts: Iterable[str], names: Names) -> list[int]:
    """Every column that a term or a setting among the texts may mean."""
    keys = ";".join(map(folded, texts))
    return [at for at, name in names.items() if _places(name, keys)]


def _places(name: str, key: str) -> list[re.Match[str]]:
    """Where the name stands between signs in a folded text, with its brackets doubled or not."""
    matches: list[re.Match[str]] = []
    for spelling in {name, name.replace("]", "]]")}:
        if spelling and spelling in key:
            matches += re.finditer(_BEFORE + re.escape(spelling) + _AFTER, key)
    return matches


@dataclass(frozen=True)
class Headings:
    """A row that names Y. `matches` counts the X that it names too."""

    grid: Grid
    row: int
    cells: dict[int, float | str]
    names: Names
    y: int
    matches: int
    heads_data: bool

    @property
    def rank(self) -> tuple[int, bool]:
        return self.matches, self.heads_data


def heading_rows(grid: Grid, y: str, x: Sequence[str]) -> Iterator[Headings]:
    """The rows that name Y, down to one that names every X too. Data may run across instead."""
    # What looks like a range is seldom a heading, and is looked for only at the top.
    is_range = parse_range(y) is not None
    rows, best = grid.filled_rows[: _MOST_HEADING_ROWS if is_range else 2 * SEARCH_ROWS], (0, False)
    for index, row in enumerate(rows):
        cells = _with_upper_headings(grid, row, (y, *x))
        names = names_of(cells)
        if (column := y_column(y, x, names)) is not None:
            matches = sum(
                needs_no_column(text) or lead_column(text, names) is not None for text in x
            )
            below = grid.filled_rows[index + 1 :]
            heads_data = _heads_data(grid, names, column, below)
            found = Headings(grid, row, cells, names, column, matches, heads_data)
            best = max(best, found.rank)
            yield found
            if best == (len(x), True):
                return
    matches, heads_data = best
    is_found = is_range or (heads_data and (matches or not x))
    if rows and not is_found and not grid.across and grid.height <= _MOST_ROWS_ACROSS:
        for found in heading_rows(grid.turned(), y, x):
            if found.heads_data and (found.matches or not x):
                yield found


def _with_upper_headings(grid: Grid, row: int, wanted: Sequence[str]) -> dict[int, float | str]:
    """The row's cells, and over its empty ones any of the wanted headings from the rows above."""
    cells = grid.row(row)
    if row and has_number(cells.values()):
        return cells
    upper_rows = map(grid.row, range(row)[::-1][:_MOST_HEADING_ROWS])
    for upper in takewhile(lambda upper: len(upper) > 1, upper_rows):
        own = set(names_of(cells).values())
        spare = {at: name for at, name in names_of(upper).items() if at not in cells}
        cells |= {at: upper[at] for at in mentioned(wanted, spare) if spare[at] not in own}
    return dict(sorted(cells.items()))


def _heads_data(grid: Grid, names: Names, y: int, below: list[int]) -> bool:
    """Whether Y's values stand below: not so under a title, a key or in a table of statistics."""
    # A series may begin long after the others of its table, and even below a long file's head.
    upper = list(takewhile(lambda row: not is_numeric(grid.cell(row, y)), below))
    if not below or (len(upper) == len(below) and (grid.across or not grid.read_whole)):
        return False
    if sum(is_label(grid.cell(row, y)) for row in upper) > _MOST_HEADING_ROWS:
        return False
    if any(names[y] in grid.names(row).values() for row in upper[:SEARCH_ROWS]):
        return False
    known = set(names.values())

    def is_statistic(row: int) -> bool:
        """Whether it is labelled as a statistic or by a heading, as in a table of correlations."""
        labels = [cell for at, cell in grid.row(row).items() if at <= y and is_label(cell)]
        return any(summary_word(label) or folded(as_text(label)) in known for label in labels)

    statistics = sum(map(is_statistic, below[:ROWS_UNDER]))
    return statistics < 2 and names[y] not in grid.names(below[0]).values()


def likely_heading_row(grid: Grid) -> int | None:
    """The sheet's row of headings, where no name has been asked for."""
    return row_of_headings({row: grid.row(row) for row in grid.filled_rows[: 2 * SEARCH_ROWS]})
