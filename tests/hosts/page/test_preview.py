"""The data that the page shows and saves is the data that its report fits."""

import io
import re

import numpy as np
import openpyxl
import pytest

from tests.ways_in import Page

RANDOM = np.random.default_rng(3)
ADS = RANDOM.integers(10, 90, 16).tolist()
SALES = (100 + 3 * np.array(ADS) + RANDOM.integers(-9, 9, 16)).tolist()
STORES = [[f"S{at}", *pair] for at, pair in enumerate(zip(ADS, SALES, strict=True))]


def page_of(rows, **fields):
    page = Page("data.csv", "".join(",".join(map(str, row)) + "\n" for row in rows).encode())
    page.choose(**fields)
    return page


def fitted(page):
    return int(re.search(r"Fitted (\d+)", page.tree("report").text_content())[1])


def saved_y(page):
    """The cells of the downloaded data that the downloaded report gives as Y."""
    report, data = openpyxl.load_workbook(io.BytesIO(page.act("download", live=False)))
    text = " ".join(str(cell.value) for row in report.iter_rows() for cell in row)
    address = re.search(r"Y is Sales \((.*?)\)", text)[1]
    return [cell.value for row in data[address] for cell in row]


@pytest.fixture(params=["Store", "Shop"])
def two_blocks(request):
    rows = [
        ["Store", "Ads", "Sales"],
        *STORES[:8],
        [],
        [request.param, "Ads", "Sales"],
        *STORES[8:],
    ]
    return page_of(rows, y="Sales", x="Ads")


def test_both_blocks_are_saved_once_the_second_is_said_to_belong(two_blocks):
    two_blocks.act("answer", setting="keep", value="12")
    assert fitted(two_blocks) == 16
    assert [cell for cell in saved_y(two_blocks) if isinstance(cell, int)] == SALES


def test_to_leave_out_a_row_of_the_second_block_does_not_say_that_it_belongs(two_blocks):
    two_blocks.act("answer", setting="exclude", value="12")
    assert "The headings come again" in two_blocks.text("report")
    two_blocks.act("answer", setting="keep", value="13")
    assert fitted(two_blocks) == 15


def test_the_question_about_a_second_block_shows_its_rows():
    headings = ["Store", "Ads", "Sales"]
    page = page_of([headings, *STORES[:8], [], headings, *STORES[8:]], y="Sales", x="Ads")
    assert "S8" in page.tree("report").find_class("caution")[0].text_content()


@pytest.mark.parametrize("more_rows", [0, 20])
def test_data_that_runs_across_is_saved_where_it_stood(more_rows):
    others = [[f"Cost {at}", *RANDOM.integers(1, 99, 16)] for at in range(more_rows)]
    rows = [["Year", *range(2001, 2017)], ["Ads", *ADS], *others, ["Sales", *SALES]]
    page = page_of(rows, y="Sales", x="Ads")
    assert (fitted(page), saved_y(page)) == (16, SALES)


def test_a_wide_table_whose_y_is_its_first_column_runs_down():
    columns = [["Won", *["Yes", "No"] * 6], *([f"V{at}", *RANDOM.random(12)] for at in range(14))]
    assert fitted(page_of(zip(*columns, strict=True), y="Won", x="V2")) == 12


def test_the_columns_can_still_be_chosen_while_exclude_names_no_row():
    page = page_of([["Store", "Ads", "Sales"], *STORES], y="Sales", x="Ads", exclude="99")
    page.choose(y="Ads")
    assert page.tree("columns").xpath("//input[@name='x']/@value") == ["Store", "Sales"]
