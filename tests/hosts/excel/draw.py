"""Draws each tab of each dialog from the built add-in: `python -m tests.hosts.excel.draw OUT.html`.

Places and captions are the file's own, after its forms' code has run. The looks are a likeness.
"""

import sys
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace

from tests.hosts.excel.standin.excel import Excel
from xlreg.hosts.excel.builder import build_addin
from xlreg.hosts.excel.runtime import this_runtime

STYLE = """<meta charset="utf-8"><style>
body { font: 8.25pt/10pt Tahoma, "DejaVu Sans Condensed", sans-serif; margin: 0 }
div { position: absolute; box-sizing: border-box; overflow: hidden; white-space: pre-wrap }
.Form { position: relative; float: left; margin: 4pt; background: #f0f0f0; outline: 1px solid }
.Frame { border: 1px solid #aaa; overflow: visible } .Frame > b { position: absolute; top: -6pt;
  left: 5pt; font-weight: normal; background: #f0f0f0 } .Frame > div { margin-top: 5pt }
.Page { outline: 1px solid #888 }
span { padding: 2pt 5pt; line-height: 15pt; border: 1px solid #aaa }
.TextBox, .ComboBox, .ListBox { background: white; border: 1px solid #777; padding: 3pt }
.ComboBox::after { content: "▾"; float: right }
.CommandButton { border: 2px outset; display: grid; place-content: center; text-align: center }
.CheckBox, .OptionButton { display: flex; align-items: center }
#Notice { background: none; border: none; font-weight: bold }
</style>"""


def drawn(form, page):
    def inside(parent):
        controls = [*form.controls.values(), page] if page else form.controls.values()
        shown = [control for control in controls if control.properties["Visible"]]
        return "".join(box(control) for control in shown if control.properties["Parent"] is parent)

    def box(control):
        kind, has = control.vba_type_name, control.properties
        text = escape(has["Caption"] or str(has["Value"]))
        if kind == "MultiPage":
            text = ""
            for tab in form.pages:
                name = tab.properties["Caption"]
                text += f"<span><u>{name}</u></span>" if tab is page else f"<span>{name}</span>"
        elif control.is_tick:
            text = ("☐☑" if kind == "CheckBox" else "○◉")[has["Value"]] + " " + text
        text = {"Frame": f"<b>{text}</b>", "Page": ""}.get(kind, text)
        style = ";".join(f"{side}:{has[side]}pt" for side in ("Left", "Top", "Width", "Height"))
        if "ForeColor" in has:
            style += ";color:#505050"
        return (
            f'<div class="{kind}" id="{has["Name"]}" style="{style}">{text}{inside(control)}</div>'
        )

    size = "width:{Width}pt;height:{Height}pt".format(**form.properties)
    return f'<div class="Form" style="{size}">{inside(form)}</div>'


def main(output):
    with TemporaryDirectory() as folder:
        addin = Path(folder, "xlreg.xlam")
        addin.write_bytes(build_addin(this_runtime()))
        excel = Excel(SimpleNamespace(addin=addin, is_mac=False, functions={}))
    forms = [excel.interpreter.create(name) for name in excel.forms]
    tabs = [drawn(form, page) for form in forms for page in form.pages or [None]]
    output.write_text(STYLE + "\n".join(tabs), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
