"""Times the add-in's ways to Python: `python -m benchmarks.wine`, after `.ci/wine-setup`.

Windows is wine, with xlwings' real DLL and COM server. Only the time inside those calls counts:
Excel's share, such as reading a range or opening the report, cannot be measured without Excel.
"""

import argparse
import os
import random
import runpy
import shlex
import subprocess
import time
import venv
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy

from tests.hosts.excel import wine
from xlreg.hosts.excel.mac import decode, encode
from xlreg.hosts.excel.runtime import Runtime, library_file

YARDSTICK = """
import win32process, xlwings as xw

@xw.func
def empty(known_y, known_x):
    return 0

@xw.func
def megabytes():
    return win32process.GetProcessMemoryInfo(-1)["WorkingSetSize"] / 2**20
"""
numbers = random.Random(1)


def vector(*items):
    return {"bounds": [(0, len(items) - 1)], "items": list(items)}


def column(rows):
    return {"bounds": [(1, rows), (1, 1)], "items": [numbers.gauss() for _ in range(rows)]}


def areas(values, left):
    return vector("areas", vector("Sheet1", 1, left, values, None, False, None))


def version(checkout):
    return runpy.run_path(str(checkout / "xlreg/__init__.py"))["__version__"]


class Server:
    """Makes the calls that XlregWindows.bas makes."""

    def __init__(self, user):
        self.process = wine.ExcelProcess(user)
        self.library = wine.windows_path(user.environment / library_file(64))
        self.command = Runtime(wine.windows_path(user.python), "").server_command

    def close(self):
        self.process.close()

    def activate(self):
        _, server = self.process.call(
            "activate", self.library, "XLPyDLLActivateAuto", self.command, 1
        )
        return server["object"]

    def call(self, module, function, *arguments):
        values = [module, function, vector(*arguments)]
        failure, result = self.process.call("invoke", self.activate(), "CallUDF", values)
        assert not failure, failure
        return result

    def ask(self, *request):
        reply = self.call("xlreg.hosts.excel.server", "answer", vector(*request))["items"]
        assert reply[0] != "refused", reply
        return reply

    def slope(self, y, x):
        self.formula("REG_SLOPE", areas(y, 1), areas(x, 2))

    def formula(self, name, y, x):
        _, value = self.ask("cell", name, vector(y, x, None))
        assert isinstance(value, float)

    def report(self, y, x, *entries):
        request = vector(
            "report", "report", areas(y, 1), areas(x, 2), None, "Book1", vector(*entries)
        )
        reply = self.ask("start", request)
        while reply[0] == "working":
            reply = self.ask("wait")
        self.ask("discard", reply[1])

    def seconds(self, action, *arguments):
        before = self.process.seconds
        action(*arguments)
        return self.process.seconds - before


def show(what, figure, goal=""):
    print(f"{what:<58}{figure:>26}  {goal}", flush=True)


def against(seconds, other, whose, goal):
    return f"{seconds / other:.2f} x {whose}'s {other:.2f} s (goal {goal})"


def against_checkout(seconds, other, checkout):
    """The goal is to be no slower than the other checkout."""
    return against(seconds, other, version(checkout), 1)


def in_turns(timers, rounds):
    """Each one's median. The first round only compiles the modules, as the installer does."""
    times = [[timer() for timer in timers] for _ in range(1 + rounds)]
    return [median(seconds) for seconds in zip(*times[1:], strict=True)]


def first_formula(users):
    def timer(user):
        with closing(Server(user)) as server:
            y, x = (vector("array", column(100)) for _ in "yx")
            return server.seconds(server.formula, "REG_SLOPE", y, x)

    def bare_server():
        with closing(Server(users[0])) as server:
            code = "import xlwings; xlwings.serve('$(CLSID)')"
            server.command = f'"{wine.windows_path(users[0].python)}" -I -c "{code}"'
            return server.seconds(server.activate)

    timers = [bare_server, *(partial(timer, user) for user in users)]
    # This keeps wine's COM service running between the starts, as Windows' always is.
    with closing(Server(users[0])) as idle:
        idle.activate()
        bare, ours, *other = in_turns(timers, 5)
    show("Windows: starting xlwings' server alone", f"{bare:.2f} s")
    ratio = against_checkout(ours, *other, users[1].checkout) if other else ""
    show("Windows: first formula, starting Python", f"{ours:.2f} s", ratio)


