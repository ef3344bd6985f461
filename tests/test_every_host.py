"""Every host fits the same rows of a table, and gets numpy's fit of its true observations.

Each table is drawn from a seed. Questions are answered by someone who knows which rows are real.
"""

import re
from dataclasses import replace
from datetime import date
from functools import partial

import numpy as np
import pytest
from openpyxl.utils import column_index_from_string

from tests.every_host import HOSTS, Request, fit, least_squares

SEEDS = range(38)
JUNK = ("gaps", "-999", "units", "empty row", "repeated headings", "total", "footnote")
AWKWARD_NAMES = ("Rows", "Price (~$)", "Total", "C", "a, b", "X2")
REGIONS = ("East", "West", "South")


def observations(random):
    """{heading: cells}. No two rows have the same Sales, so Sales tells which row was fitted."""
    count = random.integers(12, 22)
    ads, price = random.uniform(10, 90, count).round(1), random.uniform(4, 12, count).round(2)
    # Each region comes early and often, so that gaps leave East as the base.
    region = np.r_[0, 1, 2, 0, 1, 2, random.integers(0, 3, count - 6)]
    sales = (300 + 3 * ads - 9 * price + 15 * region + random.normal(0, 9, count)).round()
    columns = {}
    first = random.choice(["label", "date", "neither"])
    if first == "label":
        columns["Shop"] = [f"{letter}ford" for letter in "ABCDEFGHIJKLMNOPQRSTU"[:count]]
    elif first == "date":
        columns["Month"] = [date(2022 + t // 12, t % 12 + 1, 1) for t in range(count)]
    numbers = [("Sales", (sales + np.arange(count) / 100).round(2)), ("Ads", ads)]
    if random.random() < 0.5:
        numbers.append(("Price", price))
    columns |= {numbers[at][0]: numbers[at][1].tolist() for at in random.permutation(len(numbers))}
    if random.random() < 0.4:
        columns["Region"] = [REGIONS[code] for code in region]
    return columns


def drawn(seed):
    """A request, the right fit, and the kinds of junk in its table."""
    random = np.random.default_rng(seed)
    columns = observations(random)
    headings = list(columns)
    numeric = [name for name in headings if name in ("Sales", "Ads", "Price")]
    junk = [kind for kind in JUNK if random.random() < 0.3]
    rows = [dict(zip(headings, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    true = list(rows)

    def spoil(value):
        true.pop(random.integers(3, len(true)))[random.choice(numeric)] = value

    def anywhere():
        return random.integers(4, len(rows) - 2)

    if "gaps" in junk:
        spoil(None)
        spoil("NA")
    if "-999" in junk:
        spoil(-999)
    sums = {
        name: round(sum(row[name] for row in rows if isinstance(row[name], int | float)), 2)
        for name in numeric
    }
    if "repeated headings" in junk:
        again = {name: name for name in headings}
        at = anywhere()
        rows[at:at] = [{}, again] if "empty row" in junk else [again]
    elif "empty row" in junk:
        rows.insert(anywhere(), {})
    if "units" in junk:
        rows.insert(0, {"Sales": "($000)", "Ads": "($000)", "Price": "($)"})
    if "total" in junk:
        rows.append({"Shop": "Total", "Month": "Total", **sums})
    if "footnote" in junk:
        note = {headings[0]: "Source: the company's own accounts"}
        rows += [{}, note] if random.random() < 0.5 else [note]

    x = [name for name in headings if name in ("Ads", "Price", "Region")]
    design = [[row[name] for row in true] for name in x if name != "Region"]
    if "Region" in x:
        design += [[row["Region"] == region for row in true] for region in REGIONS[1:]]
    numbers = [at for at, row in enumerate(rows, 2) if any(row is real for real in true)]
    right = least_squares(numbers, [row["Sales"] for row in true], *design)
    table = [headings, *([row.get(name) for name in headings] for row in rows)]
    return Request(table, "Sales", x), right, junk


def named_rows(text):
    """The numbers in "4, 7-9", or in "D, G-I"."""
    found = set()
    for run in text.split(","):
        ends = re.findall(r"\w+", run)
        ends = [int(end) if end.isdigit() else column_index_from_string(end) for end in ends]
        found.update(range(ends[0], ends[-1] + 1))
    return found


def truthfully(true_rows, question, answers):
    for setting, value in answers:
        if setting == "missing" and "-999" in value:
            return setting, value
        if setting == "exclude" and named_rows(value).isdisjoint(true_rows):
            return setting, value
    for setting, value in answers:
        if setting == "keep":
            return setting, value
    pytest.fail(f"No answer is true. {question} {answers}")


def cases(seeds):
    return [pytest.param(seed, id=f"{seed}: {', '.join(drawn(seed)[2])}") for seed in seeds]


def test_the_seeds_draw_every_kind_of_junk_and_of_column():
    tables = [drawn(seed) for seed in SEEDS[::2]]
    assert {kind for _, _, junk in tables for kind in junk} == set(JUNK)
    assert {name for request, _, _ in tables for name in request.rows[0]} >= {
        "Shop",
        "Month",
        "Region",
    }


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("seed", cases(SEEDS))
def test_a_host_fits_the_true_observations_and_nothing_else(seed, host):
    request, right, _ = drawn(seed)
    assert fit(host, request, partial(truthfully, right.rows)) == right


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("seed", cases(SEEDS[::2]))
def test_turning_the_table_to_run_across_changes_nothing(seed, host):
    request, right, _ = drawn(seed)
    assert fit(host, replace(request, across=True), partial(truthfully, right.rows)) == right


def panel(names):
    """A request that gives each role to a column, and the right fit. `names` has their headings."""
    random = np.random.default_rng(1)
    # Three stores over six years, in no order, so that only the settings can find each row's lag.
    store, year = np.divmod(random.permutation(18), 6)
    ads, size = random.uniform(10, 90, 18).round(1), random.integers(1, 9, 18)
    sales = (200 + 3 * ads + 5 * year + random.normal(0, 9, 18)).round(2)
    columns = {
        "group": [("Leeds", "York", "Hull")[code] for code in store],
        "time": (2018 + year).tolist(),
        "x": ads.tolist(),
        "y": sales.tolist(),
        "weights": size.tolist(),
    }
    rows = [[names[role] for role in columns], *map(list, zip(*columns.values(), strict=True))]
    # A bare "Rows" as the time means the rows' own order.
    settings = {role: names[role] for role in ("time", "group", "weights")}
    unfitted = tuple(settings.values())
    if settings["time"] == "Rows":
        settings["time"] = "[Rows]"
    terms = f"TREND(), LAG([{names['x']}])"
    request = Request(rows, names["y"], [names["x"]], terms, settings, unfitted)
    later = np.flatnonzero(year > 0)
    lag = [ads[(store == store[at]) & (year == year[at] - 1)][0] for at in later]
    x = ads[later], year[later] + 1, lag
    return request, least_squares(later + 2, sales[later], *x, weights=size[later])


PLAIN_NAMES = {"y": "Sales", "x": "Ads", "time": "Year", "group": "Store", "weights": "Size"}


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("across", [False, True], ids=["down", "across"])
def test_a_host_fits_a_weighted_panel(across, host):
    request, right = panel(PLAIN_NAMES)
    assert fit(host, replace(request, across=across)) == right


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("role", PLAIN_NAMES)
@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_renaming_a_column_that_has_a_role_changes_nothing(name, role, host):
    request, right = panel(PLAIN_NAMES | {role: name})
    assert fit(host, request) == right


@pytest.mark.parametrize("host", HOSTS)
@pytest.mark.parametrize("seed", cases(SEEDS[: 3 * len(AWKWARD_NAMES)]))
def test_renaming_any_column_of_a_drawn_table_changes_nothing(seed, host):
    request, right, _ = drawn(seed)
    headings = request.rows[0]
    old, new = headings[seed % len(headings)], AWKWARD_NAMES[seed // 3]

    def renamed(cells):
        return [new if cell == old else cell for cell in cells]

    y, *x = renamed([request.y, *request.x])
    request = Request(list(map(renamed, request.rows)), y, x)
    assert fit(host, request, partial(truthfully, right.rows)) == right
