"""Each rule about input is held to its two examples, and to the rules about rules."""

import io
import random
import re
import shlex

import pytest
import xlsxwriter

from tests.rules import RULES, TABLES, outcome, rules_of
from tests.samples import ROOT
from tests.test_hard_inputs import CASES, data_file
from xlreg import api
from xlreg.data.rules import RowFinding, RuleTable
from xlreg.errors import XlregError


def example_file(example):
    """A CSV file, or a workbook if the example has formulas."""
    if "=" not in example:
        return api.DataFile("example.csv", example.replace("|", "\n").encode() + b"\n")
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for row, line in enumerate(example.split("|")):
            for column, cell in enumerate(line.split(",")):
                result, _, formula = cell.partition("=")
                if formula:
                    sheet.write_formula(row, column, formula.replace(";", ","), None, result)
                else:
                    sheet.write(row, column, cell)
    return api.DataFile("example.xlsx", content.getvalue())


def run_example(rule, example, *flags):
    return outcome(example_file(example), *shlex.split(rule.command), *flags)


@pytest.fixture
def found(monkeypatch):
    """All that the rules find, whether or not it is acted on."""
    seen, findings = [], RuleTable.findings

    def watched(table, subject):
        new = findings(table, subject)
        seen.extend(f for f in new if not isinstance(f, RowFinding) or len(f.rows))
        return new

    monkeypatch.setattr(RuleTable, "findings", watched)
    return seen


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_acts_on_its_first_example(rule):
    result = run_example(rule, rule.fires)
    assert rule.id in rules_of(result), result


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
def test_a_rule_finds_nothing_in_its_second_example(rule, found):
    result = run_example(rule, rule.quiet)
    assert rule.id not in {finding.rule for finding in found}
    # A refusal that no rule made would mean that the rule was never reached.
    assert not isinstance(result, XlregError) or result.rules, result


def test_no_two_rules_share_an_id():
    assert len(RULES) == sum(len(table.rules) for table in TABLES) > 40


def test_only_decide_asks():
    sources = (path for path in (ROOT / "xlreg").rglob("*.py"))
    asking = [
        path.name
        for path in sources
        if re.search(r"(?<!class )\bQuestion\(", path.read_text("utf-8"))
    ]
    assert asking == ["rules.py"]


def summary(result):
    if isinstance(result, XlregError):
        return str(result), result.rules, getattr(result, "answers", ())
    return api.report_text(result), result.rows.rules


def every_outcome():
    examples = [run_example(rule, rule.fires) for rule in RULES.values()]
    files = [case for case in CASES.values() if "file" in case]
    hard = [outcome(data_file(case), "report", *case["arguments"]) for case in files]
    return list(map(summary, [*examples, *hard]))


def test_shuffling_the_rules_changes_nothing(monkeypatch):
    declared = every_outcome()
    for table in TABLES:
        monkeypatch.setattr(table, "rules", table.rules[::-1])
    assert every_outcome() == declared
    for seed in range(3):
        for table in TABLES:
            random.Random(seed).shuffle(table.rules)
        assert every_outcome() == declared


REMOVING = {
    "layout.units": 2,
    "layout.footnote": 8,
    "layout.another-table": 10,
    "rows.empty": 4,
    "rows.title": 4,
    "rows.words": 8,
    "rows.label": 8,
    "rows.formula": 8,
    "rows.statistic": 9,
    "rows.sums": 8,
    "rows.below-totals": 12,
}


@pytest.mark.parametrize(("name", "row"), REMOVING.items())
def test_each_removal_obeys_keep(name, row):
    """A kept row is fitted, or lacks a value, or has a text that is then refused or asked about."""
    rule = RULES[name]
    removed = run_example(rule, rule.fires).rows
    lacking = [rows for why, rows in removed.left_out.items() if why.startswith("no value")]
    assert not any(row in rows for rows in (removed.fitted, *lacking))
    kept = run_example(rule, rule.fires, "--keep", str(row))
    if isinstance(kept, XlregError):
        assert kept.rules == {"values.text-among-numbers"}
    else:
        lacking = [rows for why, rows in kept.rows.left_out.items() if why.startswith("no value")]
        assert any(row in rows for rows in (kept.rows.fitted, *lacking))