def later_formulas(server):
    y, x = column(100), column(100)
    server.slope(y, x)
    rounds = [
        (
            server.seconds(server.call, "yardstick", "empty", y, x),
            server.seconds(server.slope, y, x),
            server.seconds(server.slope, column(100), x),
        )
        for _ in range(300)
    ]
    empty, same, fresh = map(median, zip(*rounds, strict=True))
    show("Windows: an empty xlwings UDF, given 100 rows", f"{empty * 1e3:.2f} ms")
    for what, seconds in (("the same data", same), ("new data", fresh)):
        ratio = f"{seconds / empty:.2f} x the empty UDF (goal 1.5)"
        show(f"Windows: a later formula, 100 rows of {what}", f"{seconds * 1e3:.2f} ms", ratio)


def ribbon(server):
    plain, full = ("residuals", False), ("residual_plots", True, "line_fit_plots", True)
    course = ("explain", True, "tests", True, "steps", True, "predict", "1", "terms", "X1")
    reports = {
        "summary": plain,
        "residuals and plots": full,
        "words, tests, steps, forecast": course,
        "checks": ("diagnostics", True),
    }
    for entries in reports.values():
        server.report(column(20), column(20), *entries)
    for rows, repeats in ((20, 9), (100_000, 1)):
        for what, entries in reports.items():
            times = [
                server.seconds(server.report, column(rows), column(rows), *entries)
                for _ in range(repeats)
            ]
            show(f"Windows: ribbon, {rows:,} rows, {what}", f"{median(times):.3f} s")


def memory(server):
    sizes, x = [], column(100)
    for calls in (1000, 5000, 5000):
        for _ in range(calls):
            server.slope(column(100), x)
        sizes.append(server.call("yardstick", "megabytes"))
    figure = ", ".join(f"{size:.1f}" for size in sizes) + " MB"
    show("Windows: memory after 1,000, 6,000 and 11,000 new fits", figure)


def mac_timer(checkout, folder):
    """Times a function's process, in a Python of its own that holds the checkout."""
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    libraries = Path(numpy.__file__).parents[1]
    (packages / "paths.pth").write_text(f"{checkout}\n{libraries}\n")
    message = folder / "message"
    command = [folder / "bin/python", "-I", "-m", "xlreg.hosts.excel.mac", message]

    def timer(name):
        y, x = (["array", [[value] for value in column(100)["items"]]] for _ in "yx")
        message.write_bytes(encode(["cell", name, [y, x]]))
        start = time.perf_counter()
        subprocess.run(["/bin/sh", "-c", shlex.join(map(str, command))], check=True)
        seconds = time.perf_counter() - start
        kind, first, *_ = decode(message.read_bytes())
        assert kind != "refused"
        assert isinstance(first, float)
        return seconds

    return timer


def mac_formulas(checkouts, folder):
    ours, *others = (
        mac_timer(checkout, folder / f"mac{at}") for at, checkout in enumerate(checkouts)
    )
    timers = [partial(ours, name) for name in ("REG_ASSUMPTIONS", "REG_COEF", "REG_SLOPE")]
    timers += [partial(other, "REG_SLOPE") for other in others]
    checks, table, plain, *other = in_turns(timers, 15)
    ratio = against_checkout(plain, *other, checkouts[1]) if other else ""
    show("Mac's way: one formula's process, on this system", f"{plain:.2f} s", ratio)
    show("Mac's way: REG_COEF, which needs p-values", f"{table:.2f} s")
    show("Mac's way: REG_ASSUMPTIONS", f"{checks:.2f} s", against(checks, plain, "REG_SLOPE", 1.25))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", type=Path, help="a checkout of 2.0 or later, to time in turns")
    parser.add_argument("--start-only", action="store_true", help="time only the starts")
    arguments = parser.parse_args()
    checkouts = [wine.CHECKOUT, *([arguments.against.resolve()] if arguments.against else [])]
    # An installed xlreg has its bytecode cached.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with TemporaryDirectory() as name:
        folder = Path(name)
        mac_formulas(checkouts, folder)
        users = [
            wine.Windows(folder / f"user{at}", checkout) for at, checkout in enumerate(checkouts)
        ]
        first_formula(users)
        if arguments.start_only:
            return
        (users[0].environment / "Lib/site-packages/yardstick.py").write_text(YARDSTICK)
        with closing(Server(users[0])) as server:
            later_formulas(server)
            memory(server)
            ribbon(server)


if __name__ == "__main__":
    main()
