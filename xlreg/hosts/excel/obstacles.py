"""Things in the system and in Office, outside xlreg, that are known to stop the add-in.

This module needs no library, so that it can say why one does not load.
"""

import os
import plistlib
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xlreg.hosts.excel.runtime import ADDIN_FILE

USE_THE_PAGE = "xlreg's page needs only a browser, and gives the same reports: see docs/page.md."

_SETTINGS = r"Software\Microsoft\Office\16.0"
# What an organisation enforces, over the user's own settings.
_POLICIES = r"Software\Policies\Microsoft\Office\16.0"
_TRUST_CENTER = "In Excel, open File > Options > Trust Center > Trust Center Settings"

# Under either root: the key, the value that blocks the add-in when it is 1, the fault, the cure.
_SWITCHES = (
    (
        "Common",
        "vbaoff",
        "VBA is turned off in Office.",
        "Ask whoever manages this computer to turn it on.",
    ),
    (
        r"Excel\Security",
        "disablealladdins",
        "Excel is set to disable all add-ins.",
        f"{_TRUST_CENTER} > Add-ins, and clear Disable all Application Add-ins.",
    ),
    (
        r"Excel\Security",
        "requireaddinsig",
        "Excel is set to run only signed add-ins, and xlreg is not signed.",
        f"{_TRUST_CENTER} > Add-ins, and clear Require Application Add-ins to be signed.",
    ),
    (
        r"Excel\Security\Trusted Locations",
        "alllocationsdisabled",
        "Excel is set to trust no folder, not even its start-up folder.",
        f"{_TRUST_CENTER} > Trusted Locations, and clear Disable all Trusted Locations.",
    ),
)
REINSTALL = "Close Excel and run xlreg's installer again."
_ENFORCED = f"Your organisation enforces this, so ask its help desk.\n{USE_THE_PAGE}"

# Defender's attack surface reduction rules that stop the add-in, by their identifiers.
_RULES = {
    "d4f940ab-401b-4efc-aadc-ad5f3c50688a": "Block all Office applications from creating child "
    "processes",
    "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b": "Block Win32 API calls from Office macros",
}
_BLOCK, _WARN = "1", "6"
_RULES_KEY = r"Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"

_MAC_EXCEL = Path("/Applications/Microsoft Excel.app/Contents/Info.plist")
# The version with which Excel 2021 for Mac came out. A later one may still be licensed as 2019.
_OLDEST_ON_A_MAC = [16, 53]


@dataclass(frozen=True)
class Diagnosis:
    """One finding about an installation: in order, a fault, or a doubt."""

    fact: str
    cure: str = ""  # What to do about a fault.
    doubt: str = ""  # How to find out what only Excel itself can settle.

    def __str__(self) -> str:
        mark = "ok"
        if self.cure:
            mark = "FAULT"
        elif self.doubt:
            mark = "CHECK"
        advice = (self.cure or self.doubt).splitlines()
        return "\n       ".join([f"{mark:<7}{self.fact}", *advice])


_TOO_OLD = Diagnosis(
    "This Excel is too old: xlreg needs Excel 2021 or later, or Microsoft 365.",
    f"Many colleges give their students Microsoft 365.\n{USE_THE_PAGE}",
)


def mac_obstacles() -> Iterator[Diagnosis]:
    if _MAC_EXCEL.exists():
        version = plistlib.loads(_MAC_EXCEL.read_bytes())["CFBundleShortVersionString"]
        if [int(part) for part in re.findall(r"\d+", version)] < _OLDEST_ON_A_MAC:
            yield _TOO_OLD


def windows_obstacles() -> Iterator[Diagnosis]:
    yield from _office_settings()
    yield from _defender_rules()
    if _excel_is_too_old():
        yield _TOO_OLD
    if "WindowsApps" in Path(sys.base_prefix).parts:
        yield Diagnosis(
            "This Python is from the Microsoft Store, which hides its files from Excel.",
            "Run install-windows.cmd, which brings a Python of its own.",
        )
    store_office = "Packages/Microsoft.Office.Desktop_8wekyb3d8bbwe"
    if Path(os.environ["LOCALAPPDATA"], store_office).exists():
        yield Diagnosis(
            "Office is from the Microsoft Store, and that edition may not reach Python.",
            doubt="If Self-test fails, remove Office and install it from your Microsoft 365 "
            "account.",
        )


