"""xlreg page."""

import os
import subprocess
import sys

from uv import find_uv_bin

from tests.samples import ROOT


def test_it_says_so_if_node_is_absent(xlreg, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, error = xlreg("page", "-o", tmp_path / "xlreg.html")
    assert (status, "needs Node.js" in error, list(tmp_path.iterdir())) == (1, True, [])


def test_it_does_not_replace_another_page(xlreg, tmp_path):
    course = tmp_path / "index.html"
    course.write_text("My course")
    status, _, error = xlreg("page", "-o", course)
    assert (status, "another name" in error, course.read_text()) == (1, True, "My course")


def test_an_installed_wheel_builds_the_same_page_from_nothing(built, tmp_path):
    """With an empty cache, in an environment that has no pip, over an earlier build."""
    uv, place, page = find_uv_bin(), tmp_path / "python", tmp_path / "xlreg.html"
    variables = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}

    def run(*command, **more):
        done = subprocess.run(command, cwd=tmp_path, env=variables | more, capture_output=True)
        assert done.returncode == 0, done.stderr

    run(uv, "build", "--wheel", "--python", sys.executable, "--out-dir", tmp_path, ROOT)
    run(uv, "venv", "--python", sys.executable, place)
    run(uv, "pip", "install", "--python", place, *tmp_path.glob("*.whl"))
    page.write_bytes(built.read_bytes()[:1000])
    run(place / "bin/xlreg", "page", XDG_CACHE_HOME=str(tmp_path / "cache"))
    ours, theirs = (path.read_bytes().partition(b"data-part=") for path in (page, built))
    assert ours[0] == theirs[0]
    assert abs(len(ours[2]) - len(theirs[2])) < 10_000
