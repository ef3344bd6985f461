"""What doctor makes of Windows' registry. test_windows_installation.py reads a real one."""

import pytest

from xlreg.hosts.excel import doctor, obstacles
from xlreg.hosts.excel.runtime import Runtime

CHILDREN, WIN32 = "d4f940ab-401b-4efc-aadc-ad5f3c50688a", "92e97fa1-2edf-4476-bdd6-9dd0b4dddc7b"
RULES = r"Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
LOCAL, GROUP_POLICY = rf"SOFTWARE\{RULES}", rf"SOFTWARE\Policies\{RULES}"
INTUNE = r"SOFTWARE\Policies\Microsoft\Windows Defender\Policy Manager"
OFFICE = r"SOFTWARE\Microsoft\Office\ClickToRun\Configuration"


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ({}, ""),
        ({LOCAL: {CHILDREN: 1}}, "child processes"),
        ({GROUP_POLICY: {WIN32: "6"}}, "Win32 API calls"),
        ({INTUNE: {"asrrules": f"{CHILDREN}=2|{WIN32.upper()}=1"}}, "Win32 API calls"),
        ({LOCAL: {CHILDREN: 1}, GROUP_POLICY: {CHILDREN: "2"}}, ""),
        ({OFFICE: {"productreleaseids": "HomeStudent2019Retail"}}, "too old"),
        ({OFFICE: {"productreleaseids": "ProPlusRetail,VisioPro2021Retail"}}, "too old"),
        ({OFFICE: {"productreleaseids": "O365ProPlusRetail,ProjectPro2019Retail"}}, ""),
        ({OFFICE: {"productreleaseids": "Home2024Retail"}}, ""),
        ({OFFICE: {"productreleaseids": "ProPlus2021Volume"}}, ""),
        ({r"SOFTWARE\WOW6432Node\Microsoft\Office\16.0\Excel\InstallRoot": {"path": "C"}}, "old"),
    ],
)
def test_what_will_stop_excel_is_a_fault_that_points_to_the_page(monkeypatch, keys, fault):
    monkeypatch.setenv("LOCALAPPDATA", "nowhere")
    monkeypatch.setattr(obstacles, "_values", lambda key, root="": keys.get(key, {}))
    found = [
        (fault in finding.fact, "docs/page.md" in finding.cure)
        for finding in obstacles.windows_obstacles()
    ]
    assert found == ([(True, True)] if fault else [])


def test_a_python_for_arm_is_not_blamed_on_an_antivirus_program(monkeypatch, tmp_path):
    for folder in ("APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(folder, str(tmp_path))
    monkeypatch.setattr(obstacles, "_values", lambda *_: {})
    monkeypatch.setattr(doctor.sysconfig, "get_platform", lambda: "win-arm64")
    *_, last = doctor.examine(Runtime("python.exe", str(tmp_path)), "win32")
    assert ("built for ARM" in last.fact, "x64 Python" in last.cure) == (True, True)
