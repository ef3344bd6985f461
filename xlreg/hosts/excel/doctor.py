"""Checks an installation from the files to a fitted model, and names the cure for each fault."""

import ctypes
import os
import struct
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from pathlib import Path
from subprocess import run
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile

from pyopenvba import ExcelFile
from pyopenvba.exceptions import PyOpenVBAError

from xlreg.errors import XlregError
from xlreg.hosts.excel import obstacles
from xlreg.hosts.excel.builder import FIGURE_X, FIGURE_Y, PRINTED_F, standard_modules
from xlreg.hosts.excel.installation import mac_script, places, spare_place, steps_by_hand
from xlreg.hosts.excel.mac import decode, encode
from xlreg.hosts.excel.obstacles import REINSTALL, USE_THE_PAGE, Diagnosis
from xlreg.hosts.excel.runtime import ADDIN_FILE, SCRIPT_FILE, Runtime, library_file

_INSTALL = "Close Excel and run: xlreg install"

_START_IF_STOPPED = 1
_STOP = -1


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
        fit = _fit(runtime, installed.get(SCRIPT_FILE))
        yield fit
        if not fit.cure and obstacles.smart_app_control_is_on():
            yield Diagnosis(
                "Smart App Control is on. It let Python start here, but may stop it in Excel.",
                doubt=f"In Excel, click Data > Self-test. If that fails:\n{USE_THE_PAGE}",
            )


def verdict(findings: Sequence[Diagnosis]) -> str:
    if any(finding.cure for finding in findings):
        return "The add-in will not work until each FAULT is cured."
    if any(finding.doubt for finding in findings):
        return "xlreg is installed, but may not work yet. Do what each CHECK says."
    return "xlreg is ready. Start Excel afresh, and click Data > Self-test."


def _mac_addin(path: Path, runtime: Runtime) -> Diagnosis:
    spare = spare_place(ADDIN_FILE)
    if not spare.exists():
        return _addin(path, runtime)
    found = _addin(spare, runtime)
    if found.cure:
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
    wanted = standard_modules(runtime)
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
            return Diagnosis(f"xlwings' library {path} is missing. {cause}", REINSTALL)
    return Diagnosis("xlwings' libraries for 32-bit and 64-bit Excel are in place.")


def _fit(runtime: Runtime, script: Path | None) -> Diagnosis:
    """Fits Figure 9.3 by the way that the add-in would, but without Excel."""
    columns = [["array", [[float(value)] for value in column]] for column in (FIGURE_Y, FIGURE_X)]
    # A whole table, so that every library loads.
    request = ["cell", "REG_ANOVA", columns]
    try:
        if script:
            kind, *reply = _ask_by_script(script, request)
        else:
            kind, *reply = _ask_by_com(runtime, request)
    except (XlregError, OSError) as failure:
        cause = str(failure) if script else f"{failure} {_import_failure(runtime)}"
        fact = f"Python does not start as Excel would start it: {cause.strip()}"
        return obstacles.failure_to_start(fact)
    if kind == "refused":
        return obstacles.failure_to_start(f"Python starts, but cannot fit a model: {reply[0]}")
    if PRINTED_F not in [round(cell, 3) for cell in reply if isinstance(cell, float)]:
        return Diagnosis(f"Figure 9.3 should give F = {PRINTED_F}, not: {reply}", REINSTALL)
    return Diagnosis(f"Python starts, and fits the textbook's Figure 9.3: F = {PRINTED_F}.")


class _Variant(ctypes.Structure):
    """COM's VARIANT, where it holds a pointer: to the server, or to the reason for a failure."""

    _fields_ = (
        ("kind", ctypes.c_uint16 * 4),
        ("pointer", ctypes.c_void_p),
        ("rest", ctypes.c_void_p),
    )


def _ask_by_script(script: Path, request: Sequence[Any]) -> Sequence[Any]:
    with TemporaryDirectory() as folder:
        message = Path(folder, "message")
        message.write_bytes(encode(request))
        ran = run(["osascript", script, message], capture_output=True, text=True)
        if ran.stdout.strip() != "answered":
            raise XlregError((ran.stdout + ran.stderr).strip())
        reply: Sequence[Any] = decode(message.read_bytes())
        return reply


def _import_failure(runtime: Runtime) -> str:
    """Why the server ends as it starts, if it does. xlwings' DLL hides what Python prints."""
    command = [runtime.python, "-I", "-c", "import xlwings.com_server, xlreg.api"]
    try:
        ran = run(command, input="", capture_output=True, text=True, errors="replace")
    except OSError as failure:
        return str(failure)
    return ran.stderr.strip().rpartition("\n")[2] if ran.returncode else ""


def _ask_by_com(runtime: Runtime, request: Sequence[Any]) -> Sequence[Any]:
    if sys.platform != "win32":
        raise NotImplementedError("Only Windows has COM.")
    import pythoncom
    import win32com.client

    library = Path(runtime.library_folder, library_file(8 * struct.calcsize("P")))
    activate = ctypes.WinDLL(str(library)).XLPyDLLActivateAuto
    command = runtime.server_command.encode("mbcs")
    result = _Variant()
    if activate(ctypes.byref(result), command, _START_IF_STOPPED):
        cause = ctypes.wstring_at(result.pointer).partition("Command:")[0]
        raise XlregError(" ".join(cause.split()))
    try:
        server = win32com.client.dynamic.DumbDispatch(
            pythoncom.ObjectFromAddress(result.pointer, pythoncom.IID_IDispatch)
        )
        server._FlagAsMethod("CallUDF")
        reply: Sequence[Any] = server.CallUDF("xlreg.hosts.excel.server", "answer", [request])
        return reply
    except pythoncom.com_error as failure:
        raise XlregError(str(failure.excepinfo[2] if failure.excepinfo else failure)) from None
    finally:
        activate(ctypes.byref(_Variant()), command, _STOP)
