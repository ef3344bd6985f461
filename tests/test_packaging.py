"""xlreg installed outside the checkout, each way that a user gets it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pyopenvba import ExcelFile
from uv import find_uv_bin

from tests.hosts.excel.textbook import CATERING
from tests.programs import need
from xlreg.hosts.excel.builder import vba_text

CHECKOUT = Path(__file__).parents[1]
UV = find_uv_bin()


def run(*command, cwd, **variables):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | variables
    return subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)


def succeed(*command, cwd):
    done = run(*command, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def download(tmp_path):
    """The project's files as they are now, as in its ZIP file."""
    made_here = shutil.ignore_patterns(".*", "__pycache__", "build", "dist")
    return shutil.copytree(CHECKOUT, tmp_path / "xlreg main (1)", ignore=made_here)


def as_wheel(download):
    succeed(UV, "build", "--wheel", "--python", sys.executable, cwd=download)
    return next(download.glob("dist/*.whl"))


def as_git_url(download):
    succeed(need("git"), "init", cwd=download)
    succeed("git", "add", ".", cwd=download)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
    succeed("git", *author, "commit", "-m", "All", cwd=download)
    return f"git+{download.rename(download.with_name('repository')).as_uri()}"


def check_commands(environment, folder):
    rows = [f"{x},{y}" for x, y in zip(CATERING["x"], CATERING["y"], strict=True)]
    (folder / "catering.csv").write_text("\n".join(["Ads,Sales", *rows]))
    xlreg = environment / ("Scripts/xlreg" if sys.platform == "win32" else "bin/xlreg")
    printed = succeed(xlreg, "report", "catering.csv", "--y", "Sales", "--x", "Ads", cwd=folder)
    assert "81.07" in printed
    succeed(xlreg, "addin", "-o", "built.xlam", cwd=folder)
    with ExcelFile(folder / "built.xlam") as addin:
        assert "Function REG_SLOPE" in addin.get_module("XlregFunctions")
        assert vba_text(str(environment)) in addin.get_module("XlregWindows")


@pytest.mark.parametrize("source", [as_wheel, as_git_url])
def test_report_and_addin_work_when_installed(tmp_path, download, source):
    environment = tmp_path / "environment"
    succeed(UV, "venv", "--python", sys.executable, environment, cwd=tmp_path)
    succeed(UV, "pip", "install", "--python", environment, source(download), cwd=tmp_path)
    check_commands(environment, tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="would install the add-in for real")
def test_the_mac_installer_builds_a_working_python_from_the_downloaded_folder(tmp_path, download):
    home = tmp_path / "Zoë O'Brien"
    installed = home / "Library/Application Support/xlreg"
    # The real uv, but with this Python and this user's cache, so that neither is downloaded.
    wrapper = installed / "uv/uv"
    wrapper.parent.mkdir(parents=True)
    wrapper.write_text(
        f"#!{sys.executable}\nimport os, sys\n"
        "if '--version' in sys.argv: sys.exit(print('uv 0.14.0'))\n"
        f"os.environ.update(HOME={str(Path.home())!r}, UV_NO_CACHE='0')\n"
        "dropped = ('--managed-python', '--compile-bytecode')\n"
        "given = [sys.executable if a == '3.11' else a for a in sys.argv if a not in dropped]\n"
        f"os.execv({UV!r}, given)\n"
    )
    wrapper.chmod(0o755)
    # An earlier xlreg is there already, with its modules where 1.0 had them.
    earlier = tmp_path / "earlier"
    (earlier / "xlreg/excel").mkdir(parents=True)
    (earlier / "xlreg/excel/mac.py").touch()
    (earlier / "xlreg/__init__.py").write_text('__version__ = "1.0.0"')
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(download / name, earlier)
    succeed(UV, "venv", "--python", sys.executable, installed / "python", cwd=tmp_path)
    succeed(UV, "pip", "install", "--python", installed / "python", earlier, cwd=tmp_path)
    assert list(installed.rglob("xlreg/excel/mac.py"))
    done = run("sh", download / "install-mac.command", cwd=tmp_path, HOME=str(home))
    # That is as far as it can go on Linux.
    assert "Excel runs only on Windows and Mac" in done.stderr
    assert (done.returncode != 0, "xlreg is not ready" in done.stdout) == (True, True)
    check_commands(installed / "python", tmp_path)
    assert len(list(installed.rglob("xlreg-*.dist-info"))) == 1
    assert not list(installed.rglob("site-packages/xlreg/excel"))
