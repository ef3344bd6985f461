"""docs/architecture.md names what is there, and its two examples work."""

import re

import pytest

from tests.rules import RULES, outcome
from tests.samples import ROOT
from tests.test_rules import example_file, run_example
from xlreg import api
from xlreg.catalogue.options import settings_for
from xlreg.data.rows import cues
from xlreg.tools import report
from xlreg.writing.equation import equation

PAGE = (ROOT / "docs/architecture.md").read_text("utf-8")
RULE, TOOL = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)


def test_it_lists_every_rule():
    stages = "|".join({name.partition(".")[0] for name in RULES})
    assert set(re.findall(rf"`((?:{stages})\.(?!py`)[a-z-]+)`", PAGE)) == set(RULES)


@pytest.mark.parametrize("path", sorted(set(re.findall(r"`([\w/]+(?:\.py|\.json|/))`", PAGE))))
def test_a_path_exists(path):
    assert (ROOT / path).exists() or any((ROOT / "xlreg").rglob(path))


@pytest.mark.parametrize(
    ("name", "path"), re.findall(r"`([\w.]+)`(?: in| \|) `([\w/]+\.py)`", PAGE)
)
def test_a_name_is_defined_where_it_says(name, path):
    source = (ROOT / "xlreg" / path).read_text("utf-8")
    for part in name.split("."):
        assert re.search(rf"(?:def |class |^){part}\b", source, re.MULTILINE)


def test_its_rule_asks_the_question_that_it_quotes(monkeypatch):
    monkeypatch.setattr(cues.CUES, "rules", list(cues.CUES.rules))
    exec(RULE, vars(cues).copy())
    rule = cues.CUES.rules[-1]
    assert f'"{run_example(rule, rule.fires)}"' in PAGE
    assert len(run_example(rule, rule.quiet).rows.fitted) == 7


def test_its_tool_is_a_command(monkeypatch):
    names = vars(report) | {"equation": equation, "settings_for": settings_for}
    exec(TOOL, names)
    reports = {"equation": names["EQUATION"]}
    monkeypatch.setattr(api, "REPORTS", reports)
    monkeypatch.setattr("xlreg.hosts.cli.report_commands.REPORTS", reports)
    file = example_file("Ads,Sales|1,5|2,7|3,9|4,11")
    document = outcome(file, "equation", "--y", "Sales", "--x", "Ads")
    assert "Sales = 3 + 2 * Ads" in api.report_text(document)
    assert api.workbook_bytes([api.lay_out(document)]).startswith(b"PK")
