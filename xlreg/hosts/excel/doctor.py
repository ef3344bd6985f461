"""Checks an installation from the files to a fitted model, and names the cure for each fault."""

import os
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from zipfile import BadZipFile

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from xlreg.errors import XlregError
from xlreg.hosts.excel import client, figure, obstacles, sources
from xlreg.hosts.excel.diagnosis import USE_THE_PAGE, Diagnosis
from xlreg.hosts.excel.installation import mac_script, places, spare_place, steps_by_hand
from xlreg.hosts.excel.runtime import ADDIN_FILE, SCRIPT_FILE, Runtime, library_file

_REINSTALL = "Close Excel and run xlreg's installer again."
_INSTALL = "Close Excel and run: xlreg install"


def examine(runtime: Runtime, system: str = sys.platform) -> Iterator[Diagnosis]:
    installed = places(system)
    if system == "darwin":
        yield _mac_addin(installed[ADDIN_FILE], runtime)
        yield from obstacles.mac_obstacles()
        ready = _script(installed[SCRIPT_FILE], runtime)
    else:
        yield _addin(installed[ADDIN_FILE], runtime)
        yield from obstacles.windows_obstacles()
        ready = _libraries(runtime)
    yield ready
    if not (ready.cure or ready.doubt):
        yield (fit := _fit(runtime, installed.get(SCRIPT_FILE)))
        if not fit.cure and obstacles.smart_app_control_is_on():
            yield Diagnosis(
                "Smart App Control is on. It let Python start here, but may stop it in Excel.",
                doubt=f"In Excel, click Data > Self-test. If that fails:\n{USE_THE_PAGE}",
            )


def _mac_addin(path: Path, runtime: Runtime) -> Diagnosis:
    spare = spare_place(ADDIN_FILE)
    if not spare.exists():
        return _addin(path, runtime)
    if (found := _addin(spare, runtime)).cure:
        return found
    return Diagnosis(
        f"The add-in is at {spare}, because macOS keeps installers out of Excel's folders.",
        doubt=f"Unless you have done so, add it to Excel:\n{steps_by_hand(ADDIN_FILE)}",
    )


def _addin(path: Path, runtime: Runtime) -> Diagnosis:
    if not os.path.exists(path):
        return Diagnosis(f"The add-in is not at {path}.", _INSTALL)
    try:
        with ExcelFile(path) as workbook:
            modules = workbook.vba_modules()
    except (OSError, BadZipFile, PyOpenVBAError):
        return Diagnosis(f"The add-in at {path} cannot be read.", _INSTALL)
    wanted = sources.standard_modules(runtime)
    if not all(modules.get(name, "").endswith(source) for name, source in wanted.items()):
        return Diagnosis("The add-in was built for another Python or another version.", _INSTALL)
    return Diagnosis(f"The add-in is installed: {path}")


def _script(path: Path, runtime: Runtime) -> Diagnosis:
    cure = steps_by_hand(SCRIPT_FILE) if spare_place(SCRIPT_FILE).exists() else _INSTALL
    try:
        if path.read_bytes() == mac_script(runtime):
            return Diagnosis(f"The script that starts Python is installed: {path}")
    except PermissionError:
        return Diagnosis(f"macOS does not let xlreg look for its script at {path}.", doubt=cure)
    except FileNotFoundError:
        pass
    return Diagnosis(f"The script at {path} is missing, or starts another Python.", cure)


def _libraries(runtime: Runtime) -> Diagnosis:
    if sysconfig.get_platform() == "win-arm64":
        return Diagnosis(
            "This Python is built for ARM, and xlwings has no library for it.",
            "Run install-windows.cmd, which brings an x64 Python. Windows on ARM runs that too.",
        )
    for bits in (64, 32):
        path = Path(runtime.library_folder, library_file(bits))
        if not path.exists():
            cause = "An antivirus program may have removed it, or pip was run with --user."
            return Diagnosis(f"xlwings' library {path} is missing. {cause}", _REINSTALL)
    return Diagnosis("xlwings' libraries for 32-bit and 64-bit Excel are in place.")


def _fit(runtime: Runtime, script: Path | None) -> Diagnosis:
    columns = [["array", [[float(value)] for value in column]] for column in (figure.Y, figure.X)]
    # A whole table, so that every library loads.
    request = ["cell", "REG_ANOVA", columns]
    try:
        if script:
            kind, *reply = client.ask_by_script(script, request)
        else:
            kind, *reply = client.ask_by_com(runtime, request)
    except (XlregError, OSError) as failure:
        cause = f"{failure} {'' if script else client.import_failure(runtime)}".strip()
        return obstacles.failure_to_start(f"Python does not start as Excel would start it: {cause}")
    if kind == "refused":
        return obstacles.failure_to_start(f"Python starts, but cannot fit a model: {reply[0]}")
    if figure.PRINTED_F not in [round(cell, 3) for cell in reply if isinstance(cell, float)]:
        return Diagnosis(f"Figure 9.3 should give F = {figure.PRINTED_F}, not: {reply}", _REINSTALL)
    return Diagnosis(f"Python starts, and fits the textbook's Figure 9.3: F = {figure.PRINTED_F}.")
