"""Speaks to the command line, the add-in's Python and the page's Python as their users do."""

import io
import json
import re
import shlex
from contextlib import redirect_stderr, redirect_stdout
from datetime import date
from types import SimpleNamespace

import openpyxl
from lxml import html

from xlreg.hosts.cli.main import main
from xlreg.hosts.page.fields import first_fields
from xlreg.hosts.page.session import Session

DAY_ZERO = date(1899, 12, 30)


def run_command(*arguments):
    """The exit status, the output and the error output."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as error:
        status = main([str(argument) for argument in arguments])
    return status, output.getvalue(), error.getvalue()


def offered_flags(error):
    """The flags of each answer that is printed below a question."""
    return [shlex.split(flags) for flags in re.findall(r"(?m)^  .*?: +(--.*)$", error)]


def sent_area(rows, top=1, left=1, sheet="Data"):
    """A block of cells as the add-in sends it: dates are serial numbers, and are listed apart."""
    values = tuple(tuple(map(_value2, row)) for row in rows)
    dates = tuple(
        (float(across), float(down), float(down))
        for down, row in enumerate(rows, 1)
        for across, cell in enumerate(row, 1)
        if isinstance(cell, date)
    )
    return sheet, float(top), float(left), values, dates or None, False, None


def _value2(cell):
    if isinstance(cell, date):
        return float(cell.toordinal() - DAY_ZERO.toordinal())
    return float(cell) if type(cell) is int else cell


class Page:
    """The page as a browser starts it. It keeps what the script keeps between requests."""

    def __init__(self, name=None, content=b""):
        self.session, self.memory = Session(lambda doing, share: None), None
        self.fields, self.regions = first_fields() | {"report": ["report"]}, {}
        if name:
            self.open(content, name)

    def open(self, content, name="data.csv", **details):
        """Opens a file, given its bytes or its text."""
        data = content.encode() if isinstance(content, str) else content
        self.act("open", name, SimpleNamespace(to_bytes=lambda: data), **details)
        return self

    def act(self, do, *file, **details):
        """Returns the workbook, if one was asked for."""
        request = {"action": {"do": do} | details, "fields": self.fields, "memory": self.memory}
        text, workbook = self.session.answer(json.dumps(request), *file)
        assert "fault in xlreg" not in text, text
        reply = json.loads(text)
        self.fields |= reply["fields"]
        self.regions |= reply["regions"]
        self.memory = reply["memory"]
        return workbook

    def choose(self, **fields):
        for name, entry in fields.items():
            self.fields[name] = entry if isinstance(entry, list) else [entry]
        self.act("show")
        return self

    def tree(self, *regions):
        return html.fromstring(f"<div>{''.join(self.regions.get(at, '') for at in regions)}</div>")

    def text(self, *regions):
        return " ".join(self.tree(*regions).itertext())

    def data_sheet(self):
        """The rows of the Data sheet in the workbook that the page downloads."""
        workbook = self.act("download", live=False)
        return list(openpyxl.load_workbook(io.BytesIO(workbook))["Data"].values)
