"""The add-in's VBA: the files in vba/, with each @NAME@ in them filled in."""

import re
from importlib.resources import files

from xlreg import __version__, limits
from xlreg.api import FUNCTIONS, REPORTS, CellFunction
from xlreg.hosts.excel import figure, ribbon
from xlreg.hosts.excel.controls import Control, Dialog, Setting
from xlreg.hosts.excel.diagnosis import USE_THE_PAGE
from xlreg.hosts.excel.dialogs import ANSWERS
from xlreg.hosts.excel.fields import needs_x
from xlreg.hosts.excel.literals import vba_text
from xlreg.hosts.excel.mac import ELSEWHERE
from xlreg.hosts.excel.runtime import SCRIPT_FILE, Runtime, library_file

_FOLDER = files("xlreg.hosts.excel") / "vba"


def standard_modules(runtime: Runtime) -> dict[str, str]:
    values = {
        "VERSION": __version__,
        "LIBRARY_32": library_file(32),
        "LIBRARY_64": library_file(64),
        "LIBRARY_FOLDER": vba_text(runtime.library_folder),
        "SERVER_COMMAND": vba_text(runtime.server_command),
        "SCRIPT_FILE": SCRIPT_FILE,
        "MOST_CELLS": str(limits.CELLS),
        "ELSEWHERE": ELSEWHERE,
        "USE_THE_PAGE": USE_THE_PAGE,
        "ANSWERS": str(ANSWERS),
        "CALLBACKS": ribbon.callbacks(),
        "WRAPPERS": "\n\n".join(map(_wrapper, FUNCTIONS.values())),
        "DESCRIPTIONS": "\n".join(map(_description, FUNCTIONS.values())),
        "FIGURE_X": ", ".join(map(str, figure.X)),
        "FIGURE_Y": ", ".join(map(str, figure.Y)),
        "PRINTED_F": str(figure.PRINTED_F),
        "PRINTED_T": str(figure.PRINTED_T),
    }
    names = sorted(entry.name for entry in _FOLDER.iterdir() if entry.name.endswith(".bas"))
    return {name.removesuffix(".bas"): _filled(name, values) for name in names}


def workbook_module() -> str:
    return _filled("ThisWorkbook.cls", {})


def form_module(dialog: Dialog) -> str:
    setup = "\n".join(line for control in dialog.controls for line in _setup(control))
    values = {"SETUP": setup}
    if dialog.report_kind:
        values |= {
            "REPORT_KIND": dialog.report_kind,
            "NEEDS_X": str(needs_x(REPORTS[dialog.report_kind])),
            "ANSWER_EVENTS": "\n\n".join(
                f"Private Sub Answer{number}_Click()\n    AnswerClicked {number}\nEnd Sub"
                for number in range(1, ANSWERS + 1)
            ),
        }
    return _filled(dialog.code, values)


def _filled(name: str, values: dict[str, str]) -> str:
    template = (_FOLDER / name).read_text("ascii")
    return re.sub(r"@(\w+)@", lambda mark: values[mark[1]], template).replace("\n", "\r\n")


def _wrapper(function: CellFunction) -> str:
    name = function.name
    parameters = ", ".join(
        f"{'Optional ' * argument.optional}{argument.name} As Variant"
        for argument in function.arguments
    )
    names = ", ".join(argument.name for argument in function.arguments)
    # The attributes are what Excel saves for a function's description and its category,
    # 4 being Statistical.
    return "\n".join(
        [
            f"Public Function {name}({parameters}) As Variant",
            f"Attribute {name}.VB_Description = {vba_text(function.summary)}",
            f'Attribute {name}.VB_ProcData.VB_Invoke_Func = " \\n4"',
            f'    {name} = CellResult("{name}", Array({names}))',
            "End Function",
        ]
    )


def _description(function: CellFunction) -> str:
    helps = ", _\n        ".join(vba_text(argument.help) for argument in function.arguments)
    summary = vba_text(function.summary)
    return f'    Describe "{function.name}", {summary}, Array( _\n        {helps})'


def _setup(control: Control) -> list[str]:
    items = [f"    {control.name}.AddItem {vba_text(item)}" for item in control.items]
    settings = control.settings.items()
    return items + [f"    {control.name}.{name} = {_literal(value)}" for name, value in settings]


def _literal(value: Setting) -> str:
    return vba_text(value) if isinstance(value, str) else str(value)
