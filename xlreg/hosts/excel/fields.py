"""The fields of a report's dialog: its ranges, its destination, and a control for each option."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from xlreg.api import Option, Report
from xlreg.hosts.excel.controls import CHARACTER, GAP, LINE, ROW, Control, Setting, bottom

# The room for fields, in a frame or on a page.
WIDTH = 336
_RIGHT = GAP + WIDTH
_BOX_LEFT = 132
_PICKER_WIDTH = 22
_BOX_WIDTHS = {"number": 48, "choice": 108}

_DROP_DOWN_LIST = 2  # fmStyleDropDownList
_DARK_GREY = 0x505050
SCROLLING_LINES: dict[str, Setting] = {"MultiLine": True, "ScrollBars": 2}  # fmScrollBarsVertical


def needs_x(report: Report) -> bool:
    """In a file, a model's terms find their own columns. On a sheet they name those of X."""
    return report.x == "required" or any(each.name in ("terms", "model") for each in report.options)


def range_fields(report: Report) -> list[Control]:
    x = "Input X Range:" if needs_x(report) else "Input X Range (optional):"
    return [
        _label("YRange", "Input Y Range:", GAP),
        *_range_box("YRange", GAP, "What you want to predict: one column."),
        _label("XRange", x, GAP + ROW),
        *_range_box("XRange", GAP + ROW, "One column or more. Put commas between areas."),
    ]


def destination_fields() -> list[Control]:
    def choice(name: str, caption: str, row: int, chosen: bool = False) -> Control:
        top, width = GAP + row * ROW, _BOX_LEFT - GAP
        return Control(
            "OptionButton", name, GAP, top, width, caption=caption, settings={"Value": chosen}
        )

    tip = _tip("A name for the new sheet. It may be left empty.")
    return [
        choice("ToRange", "Output Range:", 0),
        *_range_box("OutputRange", GAP, "The report's top left cell."),
        choice("ToSheet", "New Worksheet Ply:", 1, chosen=True),
        Control("TextBox", "SheetName", _BOX_LEFT, GAP + ROW, _RIGHT - _BOX_LEFT, settings=tip),
        choice("ToWorkbook", "New Workbook", 2),
    ]


def _range_box(name: str, top: int, tip: str) -> list[Control]:
    left = _RIGHT - _PICKER_WIDTH
    # As in Excel's own dialog, Tab goes straight from one range to the next.
    picker = {**_tip("Select the cells on the sheet."), "TabStop": False}
    return [
        Control("TextBox", name, _BOX_LEFT, top, left - _BOX_LEFT - 2, settings=_tip(tip)),
        Control(
            "CommandButton", f"{name}Picker", left, top, _PICKER_WIDTH, 18, "...", None, picker
        ),
    ]


def compact_fields(options: Sequence[Option[Any]], above: Sequence[Control]) -> list[Control]:
    """As the ToolPak sets them out: ticks stand two to a row, and most help is only a tip."""
    fields = list(above)
    for are_ticks, run in groupby(options, lambda option: option.kind.endswith("tick")):
        for index, option in enumerate(run):
            if are_ticks and index % 2:
                fields.append(_tick(option, GAP + WIDTH // 2, fields[-1].top, WIDTH // 2))
                continue
            top = max(bottom(fields) + 3, GAP)
            fields += [_tick(option, GAP, top, WIDTH // 2)] if are_ticks else _entry(option, top)
            if option.kind == "texts":
                fields.append(_help(option, _BOX_LEFT, bottom(fields) + 2))
    return fields


def explained_fields(options: Sequence[Option[Any]]) -> list[Control]:
    """Each option with its help in view: beside a tick, and under any other field."""
    fields: list[Control] = []
    for option in options:
        top = bottom(fields) + GAP
        if option.kind.endswith("tick"):
            tick = _tick(option, GAP, top, _BOX_LEFT - GAP)
            fields += [tick, _help(option, _BOX_LEFT, top + 3)]
        else:
            fields += _entry(option, top)
            fields.append(_help(option, _BOX_LEFT, bottom(fields) + 2))
    return fields


def _name(option: Option[Any]) -> str:
    """XlregEntries.bas finds a dialog's options by this prefix."""
    return f"Option_{option.name}"


def _tick(option: Option[Any], left: int, top: int, width: int) -> Control:
    settings = {**_tip(option.help), "Value": option.first_entry}
    height = max(18, _text_height(option.label, width - 16) + 4)
    return Control(
        "CheckBox", _name(option), left, top, width, height, option.label, None, settings
    )


def _entry(option: Option[Any], top: int) -> list[Control]:
    kind, caption, height = "TextBox", f"{option.label}:", 18
    settings = _tip(option.help)
    items: tuple[str, ...] = ()
    if option.kind == "choice":
        kind, items = "ComboBox", ("",) * (option.default is None) + option.choices
        settings["Style"] = _DROP_DOWN_LIST
    elif option.kind == "texts":
        caption, height = f"{option.label} (one to a line):", 5 * LINE
        settings |= SCROLLING_LINES | {"EnterKeyBehavior": True}
    settings["Value"] = option.first_entry
    width = _BOX_WIDTHS.get(option.kind, _RIGHT - _BOX_LEFT)
    box = Control(kind, _name(option), _BOX_LEFT, top, width, height, "", None, settings, items)
    return [_label(box.name, caption, top), box]


def _label(box: str, caption: str, top: int) -> Control:
    width = _BOX_LEFT - GAP
    height = _text_height(caption, width)
    return Control("Label", f"Label_{box}", GAP, top + 3, width, height, caption)


def _help(option: Option[Any], left: int, top: int) -> Control:
    name, width = f"Help_{option.name}", _RIGHT - left
    height = _text_height(option.help, width)
    grey: dict[str, Setting] = {"ForeColor": _DARK_GREY}
    return Control("Label", name, left, top, width, height, option.help, None, grey)


def _text_height(text: str, width: int) -> int:
    return LINE * math.ceil(CHARACTER * len(text) / width)


def _tip(text: str) -> dict[str, Setting]:
    return {"ControlTipText": text}