def smart_app_control_is_on() -> bool:
    """Whether Windows judges unsigned files by their reputation, and so may block xlreg's."""
    key = r"SYSTEM\CurrentControlSet\Control\CI\Policy"
    return sys.platform == "win32" and _machine(key).get("verifiedandreputablepolicystate") == 1


def _office_settings() -> Iterator[Diagnosis]:
    for key, name, fault, cure in _SWITCHES:
        if _values(rf"{_POLICIES}\{key}").get(name) == 1:
            yield Diagnosis(fault, _ENFORCED)
        elif _values(rf"{_SETTINGS}\{key}").get(name) == 1:
            yield Diagnosis(fault, cure)
    disabled = _values(rf"{_SETTINGS}\Excel\Resiliency\DisabledItems").values()
    marker = ADDIN_FILE.encode("utf-16-le")
    if any(isinstance(item, bytes) and marker in item.lower() for item in disabled):
        yield Diagnosis(
            "Excel disabled the add-in after a crash.",
            "In Excel, open File > Options > Add-ins > Manage: Disabled Items, and enable xlreg.",
        )


def _defender_rules() -> Iterator[Diagnosis]:
    """Finds blocking rules set locally, by Intune or by Group Policy, of which the last wins."""
    intune = _machine(r"SOFTWARE\Policies\Microsoft\Windows Defender\Policy Manager")
    modes = (
        _machine(rf"SOFTWARE\{_RULES_KEY}")
        | dict(re.findall(r"([\w-]+)=(\d)", str(intune.get("asrrules")).lower()))
        | _machine(rf"SOFTWARE\Policies\{_RULES_KEY}")
    )
    for rule, name in _RULES.items():
        if str(modes.get(rule)) in (_BLOCK, _WARN):
            yield Diagnosis(
                f'Microsoft Defender will stop the add-in, by its rule "{name}".',
                "Installing again will not help. Ask whoever manages this computer for an "
                f"exception, or run: xlreg uninstall\n{USE_THE_PAGE}",
            )


def _excel_is_too_old() -> bool:
    """Judges Excel's age by the product's name, since every Excel since 2016 is version 16."""
    named = _machine(r"SOFTWARE\Microsoft\Office\ClickToRun\Configuration").get("productreleaseids")
    suites = [
        name
        for name in str(named or "").split(",")
        if re.match("O365|Excel|Home|Personal|Pro(?!ject)|Standard|Mondo", name.strip())
    ]
    if suites:
        return not any(re.search(r"365|Mondo|20[2-9]\d", name) for name in suites)
    # Windows Installer, unlike Click-to-Run, ended with Office 2016.
    return any(
        _machine(rf"SOFTWARE\{view}Microsoft\Office\{version}.0\Excel\InstallRoot").get("path")
        for view in ("", "WOW6432Node\\")
        for version in (14, 15, 16)
    )


def _machine(key: str) -> dict[str, Any]:
    return _values(key, "HKEY_LOCAL_MACHINE")


def _values(key: str, root: str = "HKEY_CURRENT_USER") -> dict[str, Any]:
    """The values in a registry key, by their names in lower case. Empty if it cannot be read."""
    if sys.platform != "win32":
        raise NotImplementedError("Only Windows has a registry.")
    import winreg

    access = winreg.KEY_READ | winreg.KEY_WOW64_64KEY
    try:
        with winreg.OpenKey(getattr(winreg, root), key, access=access) as opened:
            count = winreg.QueryInfoKey(opened)[1]
            entries = [winreg.EnumValue(opened, index) for index in range(count)]
    except (FileNotFoundError, PermissionError):
        return {}
    return {name.lower(): value for name, value, _ in entries}


def failure_to_start(fact: str) -> Diagnosis:
    """The fault of a Python, or a library of it, that will not load."""
    cure = f"{REINSTALL} If that fails too, have your antivirus program allow {sys.prefix}."
    if smart_app_control_is_on():
        cure = (
            "Smart App Control is on, and blocks programs that are not signed. It allows no "
            "exceptions, so installing again is unlikely to help."
        )
    return Diagnosis(fact, f"{cure}\n{USE_THE_PAGE}")
