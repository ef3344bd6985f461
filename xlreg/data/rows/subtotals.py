"""Finds totals and subtotals by their numbers alone, below or above the rows that they sum."""

import math
from collections.abc import Collection, Sequence
from itertools import islice

import numpy as np

from xlreg.data.cells import Floats
from xlreg.data.rows.sums import BEYOND_DOUBT, UNLIKELY, Match, match

# The sum and the count of each column that is searched.
Totals = Sequence[tuple[float, int]]
FOOT_ROWS = 8
# Subtotals are looked for in groups of up to this many rows, and in this many columns. The other
# columns are read only to confirm.
_LONGEST_GROUP, _SEARCHED_COLUMNS, _SEARCHED_CELLS = 200, 4, 100_000
# The chance that one subtotal may have, where several bear one another out.
_LINK = 0.05
_MOST_LONE_ROWS, _MOST_GROUPS = 3, 12


def unlabelled(columns: Sequence[Floats]) -> dict[int, Match]:
    """Only a total of all the rows may be firm."""
    if not columns or (size := len(columns[0])) < 4:
        return {}
    leads = columns[: max(1, min(_SEARCHED_COLUMNS, _SEARCHED_CELLS // size))]
    totals = [_total(values) for values in leads]
    backward = [values[::-1] for values in columns]
    ways = [
        (columns, _candidates(leads, totals)),
        (backward, _candidates(backward[: len(leads)], totals)),
    ]
    for search in (_at_foot, _in_groups):
        for turned, rows in ways:
            if found := search(turned, totals, rows):
                return {size - 1 - r if turned is backward else r: m for r, m in found.items()}
    return _anywhere(columns, totals)


def _candidates(leads: Sequence[Floats], totals: Totals) -> list[int]:
    """Rows of the first group, or at the foot, that are near the sum or mean of all above them."""
    rows = _closing_rows(leads, 0, [(0.0, 0)] * len(leads))
    if (size := len(leads[0])) <= _LONGEST_GROUP:
        return rows
    feet = [_total(values[-FOOT_ROWS:]) for values in leads]
    above = [(a[0] - b[0], a[1] - b[1]) for a, b in zip(totals, feet, strict=True)]
    return rows + _closing_rows(leads, size - FOOT_ROWS, above)


def _total(values: Floats) -> tuple[float, int]:
    """The sum of the values that are not missing, and their number."""
    if math.isnan(total := float(np.add.reduce(values))):
        values = values[~np.isnan(values)]
        total = float(values.sum())
    return total, len(values)


def _is_near(value: float, total: float) -> bool:
    return value != 0 and abs(value - total) <= 2e-3 * abs(value)


def _anywhere(columns: Sequence[Floats], totals: Totals) -> dict[int, Match]:
    """A total in a sorted table, or in the last row, below a row of means."""
    size = len(columns[0])
    for values, (total, count) in zip(columns, totals, strict=False):
        row = int((values if count == size else np.nan_to_num(values)).argmax())
        if not 1.5 * values.item(row) < total < 2.5 * values.item(row):
            continue
        for skipped in ([row], [size - 2, row])[: 1 + (row == size - 1)]:
            if _is_near(float(values[row]), total - sum(float(values[at]) for at in skipped)):
                found = match(columns, row, np.delete(np.arange(size), skipped))
                if found.chance <= UNLIKELY / FOOT_ROWS:
                    return {row: found if row == size - 1 else Match(found.chance)}
    return {}


def _at_foot(columns: Sequence[Floats], _: Totals, rows: Sequence[int]) -> dict[int, Match]:
    size = len(columns[0])
    for row in (row for row in rows if row >= size - FOOT_ROWS and row > size / 2):
        total = match(columns, row, slice(row))
        if (
            total.chance * (1 if row == size - 1 else FOOT_ROWS * (10 if len(columns) < 2 else 1))
            <= UNLIKELY
        ):
            # The first of two groups may end near the foot.
            return (
                groups
                if len(groups := _subtotals(columns, 0)) > 1 and row in groups
                else {row: total}
            )
    return {}


def _in_groups(columns: Sequence[Floats], totals: Totals, rows: Sequence[int]) -> dict[int, Match]:
    # A grand total may head the groups, whose rows and subtotals then add up to twice as much.
    pairs = zip(columns, totals, strict=False)
    is_headed = any(_is_near(3 * values.item(0), total) for values, (total, _) in pairs)
    if is_headed and (found := _subtotals(columns, 1)):
        return {0: Match(UNLIKELY), **found}
    return _subtotals(columns, 0) if rows or _is_copied(columns, 0) else {}


def _is_copied(columns: Sequence[Floats], row: int) -> bool:
    """A group of one row has a copy of that row for its subtotal."""
    cells = [values.item(row) for values in columns if values.item(row) == values.item(row + 1)]
    return len(cells) == len(columns) > 1 and not set(cells) <= {0, 1}


def _subtotals(columns: Sequence[Floats], start: int) -> dict[int, Match]:
    """Each group starts after the last one's subtotal."""
    size, starts, lone = len(columns[0]), [start], 0
    found: dict[int, Match] = {}
    while (start := starts[-1]) < size - 1:
        link = _next_subtotal(
            columns,
            start,
            any(e.chance <= BEYOND_DOUBT for e in islice(found.values(), _MOST_GROUPS)),
        )
        lone = 0 if link else lone + 1
        if not link and (lone > _MOST_LONE_ROWS or not _is_copied(columns, start)):
            break
        row, found_there = link or (start + 1, Match())
        found[row] = found_there
        while len(found) > 1 and (total := _total_of_groups(columns, row + 1, starts, found)):
            row += 1
            found[row] = total
        starts.append(row + 1)
    # A pattern that repeats, such as 1, 2, 3, 1, 2, 3, is one coincidence and not several.
    distinct = {tuple(values.item(row) for values in columns): found[row] for row in found}
    # One column has more coincidences than chance allows for, such as 1, 2, 3 and 10, 10, 20.
    chance = math.prod(each.chance for each in distinct.values()) * (100 if len(columns) < 2 else 1)
    is_enough = (
        chance <= UNLIKELY / 10
        if len(distinct) > 1
        else chance <= BEYOND_DOUBT / 10 and max(found, default=0) > 2
    )
    return found if found and is_enough else {}


def _next_subtotal(
    columns: Sequence[Floats], start: int, is_expected: bool
) -> tuple[int, Match] | None:
    """Its chance allows for the number of rows that were tried.

    After sure subtotals another `is_expected`, and any sum in every column will do.
    """
    leads, best = columns[:_SEARCHED_COLUMNS], None
    for row in _closing_rows(leads, start, [(0.0, 0)] * len(leads)):
        # Many a row is near the mean of those before it, and few are near their sum.
        is_sum = any(_is_near(values.item(row), _total(values[start:row])[0]) for values in leads)
        found = match(columns, row, slice(start, row))
        chance = found.chance * (row - start - 1)
        if is_expected and is_sum and found.is_whole and len(columns) > 1 and row - start > 2:
            chance = min(chance, _LINK)
        if chance <= (_LINK if is_sum else UNLIKELY / 10) and (not best or chance < best[1].chance):
            best = row, Match(chance)
            if chance <= BEYOND_DOUBT:
                break
    return best


def summed_twice(columns: Sequence[Floats]) -> tuple[Match, range]:
    """Whether the first row is the sum of the next few, and the rows that repeat that sum.

    So a country's total is the sum of its regions, and again of its states.
    """
    firsts = [values[:20].tolist() for values in columns[:2]]
    if not any(first > max(rest) and min(rest) >= 0 for first, *rest in firsts):
        return Match(), range(0)
    blocks, best = [range(1)], Match()
    while len(blocks) < 3:
        start = blocks[-1].stop
        running = (np.nancumsum(v[start : start + 5_000]) / (v[0] or 1) for v in columns[:2])
        gaps = [np.abs(each - 1) for each in running if len(each) > 1]
        nearest = {start + int(each.argmin()) + 1 for each in gaps if each.min() < 1e-4}
        matches = {stop: match(columns, 0, slice(start, stop)) for stop in nearest}
        stop = min(matches, key=lambda each: matches[each].chance, default=0)
        if not stop or matches[stop].chance * (stop - start) > UNLIKELY:
            break
        blocks, best = [*blocks, range(start, stop)], matches[stop]
    if len(blocks) == 3:
        return best, min(blocks[1:], key=len)
    return Match(best.chance if best.chance * len(blocks[-1]) <= BEYOND_DOUBT / 10 else 1), range(0)


def _total_of_groups(
    columns: Sequence[Floats], row: int, starts: Sequence[int], found: Collection[int]
) -> Match | None:
    """A year's total may follow that of its last quarter."""
    size = len(columns[0])
    if row == size or not any(abs(values[row]) > abs(values[row - 1]) for values in columns):
        return None
    for start in {*starts[-_MOST_GROUPS:-1], *starts[: row > size - FOOT_ROWS]}:
        block = np.array([each for each in range(start, row) if each not in found], np.intp)
        if (
            any(
                _is_near(float(values[row]), _total(values[block])[0])
                for values in columns[:_SEARCHED_COLUMNS]
            )
            and (total := match(columns, row, block)).chance <= UNLIKELY
        ):
            return total
    return None


def _closing_rows(leads: Sequence[Floats], start: int, above: Totals) -> list[int]:
    """Rows that are near a column's sum so far, or near every column's mean so far.

    `above` are the sums and counts before `start`.
    """
    sums: set[int] = set()
    # Few rows are near the first column's mean, and only those are tried in the next.
    means: Collection[int] = range(start, start + _LONGEST_GROUP)
    for values, (total, count) in zip(leads, above, strict=True):
        cells, near_mean = values[start : start + _LONGEST_GROUP].tolist(), set()
        known = [value for value in cells if value == value] if means else []
        slack = 0.02 * (max(known) - min(known)) + 1e-5 * abs(known[0]) if known else 0.0
        for row, value in enumerate(cells, start):
            if value != value:
                if row in means:
                    near_mean.add(row)
                continue
            if value and 0.998 < total / value < 1.002 and count > 1:
                sums.add(row)
            elif (
                row in means
                and count > 2
                and -slack <= value - total / count <= slack
                and _shows(value, total / count)
            ):
                near_mean.add(row)
            total += value
            count += 1
        means = near_mean
    return sorted({*sums, *means})


def _shows(value: float, exact: float) -> bool:
    """Whether the value is the exact one, to some number of decimals."""
    gap = abs(value - exact)
    for digits in range(7):
        if gap > 0.51 * 10.0**-digits:
            break
        if value == round(value, digits):
            return True
    return gap <= 1e-5 * abs(value)
