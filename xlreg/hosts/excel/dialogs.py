"""Lays out the dialogs from the options that the reports declare."""

from dataclasses import replace
from typing import Any

from xlreg.api import REPORTS, SETTINGS, Option, Report
from xlreg.hosts.excel import fields
from xlreg.hosts.excel.controls import GAP, TABS, Control, Dialog, Setting, bottom, identifier

# How many answers to a question get a button.
ANSWERS = 6

# The first page has these, in the order of Excel's own Regression dialog.
_TOOLPAK_GROUPS = ("Input", "Output options", "Residuals", "Normal Probability")
_PAGE_HEIGHT = 330
_PAGE_WIDTH = fields.WIDTH + 5 * GAP
# A frame's border and caption take room from what is inside it, as do the tabs from a page.
_FRAME_CHROME, _TABS_CHROME = 16, 22
_SIDE_WIDTH = 198
_BUTTON_WIDTH, _BUTTON_HEIGHT = 66, 22
_ANSWER_HEIGHT = 27

_BUTTON_FACE = -2147483633  # vbButtonFace
_FLAT = 0  # fmSpecialEffectFlat


def dialogs() -> tuple[Dialog, ...]:
    titles = Control("ListBox", "Titles", GAP, GAP, 240, 180)
    examples = (titles, *_buttons(titles.width + 2 * GAP, "Open"))
    return (
        *map(report_dialog, REPORTS.values()),
        Dialog("ExamplesForm", "Examples", "ExamplesForm.frm", examples),
    )


def form_name(report: Report) -> str:
    return identifier(report.title) + "Form"


def report_dialog(report: Report) -> Dialog:
    pages = _pages(report)
    height = max(_PAGE_HEIGHT, *(bottom(page) + GAP for page in pages.values()))
    tabs = Control("MultiPage", TABS, GAP, GAP, _PAGE_WIDTH + 4, height + _TABS_CHROME)
    controls = [tabs]
    for caption, members in pages.items():
        name = f"Page_{identifier(caption)}"
        controls.append(Control("Page", name, 0, 0, _PAGE_WIDTH, height, caption, TABS))
        controls += [replace(each, parent=each.parent or name) for each in members]
    left = tabs.width + 2 * GAP
    controls += [*_buttons(left, "OK"), *_messages(report, left, bottom([tabs]))]
    return Dialog(
        form_name(report), report.title, "ReportForm.frm", tuple(controls), report.command
    )


def _pages(report: Report) -> dict[str, list[Control]]:
    """The ToolPak's groups, with the report's own where there is room. Each other has a tab."""
    groups: dict[str, list[Option[Any]]] = {}
    for option in report.options:
        groups.setdefault(option.group, []).append(option)
    fixed = {"Input": fields.range_fields(report), "Output options": fields.destination_fields()}
    first = {
        group: fields.compact_fields(groups.pop(group, []), fixed.get(group, []))
        for group in _TOOLPAK_GROUPS
        if group in groups or group in fixed
    }
    for group, options in list(groups.items()):
        more = {"Input": first["Input"], group: fields.compact_fields(options, [])} | first
        is_own = all(option.name not in SETTINGS for option in options)
        if is_own and bottom(_framed(more)) + GAP <= _PAGE_HEIGHT:
            first = more
            del groups[group]
    pages = {"Main": _framed(first)}
    for group, options in groups.items():
        pages |= _tabs(group, options)
    return pages


def _tabs(group: str, options: list[Option[Any]], number: int = 1) -> dict[str, list[Control]]:
    """A group that is too long for one tab goes on to another."""
    count = len(options)
    while bottom(page := fields.explained_fields(options[:count])) + GAP > _PAGE_HEIGHT:
        count -= 1
    rest = _tabs(group, options[count:], number + 1) if options[count:] else {}
    return {group if number == 1 else f"{group} {number}": page} | rest


def _framed(groups: dict[str, list[Control]]) -> list[Control]:
    stack: list[Control] = []
    top = GAP
    for group, members in groups.items():
        name, height = f"Frame_{identifier(group)}", bottom(members) + _FRAME_CHROME
        stack.append(Control("Frame", name, GAP, top, _PAGE_WIDTH - 2 * GAP, height, group))
        stack += [replace(control, parent=name) for control in members]
        top += height + GAP
    return stack


def _buttons(left: int, accept: str) -> tuple[Control, Control]:
    """Enter presses the first, and Esc the second."""
    ok = Control("CommandButton", "OkButton", left, GAP, _BUTTON_WIDTH, _BUTTON_HEIGHT, accept)
    cancel = replace(ok, name="CancelButton", top=bottom([ok]) + GAP, caption="Cancel")
    return replace(ok, settings={"Default": True}), replace(cancel, settings={"Cancel": True})


def _messages(report: Report, left: int, foot: int) -> list[Control]:
    """A box for refusals and questions, and under it the buttons that answer them.

    Unlike MsgBox, a text box shows any alphabet, scrolls, and can be copied.
    """
    settings: dict[str, Setting] = fields.SCROLLING_LINES | {
        "Locked": True,
        "TabStop": False,
        "SpecialEffect": _FLAT,
        "BackColor": _BUTTON_FACE,
        "Font.Bold": True,
        "Value": report.summary,
    }
    top, first = 2 * _BUTTON_HEIGHT + 4 * GAP, foot - ANSWERS * _ANSWER_HEIGHT
    height = first - top - GAP
    notice = Control("TextBox", "Notice", left, top, _SIDE_WIDTH, height, settings=settings)
    hidden: dict[str, Setting] = {"Visible": False, "WordWrap": True}
    button = Control("CommandButton", "", left, 0, _SIDE_WIDTH, _ANSWER_HEIGHT - 1, settings=hidden)
    return [notice] + [
        replace(button, name=f"Answer{index + 1}", top=first + index * _ANSWER_HEIGHT)
        for index in range(ANSWERS)
    ]
