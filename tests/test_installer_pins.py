"""The installers fetch exact versions, and those are versions that the project allows."""

import re
import tomllib
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.samples import ROOT

RENEW = "Renew installer-pins.txt with the command at its top."
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
LINES = (ROOT / "installer-pins.txt").read_text().splitlines()
PINS = [Requirement(line) for line in LINES if not line.startswith("#")]


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_every_library_that_is_needed_has_one_version_that_suits(platform):
    machine = {"sys_platform": platform, "python_version": "3.11", "python_full_version": "3.11.9"}
    machine |= {"platform_system": {"win32": "Windows", "darwin": "Darwin"}[platform], "extra": ""}

    def applying(requirements):
        return [need for need in requirements if not need.marker or need.marker.evaluate(machine)]

    pinned = {pin.name: str(pin.specifier).removeprefix("==") for pin in applying(PINS)}
    direct = PROJECT["project"]["dependencies"]
    indirect = [text for line in direct for text in requires(Requirement(line).name) or ()]
    needed = map(Requirement, [*direct, *indirect, *PROJECT["build-system"]["requires"]])
    for need in applying(needed):
        assert canonicalize_name(need.name) in pinned, f"{need}: {RENEW}"
        assert pinned[canonicalize_name(need.name)] in need.specifier, f"{need}: {RENEW}"


def test_both_installers_fetch_the_same_uv_and_use_the_pins():
    scripts = [path.read_text() for path in ROOT.glob("install-*")]
    versions = [re.search(r"uv_version=([\d.]+)", script)[1] for script in scripts]
    assert versions == [versions[0]] * 2
    for script in scripts:
        assert re.search(r"astral.sh/uv/[$%]uv_version%?/install", script)
        assert "--constraints installer-pins.txt --build-constraints installer-pins.txt" in script
