"""Puts the add-in where Excel loads it at start-up, for this user alone, and takes it away.

From macOS 27, Office's folders are closed to other programs, without a prompt (item 161835690 of
Apple's release notes). A file then goes to a spare folder, and the user is told what to do with it.
"""

import os
import sys
from importlib.resources import files
from pathlib import Path

from xlreg.errors import XlregError
from xlreg.hosts.disk import replace_file
from xlreg.hosts.excel.builder import applescript_text, build_addin
from xlreg.hosts.excel.runtime import ADDIN_FILE, SCRIPT_FILE, Runtime

_MAC_STARTUP = (
    "Library/Group Containers/UBF8T346G9.Office/User Content.localized/Startup.localized/Excel"
)
_MAC_SCRIPTS = "Library/Application Scripts/com.microsoft.Excel"
_GO_TO = "In Finder, choose Go > Go to Folder, and paste ~/"


def places(system: str = sys.platform) -> dict[str, Path]:
    """Where Excel looks for each of the installed files."""
    if system == "win32":
        return {ADDIN_FILE: Path(os.environ["APPDATA"], "Microsoft/Excel/XLSTART", ADDIN_FILE)}
    if system == "darwin":
        return {
            SCRIPT_FILE: Path.home() / _MAC_SCRIPTS / SCRIPT_FILE,
            ADDIN_FILE: Path.home() / _MAC_STARTUP / ADDIN_FILE,
        }
    raise XlregError("Excel runs only on Windows and Mac. Here, use xlreg report.")


def spare_place(name: str) -> Path:
    """Where a file goes if macOS closes Office's folders. The home folder needs no leave."""
    return Path.home() / "xlreg" / name


def steps_by_hand(name: str) -> str:
    """What the user does with a file in the spare folder."""
    if name == SCRIPT_FILE:
        return (
            f"1. {_GO_TO}{Path(_MAC_SCRIPTS).parent}\n"
            f"2. Open the folder {Path(_MAC_SCRIPTS).name} there, or make it.\n"
            f"3. Copy {spare_place(name)} into it, replacing any earlier file."
        )
    return (
        f"1. Only if you had xlreg before: {_GO_TO}{_MAC_STARTUP}\n"
        f"   Move any {name} there to the Trash.\n"
        "2. Start Excel. Choose Tools > Excel Add-ins > Browse.\n"
        f"3. Choose {spare_place(name)}, and click Open, then OK. Leave the file where it is.\n"
        "4. Click Data > Self-test. If Excel asks, choose Enable Macros and Grant Access."
    )


def mac_script(runtime: Runtime) -> bytes:
    template = (files("xlreg.hosts.excel") / SCRIPT_FILE).read_text("ascii")
    return template.replace("@COMMAND@", applescript_text(runtime.mac_command)).encode("ascii")


def install(runtime: Runtime, system: str = sys.platform) -> list[Path]:
    """Builds and installs the add-in, and returns the files that were written."""
    targets = places(system)
    contents = {ADDIN_FILE: build_addin(runtime), SCRIPT_FILE: mac_script(runtime)}
    if system == "darwin":
        return [_install_on_mac(path, contents[name]) for name, path in targets.items()]
    return [write_file(path, contents[name]) for name, path in targets.items()]


def _install_on_mac(path: Path, content: bytes) -> Path:
    spare = spare_place(path.name)
    if path.name == ADDIN_FILE and spare.exists():
        # Excel's list of add-ins names the spare one, so that stays the only copy.
        _remove(path, "darwin")
        return write_file(spare, content)
    try:
        return write_file(path, content)
    except _RefusedError:
        return write_file(spare, content)


def uninstall(system: str = sys.platform) -> list[str]:
    """Removes the add-in, and returns what was done and what is left for the user to do."""
    lines = [_remove(path, system) for path in places(system).values()]
    if system == "darwin":
        lines.append(_remove(spare_place(SCRIPT_FILE), system))
        removed = _remove(spare_place(ADDIN_FILE), system)
        if removed:
            lines += [removed, "In Excel, choose Tools > Excel Add-ins, and clear xlreg's tick."]
    return list(filter(None, lines))


def _remove(path: Path, system: str) -> str:
    """Removes a file, and returns what to tell the user: nothing, if it was not there."""
    try:
        path.unlink()
    except FileNotFoundError:
        return ""
    except OSError as failure:
        if system != "darwin" or not isinstance(failure, PermissionError):
            raise _cannot_change(path, failure) from None
        folder = path.parent.relative_to(Path.home())
        return f"{_GO_TO}{folder}\nMove any {path.name} there to the Trash: macOS lets only you."
    return f"Removed {path}"


def write_file(path: Path, content: bytes) -> Path:
    """Writes a file so that a failure leaves an earlier one whole, and nothing else to load."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, content)
    except OSError as failure:
        raise _cannot_change(path, failure) from None
    return path


class _RefusedError(XlregError):
    """The system does not allow a change."""


def _cannot_change(path: Path, failure: OSError) -> XlregError:
    message = f"Cannot change {path}: {str(failure.strerror).rstrip('.')}."
    if not isinstance(failure, PermissionError):
        return XlregError(message)
    if sys.platform == "win32":
        message += (
            " If Excel is running, it holds that file: close every Excel window and try again."
        )
    return _RefusedError(message)
