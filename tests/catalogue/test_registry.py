"""What is loaded by name is there, since no import or type check would notice if it were not."""

import re
from pathlib import Path

import pytest

import xlreg
from xlreg.loading import load
from xlreg.tools import FUNCTIONS, REPORTS

SOURCE = "\n".join(path.read_text("utf-8") for path in Path(xlreg.__file__).parent.rglob("*.py"))


@pytest.mark.parametrize("name", sorted(set(re.findall(r'"(xlreg\.[\w.]+:\w+)"', SOURCE))))
def test_a_name_that_is_loaded_on_demand_exists(name):
    assert load(name)


def test_every_cell_function_is_listed_under_its_own_name():
    assert sorted(FUNCTIONS) == sorted(re.findall(r"^def (REG_\w+)", SOURCE, re.MULTILINE))
    assert [function.name for function in FUNCTIONS.values()] == list(FUNCTIONS)


def test_every_report_is_listed_under_its_own_command():
    assert [report.command for report in REPORTS.values()] == list(REPORTS)
