"""A cell function, the report and the recalculated live sheet fit the same rows.

Each table is random observations with random junk among them. numpy's polyfit of the observations
alone is the right line.
"""

import re

import numpy as np
import pytest

from tests.recalculation import find, read, recalculated
from tests.reports import regression_report, write_workbook
from xlreg import udfs
from xlreg.errors import Question

SEEDS = range(15)


def planted(seed):
    """The rows as Y and X, the observations among them, and the sheet's rows to exclude."""
    random = np.random.default_rng(seed)
    x = random.uniform(10, 90, random.integers(8, 20)).round(1)
    good = np.column_stack([(3 * x + random.normal(20, 9, len(x))).round(1), x])
    rows, unwanted = good.tolist(), [77.5, 12.5]
    for junk in ([None, 33.3], [150.5, "NA"], [-999, 41.5], [120.5, False], unwanted):
        if random.random() < 0.5:
            rows.insert(random.integers(1, len(rows)), junk)
    sums = [sum(row[at] for row in rows if isinstance(row[at], float)) for at in (0, 1)]
    rows = [rows, [sums, *rows], [*rows, sums], [*rows, [sums[0], "Total"]], [[2023, 2024], *rows]][
        seed % 5
    ]
    return rows, good, [str(at + 2) for at, row in enumerate(rows) if row is unwanted]


def report(y, x, entries):
    """Each question gets its first answer."""
    try:
        return regression_report(y, x, **entries)
    except Question as question:
        _, setting, value = question.answers[0]
        return report(y, x, entries | {setting: [*entries.get(setting, ()), value]})


def in_cells(y, x, settings):
    check = udfs.REG_CHECK(y, x, settings=settings)
    if answer := re.search(r'"([a-z-]+=[^"]*)"', check):
        return in_cells(y, x, f"{settings}; {answer[1]}")
    return int(check.split()[1]), udfs.REG_SLOPE(y, x, settings=settings)


def figures(cells):
    row, column = find(cells, "Observations")
    top, left = min((at for at in cells if cells[at] == "Intercept"), key=lambda at: at[::-1])
    return cells[row, column + 1], cells[top + 1, left + 1]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, found = tmp_path_factory.mktemp("same_rows"), {}
    for seed in SEEDS:
        rows, _, unwanted = planted(seed)
        y, x = (["y", *(row[0] for row in rows)], ["x", *(row[1] for row in rows)])
        found[seed] = [in_cells(y, x, "".join(f"exclude={number}" for number in unwanted))]
        for live in (False, True):
            sheet = report(y, x, {"exclude": unwanted, "live": live})
            write_workbook([sheet], folder / f"{seed}-{live}.xlsx")
        found[seed].append(figures(read(folder / f"{seed}-False.xlsx")[sheet.name]))
    jobs = {seed: (folder / f"{seed}-True.xlsx", {}) for seed in SEEDS}
    for seed, book in recalculated(jobs, folder).items():
        found[seed].append(figures(book[sheet.name]))
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_all_three_fit_the_observations_and_nothing_else(results, seed):
    good = planted(seed)[1]
    right = (len(good), pytest.approx(np.polyfit(good[:, 1], good[:, 0], 1)[0]))
    assert results[seed] == [right] * 3
