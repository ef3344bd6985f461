"""The manual's examples run, and give what it says."""

import re
import shlex
import shutil
from decimal import Decimal

import openpyxl
import pytest

from docs.write_reference import PAGE, reference
from tests.samples import ROOT
from xlreg import udfs
from xlreg.errors import ErrorText
from xlreg.tools import REPORTS

PAGES = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
MANUAL = "\n".join(text for path, text in PAGES.items() if path != PAGE)
# Each formula, with the next cell of its table, if it is in one.
FORMULAS = sorted(set(re.findall(r"`=(REG_\w+)\(([^`]*)\)`(?=(?: \| ([^|\n]*))?)", MANUAL)))
COMMANDS = re.findall(r"xlreg (\w+ workbook_templates/[^`\n]*)", MANUAL)
ARGUMENT = re.compile(r'(\{[^}]*\}|"[^"]*"|[^,]*),\s*')


@pytest.fixture(scope="module")
def names():
    book = openpyxl.load_workbook(ROOT / "workbook_templates/function_tour.xlsx")
    return {
        name: [[cell.value for cell in row] for row in book[sheet][cells.replace("$", "")]]
        for name, defined in book.defined_names.items()
        for sheet, cells in defined.destinations
    }


def value(text, names):
    if text.startswith("{"):
        return [arguments(row.strip(), names) for row in text[1:-1].split(";")]
    if text.startswith('"'):
        return text[1:-1]
    if text in ("TRUE", "FALSE"):
        return text == "TRUE"
    return names[text] if text in names else float(text) if text else None


def arguments(text, names):
    return [value(argument, names) for argument in ARGUMENT.findall(text + ",")]


def shows(cell, figure):
    if not re.fullmatch(r"-?[\d.]+", figure):
        return figure in str(cell)
    return type(cell) is float and Decimal(cell).quantize(Decimal(figure)) == Decimal(figure)


@pytest.mark.parametrize(
    ("function", "typed", "said"), FORMULAS, ids=[formula[0] for formula in FORMULAS]
)
def test_a_formula_gives_the_figures_in_bold(names, function, typed, said):
    result = getattr(udfs, function)(*arguments(typed, names))
    cells = [cell for row in result for cell in row] if isinstance(result, list) else [result]
    assert not isinstance(result, ErrorText), result
    figures = re.findall(r"\*\*(.+?)\*\*", said)
    assert [figure for figure in figures if not any(shows(cell, figure) for cell in cells)] == []


@pytest.mark.parametrize("command", sorted(set(COMMANDS)))
def test_a_command_runs(xlreg, tmp_path, monkeypatch, command):
    shutil.copytree(ROOT / "workbook_templates", tmp_path / "workbook_templates")
    monkeypatch.chdir(tmp_path)
    status, printed, error = xlreg(*shlex.split(command))
    assert (status, error, printed.count("\n") > 10) == (0, "", True)
    assert len(list(tmp_path.glob("*.xlsx"))) == command.count(" -o ")


def test_the_reference_is_up_to_date():
    assert PAGES[PAGE] == reference(), "Run: python docs/write_reference.py"


def test_every_link_within_the_manual_leads_somewhere():
    for page, text in PAGES.items():
        for target, _, anchor in re.findall(r"\]\((?!https?:)([^)#]+)(#([^)]+))?\)", text):
            path = (page.parent / target).resolve()
            assert path.exists(), (page.name, target)
            headings = re.findall(r"^#+ (.*)", PAGES.get(path, ""), re.MULTILINE)
            assert not anchor or anchor in [
                heading.lower().replace(" ", "-") for heading in headings
            ]


def test_every_tick_and_flag_in_the_index_of_tasks_exists():
    options = [option for report in REPORTS.values() for option in report.options]
    text = PAGES[ROOT / "docs/tasks.md"]
    flags = {*(option.flag for option in options), "y", "x"}
    assert set(re.findall(r"--([a-z][a-z-]*)", text)) - flags == set()
    rows = [line.split(" | ") for line in text.splitlines() if " | `=REG_" in line]
    named = {name for row in rows for name in re.split(r", |: ", row[2])}
    labels = {*(option.label for option in options), *(report.title for report in REPORTS.values())}
    in_words = {"None", "Always shown", "Include it in X", "None for text; Logistic for 0 and 1"}
    assert named - labels == in_words
