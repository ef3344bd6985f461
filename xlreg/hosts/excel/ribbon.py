"""xlreg's group on the Data tab: a button for each report, then Examples and Self-test."""

from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, tostring

from xlreg.api import REPORTS
from xlreg.hosts.excel.controls import identifier
from xlreg.hosts.excel.dialogs import form_name

_NAMESPACE = "http://schemas.microsoft.com/office/2006/01/customui"


class _Button(NamedTuple):
    label: str
    tip: str
    # One of Office's own, which must be in Microsoft's list for Mac too.
    icon: str
    statement: str

    @property
    def callback(self) -> str:
        return identifier(self.label) + "Clicked"


def _buttons() -> list[_Button]:
    reports = [
        _Button(
            report.title,
            report.summary,
            "WhatIfAnalysisMenu" if index else "ChartTrendline",
            f"RunDialog New {form_name(report)}",
        )
        for index, report in enumerate(REPORTS.values())
    ]
    check = "Check that xlreg works in this Excel. Your workbooks are not touched."
    return [
        *reports,
        _Button("Examples", "Open a worked example as a new workbook.", "FileOpen", "OpenExample"),
        _Button("Self-test", check, "ErrorChecking", "RunSelfTest"),
    ]


def markup() -> bytes:
    root = Element("customUI", xmlns=_NAMESPACE)
    tab = SubElement(SubElement(SubElement(root, "ribbon"), "tabs"), "tab", idMso="TabData")
    group = SubElement(tab, "group", id="xlregGroup", label="xlreg")
    for index, button in enumerate(_buttons()):
        SubElement(
            group,
            "button",
            id=f"xlreg{identifier(button.label)}",
            label=button.label,
            size="normal" if index else "large",
            imageMso=button.icon,
            onAction=f"XlregRibbon.{button.callback}",
            supertip=button.tip,
        )
    xml: bytes = tostring(root)
    return xml


def callbacks() -> str:
    return "\n\n".join(
        f"Public Sub {button.callback}(control As IRibbonControl)\n"
        "    On Error GoTo failed\n"
        f"    {button.statement}\n"
        "    Exit Sub\n"
        "failed:\n"
        "    ShowFailure Err.Number, Err.Description\n"
        "End Sub"
        for button in _buttons()
    )
